-- A filter on the source reads only that source's articles, and `sources` need not sort.
CREATE INDEX filings_by_source ON filings (source COLLATE NOCASE, chain, published, event, original);
-- A filter on users' own fields reads this, and not a page of the table for each article.
CREATE INDEX articles_with_fields ON articles (key, metadata) WHERE metadata NOTNULL;
