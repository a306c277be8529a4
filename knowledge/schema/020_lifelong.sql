-- Topics of review domains, and the links between words that they were fitted with.

CREATE TABLE topic_fits (
    fit INTEGER PRIMARY KEY REFERENCES fits ON DELETE CASCADE,
    domain TEXT NOT NULL REFERENCES domains ON DELETE CASCADE
) STRICT;
CREATE INDEX topic_fits_by_domain ON topic_fits (domain);

-- A fit's verdict on each link that it was offered. In every pair of words, word_a < word_b.
CREATE TABLE fit_links (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('must', 'cannot')),
    word_a TEXT NOT NULL,
    word_b TEXT NOT NULL,
    support INTEGER NOT NULL,
    score REAL NOT NULL,
    accepted INTEGER NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (fit, kind, word_a, word_b)
) STRICT, WITHOUT ROWID;

-- People's corrections. With no domain a rule holds everywhere; a domain's own rule comes first.
CREATE TABLE link_rules (
    domain TEXT REFERENCES domains ON DELETE CASCADE,
    rule TEXT NOT NULL CHECK (rule IN ('pin', 'veto')),
    kind TEXT NOT NULL CHECK (kind IN ('must', 'cannot')),
    word_a TEXT NOT NULL,
    word_b TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX one_link_rule ON link_rules (word_a, word_b, kind, ifnull(domain, ''));
