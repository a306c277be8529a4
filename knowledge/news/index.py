"""The full-text index of articles."""

import json
from collections.abc import Iterable, Sequence
from datetime import date

from topicloom.errors import UsageError
from topicloom.knowledge.database import Database
from topicloom.models.text.article_words import search_terms

BATCH = 2000  # keys per job
KEY_BITS = 36
LONGEST_SEARCH = 500
_ENTRY = f"CAST(julianday(substr(published, 1, 10)) AS INTEGER) << {KEY_BITS} | key"


def unindexed_batches(db: Database) -> list[int]:
    return db.column("SELECT DISTINCT key / ? FROM unindexed_articles", BATCH)


def unindexed(db: Database, batch: int) -> list[int]:
    sql = "SELECT key FROM unindexed_articles WHERE key >= ? AND key < ?"
    return db.column(sql, batch * BATCH, (batch + 1) * BATCH)


def add(db: Database, keys: Sequence[int], terms: Iterable[str]) -> None:
    by_key = dict(zip(keys, terms, strict=True))
    entries = db.execute(
        f"""INSERT INTO indexed_articles
        SELECT key, {_ENTRY} FROM unindexed_articles JOIN articles USING (key)
        WHERE key IN (SELECT value FROM json_each(?)) RETURNING entry, key""",
        [json.dumps(keys)],
    ).fetchall()
    db.executemany(  # in order: FTS5 writes a segment whenever a row id goes down
        "INSERT INTO article_index (rowid, terms) VALUES (?, ?)",
        [(entry, by_key[key]) for entry, key in sorted(entries)],
    )
    db.executemany("DELETE FROM unindexed_articles WHERE key = ?", zip(keys))


def holds_any(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM indexed_articles LIMIT 1"))


def find_articles(
    db: Database,
    words: str,
    limit: int,
    since: date = date.min,
    until: date = date.max,
    language: str | None = None,
) -> list[int]:
    """The keys of the newest articles that hold all of a user's words, in any inflection."""
    if len(words) > LONGEST_SEARCH:
        raise UsageError(f"a search has at most {LONGEST_SEARCH} characters")
    try:
        terms = search_terms(words, language, db.fact("layout", {}).get("news.language", "en"))
    except ValueError as error:
        raise UsageError(str(error)) from None
    query = " AND ".join(map(_any_of, terms))
    sql = f"""SELECT rowid & ((1 << {KEY_BITS}) - 1) FROM article_index
        WHERE article_index MATCH ? AND rowid >= ? AND rowid < ? ORDER BY rowid DESC LIMIT ?"""
    return db.column(sql, query, _first(since, 0), _first(until, 1), limit) if query else []


def _any_of(terms: Sequence[str]) -> str:
    return "(" + " OR ".join('"' + term.replace('"', '""') + '"' for term in terms) + ")"


def _first(day: date, days_later: int) -> int:
    """The lowest row id of a day."""
    return (day.toordinal() + 1721424 + days_later) << KEY_BITS
