-- A clause may mention several aspects: the second and third follow its eight numbers in
-- review_opinions.clauses. Themes belong to a fit of the opinions, and go or come back with it.

CREATE TABLE theme_ids (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    domain TEXT NOT NULL REFERENCES domains ON DELETE CASCADE
) STRICT;

CREATE TABLE fitted_themes (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    number INTEGER NOT NULL,  -- from 0, in the order found
    id INTEGER NOT NULL,
    aspect INTEGER NOT NULL,  -- -2 for none
    side INTEGER NOT NULL,
    label TEXT NOT NULL,
    wordings TEXT NOT NULL,  -- JSON
    PRIMARY KEY (fit, number)
) STRICT, WITHOUT ROWID;

-- When themes were last sought, and the domain's change number then.
CREATE TABLE theme_searches (
    fit INTEGER PRIMARY KEY REFERENCES fits ON DELETE CASCADE,
    changes INTEGER NOT NULL,
    searched_at REAL NOT NULL
) STRICT;

-- A character for each thing that a review adds to the counts, so that any cut of the reviews is
-- counted from one index. knowledge/opinions/codes.py has the key.
ALTER TABLE review_opinions ADD COLUMN codes TEXT NOT NULL DEFAULT '';
ALTER TABLE review_opinions ADD COLUMN theme_codes TEXT NOT NULL DEFAULT '';
ALTER TABLE review_opinions ADD COLUMN theme_clauses TEXT;  -- JSON: [theme's number, clause] each
ALTER TABLE review_opinions ADD COLUMN themes_tried INTEGER NOT NULL DEFAULT 0;  -- how many

UPDATE review_opinions SET codes = char(64 + side) || ifnull((
    SELECT group_concat(char(67 + 6 * aspect + side + iif(place = 1, 3, 0)), '') FROM (
        SELECT aspect, side, row_number() OVER (PARTITION BY aspect ORDER BY side) AS place FROM (
            SELECT iif(json_extract(value, '$[1]'), json_extract(value, '$[0]'), -2) AS aspect,
                (json_extract(value, '$[4]') >= 300) - (json_extract(value, '$[4]') <= -300) AS side
            FROM json_each(clauses)))), '');

DROP INDEX review_opinions_by_day;
CREATE INDEX review_opinions_by_day
ON review_opinions (fit, day, rating, side, item, review, codes, theme_codes);
CREATE INDEX review_opinions_by_themes_tried ON review_opinions (fit, themes_tried);

-- Aspect -2 now counts the clauses that mention none, and -3 their second and third mentions.
ALTER TABLE opinion_tallies ADD COLUMN reviews INTEGER NOT NULL DEFAULT 0;
ALTER TABLE opinion_tallies ADD COLUMN complaining INTEGER NOT NULL DEFAULT 0;  -- of those

DROP TRIGGER retallying;
CREATE TRIGGER retallying INSTEAD OF INSERT ON retally BEGIN
    INSERT INTO opinion_tallies
    SELECT fit, iif(of_item, item, ''), iif(of_month, month, ''), aspect, new.times * mentions,
        new.times * positive, new.times * negative, new.times * rated, new.times * stars,
        new.times * reviews, new.times * complaining
    FROM (
        SELECT fit, item, month, code / 6 - 3 AS aspect, count(*) AS mentions,
            sum(code % 3 = 2) AS positive, sum(code % 3 = 0) AS negative,
            count(rating) AS rated, total(rating) AS stars,
            sum(code % 6 >= 3) AS reviews, sum(code % 6 = 3) AS complaining
        FROM (
            SELECT fit, item, substr(day, 1, 7) AS month, iif(key, NULL, rating) AS rating,
                unicode(substr(codes, key + 1, 1)) - 48 AS code
            -- An array as long as the codes, for its keys.
            FROM review_opinions,
                json_each('[0' || replace(hex(zeroblob(length(codes) - 1)), '00', ',0') || ']')
            WHERE review_opinions.id BETWEEN new.first AND new.last
        ) GROUP BY 1, 2, 3, 4
    )
    CROSS JOIN (SELECT 0 AS of_item UNION ALL SELECT 1)
    CROSS JOIN (SELECT 0 AS of_month UNION ALL SELECT 1)
    WHERE (item != '' OR NOT of_item) AND (month NOTNULL OR NOT of_month)
    ON CONFLICT DO UPDATE SET mentions = mentions + excluded.mentions,
        positive = positive + excluded.positive, negative = negative + excluded.negative,
        rated = rated + excluded.rated, stars = stars + excluded.stars,
        reviews = reviews + excluded.reviews, complaining = complaining + excluded.complaining;
END;
DELETE FROM opinion_tallies;
INSERT INTO retally SELECT 0, ifnull(max(id), 0), 1 FROM review_opinions;

CREATE VIEW themes AS
SELECT fitted_themes.id, target AS domain, name AS aspect, label,
    iif(side > 0, 'positive', 'negative') AS side
FROM fitted_themes JOIN fits ON fits.id = fit LEFT JOIN fitted_aspects USING (fit, aspect)
WHERE current;

CREATE VIEW theme_mentions AS
SELECT review_id, domain, item, json_extract(said, '$[5]') AS sentence, clause, theme,
    substr(plain, json_extract(said, '$[6]') + 1, json_extract(said, '$[7]')) AS text,
    json_extract(said, '$[4]') / 1000.0 AS polarity
FROM (
    SELECT reviews.id AS review_id, domain, labelled.item, review, fitted_themes.id AS theme,
        json_extract(value, '$[1]') AS clause,
        json_extract(clauses, '$[' || json_extract(value, '$[1]') || ']') AS said
    FROM review_opinions AS labelled
    JOIN reviews ON reviews.key = review
    JOIN fits ON fits.id = labelled.fit
    JOIN json_each(theme_clauses)
    CROSS JOIN fitted_themes
        ON fitted_themes.fit = labelled.fit AND number = json_extract(value, '$[0]')
    WHERE current
) LEFT JOIN review_tokens USING (review);

CREATE VIEW mentions AS
SELECT
    reviews.id AS review_id,
    domain,
    labelled.item,
    json_extract(clause.value, '$[5]') AS sentence,
    clause.key AS clause,
    name AS aspect,
    (SELECT theme.id FROM json_each(theme_clauses) AS said CROSS JOIN fitted_themes AS theme
        ON theme.fit = labelled.fit AND number = json_extract(said.value, '$[0]')
        WHERE json_extract(said.value, '$[1]') = clause.key AND theme.aspect = named.aspect) AS theme,
    json_extract(clause.value, '$[4]') / 1000.0 AS polarity
FROM review_opinions AS labelled
JOIN reviews ON reviews.key = review
JOIN fits ON fits.id = labelled.fit
JOIN json_each(clauses) AS clause
CROSS JOIN (SELECT '$[0]' AS place UNION ALL SELECT '$[8]' UNION ALL SELECT '$[9]')
CROSS JOIN fitted_aspects AS named
    ON named.fit = labelled.fit AND named.aspect = json_extract(clause.value, place)
WHERE current AND json_extract(clause.value, '$[1]');
