-- Polarity applies English grammar only to what was read as English. From here on, a number in
-- review_tokens.words is negated if a comma, dash or bracket stands before the word.
ALTER TABLE review_tokens ADD COLUMN english INTEGER NOT NULL DEFAULT 1;
