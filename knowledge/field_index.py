"""Which records hold a value of one of users' own fields.

Records are indexed in runs of consecutive keys. A run that is not indexed, such as the newest, is
read from its records when asked about, so an answer never waits for the index.
"""

import json
import struct
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple, Self

from xxhash import xxh3_64_intdigest

from topicloom.knowledge.backlog import Table
from topicloom.knowledge.columns import columns
from topicloom.knowledge.database import Database

RUN = 1024  # keys; the schema's triggers know it too
NAMED_FROM = 2000  # the newest records with fields, whose names are listed

Holders = dict[int, list[int]]  # for each mark, places in a run


class KeyMask(NamedTuple):
    """A byte for each key from `first_key` on, which is 1 if that record is chosen."""

    first_key: int
    chosen: bytes

    @classmethod
    def of(cls, db: Database, table: Table, keys: Iterable[int]) -> Self:
        return cls.of_places(_runs(db, table), [(0, keys)])

    @classmethod
    def of_places(cls, runs: range, found: Iterable[tuple[int, Iterable[int]]]) -> Self:
        """From runs, each with places that count from its first key."""
        chosen = bytearray(len(runs) * RUN)
        for run, places in found:
            start = (run - runs.start) * RUN
            for place in places:
                chosen[start + place] = 1
        return cls(runs.start * RUN, bytes(chosen))

    def sql(self, key: str, parameter: str) -> str:
        """Whether a key is chosen, given the parameter that `chosen` is bound to."""
        return f"substr({parameter}, {key} - {self.first_key - 1}, 1) = x'01'"


def holding(
    db: Database, table: Table, field: str, values: Collection[str] | None = None
) -> KeyMask:
    """The records whose field has one of these values, in any letter case; or has any value."""
    marks = [_mark(field)] if values is None else [_mark(field, value) for value in values]
    return db.remembered((table, *marks), lambda: _mask(db, table, field, marks))


def first_with(db: Database, table: Table, field: str) -> int | None:
    """The key of some record that has the field, if any has."""
    sql = """SELECT run, places FROM field_runs CROSS JOIN field_holders USING (records, run)
        WHERE records = ? AND mark = ? LIMIT 1"""
    for run, places in db.execute(sql, [table, mark := _mark(field)]).fetchall():
        return int(run * RUN + struct.unpack_from("<H", places)[0])
    for run in _unindexed(db, table, _runs(db, table)):
        if found := _holders(db, table, run, field).get(mark):
            return run * RUN + found[0]
    return None


def names(db: Database, table: Table) -> list[str]:
    """Some of those that a filter can ask for, as a hint."""
    holders = [f"metadata FROM {with_fields(table)}"]
    holders += ["attributes FROM objects", "metadata FROM objects"] * (table == "reviews")
    sampled = (f"SELECT {each} ORDER BY key DESC LIMIT {NAMED_FROM}" for each in holders)
    listed = [fields for sql in sampled for fields in db.column(sql) if fields]
    found = {
        name
        for fields in set(listed)
        for name, value in _members(json.loads(fields))
        if not isinstance(value, dict)
    }
    return sorted({name.lower(): name for name in sorted(found)}.values(), key=str.lower)


def with_fields(table: Table) -> str:
    """SQL for the table's records that have fields, as `own`, read from a narrow index."""
    return f"{table} AS own INDEXED BY {table}_with_fields WHERE own.metadata NOTNULL"


def unindexed_runs(db: Database, table: Table) -> list[int]:
    """Those that have fields and are whole. The newest record's run may yet grow."""
    return _unindexed(db, table, _runs(db, table)[:-1])


def index_run(db: Database, table: Table, run: int) -> None:
    db.run("DELETE FROM field_runs WHERE records = ? AND run = ?", table, run)
    db.run("INSERT INTO field_runs VALUES (?, ?)", table, run)
    db.executemany(
        "INSERT INTO field_holders VALUES (?, ?, ?, ?)",
        (
            (table, run, mark, struct.pack(f"<{len(places)}H", *places))
            for mark, places in sorted(_holders(db, table, run).items())
        ),
    )


def _mask(db: Database, table: Table, field: str, marks: list[int]) -> KeyMask:
    indexed = columns(
        db,
        ("run", "hex(places)"),
        """FROM field_runs CROSS JOIN field_holders USING (records, run)
        WHERE records = :table AND mark IN (SELECT value FROM json_each(:marks))""",
        {"table": table, "marks": json.dumps(marks)},
    )
    found: list[tuple[int, Iterable[int]]] = [
        (run, struct.unpack(f"<{len(places) // 4}H", bytes.fromhex(places)))
        for run, places in zip(*indexed, strict=True)
    ]
    for run in _unindexed(db, table, runs := _runs(db, table)):
        holders = _holders(db, table, run, field)
        found += [(run, holders[mark]) for mark in marks if mark in holders]
    return KeyMask.of_places(runs, found)


def _runs(db: Database, table: Table) -> range:
    first, last = (db.value(f"SELECT {end}(key) FROM {table}") or 0 for end in ("min", "max"))
    return range(first // RUN, last // RUN + 1)


def _unindexed(db: Database, table: Table, runs: range) -> list[int]:
    return db.column(
        f"""WITH RECURSIVE runs (run) AS (
            SELECT :start UNION ALL SELECT run + 1 FROM runs WHERE run < :stop)
        SELECT run FROM runs WHERE run < :stop
            AND NOT EXISTS (SELECT 1 FROM field_runs WHERE records = :table AND run = runs.run)
            AND EXISTS (SELECT 1 FROM {with_fields(table)}
                AND key BETWEEN run * {RUN} AND run * {RUN} + {RUN - 1})""",
        start=runs.start,
        stop=runs.stop,
        table=table,
    )


def _holders(db: Database, table: Table, run: int, only: str | None = None) -> Holders:
    """Of every field of a run's records, or `only` of one."""
    listed = db.value(
        f"""SELECT '[' || group_concat('[' || (key % {RUN}) || ',' || metadata || ']') || ']'
        FROM {with_fields(table)} AND key BETWEEN ? AND ?""",
        *(run * RUN, (run + 1) * RUN - 1),
    )
    places: dict[tuple[str, ...], list[int]] = defaultdict(list)
    wanted = only and only.lower()
    for place, fields in json.loads(listed or "[]"):
        for name, value in _members(fields):
            if wanted is None or name.lower() == wanted:
                places[name,].append(place)
                for text in (value,) if type(value) is str else _texts(value):
                    places[name, text].append(place)
    holders: Holders = defaultdict(list)
    for words, own in places.items():
        holders[_mark(*words)] += own
    return holders


def _members(fields: dict[str, Any], within: str = "") -> Iterator[tuple[str, Any]]:
    """A dot reaches inside an object."""
    for name, value in fields.items():
        if value is not None:
            yield within + name, value
        if type(value) is dict:
            yield from _members(value, f"{within}{name}.")


def _texts(value: Any) -> set[str]:
    """A list is found by any of its values, and by the name of its group: all of them, joined."""
    parts = value.values() if type(value) is dict else value if type(value) is list else [value]
    texts = [
        part if type(part) is str else f"{part:.15g}" if type(part) is float else str(part)
        for part in parts
        if part is not None and type(part) not in (dict, list)
    ]
    return {*texts, ", ".join(texts)} if texts else set()


def _mark(*words: str) -> int:
    """Letter case is folded as SQLite's NOCASE folds it, in ASCII alone."""
    return xxh3_64_intdigest("\0".join(words).encode("utf-8", "replace").lower()) >> 1
