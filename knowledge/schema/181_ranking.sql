-- A ranking keeps each aspect's weight, so that advice can be given for any cut of the reviews.

ALTER TABLE ranked_aspects ADD COLUMN weight REAL NOT NULL DEFAULT 0;
ALTER TABLE ranked_aspects ADD COLUMN theme TEXT;

-- A gain was four times the weight, times the share of reviews that complain.
UPDATE ranked_aspects SET weight = importance * scale FROM (
    SELECT fit AS of_fit, item AS of_item,
        ifnull(sum(gain * n_reviews) / (4 * sum(importance * complaints)), 0.5) AS scale
    FROM ranked_aspects GROUP BY 1, 2
) WHERE fit = of_fit AND item = of_item;

-- The domains that still have their text are ranked again at the next tick.
UPDATE rankings SET opinions_fit = 0;
