-- The message that a record came in, so that neither another topic nor an earlier message replaces
-- it. `kafka_time` is the message's timestamp, in Unix seconds.
ALTER TABLE articles ADD COLUMN kafka_topic TEXT;
ALTER TABLE articles ADD COLUMN kafka_partition INTEGER;
ALTER TABLE articles ADD COLUMN kafka_time REAL;
ALTER TABLE reviews ADD COLUMN kafka_topic TEXT;
ALTER TABLE reviews ADD COLUMN kafka_partition INTEGER;
ALTER TABLE reviews ADD COLUMN kafka_time REAL;
ALTER TABLE objects ADD COLUMN kafka_topic TEXT;
ALTER TABLE objects ADD COLUMN kafka_partition INTEGER;
ALTER TABLE objects ADD COLUMN kafka_time REAL;

-- Records that were deleted, so that reading them again does not bring them back. An id may
-- itself hold a name, so only a hash of it is kept.
CREATE TABLE gone_records (
    mark BLOB PRIMARY KEY,
    state TEXT NOT NULL CHECK (state IN ('deleted', 'forgotten')),
    digest BLOB,
    gone_at REAL NOT NULL,
    kafka_topic TEXT,
    kafka_partition INTEGER,
    kafka_time REAL
) STRICT, WITHOUT ROWID;

-- A hash of a rejected record's text and item, by which its mended version finds it.
ALTER TABLE rejections ADD COLUMN text_digest BLOB;
CREATE INDEX rejections_by_text ON rejections (text_digest) WHERE text_digest IS NOT NULL;

-- The language of a record that was refused because that language cannot be read.
ALTER TABLE rejections ADD COLUMN language TEXT;
CREATE INDEX rejections_by_language ON rejections (kind, language) WHERE language IS NOT NULL;
CREATE INDEX articles_by_language ON articles (language) WHERE language IS NOT NULL;
CREATE INDEX reviews_by_language ON reviews (language) WHERE language IS NOT NULL;

-- What a topic's messages showed of its mapping, and the settings that it was found under. JSON.
CREATE TABLE topic_mappings (
    topic TEXT PRIMARY KEY,
    settings TEXT NOT NULL,
    mapping TEXT NOT NULL
) STRICT;
