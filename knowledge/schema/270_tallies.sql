-- Running totals of review_opinions. knowledge/opinions/tallies.py keeps and reads them.

DROP TRIGGER opinions_leaving;
DROP TRIGGER opinions_moving;
DROP TRIGGER opinions_moved;
DROP VIEW retally;
DROP TABLE opinion_tallies;

-- The reviews of one month, rating and side: all of a fit's under item '', and a large item's
-- under its own. The blobs count each of their codes.
CREATE TABLE month_tallies (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    item TEXT NOT NULL,
    day TEXT,  -- the first of the month
    rating REAL,
    side INTEGER NOT NULL,
    reviews INTEGER NOT NULL,
    codes BLOB NOT NULL,
    theme_codes BLOB NOT NULL
) STRICT;
CREATE INDEX month_tallies_by_day ON month_tallies (fit, item, day, rating, side);

CREATE TABLE item_tallies (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    item TEXT NOT NULL,
    reviews INTEGER NOT NULL,
    rated INTEGER NOT NULL,
    stars REAL NOT NULL,
    codes BLOB NOT NULL,
    PRIMARY KEY (fit, item)
) STRICT, WITHOUT ROWID;
CREATE INDEX items_by_reviews ON item_tallies (fit, reviews DESC);

-- Rows that have come (1) or gone (-1) since the tallies were settled. A query adds them in.
CREATE TABLE untallied (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    times INTEGER NOT NULL,
    item TEXT,
    day TEXT,
    rating REAL,
    side INTEGER NOT NULL,
    codes TEXT NOT NULL,
    theme_codes TEXT NOT NULL
) STRICT;
INSERT INTO untallied
SELECT fit, 1, item, day, rating, side, codes, theme_codes FROM review_opinions;

CREATE TRIGGER opinions_came AFTER INSERT ON review_opinions BEGIN
    INSERT INTO untallied
    VALUES (new.fit, 1, new.item, new.day, new.rating, new.side, new.codes, new.theme_codes);
END;
CREATE TRIGGER opinions_went AFTER DELETE ON review_opinions
WHEN EXISTS (SELECT 1 FROM fits WHERE id = old.fit) BEGIN
    INSERT INTO untallied
    VALUES (old.fit, -1, old.item, old.day, old.rating, old.side, old.codes, old.theme_codes);
END;
CREATE TRIGGER opinions_moved AFTER UPDATE OF item ON review_opinions
WHEN new.item IS NOT old.item BEGIN
    INSERT INTO untallied
    VALUES (old.fit, -1, old.item, old.day, old.rating, old.side, old.codes, old.theme_codes),
        (new.fit, 1, new.item, new.day, new.rating, new.side, new.codes, new.theme_codes);
END;
CREATE TRIGGER themes_changed AFTER UPDATE OF theme_codes ON review_opinions
WHEN new.theme_codes != old.theme_codes BEGIN
    INSERT INTO untallied
    VALUES (old.fit, -1, old.item, old.day, old.rating, old.side, '', old.theme_codes),
        (new.fit, 1, new.item, new.day, new.rating, new.side, '', new.theme_codes);
END;
