-- The matches that count towards an item's summaries. Rows are inserted and deleted, never updated.
CREATE TABLE sure_matches (
    review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    item TEXT NOT NULL
) STRICT;
CREATE INDEX sure_matches_by_item ON sure_matches (item);
