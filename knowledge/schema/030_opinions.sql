-- Aspects and sentiment.

CREATE TABLE seeds (
    domain TEXT NOT NULL REFERENCES domains ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('aspect', 'sentiment')),
    position INTEGER NOT NULL,
    name TEXT NOT NULL,  -- the aspect's, or "positive" or "negative"
    word TEXT NOT NULL,
    PRIMARY KEY (domain, kind, position)
) STRICT, WITHOUT ROWID;

-- Seeds that no fit has used yet. Setting them again gives the domain a later id.
CREATE TABLE reseeded_domains (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    domain TEXT NOT NULL UNIQUE REFERENCES domains ON DELETE CASCADE
) STRICT;

-- What ratings, pros and cons taught: rows of hashed feature, pull and mass.
CREATE TABLE polarity_evidence (
    domain TEXT NOT NULL REFERENCES domains ON DELETE CASCADE,
    fit INTEGER UNIQUE REFERENCES fits ON DELETE CASCADE,  -- NULL if it was imported
    counted INTEGER NOT NULL DEFAULT 0,  -- in the total
    n_examples INTEGER NOT NULL,
    rows BLOB NOT NULL
) STRICT;
CREATE INDEX polarity_evidence_by_domain ON polarity_evidence (domain, counted);
CREATE TABLE polarity_total (n_examples INTEGER NOT NULL, rows BLOB NOT NULL) STRICT;
INSERT INTO polarity_total VALUES (0, x'');

CREATE TABLE opinion_fits (
    fit INTEGER PRIMARY KEY REFERENCES fits ON DELETE CASCADE,
    absent_seeds TEXT NOT NULL,  -- JSON
    parameters BLOB NOT NULL  -- NumPy's .npz, without objects
) STRICT;

CREATE TABLE fitted_aspects (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    aspect INTEGER NOT NULL,
    name TEXT NOT NULL,
    seeded INTEGER NOT NULL,
    PRIMARY KEY (fit, aspect)
) STRICT, WITHOUT ROWID;

CREATE TABLE fitted_aspect_words (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    aspect INTEGER NOT NULL,
    role TEXT NOT NULL,  -- words, praise, complaint, sentiment or from_knowledge
    rank INTEGER NOT NULL,
    word TEXT NOT NULL,
    weight REAL,
    PRIMARY KEY (fit, aspect, role, rank)
) STRICT, WITHOUT ROWID;

CREATE TABLE aspect_transitions (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    source INTEGER NOT NULL,
    target INTEGER NOT NULL,
    count REAL NOT NULL,
    PRIMARY KEY (fit, source, target)
) STRICT, WITHOUT ROWID;

-- A row per review, not per clause, which keeps publishing quick and the store small. Item, day
-- and rating are copies: the tallies need them after the review's own row has been deleted.
CREATE TABLE review_opinions (
    id INTEGER PRIMARY KEY,
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    item TEXT,
    day TEXT,
    rating REAL,
    polarity REAL NOT NULL,
    side INTEGER NOT NULL,  -- 1 for praise, -1 for complaint, or 0
    -- JSON, per clause: [aspect or -1, is a mention, side, confidence, polarity, sentence, start,
    -- length]. Confidence and polarity are in thousandths, and the span is of review_tokens.plain.
    clauses TEXT NOT NULL,
    UNIQUE (review, fit)
) STRICT;
CREATE INDEX review_opinions_by_day ON review_opinions (fit, day);
CREATE INDEX review_opinions_by_item ON review_opinions (fit, item, day) WHERE item NOTNULL;

CREATE TABLE unlabelled_reviews (
    key INTEGER PRIMARY KEY REFERENCES review_tokens ON DELETE CASCADE,
    domain TEXT NOT NULL
) STRICT;
CREATE INDEX unlabelled_by_domain ON unlabelled_reviews (domain);
CREATE TRIGGER review_needs_labels AFTER INSERT ON review_tokens BEGIN
    INSERT INTO unlabelled_reviews SELECT key, domain FROM reviews
    JOIN fits ON current AND kind = 'opinions' AND target = domain WHERE key = new.review;
END;

-- Item '' is every item, month '' is all time, and aspect -1 counts whole reviews.
CREATE TABLE opinion_tallies (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    item TEXT NOT NULL,
    month TEXT NOT NULL,
    aspect INTEGER NOT NULL,
    mentions INTEGER NOT NULL,
    positive INTEGER NOT NULL,
    negative INTEGER NOT NULL,
    rated INTEGER NOT NULL,
    stars REAL NOT NULL,
    PRIMARY KEY (fit, item, month, aspect)
) STRICT, WITHOUT ROWID;
CREATE INDEX items_by_reviews ON opinion_tallies (fit, mentions DESC, item)
WHERE month = '' AND aspect = -1;

-- Inserting (first, last, 1) adds those rows of review_opinions to the tallies; -1 takes them out.
CREATE VIEW retally (first, last, times) AS SELECT 0, 0, 0 WHERE 0;
CREATE TRIGGER retallying INSTEAD OF INSERT ON retally BEGIN
    INSERT INTO opinion_tallies
    SELECT fit, iif(of_item, item, ''), iif(of_month, month, ''), aspect, new.times * mentions,
        new.times * positive, new.times * negative, new.times * rated, new.times * stars
    FROM (
        SELECT fit, item, substr(day, 1, 7) AS month, aspect, count(*) AS mentions,
            sum(side > 0) AS positive, sum(side < 0) AS negative, count(rating) AS rated,
            total(rating) AS stars
        FROM (
            SELECT fit, item, day, -1 AS aspect, side, rating FROM review_opinions
            WHERE id BETWEEN new.first AND new.last
            UNION ALL
            SELECT fit, item, day, json_extract(value, '$[0]'), json_extract(value, '$[2]'), NULL
            FROM review_opinions, json_each(clauses)
            WHERE review_opinions.id BETWEEN new.first AND new.last AND json_extract(value, '$[1]')
        ) GROUP BY 1, 2, 3, 4
    )
    CROSS JOIN (SELECT 0 AS of_item UNION ALL SELECT 1)
    CROSS JOIN (SELECT 0 AS of_month UNION ALL SELECT 1)
    WHERE (item != '' OR NOT of_item) AND (month NOTNULL OR NOT of_month)
    ON CONFLICT DO UPDATE SET mentions = mentions + excluded.mentions,
        positive = positive + excluded.positive, negative = negative + excluded.negative,
        rated = rated + excluded.rated, stars = stars + excluded.stars;
END;
CREATE TRIGGER tally_emptied AFTER UPDATE ON opinion_tallies WHEN new.mentions = 0 BEGIN
    DELETE FROM opinion_tallies
    WHERE fit = new.fit AND item = new.item AND month = new.month AND aspect = new.aspect;
END;
CREATE TRIGGER opinions_leaving BEFORE DELETE ON review_opinions
WHEN EXISTS (SELECT 1 FROM fits WHERE id = old.fit) BEGIN
    INSERT INTO retally VALUES (old.id, old.id, -1);
END;
CREATE TRIGGER opinions_moving BEFORE UPDATE OF item ON review_opinions BEGIN
    INSERT INTO retally VALUES (old.id, old.id, -1);
END;
CREATE TRIGGER opinions_moved AFTER UPDATE OF item ON review_opinions BEGIN
    INSERT INTO retally VALUES (new.id, new.id, 1);
END;

CREATE VIEW review_sentiments AS
SELECT reviews.id AS review_id, domain, review_opinions.item, polarity
FROM review_opinions JOIN reviews ON key = review JOIN fits ON fits.id = fit WHERE current;

CREATE VIEW opinions AS
SELECT
    reviews.id AS review_id,
    domain,
    review_opinions.item,
    json_extract(value, '$[5]') AS sentence,
    clause.key AS clause,
    substr(plain, json_extract(value, '$[6]') + 1, json_extract(value, '$[7]')) AS text,
    (SELECT name FROM fitted_aspects
        WHERE fitted_aspects.fit = fits.id AND aspect = json_extract(value, '$[0]')) AS aspect,
    json_extract(value, '$[3]') / 1000.0 AS confidence,
    json_extract(value, '$[4]') / 1000.0 AS polarity,
    json_extract(value, '$[1]') AS mention
FROM review_opinions
JOIN reviews ON reviews.key = review_opinions.review
JOIN fits ON fits.id = review_opinions.fit
LEFT JOIN review_tokens ON review_tokens.review = reviews.key
JOIN json_each(review_opinions.clauses) AS clause
WHERE current;

CREATE VIEW aspect_words AS
SELECT target AS domain, name AS aspect, seeded, role, rank, word, weight
FROM fitted_aspect_words JOIN fitted_aspects USING (fit, aspect) JOIN fits ON id = fit
WHERE current;
