"""A connection to the store."""

import json
import os
import sqlite3
from collections.abc import Callable, Hashable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from topicloom.errors import TopicloomError
from topicloom.knowledge.migrations import migrate

Row = dict[str, Any]
Typed = TypeVar("Typed")

LOCK_WAIT_SECONDS = 60
OLDEST_SQLITE = (3, 37)  # the first with STRICT tables
LOG_BYTES = 16 * 2**20  # a write-ahead log past this size is copied into the store
CACHE_BYTES = 16 * 2**20  # for each connection; any commit by another one empties it
READERS_WAIT_SECONDS = 3  # for those that keep the log from being emptied
MOST_REMEMBERED = 40
_DISK_FAULTS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


class Database(sqlite3.Connection):
    """Parameters are positional for `?`, or keywords for `:name`. For one thread at a time."""

    file = ""  # its whole path
    stopgap = False  # it can only read, because the disk was full

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._remembered: dict[Hashable, Any] = {}
        self._remembered_at = (0, 0)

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
        changed = self.execute(sql, named or values).rowcount
        if not self.in_transaction:
            self._checkpoint_if_due()
        return changed

    def fact(self, name: str, default: Any = None) -> Any:
        """One of the store's few single values, such as the length of its slices."""
        stored = self.value("SELECT value FROM facts WHERE name = ?", name)
        return default if stored is None else json.loads(stored)

    def set_fact(self, name: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def remembered(self, question: Hashable, answer: Callable[[], Typed]) -> Typed:
        """An answer that several of a query's statements need, kept until the store changes."""
        now = self.value("PRAGMA data_version"), self.total_changes
        if now != self._remembered_at or len(self._remembered) > MOST_REMEMBERED:
            self._remembered, self._remembered_at = {}, now
        if question not in self._remembered:
            found = answer()
            self._remembered[question] = found
        return cast(Typed, self._remembered[question])

    @contextmanager
    def transaction(self, begin: str = "BEGIN IMMEDIATE") -> Iterator[None]:
        """All or nothing. Inside another transaction it is part of that one.

        The write lock is taken at once: SQLite does not wait when a reader turns writer.
        """
        if self.in_transaction:
            yield
            return
        if self.stopgap and begin != "BEGIN":
            raise TopicloomError(f"cannot write to {self.file}: its disk is full or failing")
        self.execute(begin)
        with self:
            yield
        if begin != "BEGIN":
            self._checkpoint_if_due()

    @contextmanager
    def rehearsal(self, begin: str = "BEGIN IMMEDIATE") -> Iterator[None]:
        """A transaction that is always undone."""
        self.execute(begin)
        try:
            yield
        finally:
            self.rollback()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads that all see one moment, and hold no writer up."""
        with self.transaction("BEGIN"):
            yield

    def empty_log(self) -> bool:
        """Leave nothing in the write-ahead log; False if a reader or writer is still using it."""
        self.execute(f"PRAGMA busy_timeout = {1000 * READERS_WAIT_SECONDS}")
        try:
            return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            self.execute(f"PRAGMA busy_timeout = {1000 * LOCK_WAIT_SECONDS}")

    def _checkpoint_if_due(self) -> None:
        """In place of SQLite's own, which lets other connections write meanwhile.

        Before 3.51.3 a write that restarts the log during a checkpoint can lose pages (the
        "WAL-reset bug" of sqlite.org/wal.html). So a second connection holds the write lock. If
        someone else has it, their commit checkpoints; if the disk is full, a later one does.
        """
        with suppress(OSError, sqlite3.OperationalError):
            if Path(f"{self.file}-wal").stat().st_size > LOG_BYTES:
                with closing(sqlite3.connect(self.file, 0, isolation_level=None)) as guard:
                    guard.execute("BEGIN IMMEDIATE")
                    self.value("PRAGMA wal_checkpoint(PASSIVE)")


def store_is_unavailable(error: BaseException) -> bool:
    """Whether the store is locked, full or failing, so that the same work may succeed later."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_BUSY, *_DISK_FAULTS)


def connect(path: str | Path, *, stopgap: bool = False) -> Database:
    """Open the store, creating or upgrading it if need be.

    Even a reader writes the log's index. With `stopgap`, a disk too full for that gives a
    connection that keeps the index in memory, and only reads.
    """
    _check_sqlite()
    try:
        try:
            return _open(str(path))
        except sqlite3.OperationalError as error:
            if not (stopgap and error.sqlite_errorcode & 0xFF in _DISK_FAULTS):
                raise
        db = _open(f"{Path(path).resolve().as_uri()}?mode=ro&readonly_shm=1", uri=True)
        db.stopgap = True
        db.execute("PRAGMA temp_store = MEMORY")
        return db
    except sqlite3.Error as error:
        folder = Path(path).resolve().parent
        if Path(path).exists() and not os.access(folder, os.W_OK):
            raise TopicloomError(
                f"cannot open the store {path}: it uses a write-ahead log (WAL), so even a reader "
                f"must be allowed to create its -wal and -shm files in {folder}. Allow that, ask "
                "over HTTP, or read a copy made by `topicloom backup`, which needs neither file."
            ) from error
        raise TopicloomError(f"cannot open the store {path}: {error}") from error


def _open(name: str, *, uri: bool = False) -> Database:
    db = sqlite3.connect(
        name,
        LOCK_WAIT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        factory=Database,
        uri=uri,
    )
    try:
        db.execute("PRAGMA wal_autocheckpoint = 0")
        db.execute(f"PRAGMA cache_size = {-CACHE_BYTES // 1024}")
        migrate(db)
    except BaseException:
        db.close()
        raise
    db.file = db.execute("PRAGMA database_list").fetchone()[2]
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA secure_delete = ON")  # builds differ in their default
    db.execute(f"PRAGMA journal_size_limit = {LOG_BYTES}")  # so its size tells when it is due
    return db


@cache
def _check_sqlite() -> None:
    if sqlite3.sqlite_version_info >= OLDEST_SQLITE:
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(":memory:")) as db:
            db.execute("SELECT json('1'), fts5_source_id()")
            return
    raise TopicloomError(
        f"topicloom needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later with JSON and FTS5, "
        f"and this Python has {sqlite3.sqlite_version}. Use a Python that brings its own, such as "
        "one from `uv python install` or conda-forge, or the Docker image. No store was touched."
    )
