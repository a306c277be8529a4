-- The indexes hold every word with its position, and no copy of the text. To take a record out,
-- FTS5 must be told the very text that it was given. That is the record's own, except where an
-- entry has another: without markup, or cut into words.

CREATE TABLE article_entries (
    key INTEGER PRIMARY KEY REFERENCES articles,
    marks TEXT NOT NULL,  -- words that no text spells: its acronyms
    title TEXT,
    text TEXT
) STRICT;
CREATE TABLE review_entries (
    key INTEGER PRIMARY KEY REFERENCES reviews,
    marks TEXT NOT NULL,  -- its domain
    title TEXT,
    pros TEXT,
    cons TEXT,
    text TEXT
) STRICT;

-- The terms of the earlier index answer until each article has been indexed anew.
INSERT INTO article_entries
SELECT key, '', '', terms FROM indexed_articles JOIN article_index ON article_index.rowid = entry;
DROP TRIGGER article_unindexed;
DROP TRIGGER article_needs_indexing;
DROP TABLE indexed_articles;
DROP TABLE article_index;

-- The text is first, since a position in any other column takes two more bytes.
CREATE VIRTUAL TABLE article_index USING fts5 (
    text, title, marks, content = '', columnsize = 0,
    tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M* Co'"
);
CREATE VIRTUAL TABLE review_index USING fts5 (
    text, title, pros, cons, marks, content = '', columnsize = 0,
    tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M* Co'"
);
-- A batch is written as one segment and merged seldom, which takes two fifths off the time.
INSERT INTO article_index (article_index, rank) VALUES ('hashsize', 33554432), ('automerge', 12);
INSERT INTO review_index (review_index, rank) VALUES ('hashsize', 33554432), ('automerge', 12);
INSERT INTO article_index (rowid, text) SELECT key, text FROM article_entries ORDER BY key;

-- The inflections that reviews hold. A search for a word looks for each. Articles' are in `words`.
CREATE TABLE word_forms (
    lemma TEXT NOT NULL,
    form TEXT NOT NULL,
    PRIMARY KEY (lemma, form)
) STRICT, WITHOUT ROWID;

CREATE TABLE unindexed_reviews (
    key INTEGER PRIMARY KEY REFERENCES review_tokens ON DELETE CASCADE
) STRICT;
INSERT OR IGNORE INTO unindexed_articles SELECT article FROM article_tokens;
INSERT INTO unindexed_reviews SELECT review FROM review_tokens;

CREATE TRIGGER article_needs_indexing AFTER INSERT ON article_tokens BEGIN
    INSERT OR IGNORE INTO unindexed_articles VALUES (new.article);
END;
CREATE TRIGGER article_unindexed BEFORE DELETE ON article_entries BEGIN
    INSERT INTO article_index (article_index, rowid, text, title, marks)
    SELECT 'delete', key, ifnull(old.text, text), ifnull(old.title, title), old.marks
    FROM articles WHERE key = old.key;
END;
CREATE TRIGGER indexed_article_leaves BEFORE DELETE ON articles BEGIN
    DELETE FROM article_entries WHERE key = old.key;
END;
-- Only pruning changes a record's text, and it leaves no tokens to index.
CREATE TRIGGER indexed_article_changes BEFORE UPDATE OF title, text, tokens ON articles BEGIN
    DELETE FROM article_entries WHERE key = old.key;
    INSERT OR IGNORE INTO unindexed_articles SELECT article FROM article_tokens WHERE article = old.key;
END;

CREATE TRIGGER review_needs_indexing AFTER INSERT ON review_tokens BEGIN
    INSERT OR IGNORE INTO unindexed_reviews VALUES (new.review);
END;
CREATE TRIGGER review_unindexed BEFORE DELETE ON review_entries BEGIN
    INSERT INTO review_index (review_index, rowid, text, title, pros, cons, marks)
    SELECT 'delete', key, ifnull(old.text, text), ifnull(old.title, title), ifnull(old.pros, pros),
        ifnull(old.cons, cons), old.marks
    FROM reviews WHERE key = old.key;
END;
CREATE TRIGGER indexed_review_leaves BEFORE DELETE ON reviews BEGIN
    DELETE FROM review_entries WHERE key = old.key;
END;
CREATE TRIGGER indexed_review_changes BEFORE UPDATE OF title, pros, cons, text, tokens ON reviews BEGIN
    DELETE FROM review_entries WHERE key = old.key;
    INSERT OR IGNORE INTO unindexed_reviews SELECT review FROM review_tokens WHERE review = old.key;
END;
