"""What keeps `status`, `chains` and `sources` quick on a large store."""

import sqlite3

# For an event with several sources, the article that every other source came after, if any.
LEADS = """INSERT INTO event_leads
    SELECT events.id, article, published, source FROM event_summaries AS events
    CROSS JOIN filings ON article = (
        SELECT article FROM filings WHERE event = events.id ORDER BY published LIMIT 1)
    WHERE n_sources > 1 AND NOT EXISTS (
        SELECT 1 FROM filings AS other INDEXED BY filings_by_event
        WHERE other.event = events.id AND other.published = filings.published
            AND other.source IS NOT filings.source COLLATE NOCASE)"""
RENEWING = f"DELETE FROM event_leads WHERE event = new.id; {LEADS} AND events.id = new.id;"

STATEMENTS = (
    # The few failures lead, so that not every record is read.
    "DROP VIEW failed_records",
    """CREATE VIEW failed_records AS
    SELECT 'news' AS kind, NULL AS domain, id, job, error
    FROM failed_articles CROSS JOIN articles USING (key)
    UNION ALL
    SELECT 'reviews', domain, id, job, error FROM failed_reviews CROSS JOIN reviews USING (key)""",
    # Finds the event that a label was taken from, without a second copy of each title.
    "CREATE INDEX events_by_title ON event_summaries (length(title), substr(title, -6))",
    """CREATE TABLE event_leads (
        event INTEGER PRIMARY KEY,
        article INTEGER NOT NULL REFERENCES articles ON DELETE CASCADE,
        published TEXT NOT NULL,
        source TEXT
    ) STRICT""",
    "CREATE INDEX leads_by_article ON event_leads (article)",
    LEADS,
    f"""CREATE TRIGGER event_led AFTER INSERT ON event_summaries WHEN new.n_sources > 1
    BEGIN {RENEWING} END""",
    f"""CREATE TRIGGER event_led_anew AFTER UPDATE OF n_articles, n_sources ON event_summaries
    BEGIN {RENEWING} END""",
    """CREATE TRIGGER event_unled AFTER DELETE ON event_summaries WHEN old.n_sources > 1
    BEGIN DELETE FROM event_leads WHERE event = old.id; END""",
)


def run(db: sqlite3.Connection) -> None:
    for statement in STATEMENTS:
        db.execute(statement)
