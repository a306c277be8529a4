-- Aspects and sentiment.

CREATE TABLE seeds (
    domain TEXT NOT NULL REFERENCES domains ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('aspect', 'sentiment')),
    position INTEGER NOT NULL,
    name TEXT NOT NULL,  -- the aspect's, or "positive" or "negative"
    word TEXT NOT NULL,
    PRIMARY KEY (domain, kind, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE fitted_aspects (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    aspect INTEGER NOT NULL,
    name TEXT NOT NULL,
    seeded INTEGER NOT NULL,
    PRIMARY KEY (fit, aspect)
) STRICT, WITHOUT ROWID;

-- A row per review, not per clause: publishing is ten times as fast, and the store far smaller.
CREATE TABLE review_opinions (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    polarity REAL NOT NULL,
    -- JSON, per clause: [sentence, start, length, aspect or -1, confidence, polarity]. The span is
    -- of review_tokens.plain, and the last two are in thousandths.
    clauses TEXT NOT NULL,
    UNIQUE (fit, review)
) STRICT;
CREATE INDEX review_opinions_by_review ON review_opinions (review);

CREATE VIEW review_sentiments AS
SELECT reviews.id AS review_id, reviews.domain, polarity
FROM review_opinions JOIN reviews ON key = review JOIN fits ON fits.id = fit WHERE current;

CREATE VIEW opinions AS
SELECT
    reviews.id AS review_id,
    reviews.domain,
    reviews.item,
    json_extract(clause.value, '$[0]') AS sentence,
    clause.key AS clause,
    substr(plain, json_extract(clause.value, '$[1]') + 1, json_extract(clause.value, '$[2]')) AS text,
    (SELECT name FROM fitted_aspects
        WHERE fitted_aspects.fit = fits.id AND aspect = json_extract(clause.value, '$[3]')) AS aspect,
    json_extract(clause.value, '$[4]') / 1000.0 AS confidence,
    json_extract(clause.value, '$[5]') / 1000.0 AS polarity
FROM review_opinions
JOIN reviews ON reviews.key = review_opinions.review
JOIN fits ON fits.id = review_opinions.fit
LEFT JOIN review_tokens ON review_tokens.review = reviews.key
JOIN json_each(review_opinions.clauses) AS clause
WHERE current;
