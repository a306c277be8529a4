-- All that is known of the words of an article that left a frozen slice, until they are redacted.
CREATE TABLE departed_headlines (starts TEXT NOT NULL, words TEXT NOT NULL) STRICT;

CREATE TRIGGER headline_departs BEFORE DELETE ON articles
WHEN (SELECT frozen FROM slices WHERE starts = old.slice) BEGIN
    INSERT INTO departed_headlines SELECT old.slice,
        ifnull(old.title, '') || ' ' || ifnull((SELECT names FROM groupings WHERE article = old.key), '');
END;
