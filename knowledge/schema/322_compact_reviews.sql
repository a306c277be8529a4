-- Less is stored for each review, and for each link that a domain checked.

DROP INDEX reviews_by_item;
CREATE INDEX reviews_by_item ON reviews (domain, item) WHERE item NOTNULL;

-- In place of `plain`, where a few will do: see knowledge/review_texts.py.
ALTER TABLE review_tokens ADD COLUMN replacements TEXT;
DROP VIEW review_texts;
CREATE VIEW review_texts AS
-- Title, pros, cons and text without markup, a line each. Clauses are spans of it.
SELECT review, ifnull(plain, (
    SELECT iif(replacements ISNULL, fields, replace(replace(replace(replace(fields,
        json_extract(replacements, '$[0]'), json_extract(replacements, '$[1]')),
        json_extract(replacements, '$[2]'), json_extract(replacements, '$[3]')),
        json_extract(replacements, '$[4]'), json_extract(replacements, '$[5]')),
        json_extract(replacements, '$[6]'), json_extract(replacements, '$[7]')))
    FROM (
        SELECT substr(ifnull(char(10) || title, '') || ifnull(char(10) || pros, '')
            || ifnull(char(10) || cons, '') || ifnull(char(10) || text, ''), 2) AS fields
        FROM reviews WHERE key = review)
)) AS plain FROM review_tokens;

-- A review's mark in the search index follows from its domain.
DROP TRIGGER review_unindexed;
ALTER TABLE review_entries DROP COLUMN marks;
CREATE TRIGGER review_unindexed BEFORE DELETE ON review_entries BEGIN
    INSERT INTO review_index (review_index, rowid, text, title, pros, cons, marks)
    SELECT 'delete', key, ifnull(old.text, text), ifnull(old.title, title), ifnull(old.pros, pros),
        ifnull(old.cons, cons), char(0xE000) || hex(domain)
    FROM reviews WHERE key = old.key;
END;

-- A character for each topic, whose code point is one more than its thousandths.
UPDATE review_mixtures
SET thousandths = (SELECT group_concat(char(value + 1), '') FROM json_each(thousandths));
DROP VIEW review_topics;
CREATE VIEW review_topics AS
SELECT reviews.id AS review_id, topic_fits.domain, part.key AS topic,
    (unicode(substr(thousandths, part.key + 1, 1)) - 1) / 1000.0 AS weight
FROM topic_fits JOIN review_mixtures USING (fit) JOIN reviews ON reviews.key = review,
    json_each(shares) AS part
WHERE active;

-- The words that nearly every reason has are a character each.
UPDATE fit_links
SET reason = replace(replace(reason, 'together ', char(1)), ', by chance ', char(2));
DROP VIEW link_checks;
CREATE VIEW link_checks AS
SELECT domain, kind, word_a, word_b, score, accepted, support,
    replace(replace(reason, char(1), 'together '), char(2), ', by chance ') AS reason
FROM topic_fits CROSS JOIN fit_links USING (fit) WHERE active;
