-- Records as they arrived. A correction deletes the row and inserts one with a new key, so all
-- that was derived from the old text goes with it, and a key always means one exact text.

CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- In slices and domains, `changes` counts tokenised records added and removed. A fit notes the
-- count that it saw. Times without a zone or a "T" are Unix seconds.
CREATE TABLE slices (
    starts TEXT PRIMARY KEY,
    ends TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'open',
    n_articles INTEGER NOT NULL DEFAULT 0,
    changes INTEGER NOT NULL DEFAULT 0,
    arrived_at REAL,
    waiting_since REAL,
    frozen INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

CREATE TABLE domains (
    name TEXT PRIMARY KEY,
    folded TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL DEFAULT 'waiting',
    n_reviews INTEGER NOT NULL DEFAULT 0,
    changes INTEGER NOT NULL DEFAULT 0,
    arrived_at REAL,
    waiting_since REAL,
    frozen INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

-- Long columns come last, so that reading the others follows no overflow pages.
CREATE TABLE articles (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    published TEXT NOT NULL,
    slice TEXT NOT NULL REFERENCES slices,
    digest BLOB NOT NULL,
    arrived_at REAL NOT NULL,
    source TEXT,
    url TEXT,
    language TEXT,
    title TEXT,
    metadata TEXT,
    tokens TEXT,
    text TEXT
) STRICT;
CREATE INDEX articles_by_slice ON articles (slice, id);

CREATE TABLE reviews (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    domain TEXT NOT NULL REFERENCES domains ON DELETE CASCADE,
    id TEXT NOT NULL,
    item TEXT,
    rating REAL,
    published TEXT,
    digest BLOB NOT NULL,
    arrived_at REAL NOT NULL,
    language TEXT,
    title TEXT,
    metadata TEXT,
    tokens TEXT,
    pros TEXT,
    cons TEXT,
    text TEXT,
    UNIQUE (domain, id)
) STRICT;
CREATE INDEX reviews_by_item ON reviews (domain, item, rating);

CREATE TABLE objects (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    domain TEXT,
    digest BLOB NOT NULL,
    arrived_at REAL NOT NULL,
    attributes TEXT,
    metadata TEXT
) STRICT;

CREATE TRIGGER article_arrived AFTER INSERT ON articles BEGIN
    UPDATE slices SET n_articles = n_articles + 1, arrived_at = new.arrived_at,
        waiting_since = coalesce(waiting_since, new.arrived_at)
    WHERE starts = new.slice;
END;
CREATE TRIGGER article_left AFTER DELETE ON articles BEGIN
    UPDATE slices SET n_articles = n_articles - 1, changes = changes + 1 WHERE starts = old.slice;
END;
CREATE TRIGGER review_arrived AFTER INSERT ON reviews BEGIN
    UPDATE domains SET n_reviews = n_reviews + 1, arrived_at = new.arrived_at,
        waiting_since = coalesce(waiting_since, new.arrived_at)
    WHERE name = new.domain;
END;
CREATE TRIGGER review_left AFTER DELETE ON reviews BEGIN
    UPDATE domains SET n_reviews = n_reviews - 1, changes = changes + 1 WHERE name = old.domain;
END;
