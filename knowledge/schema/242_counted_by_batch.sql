-- Intake counts a batch's arrivals at once. For each row, that took a fifth of an insert's time.
DROP TRIGGER article_arrived;
DROP TRIGGER late_article_arrived;
DROP TRIGGER review_arrived;
