"""New rows of the records' tables, with their counts and the work that they make due.

No trigger does this: under one, SQLite copies each inserted row through a temporary table.
"""

import json
import math
from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Any

from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.identities import TABLES
from topicloom.knowledge.slicing import ensure_slice, slice_days, slice_span

Columns = dict[str, list[Any]]  # for each name a value of each record, or None

_MOST_ROWS = 1024  # to a statement
_ARRIVED = "arrived_at = :now, waiting_since = ifnull(waiting_since, :now) FROM json_each(:counts)"


def taken(records: Columns, rows: Sequence[int]) -> Columns:
    return {name: [column[row] for row in rows] for name, column in records.items()}


def record_at(records: Columns, row: int) -> Row:
    return {name: column[row] for name, column in records.items() if column[row] is not None}


def insert_records(db: Database, kind: str, records: Columns, now: float) -> None:
    """Their keys follow their order. Call it inside a transaction."""
    if not records["id"]:
        return
    if kind == "news":
        _insert_articles(db, records, now)
    elif kind == "reviews":
        _insert_reviews(db, records, now)
    else:
        _insert(db, TABLES[kind], records, now)


def tune_for_inserts(db: Database) -> None:
    """An insert of many rows keeps the pages that it changes, by default in a temporary file."""
    db.run("PRAGMA temp_store = MEMORY")


def _insert_articles(db: Database, articles: Columns, now: float) -> None:
    slices = _ensure_slices(db, articles["published"])
    db.run(
        f"""UPDATE slices SET n_articles = n_articles + value,
        n_late = n_late + value * (closed_key NOTNULL), {_ARRIVED} WHERE starts = key""",
        counts=json.dumps(Counter(slices)),
        now=now,
    )
    last = db.value("SELECT ifnull(max(key), 0) FROM articles")
    _insert(db, "articles", articles | {"slice": slices}, now)
    db.run("INSERT INTO untokenised_articles SELECT key FROM articles WHERE key > ?", last)
    db.run(
        "INSERT INTO ungrouped_articles SELECT published, id, key FROM articles WHERE key > ?", last
    )
    if db.value("SELECT 1 FROM departed_articles LIMIT 1"):
        _return_to_places(db, last)


def _return_to_places(db: Database, last: int) -> None:
    """A corrected article stays in the event and the chain of the version that it replaces."""
    db.run(
        """INSERT INTO filings SELECT key, published, source, event, chain, NULL
        FROM articles CROSS JOIN departed_articles USING (id) WHERE key > ?""",
        last,
    )
    db.run(
        "DELETE FROM departed_articles WHERE id IN (SELECT id FROM articles WHERE key > ?)", last
    )


def _insert_reviews(db: Database, reviews: Columns, now: float) -> None:
    db.run(
        f"UPDATE domains SET n_reviews = n_reviews + value, {_ARRIVED} WHERE name = key",
        counts=json.dumps(Counter(reviews["domain"]), ensure_ascii=False),
        now=now,
    )
    last = db.value("SELECT ifnull(max(key), 0) FROM reviews")
    _insert(db, "reviews", reviews, now)
    db.run("INSERT INTO untokenised_reviews SELECT key FROM reviews WHERE key > ?", last)


def _ensure_slices(db: Database, dates: Sequence[str]) -> list[str]:
    """The slice of each date."""
    length, days = slice_days(db), [published[:10] for published in dates]
    starts = {day: slice_span(date.fromisoformat(day), length)[0] for day in set(days)}
    names = {start: ensure_slice(db, start) for start in set(starts.values())}
    slices = {day: names[start] for day, start in starts.items()}
    return [slices[day] for day in days]


def _insert(db: Database, table: str, records: Columns, now: float) -> None:
    """Many rows to a statement: Python's lock is free while one runs, and is waited for after it.

    Their numbers are powers of two, so that few statements are ever compiled.
    """
    n_records, start = len(records["id"]), 0
    columns = {name: bound for name in sorted(records) if (bound := _as_bound(records[name]))}
    while start < n_records:
        size = min(_MOST_ROWS, 1 << (n_records - start).bit_length() - 1)
        values = [now] * (1 + size * len(columns))
        for place, column in enumerate(columns.values(), 1):
            values[place :: len(columns)] = column[start : start + size]
        db.execute(_statement(table, tuple(columns), size), values)
        start += size


def _as_bound(column: list[Any]) -> list[Any]:
    """Empty if it has no value. SQLite stores NaN as NULL.

    `sqlite3` looks for an adapter for each None and bytes, which takes five times as long as
    binding a float or a bytearray.
    """
    if isinstance(column[0], bytes):
        return list(map(bytearray, column))
    if n_missing := column.count(None):
        return [] if n_missing == len(column) else [math.nan if v is None else v for v in column]
    return column


@lru_cache(64)
def _statement(table: str, names: tuple[str, ...], size: int) -> str:
    rows = ", ".join([f"(?1{', ?' * len(names)})"] * size)
    return f"INSERT INTO {table} (arrived_at, {', '.join(names)}) VALUES {rows}"
