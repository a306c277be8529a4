-- Each record is tokenised once, into little-endian int32 ids of `words`.

CREATE TABLE words (id INTEGER PRIMARY KEY, spelling TEXT NOT NULL UNIQUE) STRICT;

CREATE TABLE article_tokens (
    article INTEGER PRIMARY KEY REFERENCES articles ON DELETE CASCADE,
    title_length INTEGER NOT NULL,
    words BLOB NOT NULL  -- the title's, then the body's
) STRICT;

CREATE TABLE review_tokens (
    review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    plain TEXT NOT NULL,  -- title, pros, cons and text without markup; quotations are spans of it
    clauses BLOB NOT NULL,  -- per clause: sentence number, section, start and end in `plain`
    lengths BLOB NOT NULL,  -- words per clause
    words BLOB NOT NULL,
    lemmas BLOB NOT NULL  -- one per word, negated for a stop word
) STRICT;

CREATE TABLE untokenised_articles (
    key INTEGER PRIMARY KEY REFERENCES articles ON DELETE CASCADE
) STRICT;
CREATE TABLE untokenised_reviews (
    key INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE
) STRICT;

CREATE TRIGGER article_needs_tokens AFTER INSERT ON articles BEGIN
    INSERT INTO untokenised_articles VALUES (new.key);
END;
CREATE TRIGGER review_needs_tokens AFTER INSERT ON reviews BEGIN
    INSERT INTO untokenised_reviews VALUES (new.key);
END;
CREATE TRIGGER article_tokenised AFTER INSERT ON article_tokens BEGIN
    DELETE FROM untokenised_articles WHERE key = new.article;
    UPDATE slices SET changes = changes + 1
    WHERE starts = (SELECT slice FROM articles WHERE key = new.article);
END;
CREATE TRIGGER review_tokenised AFTER INSERT ON review_tokens BEGIN
    DELETE FROM untokenised_reviews WHERE key = new.review;
    UPDATE domains SET changes = changes + 1
    WHERE name = (SELECT domain FROM reviews WHERE key = new.review);
END;
