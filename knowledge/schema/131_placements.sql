-- Copies are now found among all articles, and names are kept for each.
DROP TRIGGER original_left;
DROP TRIGGER article_placed;
DROP TRIGGER article_displaced;
DROP INDEX copies_by_original;
DROP INDEX placements_by_topic;
ALTER TABLE placements DROP COLUMN original;
ALTER TABLE slice_fits DROP COLUMN n_copies;
ALTER TABLE topic_texts DROP COLUMN names;
CREATE INDEX placements_by_topic ON placements (fit, topic, centrality DESC);
CREATE TRIGGER article_placed AFTER INSERT ON placements BEGIN
    UPDATE slice_topics SET n_articles = n_articles + 1 WHERE fit = new.fit AND topic = new.topic;
    UPDATE slice_fits SET n_empty = n_empty + 1 WHERE new.empty AND fit = new.fit;
END;
CREATE TRIGGER article_displaced AFTER DELETE ON placements BEGIN
    UPDATE slice_topics SET n_articles = n_articles - 1 WHERE fit = old.fit AND topic = old.topic;
    UPDATE slice_fits SET n_empty = n_empty - 1 WHERE old.empty AND fit = old.fit;
END;

-- An article that a new tokeniser reads again keeps its place, so an upgrade re-fits no slice.
DROP TRIGGER article_tokenised;
DROP TRIGGER article_needs_placing;
CREATE TRIGGER article_tokenised AFTER INSERT ON article_tokens BEGIN
    DELETE FROM untokenised_articles WHERE key = new.article;
END;
CREATE TRIGGER article_needs_placing AFTER INSERT ON article_tokens
WHEN NOT EXISTS (SELECT 1 FROM placements WHERE article = new.article) BEGIN
    UPDATE slices SET changes = changes + 1
    WHERE starts = (SELECT slice FROM articles WHERE key = new.article);
    INSERT OR IGNORE INTO unplaced_articles SELECT key, slice
    FROM articles JOIN fits ON current AND kind = 'slice' AND target = slice
    WHERE key = new.article;
END;
