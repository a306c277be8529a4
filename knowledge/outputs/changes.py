"""The triggers that fill the outbox for the results topic, in the transaction of each change.

They are in the store, so that they also see what other processes do, such as `forget`. They are no
part of the schema, so that a store with no results topic pays nothing for them.
"""

from topicloom.knowledge.database import Database

_PREFIX = "results_topic_"
_IS_CURRENT = "WHERE key = new.review AND (SELECT current FROM fits WHERE id = new.fit)"
_SENT_ALERTS = "SELECT 'alert', '', id, 0 FROM raised_alerts WHERE timely AND"

# After what, and the rows that it gives `changed_results`.
_TRIGGERS = {
    "INSERT ON filings": "SELECT 'article', '', id, 0 FROM articles WHERE key = new.article",
    "UPDATE OF event, original ON filings": """SELECT 'article', '', id, old.event NOTNULL
        FROM articles WHERE key = new.article
        AND (new.event, new.original) IS NOT (old.event, old.original)""",
    "DELETE ON articles": "SELECT 'article', '', old.id, 0",
    "INSERT ON event_summaries": "SELECT 'event', '', new.id, 0",
    "UPDATE ON event_summaries": "SELECT 'event', '', new.id, 1",
    "DELETE ON event_summaries": "SELECT 'event', '', old.id, 0",
    "INSERT ON chain_summaries": "SELECT 'chain', '', new.id, 0",
    "UPDATE ON chain_summaries": "SELECT 'chain', '', new.id, 0",
    "DELETE ON chain_summaries": "SELECT 'chain', '', old.id, 0",
    "UPDATE OF subject ON chain_ids": """SELECT 'chain', '', id, 0 FROM chain_summaries
        WHERE id = new.id AND new.subject IS NOT old.subject""",
    "INSERT ON review_opinions": f"SELECT 'review', domain, id, 0 FROM reviews {_IS_CURRENT}",
    "UPDATE OF item, theme_clauses ON review_opinions": f"""SELECT 'review', domain, id, 1
        FROM reviews {_IS_CURRENT}
        AND (new.item, new.theme_clauses) IS NOT (old.item, old.theme_clauses)""",
    "DELETE ON reviews": "SELECT 'review', old.domain, old.id, 0",
    "UPDATE OF current ON fits": """SELECT 'fit', '', new.id, 0 WHERE new.current != old.current
        UNION ALL SELECT 'review', domain, id, 1 FROM reviews
        WHERE domain = new.target AND new.kind = 'opinions' AND new.current""",
    "DELETE ON fits": "SELECT 'fit', '', old.id, 1",
    "INSERT ON raised_alerts": f"{_SENT_ALERTS} id = new.id",
    "UPDATE ON raised_alerts": f"{_SENT_ALERTS} id = new.id",
    "DELETE ON raised_alerts": "SELECT 'alert', '', old.id, 0 WHERE old.timely",
    "UPDATE ON raised_signals": f"{_SENT_ALERTS} signal_id = new.id",
}


def follow(db: Database, *, wanted: bool) -> None:
    """Install the triggers, or remove them."""
    present = "SELECT name FROM sqlite_master WHERE type = 'trigger' AND name GLOB ? || '*'"
    for name in db.column(present, _PREFIX):
        db.run(f"DROP TRIGGER {name}")
    for number, (change, rows) in enumerate(_TRIGGERS.items() if wanted else ()):
        db.run(
            f"""CREATE TRIGGER {_PREFIX}{number} AFTER {change}
            BEGIN INSERT INTO changed_results {rows}; END"""
        )
