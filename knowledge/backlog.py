"""Records that wait for some stage, and those on which a stage failed.

Each stage that takes records one by one lists them in a table named `un..._articles` or
`un..._reviews`, by `key`. The tables are found by that name, so a new one is covered too.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple, get_args

from topicloom.knowledge.database import Database

Table = Literal["articles", "reviews"]

TABLE_OF: dict[str | None, Table] = {"slice": "articles", "domain": "reviews"}
NAMED_FAILURES = 10  # in `status`; the view `failed_records` has them all

_SUBJECT = {"articles": "slice", "reviews": "domain"}
_RECORD = {"articles": "article", "reviews": "review"}
_NAME = {"articles": "'article ' || id", "reviews": "'review ' || id || ' of ' || domain"}
_KEYS = "(SELECT value FROM json_each(?))"


class Records(NamedTuple):
    table: Table
    keys: Sequence[int]


def arrivals(db: Database) -> int:
    """A number that rises whenever a record is stored."""
    sql = "SELECT total(seq) FROM sqlite_sequence WHERE name IN ('articles', 'reviews', 'objects')"
    return int(db.value(sql))


def newest_keys(db: Database) -> dict[Table, int]:
    return {
        table: db.value(f"SELECT ifnull(max(key), 0) FROM {table}") for table in get_args(Table)
    }


def tokenised(db: Database, table: Table, target: str) -> Records:
    """The records of a slice or domain that a fit may read."""
    sql = f"""SELECT key FROM {table} JOIN {_RECORD[table]}_tokens ON {_RECORD[table]} = key
        WHERE {_SUBJECT[table]} = ? ORDER BY key"""
    return Records(table, db.column(sql, target))


def any_waiting(db: Database, table: Table, target: str) -> bool:
    """Whether some stage has yet to take a record of this slice or domain."""
    sql = f"SELECT 1 FROM {{}} JOIN {table} USING (key) WHERE {table}.{_SUBJECT[table]} = ? LIMIT 1"
    return any(db.value(sql.format(waiting), target) for waiting in _lists(db, table))


def tokenise_again(db: Database) -> None:
    """Queue every record that is not frozen. Its old tokens serve until the new ones come."""
    for table, thawed in (
        ("articles", "slice IN (SELECT starts FROM slices WHERE NOT frozen)"),
        ("reviews", "domain IN (SELECT name FROM domains WHERE NOT frozen)"),
    ):
        tokens = f"SELECT {_RECORD[table]} FROM {_RECORD[table]}_tokens"
        db.run(
            f"""INSERT OR IGNORE INTO untokenised_{table}
            SELECT key FROM {table} WHERE {thawed} AND key IN ({tokens})"""
        )


def drop_tokens(db: Database, records: Records) -> None:
    record = _RECORD[records.table]
    db.run(f"DELETE FROM {record}_tokens WHERE {record} IN {_KEYS}", json.dumps(records.keys))


@contextmanager
def showing_only(db: Database, records: Records) -> Iterator[None]:
    """A snapshot in which no other record of that table has tokens or waits for a stage."""
    record, keys = _RECORD[records.table], ", ".join(map(str, records.keys))
    columns = dict.fromkeys(_lists(db, records.table), "key") | {f"{record}_tokens": record}
    with db.rehearsal("BEGIN"):
        for name, column in columns.items():  # a temporary view hides a table of the same name
            db.run(
                f"CREATE TEMP VIEW {name} AS SELECT * FROM main.{name} WHERE {column} IN ({keys})"
            )
        yield


def name_of(db: Database, table: Table, key: int) -> str:
    return str(db.value(f"SELECT {_NAME[table]} FROM {table} WHERE key = ?", key) or "a record")


def leave_out(db: Database, table: Table, job: str, errors: Mapping[int, str]) -> None:
    """No stage reads these records again, until `try_again`."""
    db.executemany(
        f"INSERT OR REPLACE INTO failed_{table} SELECT key, ?, ? FROM {table} WHERE key = ?",
        [(job, error, key) for key, error in errors.items()],
    )
    drop_tokens(db, Records(table, list(errors)))
    for waiting in _lists(db, table):
        db.run(f"DELETE FROM {waiting} WHERE key IN {_KEYS}", json.dumps(list(errors)))


def try_again(db: Database, target: str | None = None) -> None:
    """Take back the failed records of one slice or domain, or all."""
    for table, subject in _SUBJECT.items():
        db.run(
            f"""INSERT OR IGNORE INTO untokenised_{table}
            SELECT key FROM failed_{table} CROSS JOIN {table} USING (key)
            WHERE ifnull({subject} = ?, 1)""",
            target,
        )
        db.run(f"DELETE FROM failed_{table} WHERE key IN untokenised_{table}")


def failures(db: Database) -> list[str]:
    """The failed records, in words."""
    told = db.column(
        """SELECT iif(kind = 'news', 'article ' || id, 'review ' || id || ' of ' || domain)
            || ' is left out, since `' || job || '` failed on it: ' || error
        FROM failed_records ORDER BY kind, domain, id LIMIT ?""",
        NAMED_FAILURES + 1,
    )
    more = ["more records are left out: `topicloom sql 'SELECT * FROM failed_records'` lists them"]
    return told[:NAMED_FAILURES] + (more if told[NAMED_FAILURES:] else [])


def _lists(db: Database, table: Table) -> list[str]:
    sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB ?"
    return db.column(sql, f"un*_{table}")
