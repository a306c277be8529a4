-- Events -----------------------------------------------------------------------------------------

-- Every id ever given out. One that was merged leads straight to the event that took its articles.
CREATE TABLE event_ids (id INTEGER PRIMARY KEY AUTOINCREMENT, leads_to INTEGER) STRICT;
CREATE INDEX events_by_lead ON event_ids (leads_to) WHERE leads_to NOTNULL;

-- Where each article stands, with people's corrections applied. Queries count from here.
CREATE TABLE filings (
    article INTEGER PRIMARY KEY REFERENCES articles ON DELETE CASCADE,
    published TEXT NOT NULL,
    source TEXT,
    event INTEGER,
    chain INTEGER,
    original INTEGER  -- the key of the article that this one copies
) STRICT;
CREATE INDEX filings_by_time ON filings (published, chain, event, original, source);
CREATE INDEX filings_by_event ON filings (event, published, source, original, chain)
WHERE event NOTNULL;
CREATE INDEX filings_by_chain ON filings (chain, published, event, original, source)
WHERE chain NOTNULL;
CREATE INDEX filings_by_original ON filings (original) WHERE original NOTNULL;
CREATE INDEX copies_by_time ON filings (published) WHERE original NOTNULL;

INSERT INTO filings SELECT key, published, source, NULL, chain, original FROM articles
LEFT JOIN fits ON current AND kind = 'slice' AND target = slice
LEFT JOIN placements ON article = key AND fit = fits.id LEFT JOIN slice_topics USING (fit, topic);

-- An episode is the articles of one slice on one happening. An event is an episode, with those
-- that follow it over slices' borders. Episodes are made anew whenever a slice is settled.
CREATE TABLE episodes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    starts TEXT NOT NULL REFERENCES slices ON DELETE CASCADE,
    follows INTEGER REFERENCES episodes ON DELETE SET NULL,
    n_distinct INTEGER NOT NULL,
    time REAL NOT NULL,  -- its articles' mean, in days since 1970
    terms BLOB NOT NULL  -- hashes, with their weights
) STRICT;
CREATE INDEX episodes_by_time ON episodes (starts, time);
CREATE INDEX episodes_by_size ON episodes (starts, n_distinct, time) WHERE n_distinct > 1;
CREATE INDEX episodes_by_earlier ON episodes (follows) WHERE follows NOTNULL;

CREATE TABLE groupings (
    article INTEGER PRIMARY KEY REFERENCES articles ON DELETE CASCADE,
    episode INTEGER NOT NULL REFERENCES episodes ON DELETE CASCADE,
    centrality REAL NOT NULL,  -- how typical of the episode it is
    names TEXT NOT NULL,  -- those of its title and opening, as written, with tabs between
    sketch BLOB NOT NULL  -- minimum hashes of its text, to know its copies by
) STRICT;
CREATE INDEX groupings_by_episode ON groupings (episode);

CREATE TABLE event_summaries (
    id INTEGER PRIMARY KEY REFERENCES event_ids,
    chain INTEGER,
    first_published TEXT NOT NULL,
    last_published TEXT NOT NULL,
    n_articles INTEGER NOT NULL,
    n_distinct INTEGER NOT NULL,  -- less copies
    n_sources INTEGER NOT NULL,
    headline INTEGER NOT NULL,  -- the key of the article that gives the title
    title TEXT NOT NULL,
    names TEXT NOT NULL  -- a JSON list, the commonest first
) STRICT;
CREATE INDEX events_by_chain ON event_summaries (chain, first_published) WHERE chain NOTNULL;
CREATE INDEX events_by_end ON event_summaries (last_published, first_published, n_articles);

-- A slice is settled while its episodes come from one reading of its articles in order of time.
-- That reading took the articles up to this key.
ALTER TABLE slices ADD COLUMN settled_key INTEGER;

CREATE TABLE ungrouped_articles (
    published TEXT NOT NULL,
    id TEXT NOT NULL,
    key INTEGER NOT NULL,
    PRIMARY KEY (published, id)
) STRICT, WITHOUT ROWID;
CREATE TABLE unjoined_borders (day TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TABLE unnamed_episodes (
    id INTEGER PRIMARY KEY REFERENCES episodes ON DELETE CASCADE,
    starts TEXT NOT NULL
) STRICT;
CREATE INDEX unnamed_by_slice ON unnamed_episodes (starts);
CREATE TABLE stale_events (id INTEGER PRIMARY KEY) STRICT;  -- to summarise, and to file
CREATE TABLE unfiled_events (id INTEGER PRIMARY KEY) STRICT;  -- whose chain may have changed

INSERT INTO ungrouped_articles SELECT published, id, key FROM articles;

-- A correction deletes an article and inserts it again. In between, its place waits here; what is
-- still here at a tick was forgotten.
CREATE TABLE departed_articles (id TEXT PRIMARY KEY, event INTEGER, chain INTEGER)
STRICT, WITHOUT ROWID;

CREATE TRIGGER article_needs_grouping AFTER INSERT ON articles BEGIN
    INSERT INTO ungrouped_articles VALUES (new.published, new.id, new.key);
END;
CREATE TRIGGER article_returned AFTER INSERT ON articles
WHEN EXISTS (SELECT 1 FROM departed_articles WHERE id = new.id) BEGIN
    INSERT INTO filings SELECT new.key, new.published, new.source, event, chain, NULL
    FROM departed_articles WHERE id = new.id;
    DELETE FROM departed_articles WHERE id = new.id;
END;
CREATE TRIGGER article_departs BEFORE DELETE ON articles BEGIN
    INSERT INTO departed_articles SELECT old.id, event, chain
    FROM (SELECT 1) LEFT JOIN filings ON article = old.key;
    DELETE FROM ungrouped_articles WHERE published = old.published AND id = old.id;
    UPDATE slices SET settled_key = NULL WHERE starts = old.slice;
    INSERT OR IGNORE INTO stale_events SELECT event FROM filings
    WHERE article = old.key AND event NOTNULL;
    INSERT OR IGNORE INTO stale_chains SELECT chain FROM filings
    WHERE article = old.key AND chain NOTNULL;
    UPDATE chain_periods SET n_labelled = 0
    WHERE chain = (SELECT chain FROM filings WHERE article = old.key) AND starts = old.slice;
    -- Its first copy stands for the others.
    UPDATE filings SET original = nullif(heirs.heir, article)
    FROM (SELECT min(article) AS heir FROM filings WHERE original = old.key) AS heirs
    WHERE original = old.key;
END;
CREATE TRIGGER episode_dissolved BEFORE DELETE ON episodes BEGIN
    INSERT OR IGNORE INTO ungrouped_articles SELECT published, id, key
    FROM groupings JOIN articles ON key = article WHERE episode = old.id;
END;
CREATE TRIGGER event_needs_filing AFTER INSERT ON placements WHEN new.topic NOTNULL BEGIN
    INSERT OR IGNORE INTO unfiled_events SELECT event FROM filings
    WHERE article = new.article AND event NOTNULL;
END;
CREATE TRIGGER article_refiled AFTER UPDATE OF chain ON filings BEGIN
    INSERT INTO stale_chains SELECT id FROM (SELECT old.chain AS id UNION ALL SELECT new.chain)
    WHERE id NOTNULL ON CONFLICT DO NOTHING;
END;

-- Chains and subjects ----------------------------------------------------------------------------

CREATE TABLE chain_periods (
    chain INTEGER NOT NULL,
    starts TEXT NOT NULL,  -- of a slice
    n_articles INTEGER NOT NULL,
    n_labelled INTEGER NOT NULL,  -- the articles that it had when it got its label
    label TEXT NOT NULL,  -- what the chain was about then
    PRIMARY KEY (chain, starts)
) STRICT, WITHOUT ROWID;

INSERT INTO chain_periods SELECT chain, starts, sum(topics.n_articles), 0, automatic_label
FROM slice_topics AS topics JOIN chain_summaries ON id = chain
GROUP BY chain, starts HAVING sum(topics.n_articles);
INSERT OR IGNORE INTO stale_chains SELECT id FROM chain_summaries;

-- If topics are stories of whole events: how many have a share in other stories' articles.
ALTER TABLE slice_fits ADD COLUMN n_shared INTEGER;
-- The later slice at which a chain took in a topic that had none.
ALTER TABLE slice_topics ADD COLUMN adopted_at TEXT;
CREATE INDEX topics_by_adoption ON slice_topics (adopted_at) WHERE adopted_at NOTNULL;

DROP TRIGGER chain_topic_changed;
DROP TRIGGER chain_topic_left;
DROP TRIGGER chain_id_moved;
CREATE TRIGGER chain_id_moved AFTER UPDATE OF chain ON chain_ids BEGIN
    UPDATE slice_topics SET chain = new.chain WHERE strand = new.id;
    INSERT OR IGNORE INTO unfiled_events SELECT event FROM filings
    WHERE chain = old.chain AND event NOTNULL;
    INSERT INTO stale_chains SELECT id FROM (SELECT old.chain AS id UNION SELECT new.chain)
    WHERE id NOTNULL ON CONFLICT DO NOTHING;
END;

-- Anchors now hold users' ids, so that they outlive an article's being sent again.
ALTER TABLE chain_anchors RENAME TO anchors_by_key;
DROP INDEX anchors_by_article;
CREATE TABLE chain_anchors (
    strand INTEGER NOT NULL REFERENCES chain_ids,
    article_id TEXT NOT NULL,
    day TEXT NOT NULL,
    PRIMARY KEY (strand, day, article_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX anchors_by_article ON chain_anchors (article_id);
INSERT INTO chain_anchors SELECT strand, id, day FROM anchors_by_key JOIN articles ON key = article;
DROP TABLE anchors_by_key;

CREATE TABLE chain_terms (
    id INTEGER PRIMARY KEY REFERENCES chain_summaries ON DELETE CASCADE,
    terms TEXT NOT NULL  -- {as shown: weight}
) STRICT;

CREATE TABLE subject_ids (id INTEGER PRIMARY KEY AUTOINCREMENT, leads_to INTEGER, label TEXT) STRICT;
ALTER TABLE chain_ids ADD COLUMN subject INTEGER;
CREATE INDEX ids_by_subject ON chain_ids (subject) WHERE subject NOTNULL;
CREATE TABLE unsorted_chains (id INTEGER PRIMARY KEY) STRICT;  -- whose subject may have changed

-- People's corrections ---------------------------------------------------------------------------

CREATE TABLE news_corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,  -- 'chain merge', 'chain split', 'event move' or 'article move'
    moved INTEGER,  -- the chain that was merged or split, or the event that was moved or left
    target INTEGER NOT NULL,  -- a chain; for an article, an event
    left_chain INTEGER,  -- where moved events were
    latest TEXT NOT NULL,  -- of the news that the person could see; what is later may follow
    made_at REAL NOT NULL
) STRICT;

-- By users' ids, so that they outlive an article's being sent again.
CREATE TABLE corrected_articles (
    article_id TEXT NOT NULL,
    correction INTEGER NOT NULL REFERENCES news_corrections ON DELETE CASCADE,
    PRIMARY KEY (article_id, correction)
) STRICT, WITHOUT ROWID;
CREATE INDEX articles_by_correction ON corrected_articles (correction);

-- Public views -----------------------------------------------------------------------------------

CREATE VIEW events AS
SELECT id, title, chain AS chain_id, first_published, last_published, n_articles, n_sources, names
FROM event_summaries;

CREATE VIEW article_events AS
SELECT id AS article_id, event AS event_id FROM filings JOIN articles ON key = article
WHERE event NOTNULL;

CREATE VIEW event_redirects AS SELECT id, leads_to AS event_id FROM event_ids WHERE leads_to NOTNULL;

DROP VIEW article_chains;
CREATE VIEW article_chains AS
SELECT articles.id AS article_id, chain AS chain_id, slice AS starts, topic, centrality
FROM filings JOIN articles ON key = filings.article
LEFT JOIN fits ON current AND kind = 'slice' AND target = slice
LEFT JOIN placements ON placements.article = key AND fit = fits.id
WHERE chain NOTNULL;

DROP VIEW article_copies;
CREATE VIEW article_copies AS
SELECT copy.id AS article_id, first.id AS copy_of FROM filings
JOIN articles AS copy ON copy.key = article JOIN articles AS first ON first.key = original;

DROP VIEW chains;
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
    automatic_label,
    (SELECT subject FROM chain_ids WHERE chain_ids.id = chain_summaries.id) AS subject_id
FROM chain_summaries;

DROP VIEW chain_redirects;
CREATE VIEW chain_redirects AS SELECT id, chain AS chain_id FROM chain_ids WHERE chain != id;

CREATE VIEW subjects AS
SELECT subject_ids.id, subject_ids.label, count(*) AS n_chains, sum(n_articles) AS n_articles,
    min(first_slice) AS first_slice, max(last_slice) AS last_slice
FROM subject_ids JOIN chain_ids ON subject = subject_ids.id
JOIN chain_summaries ON chain_summaries.id = chain_ids.id GROUP BY subject_ids.id;

CREATE VIEW subject_redirects AS
SELECT id, leads_to AS subject_id FROM subject_ids WHERE leads_to NOTNULL;
