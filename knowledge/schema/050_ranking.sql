-- How much each aspect weighs in reviewers' verdicts.

CREATE TABLE rankings (
    fit INTEGER PRIMARY KEY REFERENCES fits ON DELETE CASCADE,
    opinions_fit INTEGER NOT NULL,
    basis TEXT NOT NULL CHECK (basis IN ('ratings', 'text')),
    left_out TEXT NOT NULL  -- JSON: the aspects that are the thing itself
) STRICT;

CREATE TABLE ranked_aspects (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    item TEXT NOT NULL,  -- empty for the whole domain
    rank INTEGER NOT NULL,
    aspect TEXT NOT NULL,
    importance REAL NOT NULL,
    low REAL NOT NULL,
    high REAL NOT NULL,
    satisfaction REAL,
    mentions INTEGER NOT NULL,
    complaints INTEGER NOT NULL,
    gain REAL NOT NULL,
    advice TEXT NOT NULL,
    n_reviews INTEGER NOT NULL,
    PRIMARY KEY (fit, item, rank)
) STRICT, WITHOUT ROWID;

CREATE VIEW aspect_ranks AS
SELECT target AS domain, aspect, rank, importance, low, high, satisfaction, mentions, complaints,
    gain, advice, n_reviews, basis
FROM fits JOIN rankings ON fit = id JOIN ranked_aspects USING (fit)
WHERE current AND kind = 'ranks' AND item = '';

CREATE VIEW item_aspect_ranks AS
SELECT target AS domain, item, aspect, rank, importance, low, high, satisfaction, mentions,
    complaints, gain, advice, n_reviews, basis
FROM fits JOIN rankings ON fit = id JOIN ranked_aspects USING (fit)
WHERE current AND kind = 'ranks' AND item != '';
