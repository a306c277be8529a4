-- What domains know of aspects, and what people teach them.

-- A fit's aspects before people's corrections, from which the next fit takes their names.
CREATE TABLE found_aspects (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    aspect INTEGER NOT NULL,
    name TEXT NOT NULL,
    seeded INTEGER NOT NULL,
    words TEXT NOT NULL,  -- JSON: [word, weight] pairs
    PRIMARY KEY (fit, aspect)
) STRICT, WITHOUT ROWID;

-- The first release's default model gave names that were often false, so they are not passed on.
INSERT INTO found_aspects
SELECT fit, aspect, name, seeded, (
    SELECT json_group_array(json_array(word, weight)) FROM fitted_aspect_words AS words
    WHERE (words.fit, words.aspect, role) = (aspects.fit, aspects.aspect, 'words')
        AND model != 'facet')
FROM fitted_aspects AS aspects JOIN fits ON id = fit;

-- A domain's aspects as it offers them to others: found without knowledge, and then corrected.
CREATE TABLE aspect_evidence (
    domain TEXT NOT NULL REFERENCES domains ON DELETE CASCADE,
    fit INTEGER REFERENCES fits ON DELETE CASCADE,  -- NULL if it was imported
    aspect INTEGER NOT NULL,
    name TEXT NOT NULL,
    words TEXT NOT NULL,  -- JSON, the most judged first
    taught INTEGER NOT NULL,
    hidden INTEGER NOT NULL
) STRICT;
CREATE INDEX aspect_evidence_by_domain ON aspect_evidence (domain, fit, aspect);
CREATE INDEX aspect_evidence_by_fit ON aspect_evidence (fit);

-- A fit's verdicts on the links between other domains' aspect words.
CREATE TABLE aspect_link_checks (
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

CREATE VIEW known_aspects AS
SELECT domain, name AS aspect, word.key + 1 AS rank, word.value AS word, taught
FROM aspect_evidence AS evidence, json_each(words) AS word
WHERE NOT hidden
    AND fit IS (SELECT id FROM fits WHERE current AND kind = 'opinions' AND target = domain);

-- Applied in order of id. An aspect is named as it was then, and `other` is its new name, or the
-- aspect that it joins.
CREATE TABLE aspect_corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    domain TEXT NOT NULL REFERENCES domains ON DELETE CASCADE,
    action TEXT NOT NULL CHECK (action IN ('rename', 'merge', 'hide', 'add')),
    aspect TEXT NOT NULL,
    other TEXT,
    words TEXT NOT NULL  -- JSON: those of an added aspect
) STRICT;
CREATE INDEX aspect_corrections_by_domain ON aspect_corrections (domain);

CREATE TABLE examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    domain TEXT NOT NULL REFERENCES domains ON DELETE CASCADE,
    text TEXT NOT NULL,
    aspects TEXT,  -- JSON: their names before any correction; empty for "other"
    polarity INTEGER CHECK (polarity IN (1, 0, -1)),
    UNIQUE (domain, text)
) STRICT;
