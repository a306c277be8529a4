-- Slices and their topics ------------------------------------------------------------------------

-- A slice is 'open' until it closes, then 'fitted' or 'thin', or 'closed' while it has no fit.
ALTER TABLE slices ADD COLUMN provisional INTEGER NOT NULL DEFAULT 0;  -- open, and fitted so far
ALTER TABLE slices ADD COLUMN n_late INTEGER NOT NULL DEFAULT 0;
ALTER TABLE slices ADD COLUMN closed_key INTEGER;  -- articles with later keys came late

CREATE TRIGGER late_article_arrived AFTER INSERT ON articles BEGIN
    UPDATE slices SET n_late = n_late + 1 WHERE starts = new.slice AND closed_key NOTNULL;
END;
CREATE TRIGGER late_article_left AFTER DELETE ON articles BEGIN
    UPDATE slices SET n_late = n_late - 1 WHERE starts = old.slice AND closed_key < old.key;
END;

CREATE TABLE slice_fits (
    fit INTEGER PRIMARY KEY REFERENCES fits ON DELETE CASCADE,
    n_topics INTEGER NOT NULL,
    n_empty INTEGER NOT NULL DEFAULT 0,
    n_copies INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Sparse rows are NumPy archives of plain arrays.
CREATE TABLE slice_models (
    fit INTEGER PRIMARY KEY REFERENCES fits ON DELETE CASCADE,
    anchored INTEGER NOT NULL,
    signatures BLOB NOT NULL,
    weights BLOB NOT NULL,
    phrases TEXT NOT NULL,
    word_counts BLOB NOT NULL
) STRICT;

-- `strand` is the id that the topic's chain had when the topic joined it, and `chain` the id that
-- it has now. Of a slice's fits only the one linked last has them.
CREATE TABLE slice_topics (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    topic INTEGER NOT NULL,
    starts TEXT NOT NULL,
    n_articles INTEGER NOT NULL DEFAULT 0,
    n_distinct INTEGER NOT NULL,  -- those that the fit saw, less copies
    coherence REAL NOT NULL,
    incoherent INTEGER NOT NULL,
    strand INTEGER,
    chain INTEGER,
    PRIMARY KEY (fit, topic)
) STRICT, WITHOUT ROWID;
CREATE INDEX topics_by_strand ON slice_topics (strand) WHERE strand NOTNULL;
CREATE INDEX topics_by_chain ON slice_topics (chain, starts, n_articles, n_distinct, incoherent)
WHERE chain NOTNULL;
CREATE INDEX topics_by_slice ON slice_topics (starts, chain, n_articles) WHERE chain NOTNULL;

CREATE TABLE topic_texts (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    topic INTEGER NOT NULL,
    keywords TEXT NOT NULL,  -- [[term, as shown, score]]
    words TEXT NOT NULL,  -- [[as shown, weight]]
    names TEXT NOT NULL,  -- [[term, as shown, weight, key of the article that best shows it]]
    PRIMARY KEY (fit, topic)
) STRICT;

CREATE TABLE placements (
    article INTEGER NOT NULL REFERENCES articles ON DELETE CASCADE,
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    topic INTEGER,  -- the main one
    centrality REAL NOT NULL,
    original INTEGER,  -- the key of the article that this one copies
    empty INTEGER NOT NULL,
    mixture TEXT NOT NULL,  -- [[topic, weight]]
    PRIMARY KEY (article, fit)
) STRICT, WITHOUT ROWID;
CREATE INDEX placements_by_topic ON placements (fit, topic, centrality DESC, original);
CREATE INDEX copies_by_original ON placements (original, fit) WHERE original NOTNULL;

CREATE TABLE unplaced_articles (
    key INTEGER PRIMARY KEY REFERENCES articles ON DELETE CASCADE,
    slice TEXT NOT NULL
) STRICT;

CREATE TRIGGER article_needs_placing AFTER INSERT ON article_tokens BEGIN
    INSERT OR IGNORE INTO unplaced_articles SELECT key, slice
    FROM articles JOIN fits ON current AND kind = 'slice' AND target = slice
    WHERE key = new.article;
END;
CREATE TRIGGER article_placed AFTER INSERT ON placements BEGIN
    UPDATE slice_topics SET n_articles = n_articles + 1 WHERE fit = new.fit AND topic = new.topic;
    UPDATE slice_fits SET n_empty = n_empty + new.empty, n_copies = n_copies + (new.original NOTNULL)
    WHERE (new.empty OR new.original NOTNULL) AND fit = new.fit;
END;
CREATE TRIGGER article_displaced AFTER DELETE ON placements BEGIN
    UPDATE slice_topics SET n_articles = n_articles - 1 WHERE fit = old.fit AND topic = old.topic;
    UPDATE slice_fits SET n_empty = n_empty - old.empty, n_copies = n_copies - (old.original NOTNULL)
    WHERE (old.empty OR old.original NOTNULL) AND fit = old.fit;
END;
-- When an original goes, its first copy stands for the others.
CREATE TRIGGER original_left AFTER DELETE ON articles
WHEN EXISTS (SELECT 1 FROM placements WHERE original = old.key) BEGIN
    UPDATE slice_fits SET n_copies = n_copies - 1
    WHERE fit IN (SELECT fit FROM placements WHERE original = old.key);
    UPDATE placements SET original = nullif(heirs.heir, article) FROM (
        SELECT fit, min(article) AS heir FROM placements WHERE original = old.key GROUP BY fit
    ) AS heirs WHERE original = old.key AND placements.fit = heirs.fit;
END;

-- Chains -----------------------------------------------------------------------------------------

-- Every id ever given out. Rows are never deleted: an id that no longer has topics of its own
-- leads to the chain that took them, or its articles.
CREATE TABLE chain_ids (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    born TEXT NOT NULL,  -- the day of one of its first articles
    leads_to INTEGER,
    merged_at TEXT,  -- the slice at which linking merged it; none if a re-fit replaced it
    chain INTEGER,  -- where `leads_to` ends: itself, unless it leads on
    given_label TEXT,
    labelled_at REAL
) STRICT;
CREATE INDEX ids_by_birth ON chain_ids (born);
CREATE INDEX ids_by_lead ON chain_ids (leads_to) WHERE leads_to NOTNULL;
CREATE INDEX ids_by_merge ON chain_ids (merged_at) WHERE merged_at NOTNULL;
CREATE INDEX ids_by_chain ON chain_ids (chain);

-- The most typical articles of an id's topics. After any re-fit, the id goes where they went.
CREATE TABLE chain_anchors (
    strand INTEGER NOT NULL REFERENCES chain_ids,
    article INTEGER NOT NULL REFERENCES articles ON DELETE CASCADE,
    day TEXT NOT NULL,
    PRIMARY KEY (strand, day, article)
) STRICT, WITHOUT ROWID;
CREATE INDEX anchors_by_article ON chain_anchors (article);

CREATE TABLE topic_links (
    fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    topic INTEGER NOT NULL,
    earlier_fit INTEGER NOT NULL REFERENCES fits ON DELETE CASCADE,
    earlier_topic INTEGER NOT NULL,
    distance REAL NOT NULL,
    PRIMARY KEY (fit, topic, earlier_fit, earlier_topic)
) STRICT, WITHOUT ROWID;
CREATE INDEX links_by_earlier ON topic_links (earlier_fit, earlier_topic);

CREATE TABLE chain_summaries (
    id INTEGER PRIMARY KEY REFERENCES chain_ids,
    label TEXT NOT NULL,
    automatic_label TEXT NOT NULL,
    first_slice TEXT NOT NULL,
    last_slice TEXT NOT NULL,
    n_slices INTEGER NOT NULL,
    n_articles INTEGER NOT NULL,
    incoherent INTEGER NOT NULL,
    trend TEXT
) STRICT;
CREATE INDEX chains_by_size ON chain_summaries (n_articles DESC);
CREATE INDEX chains_by_trend ON chain_summaries (trend) WHERE trend NOTNULL;

CREATE TABLE unlinked_slices (starts TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TABLE stale_chains (id INTEGER PRIMARY KEY) STRICT;

CREATE TRIGGER chain_topic_changed AFTER UPDATE OF chain, n_articles ON slice_topics
WHEN coalesce(old.chain, new.chain) NOTNULL BEGIN
    INSERT INTO stale_chains SELECT id FROM (SELECT old.chain AS id UNION SELECT new.chain)
    WHERE id NOTNULL ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER chain_topic_left AFTER DELETE ON slice_topics WHEN old.chain NOTNULL BEGIN
    INSERT INTO stale_chains VALUES (old.chain) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER chain_id_moved AFTER UPDATE OF chain ON chain_ids BEGIN
    UPDATE slice_topics SET chain = new.chain WHERE strand = new.id;
    INSERT INTO stale_chains SELECT id FROM (SELECT old.chain AS id UNION SELECT new.chain)
    WHERE id NOTNULL ON CONFLICT DO NOTHING;
END;

-- Search -----------------------------------------------------------------------------------------

-- Each article's distinct terms. A row id is the Julian day, then 36 bits of the article's key, so
-- the index itself gives the newest matches first, and a range of dates.
CREATE VIRTUAL TABLE article_index USING fts5 (
    terms, detail = none, columnsize = 0,
    tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M* Co' tokenchars '''&'"
);
CREATE TABLE unindexed_articles (
    key INTEGER PRIMARY KEY REFERENCES article_tokens ON DELETE CASCADE
) STRICT;
CREATE TABLE indexed_articles (
    key INTEGER PRIMARY KEY REFERENCES article_tokens ON DELETE CASCADE,
    entry INTEGER NOT NULL
) STRICT;

CREATE TRIGGER article_needs_indexing AFTER INSERT ON article_tokens BEGIN
    INSERT INTO unindexed_articles VALUES (new.article);
END;
CREATE TRIGGER article_unindexed AFTER DELETE ON indexed_articles BEGIN
    DELETE FROM article_index WHERE rowid = old.entry;
END;

-- Public views -----------------------------------------------------------------------------------

CREATE VIEW slice_topic_words AS
SELECT target AS starts, topic, word.key + 1 AS rank, json_extract(word.value, '$[0]') AS word,
    json_extract(word.value, '$[1]') AS weight
FROM fits JOIN topic_texts ON fit = fits.id, json_each(words) AS word
WHERE current AND kind = 'slice';

CREATE VIEW article_topics AS
SELECT articles.id AS article_id, json_extract(share.value, '$[0]') AS topic,
    json_extract(share.value, '$[1]') AS weight, slice AS starts
FROM articles JOIN placements ON article = articles.key JOIN fits ON fits.id = fit AND current,
    json_each(mixture) AS share;

CREATE VIEW article_chains AS
SELECT id AS article_id, chain AS chain_id, starts, topic, centrality
FROM articles JOIN placements ON article = key JOIN slice_topics USING (fit, topic)
WHERE chain NOTNULL;

CREATE VIEW article_copies AS
SELECT copy.id AS article_id, first.id AS copy_of
FROM placements JOIN fits ON fits.id = fit AND current
JOIN articles AS copy ON copy.key = article JOIN articles AS first ON first.key = original;

CREATE VIEW chains AS
SELECT id, label,
    CASE
        WHEN n_slices <= 3 THEN iif(incoherent, 'incoherent', 'short event')
        WHEN n_slices >= 0.8 * (SELECT 0 + value FROM facts WHERE name = 'linked_slices')
            THEN 'perennial subject'
        ELSE 'long-running issue'
    END AS kind,
    first_slice, last_slice, n_slices, n_articles, trend,
    ifnull((SELECT provisional FROM slices WHERE starts = first_slice), 0) AS provisional,
    automatic_label
FROM chain_summaries;

CREATE VIEW chain_topics AS
SELECT chain AS chain_id, starts, topic, n_articles, coherence FROM slice_topics WHERE chain NOTNULL;

CREATE VIEW chain_links AS
SELECT later.chain AS chain_id, later.starts, later.topic, earlier.starts AS earlier_starts,
    earlier_topic, distance
FROM topic_links JOIN slice_topics AS later USING (fit, topic)
JOIN slice_topics AS earlier ON earlier.fit = earlier_fit AND earlier.topic = earlier_topic;

CREATE VIEW chain_redirects AS SELECT id, chain AS chain_id FROM chain_ids WHERE leads_to NOTNULL;
