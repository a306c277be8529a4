-- The knowledge base is evidence per domain; links are derived from it. In every pair of words,
-- word_a comes before word_b in order of spelling.

-- A domain has at most one active row: that of its current fit, or else one that was imported.
CREATE TABLE evidence (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    domain TEXT NOT NULL REFERENCES domains ON DELETE CASCADE,
    fit INTEGER UNIQUE REFERENCES fits ON DELETE CASCADE,  -- NULL when imported
    active INTEGER NOT NULL DEFAULT 0,
    digest BLOB NOT NULL,
    n_reviews INTEGER NOT NULL,
    n_sentences INTEGER NOT NULL,
    profile BLOB NOT NULL,
    topics TEXT NOT NULL,  -- JSON: for each topic, [word, probability] pairs
    words TEXT NOT NULL,  -- JSON; the blobs are little-endian uint16, and index into it
    frequencies BLOB NOT NULL,
    links BLOB NOT NULL,
    pairs BLOB NOT NULL
) STRICT;
CREATE INDEX evidence_by_domain ON evidence (domain);
CREATE UNIQUE INDEX active_evidence ON evidence (domain, digest) WHERE active;

CREATE TABLE evidence_links (
    evidence INTEGER NOT NULL REFERENCES evidence ON DELETE CASCADE,
    word_a TEXT NOT NULL,
    word_b TEXT NOT NULL,
    topic INTEGER NOT NULL,
    PRIMARY KEY (evidence, word_a, word_b, topic)
) STRICT, WITHOUT ROWID;

CREATE TABLE topic_fits (
    fit INTEGER PRIMARY KEY REFERENCES fits ON DELETE CASCADE,
    domain TEXT NOT NULL REFERENCES domains ON DELETE CASCADE,
    active INTEGER NOT NULL DEFAULT 0,
    shares TEXT NOT NULL,  -- JSON: each topic's share of the words
    must_links INTEGER NOT NULL,  -- accepted
    cannot_links INTEGER NOT NULL,
    rejected_links INTEGER NOT NULL
) STRICT;
CREATE INDEX topic_fits_by_domain ON topic_fits (domain, active);

CREATE TABLE fit_topic_words (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    topic INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    word TEXT NOT NULL,
    weight REAL NOT NULL,
    PRIMARY KEY (fit, topic, rank)
) STRICT, WITHOUT ROWID;

-- The earlier domains that a fit learned from.
CREATE TABLE fit_sources (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    source TEXT NOT NULL REFERENCES domains ON DELETE CASCADE,
    likeness REAL NOT NULL,
    PRIMARY KEY (fit, source)
) STRICT, WITHOUT ROWID;
CREATE INDEX fit_sources_by_source ON fit_sources (source);

-- A fit's verdict on each link that it was offered.
CREATE TABLE fit_links (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    kind TEXT NOT NULL,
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

-- One number that rises whenever evidence or a rule changes.
CREATE TABLE knowledge_version (version INTEGER NOT NULL) STRICT;
INSERT INTO knowledge_version VALUES (0);

-- Domains to fit again, because a rule changed or a source was forgotten at this version.
CREATE TABLE outdated_topics (
    domain TEXT PRIMARY KEY REFERENCES domains ON DELETE CASCADE,
    version INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Sums over active evidence, active fits and pins. Triggers keep them, one domain at a time.
CREATE TABLE link_totals (
    word_a TEXT NOT NULL,
    word_b TEXT NOT NULL,
    kind TEXT NOT NULL,
    givers INTEGER NOT NULL DEFAULT 0,
    accepted INTEGER NOT NULL DEFAULT 0,
    rejected INTEGER NOT NULL DEFAULT 0,
    offered INTEGER NOT NULL DEFAULT 0,  -- the support that those fits saw
    pins INTEGER NOT NULL DEFAULT 0,
    support INTEGER AS (iif(kind = 'must', givers, offered / max(accepted + rejected, 1))) STORED,
    PRIMARY KEY (word_a, word_b, kind)
) STRICT, WITHOUT ROWID;
CREATE INDEX link_totals_by_second_word ON link_totals (word_b);
CREATE INDEX link_totals_by_support ON link_totals (kind DESC, support DESC);

CREATE TRIGGER link_lapsed AFTER UPDATE ON link_totals
WHEN new.givers + new.accepted + new.rejected + new.pins = 0 BEGIN
    DELETE FROM link_totals WHERE (word_a, word_b, kind) = (new.word_a, new.word_b, new.kind);
END;

CREATE TRIGGER evidence_switched AFTER UPDATE OF active ON evidence
WHEN new.active != old.active BEGIN
    INSERT INTO link_totals (word_a, word_b, kind, givers)
    SELECT DISTINCT word_a, word_b, 'must', new.active - old.active
    FROM evidence_links WHERE evidence = new.id
    ON CONFLICT DO UPDATE SET givers = givers + excluded.givers;
    UPDATE knowledge_version SET version = version + 1;
END;
CREATE TRIGGER evidence_leaving BEFORE DELETE ON evidence WHEN old.active BEGIN
    UPDATE evidence SET active = 0 WHERE id = old.id;
END;

CREATE TRIGGER topic_fit_switched AFTER UPDATE OF active ON topic_fits
WHEN new.active != old.active BEGIN
    INSERT INTO link_totals (word_a, word_b, kind, accepted, rejected, offered)
    SELECT word_a, word_b, kind, change * accepted, change * (1 - accepted), change * support
    FROM fit_links, (SELECT new.active - old.active AS change) WHERE fit = new.fit
    ON CONFLICT DO UPDATE SET accepted = accepted + excluded.accepted,
        rejected = rejected + excluded.rejected, offered = offered + excluded.offered;
END;

CREATE TRIGGER link_ruled AFTER INSERT ON link_rules WHEN new.rule = 'pin' BEGIN
    INSERT INTO link_totals (word_a, word_b, kind, pins) VALUES (new.word_a, new.word_b, new.kind, 1)
    ON CONFLICT DO UPDATE SET pins = pins + 1;
END;
CREATE TRIGGER link_cleared AFTER DELETE ON link_rules WHEN old.rule = 'pin' BEGIN
    UPDATE link_totals SET pins = pins - 1
    WHERE (word_a, word_b, kind) = (old.word_a, old.word_b, old.kind);
END;

CREATE TRIGGER source_forgotten BEFORE DELETE ON domains BEGIN
    UPDATE knowledge_version SET version = version + 1;
    INSERT OR REPLACE INTO outdated_topics
    SELECT domain, version FROM fit_sources JOIN topic_fits USING (fit), knowledge_version
    WHERE source = old.name AND active;
END;

CREATE VIEW domain_topic_words AS
SELECT domain, topic, rank, word, weight FROM topic_fits JOIN fit_topic_words USING (fit)
WHERE active;

CREATE VIEW domain_sources AS
SELECT domain, source, likeness FROM topic_fits JOIN fit_sources USING (fit) WHERE active;

CREATE VIEW link_checks AS
SELECT domain, kind, word_a, word_b, score, accepted, support, reason
FROM topic_fits JOIN fit_links USING (fit) WHERE active;

CREATE VIEW links AS
SELECT kind, word_a, word_b, support, accepted, rejected FROM link_totals AS link
WHERE (support > 0 OR pins > 0) AND NOT EXISTS (
    SELECT 1 FROM link_rules WHERE rule = 'veto' AND domain IS NULL
        AND (word_a, word_b, kind) = (link.word_a, link.word_b, link.kind)
);
