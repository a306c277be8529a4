"""Who covered a story. An outlet is an article's source, or its value of some other field."""

import json
import struct
from collections.abc import Sequence
from typing import NamedTuple

from topicloom.knowledge.database import Database
from topicloom.knowledge.news.counts import FILED, Scope

OPENING = 60  # tokens of an article's body


class Covered(NamedTuple):
    outlet: str | None
    n_articles: int
    n_copies: int
    first_published: str
    first_article: int


def covered(db: Database, scope: Scope, by: str) -> list[Covered]:
    """Each outlet as its first article spells it, the busiest first."""
    condition, values = scope.sql(db)
    rows = db.execute(
        f"""SELECT {FILED.value(db, by)} COLLATE NOCASE, count(*), count(original), min(published),
            article FROM filings WHERE {condition} GROUP BY 1 ORDER BY 2 DESC, 4, 1""",
        values,
    )
    return list(map(Covered._make, rows))


def volumes(db: Database, scope: Scope, by: str) -> list[tuple[str | None, int]]:
    condition, values = scope.sql(db)
    sql = f"""SELECT {FILED.value(db, by)} COLLATE NOCASE, count(*) FROM filings
        WHERE {condition} GROUP BY 1"""
    return db.execute(sql, values).fetchall()


def last(db: Database, scope: Scope) -> str:
    condition, values = scope.sql(db)
    return str(db.value(f"SELECT max(published) FROM filings WHERE {condition}", **values))


def firsts(db: Database, scope: Scope, by: str) -> list[str | None]:
    """The outlet of each article in scope that every other source of its event came after."""
    condition, values = scope.sql(db)
    since, until = scope.filter.days
    within = "AND events.id = :event" * bool(scope.event) + " AND events.chain = :chain" * bool(
        scope.chain
    )
    return db.column(
        f"""SELECT {FILED.value(db, by)} FROM event_summaries AS events
        CROSS JOIN filings ON filings.article = (
            SELECT article FROM filings WHERE event = events.id ORDER BY published LIMIT 1)
        WHERE n_sources > 1 AND last_published >= :since AND first_published < :until || '~'
            {within} AND {condition} AND NOT EXISTS (
                SELECT 1 FROM filings AS other INDEXED BY filings_by_event
                WHERE other.event = events.id AND other.published = filings.published
                    AND other.source IS NOT filings.source COLLATE NOCASE)""",
        **values,
        since=since,
        until=until,
    )


def openings(db: Database, keys: Sequence[int], by: str) -> list[tuple[str | None, list[str]]]:
    """The outlet of each article that is not pruned, and the tokens of its title and opening."""
    rows = db.execute(
        f"""SELECT {FILED.value(db, by)}, substr(words, 1, 4 * (title_length + {OPENING}))
        FROM json_each(?) AS wanted CROSS JOIN filings ON filings.article = wanted.value
        JOIN article_tokens USING (article) WHERE length(words)""",
        [json.dumps(keys)],
    )
    ids = [(outlet, struct.unpack(f"<{len(blob) // 4}i", blob)) for outlet, blob in rows]
    used = json.dumps(list(set[int]().union(*(words for _, words in ids))))
    sql = "SELECT id, spelling FROM words WHERE id IN (SELECT value FROM json_each(?))"
    spellings = dict(db.execute(sql, [used]))
    return [(outlet, list(map(spellings.__getitem__, words))) for outlet, words in ids]
