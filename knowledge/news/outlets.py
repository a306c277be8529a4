"""Who covered a story. An outlet is an article's source, or its value of some other field."""

import json
import struct
from collections import Counter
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
            article FROM {_by_outlet(db, scope, by)} WHERE {condition}
        GROUP BY 1 ORDER BY 2 DESC, 4, 1""",
        values,
    )
    return list(map(Covered._make, rows))


def volumes(db: Database, scope: Scope, by: str) -> list[tuple[str | None, int]]:
    condition, values = scope.sql(db)
    sql = f"""SELECT {FILED.value(db, by)} COLLATE NOCASE, count(*) FROM {_by_outlet(db, scope, by)}
        WHERE {condition} GROUP BY 1"""
    return db.execute(sql, values).fetchall()


def last(db: Database, scope: Scope) -> str:
    condition, values = scope.sql(db)
    return str(db.value(f"SELECT max(published) FROM filings WHERE {condition}", **values))


def firsts(db: Database, scope: Scope, by: str) -> Counter[str | None]:
    """By outlet, the articles in scope that every other source of their event came after."""
    condition, values = scope.sql(db)
    # It has the columns that a filter reads. Only a story's scope needs the others.
    tables = "event_leads AS filings"
    if scope.event or scope.chain or scope.subject:
        tables = "filings CROSS JOIN (SELECT article FROM event_leads) USING (article)"
    sql = f"SELECT json_group_array({FILED.value(db, by)}) FROM {tables} WHERE {condition}"
    return Counter(json.loads(db.value(sql, **values)))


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


def _by_outlet(db: Database, scope: Scope, by: str) -> str:
    return scope.grouped(db, "filings_by_source") if by.lower() == "source" else "filings"
