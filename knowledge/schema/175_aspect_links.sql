-- Each domain's part in the links between the words that people judge things by.
CREATE TABLE aspect_links (
    kind TEXT NOT NULL,
    word_a TEXT NOT NULL,
    word_b TEXT NOT NULL,
    domain TEXT NOT NULL REFERENCES domains ON DELETE CASCADE,
    gave INTEGER NOT NULL,
    accepted INTEGER,  -- this and the rest are NULL if it was not offered the link
    support INTEGER,
    score REAL,
    reason TEXT,
    PRIMARY KEY (word_a, word_b, kind, domain)
) STRICT, WITHOUT ROWID;
CREATE INDEX aspect_links_by_domain ON aspect_links (domain);

CREATE TABLE aspect_link_totals (
    word_a TEXT NOT NULL,
    word_b TEXT NOT NULL,
    kind TEXT NOT NULL,
    support INTEGER NOT NULL,
    accepted INTEGER NOT NULL,
    rejected INTEGER NOT NULL,
    PRIMARY KEY (word_a, word_b, kind)
) STRICT, WITHOUT ROWID;
CREATE INDEX aspect_link_totals_by_second_word ON aspect_link_totals (word_b);
CREATE INDEX aspect_link_totals_by_support ON aspect_link_totals (kind, support DESC);

-- Rows of aspect_links are inserted and deleted, never updated.
CREATE TRIGGER aspect_link_added AFTER INSERT ON aspect_links BEGIN
    INSERT INTO aspect_link_totals
    VALUES (new.word_a, new.word_b, new.kind, new.gave, new.accepted IS 1, new.accepted IS 0)
    ON CONFLICT DO UPDATE SET support = support + excluded.support,
        accepted = accepted + excluded.accepted, rejected = rejected + excluded.rejected;
END;
CREATE TRIGGER aspect_link_removed AFTER DELETE ON aspect_links BEGIN
    UPDATE aspect_link_totals SET support = support - old.gave,
        accepted = accepted - (old.accepted IS 1), rejected = rejected - (old.accepted IS 0)
    WHERE (word_a, word_b, kind) = (old.word_a, old.word_b, old.kind);
    DELETE FROM aspect_link_totals WHERE support + accepted + rejected = 0
        AND (word_a, word_b, kind) = (old.word_a, old.word_b, old.kind);
END;

-- A link that both aspects and topics give is listed once, as one between aspects' words.
DROP VIEW links;
CREATE VIEW links AS
SELECT * FROM (
    SELECT kind, word_a, word_b, support, accepted, rejected, 'aspects' AS basis
    FROM aspect_link_totals WHERE support > 0
    UNION ALL
    SELECT kind, word_a, word_b, support, accepted, rejected, 'topics' FROM link_totals AS topical
    WHERE (support > 0 OR pins > 0) AND NOT EXISTS (
        SELECT 1 FROM aspect_link_totals WHERE support > 0
            AND (word_a, word_b, kind) = (topical.word_a, topical.word_b, topical.kind))
) AS link WHERE NOT EXISTS (
    SELECT 1 FROM link_rules WHERE rule = 'veto' AND domain IS NULL
        AND (word_a, word_b, kind) = (link.word_a, link.word_b, link.kind)
);
