-- Which version of its stage's default model made a fit.
ALTER TABLE fits ADD COLUMN version INTEGER NOT NULL DEFAULT 1;

CREATE VIEW frozen_targets (target) AS
SELECT starts FROM slices WHERE frozen UNION ALL SELECT name FROM domains WHERE frozen;

-- A cancelled or parked job holds its target until the change number moves. So does a decision.
CREATE TRIGGER rule_lifts_holds AFTER INSERT ON outdated_topics BEGIN
    UPDATE jobs SET changes = -1 WHERE state IN ('cancelled', 'parked') AND target = new.domain;
END;
CREATE TRIGGER seeds_lift_holds AFTER INSERT ON reseeded_domains BEGIN
    UPDATE jobs SET changes = -1 WHERE state IN ('cancelled', 'parked') AND target = new.domain;
END;

-- Records on which a job failed. They keep their text, and are left out so that the others go on.
CREATE TABLE failed_articles (
    key INTEGER PRIMARY KEY REFERENCES articles ON DELETE CASCADE,
    job TEXT NOT NULL,
    error TEXT NOT NULL
) STRICT;
CREATE TABLE failed_reviews (
    key INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    job TEXT NOT NULL,
    error TEXT NOT NULL
) STRICT;
CREATE VIEW failed_records AS
SELECT 'news' AS kind, NULL AS domain, id, job, error FROM failed_articles JOIN articles USING (key)
UNION ALL
SELECT 'reviews', domain, id, job, error FROM failed_reviews JOIN reviews USING (key);

-- The last tick in which a record left each slice, domain or the catalogue ('all'), corrected or
-- forgotten. Fits up to that tick may hold its words; an erasure replaces those up to `erase_through`.
CREATE TABLE departures (
    target TEXT PRIMARY KEY,
    tick INTEGER NOT NULL,
    erase_through INTEGER
) STRICT, WITHOUT ROWID;
CREATE VIEW departing (target) AS SELECT '' WHERE 0;
CREATE TRIGGER noting_departure INSTEAD OF INSERT ON departing BEGIN
    INSERT INTO departures (target, tick)
    SELECT new.target, json_extract(value, '$.number') FROM facts WHERE name = 'last_tick'
    ON CONFLICT DO UPDATE SET tick = excluded.tick;
END;
CREATE TRIGGER article_departed AFTER DELETE ON articles BEGIN
    INSERT INTO departing VALUES (old.slice);
END;
CREATE TRIGGER review_departed AFTER DELETE ON reviews BEGIN
    INSERT INTO departing VALUES (old.domain);
END;
CREATE TRIGGER object_departed AFTER DELETE ON objects BEGIN
    INSERT INTO departing VALUES ('all');
END;
INSERT INTO departing SELECT starts FROM slices WHERE changes > n_articles
UNION SELECT name FROM domains WHERE changes > n_reviews;

-- One row. `step` is what an erasure that has begun must do next.
CREATE TABLE erasure (
    asked INTEGER NOT NULL,
    not_before REAL NOT NULL DEFAULT 0,
    step TEXT CHECK (step IN ('sweep', 'vacuum', 'empty log'))
) STRICT;
INSERT INTO erasure (asked) SELECT EXISTS (SELECT 1 FROM departures);
