-- Reviews that name no item are matched to objects.

-- One row. The `seen` columns are as the last fit found them, so a rollback is not undone at once.
CREATE TABLE catalogue (
    changes INTEGER NOT NULL DEFAULT 0,
    arrived_at REAL NOT NULL DEFAULT 0,
    waiting_since REAL,
    seen_changes INTEGER NOT NULL DEFAULT 0,
    seen_review_changes INTEGER NOT NULL DEFAULT 0,
    seen_reviews INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO catalogue DEFAULT VALUES;

CREATE TRIGGER object_arrived AFTER INSERT ON objects BEGIN
    UPDATE catalogue SET changes = changes + 1, arrived_at = new.arrived_at,
        waiting_since = coalesce(waiting_since, new.arrived_at);
END;
CREATE TRIGGER object_left AFTER DELETE ON objects BEGIN
    UPDATE catalogue SET changes = changes + 1;
END;

CREATE TABLE matchers (
    fit INTEGER PRIMARY KEY REFERENCES fits ON DELETE CASCADE,
    sure_at REAL NOT NULL,
    arrays BLOB NOT NULL  -- NumPy's .npz: hashes of terms and their weights, and no text
) STRICT;

CREATE TABLE unmatched_reviews (key INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE) STRICT;

CREATE TRIGGER review_needs_match AFTER INSERT ON review_tokens
WHEN EXISTS (SELECT 1 FROM matchers) BEGIN
    INSERT OR IGNORE INTO unmatched_reviews
    SELECT key FROM reviews WHERE key = new.review AND item IS NULL;
END;

-- A match outlives its fit: it stands until the next replaces it, or for good once pruned.
CREATE TABLE matches (
    review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    object_id TEXT NOT NULL,
    confidence REAL NOT NULL
) STRICT;

-- The matches that count towards an item's summaries. Rows are inserted and deleted, never updated.
CREATE TABLE sure_matches (
    review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    item TEXT NOT NULL
) STRICT;
CREATE INDEX sure_matches_by_item ON sure_matches (item);

CREATE VIEW review_matches AS
SELECT reviews.id AS review_id, reviews.domain, object_id, objects.name AS object_name, confidence,
    review IN (SELECT review FROM sure_matches) AS sure
FROM matches JOIN reviews ON reviews.key = review JOIN objects ON objects.id = object_id;
