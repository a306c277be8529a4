-- Under any trigger, SQLite copies each row of an insert through a temporary table.
-- `knowledge.arrivals` does what these did, once for each batch.
DROP TRIGGER article_needs_tokens;
DROP TRIGGER article_needs_grouping;
DROP TRIGGER article_returned;
DROP TRIGGER review_needs_tokens;
