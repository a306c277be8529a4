CREATE TABLE rejections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    source TEXT NOT NULL,  -- the file, topic or interface
    origin TEXT NOT NULL,  -- the place in it too
    reason TEXT NOT NULL,
    rejected_at REAL NOT NULL,
    record_id TEXT,  -- if one could be read: deleting that record deletes this too
    record_domain TEXT,  -- folded, if one could be read
    digest BLOB NOT NULL UNIQUE,  -- of kind, origin and payload: reading it twice leaves one row
    context TEXT NOT NULL,  -- JSON: what a retry needs beside the payload
    payload ANY
) STRICT;
CREATE INDEX rejections_by_source ON rejections (source);
CREATE INDEX rejections_by_record ON rejections (record_id) WHERE record_id IS NOT NULL;

-- What corrections replaced. `domain` is set for reviews, where it is part of the identity.
CREATE TABLE record_versions (
    kind TEXT NOT NULL,
    domain TEXT REFERENCES domains ON DELETE CASCADE,
    id TEXT NOT NULL,
    arrived_at REAL NOT NULL,
    replaced_at REAL NOT NULL,
    record TEXT NOT NULL  -- JSON
) STRICT;
CREATE INDEX versions_by_record ON record_versions (id, kind);
CREATE INDEX versions_by_domain ON record_versions (domain);

CREATE TABLE kafka_topics (
    topic TEXT PRIMARY KEY,
    recent_messages REAL NOT NULL DEFAULT 0,  -- both counts fade as newer messages come
    recent_rejections REAL NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

CREATE TABLE kafka_offsets (
    topic TEXT NOT NULL REFERENCES kafka_topics,
    partition INTEGER NOT NULL,
    next_offset INTEGER NOT NULL,
    end_offset INTEGER NOT NULL,
    landmark INTEGER,  -- the offset of a message that was read, to tell a recreated topic by
    landmark_digest BLOB,
    PRIMARY KEY (topic, partition)
) STRICT, WITHOUT ROWID;

CREATE TABLE kafka_gaps (
    id INTEGER PRIMARY KEY,
    topic TEXT NOT NULL,
    partition INTEGER NOT NULL,
    expected INTEGER NOT NULL,
    resumed INTEGER NOT NULL,
    cause TEXT NOT NULL,
    found_at REAL NOT NULL
) STRICT;
