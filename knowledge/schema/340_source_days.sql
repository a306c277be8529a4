-- Each source's articles of each day, so that `sources` need not read every article.
CREATE TABLE source_days (
    day TEXT NOT NULL,
    source ANY NOT NULL COLLATE NOCASE,  -- 0 for the articles that have none
    n_articles INTEGER NOT NULL,
    n_copies INTEGER NOT NULL,
    first_published TEXT NOT NULL,
    first_article INTEGER NOT NULL,
    PRIMARY KEY (day, source)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER source_day_grew AFTER INSERT ON filings BEGIN
    INSERT INTO source_days VALUES (substr(new.published, 1, 10), ifnull(new.source, 0), 1,
        new.original NOTNULL, new.published, new.article)
    ON CONFLICT DO UPDATE SET n_articles = n_articles + 1, n_copies = n_copies + excluded.n_copies,
        first_published = min(first_published, new.published),
        first_article = iif((new.published, new.article) < (first_published, first_article),
            new.article, first_article);
END;
CREATE TRIGGER source_day_copied AFTER UPDATE OF original ON filings BEGIN
    UPDATE source_days SET n_copies = n_copies + (new.original NOTNULL) - (old.original NOTNULL)
    WHERE day = substr(old.published, 1, 10) AND source = ifnull(old.source, 0);
END;
CREATE TRIGGER source_day_shrank AFTER DELETE ON filings BEGIN
    DELETE FROM source_days
    WHERE day = substr(old.published, 1, 10) AND source = ifnull(old.source, 0) AND n_articles = 1;
    UPDATE source_days SET n_articles = n_articles - 1, n_copies = n_copies - (old.original NOTNULL)
    WHERE day = substr(old.published, 1, 10) AND source = ifnull(old.source, 0);
    UPDATE source_days SET (first_published, first_article) = (
        SELECT published, article FROM filings INDEXED BY filings_by_time
        WHERE published >= old.published AND source IS old.source COLLATE NOCASE
        ORDER BY published, article LIMIT 1)
    WHERE day = substr(old.published, 1, 10) AND source = ifnull(old.source, 0)
        AND first_article = old.article;
END;

INSERT INTO source_days
SELECT substr(published, 1, 10), ifnull(source, 0) COLLATE NOCASE, count(*), count(original),
    min(published), article
FROM filings NOT INDEXED GROUP BY 1, 2;
