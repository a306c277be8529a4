"""The full-text index of articles."""

import json
from collections.abc import Iterable, Sequence
from datetime import date

from topicloom.knowledge.database import Database

BATCH = 2000  # keys per job
KEY_BITS = 36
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


def matches(
    db: Database, terms: Iterable[Sequence[str]], since: date, until: date, limit: int
) -> list[int]:
    """The keys of the newest articles that hold a term from each of the lists."""
    query = " AND ".join(map(_any_of, terms))
    sql = f"""SELECT rowid & ((1 << {KEY_BITS}) - 1) FROM article_index
        WHERE article_index MATCH ? AND rowid >= ? AND rowid < ? ORDER BY rowid DESC LIMIT ?"""
    return db.column(sql, query, _first(since, 0), _first(until, 1), limit) if query else []


def _any_of(terms: Sequence[str]) -> str:
    return "(" + " OR ".join('"' + term.replace('"', '""') + '"' for term in terms) + ")"


def _first(day: date, days_later: int) -> int:
    """The lowest row id of a day."""
    return (day.toordinal() + 1721424 + days_later) << KEY_BITS
