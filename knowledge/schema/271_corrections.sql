-- An example that was copied from a review's clause outlives corrections of that review, but is
-- erased with it: before the re-fits that an erasure begins, and when the domain is pruned.
ALTER TABLE examples ADD COLUMN review_id TEXT;
CREATE TRIGGER copied_examples_erased AFTER UPDATE OF asked ON erasure
WHEN new.asked != old.asked BEGIN
    DELETE FROM examples WHERE review_id NOTNULL AND NOT EXISTS (
        SELECT 1 FROM reviews WHERE (reviews.domain, reviews.id) = (examples.domain, review_id));
END;
CREATE TRIGGER copied_examples_pruned AFTER UPDATE OF frozen ON domains WHEN new.frozen BEGIN
    DELETE FROM examples WHERE domain = new.name AND review_id NOTNULL;
END;

-- A veto is a person's decision, and no verdict of the domain's reviews.
DROP TRIGGER topic_fit_switched;
CREATE TRIGGER topic_fit_switched AFTER UPDATE OF active ON topic_fits
WHEN new.active != old.active BEGIN
    INSERT INTO link_totals (word_a, word_b, kind, accepted, rejected, offered)
    SELECT word_a, word_b, kind, change * accepted, change * (1 - accepted), change * support
    FROM fit_links, (SELECT new.active - old.active AS change)
    WHERE fit = new.fit AND reason != 'vetoed'
    ON CONFLICT DO UPDATE SET accepted = accepted + excluded.accepted,
        rejected = rejected + excluded.rejected, offered = offered + excluded.offered;
END;
UPDATE link_totals SET rejected = rejected - vetoed.n, offered = offered - vetoed.seen FROM (
    SELECT word_a AS a, word_b AS b, kind AS its_kind, count(*) AS n, sum(support) AS seen
    FROM link_checks WHERE reason = 'vetoed' GROUP BY 1, 2, 3
) AS vetoed WHERE (word_a, word_b, kind) = (a, b, its_kind);
