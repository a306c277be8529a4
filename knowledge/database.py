"""A connection to the store."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

from topicloom.errors import TopicloomError
from topicloom.knowledge.migrations import migrate

Row = dict[str, Any]
Typed = TypeVar("Typed")

LOCK_WAIT_SECONDS = 60


class Database(sqlite3.Connection):
    """Parameters are positional for `?`, or keywords for `:name`. For one thread at a time."""

    def rows(self, sql: str, /, *values: object, **named: object) -> list[Row]:
        cursor = self.execute(sql, named or values)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]

    def rows_of(
        self, kind: type[Typed], sql: str, /, *values: object, **named: object
    ) -> list[Typed]:
        """Rows whose columns are the keys of a TypedDict. The tests check that they are."""
        return cast(list[Typed], self.rows(sql, *values, **named))

    def row(self, sql: str, /, *values: object, **named: object) -> Row | None:
        return next(iter(self.rows(sql, *values, **named)), None)

    def column(self, sql: str, /, *values: object, **named: object) -> list[Any]:
        return [row[0] for row in self.execute(sql, named or values)]

    def value(self, sql: str, /, *values: object, **named: object) -> Any:
        return next(iter(self.column(sql, *values, **named)), None)

    def run(self, sql: str, /, *values: object, **named: object) -> int:
        """Run a statement; return how many rows it changed."""
        return self.execute(sql, named or values).rowcount

    def fact(self, name: str, default: Any = None) -> Any:
        """One of the store's few single values, such as the length of its slices."""
        stored = self.value("SELECT value FROM facts WHERE name = ?", name)
        return default if stored is None else json.loads(stored)

    def set_fact(self, name: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    @contextmanager
    def transaction(self, begin: str = "BEGIN IMMEDIATE") -> Iterator[None]:
        """All or nothing. Inside another transaction it is part of that one.

        The write lock is taken at once: SQLite does not wait when a reader turns writer.
        """
        if self.in_transaction:
            yield
            return
        self.execute(begin)
        with self:
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads that all see one moment, and hold no writer up."""
        with self.transaction("BEGIN"):
            yield


def store_is_unavailable(error: BaseException) -> bool:
    """Whether the store is locked, full or failing, so that the same work may succeed later."""
    passing = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in passing


def connect(path: str | Path) -> Database:
    """Open the store, creating or upgrading it if need be."""
    try:
        db = sqlite3.connect(
            path, LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False, factory=Database
        )
        migrate(db)
    except sqlite3.Error as error:
        folder = Path(path).resolve().parent
        if Path(path).exists() and not os.access(folder, os.W_OK):
            raise TopicloomError(
                f"cannot open the store {path}: it uses a write-ahead log (WAL), so even a reader "
                f"must be allowed to create its -wal and -shm files in {folder}. Allow that, ask "
                "over HTTP, or read a copy made by `topicloom backup`, which needs neither file."
            ) from error
        raise TopicloomError(f"cannot open the store {path}: {error}") from error
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA cache_size = -65536")
    db.execute("PRAGMA journal_size_limit = 67108864")  # else the log keeps its largest size
    return db
