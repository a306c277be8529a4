-- Which records have which value of users' own fields, for each whole run of 1,024 keys.
CREATE TABLE field_runs (
    records TEXT NOT NULL,  -- 'articles' or 'reviews'
    run INTEGER NOT NULL,
    PRIMARY KEY (records, run)
) STRICT, WITHOUT ROWID;
CREATE TABLE field_holders (
    records TEXT NOT NULL,
    run INTEGER NOT NULL,
    mark INTEGER NOT NULL,  -- a hash of a field's name, alone or with a value
    places BLOB NOT NULL,  -- in the run, as 16-bit numbers
    PRIMARY KEY (records, run, mark),
    FOREIGN KEY (records, run) REFERENCES field_runs ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- A run that loses a record's fields is indexed again, so that no trace of them stays.
CREATE TRIGGER article_fields_left AFTER DELETE ON articles WHEN old.metadata NOTNULL BEGIN
    DELETE FROM field_runs WHERE records = 'articles' AND run = old.key >> 10;
END;
CREATE TRIGGER article_fields_changed AFTER UPDATE OF metadata ON articles
WHEN old.metadata IS NOT new.metadata BEGIN
    DELETE FROM field_runs WHERE records = 'articles' AND run = old.key >> 10;
END;
CREATE TRIGGER review_fields_left AFTER DELETE ON reviews WHEN old.metadata NOTNULL BEGIN
    DELETE FROM field_runs WHERE records = 'reviews' AND run = old.key >> 10;
END;
CREATE TRIGGER review_fields_changed AFTER UPDATE OF metadata ON reviews
WHEN old.metadata IS NOT new.metadata BEGIN
    DELETE FROM field_runs WHERE records = 'reviews' AND run = old.key >> 10;
END;
