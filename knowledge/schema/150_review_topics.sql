CREATE TABLE review_mixtures (
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    thousandths TEXT NOT NULL,  -- JSON: one number for each topic
    PRIMARY KEY (review, fit)
) STRICT, WITHOUT ROWID;
CREATE INDEX review_mixtures_by_fit ON review_mixtures (fit);

CREATE VIEW review_topics AS
SELECT reviews.id AS review_id, topic_fits.domain, part.key AS topic, part.value / 1000.0 AS weight
FROM topic_fits JOIN review_mixtures USING (fit) JOIN reviews ON reviews.key = review,
    json_each(thousandths) AS part
WHERE active;
