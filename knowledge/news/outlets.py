"""Who covered a story. An outlet is an article's source, or its value of some other field."""

import json
import struct
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from topicloom.knowledge.columns import columns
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
    if _is_tallied(scope, by):
        sql = """SELECT (SELECT source FROM filings WHERE article = first_article) COLLATE NOCASE, *
            FROM (SELECT sum(n_articles), sum(n_copies), min(first_published), first_article
                FROM source_days WHERE day BETWEEN ? AND ? GROUP BY source)"""
        rows = db.execute(f"{sql} ORDER BY 2 DESC, 4, 1", scope.filter.days)
    else:
        source, values = _by_outlet(db, scope, by)
        sql = f"""SELECT {FILED.value(db, by)} COLLATE NOCASE, count(*), count(original),
            min(published), article {source} GROUP BY 1"""
        rows = db.execute(f"{sql} ORDER BY 2 DESC, 4, 1", values)
    return list(map(Covered._make, rows))


def volumes(db: Database, scope: Scope, by: str) -> list[tuple[str | None, int]]:
    if _is_tallied(scope, by):
        return [row[:2] for row in covered(db, scope, by)]
    source, values = _by_outlet(db, scope, by)
    sql = f"SELECT {FILED.value(db, by)} COLLATE NOCASE, count(*) {source} GROUP BY 1"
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
    (leading,) = columns(db, [FILED.value(db, by)], f"FROM {tables} WHERE {condition}", values)
    return Counter(leading)


def of_articles(db: Database, keys: Sequence[int], by: str) -> list[str | None]:
    source = "FROM json_each(:keys) AS wanted CROSS JOIN filings ON filings.article = wanted.value"
    return columns(db, [FILED.value(db, by)], source, {"keys": json.dumps(keys)})[0]


def openings(db: Database, keys: Sequence[int]) -> dict[int, list[str]]:
    """The tokens of the title and opening of each article that is not pruned."""
    found, packed = columns(
        db,
        ("article", f"hex(substr(words, 1, 4 * (title_length + {OPENING})))"),
        "FROM json_each(:keys) CROSS JOIN article_tokens ON article = value WHERE length(words)",
        {"keys": json.dumps(sorted(keys))},
    )
    ids = [struct.unpack(f"<{len(words) // 8}i", bytes.fromhex(words)) for words in packed]
    source = "FROM json_each(:used) CROSS JOIN words ON words.id = value"
    used = {"used": json.dumps(sorted(set[int]().union(*ids)))}
    spellings = dict(zip(*columns(db, ("words.id", "spelling"), source, used), strict=True))
    return {
        key: list(map(spellings.__getitem__, words)) for key, words in zip(found, ids, strict=True)
    }


def _is_tallied(scope: Scope, by: str) -> bool:
    return scope.only_dated and by.lower() == "source"


def _by_outlet(db: Database, scope: Scope, by: str) -> tuple[str, dict[str, object]]:
    return scope.grouped(db, "filings_by_source" if by.lower() == "source" else None)
