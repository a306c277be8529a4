"""The records of a signal or an alert, as a reader is shown them."""

import json
from collections.abc import Mapping, Sequence

from topicloom.knowledge.database import Database
from topicloom.knowledge.news.headlines import headlines
from topicloom.knowledge.search.matches import found_reviews
from topicloom.knowledge.signals.results import Quoted
from topicloom.models.search.excerpts import excerpt, pattern_of


def quoted(
    db: Database,
    domain: str | None,
    ids: Sequence[str],
    *,
    spellings: Sequence[str] = (),
    quotes: Mapping[str, str] | None = None,
) -> list[Quoted]:
    """Those that are still stored, in the order given.

    A review with no quote of its own is cut around the first of the `spellings`.
    """
    table = "articles" if domain is None else "reviews"
    keys = db.column(
        f"""SELECT record.key FROM json_each(:ids) AS wanted CROSS JOIN {table} AS record
        ON record.id = value {"AND domain = :domain" * bool(domain)} ORDER BY wanted.key""",
        ids=json.dumps(ids),
        domain=domain,
    )
    if domain is None:
        return [
            Quoted(
                id=row["id"],
                published=row["published"],
                source=row["source"],
                item=None,
                rating=None,
                url=row["url"],
                event_id=row["event_id"],
                text=row["title"],
            )
            for row in headlines(db, keys)
        ]
    pattern = pattern_of(spellings)
    return [
        Quoted(
            id=row["id"],
            published=row["published"],
            source=None,
            item=row["item"],
            rating=row["rating"],
            url=None,
            event_id=None,
            text=(quotes or {}).get(row["id"])
            or excerpt(": ".join(filter(None, (row["title"], row["excerpt"]))), pattern),
        )
        for row in found_reviews(db, keys)
    ]
