"""SQL from users: it reads, and only this store, for a limited time."""

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice

from topicloom.errors import UsageError
from topicloom.knowledge.database import Database, Row, connect
from topicloom.knowledge.paging import Page

MAX_VALUE_BYTES = 32 * 2**20
MAX_RESULT_BYTES = 256 * 2**20
_CELL_BYTES = 50  # about what Python spends on a value beside its content

_REFUSED = {
    sqlite3.SQLITE_ATTACH,
    sqlite3.SQLITE_DETACH,
    sqlite3.SQLITE_TRANSACTION,
    sqlite3.SQLITE_SAVEPOINT,
}
# FTS5 asks for data_version itself. For the same reason writes are stopped by query_only, not by
# the authoriser: opening a virtual table looks to it like an update of the schema.
_PRAGMAS = {"data_version", "table_info", "table_xinfo", "table_list", "index_list", "index_info"}


def may_overrun(query: str) -> bool:
    """Whether it calls a function whose time grows as the product of its arguments' lengths.

    SQLite looks at the clock only between calls, so only ending the process stops such a one.
    """
    return bool(re.search(r"\b(instr|like|glob|replace|[lr]?trim|jsonb?_patch)\b", query.lower()))


def select_from(store: str, query: str, seconds: float, page: Page) -> list[Row]:
    with closing(connect(store, stopgap=True)) as db:
        return select(db, query, seconds, page)


def select(db: Database, query: str, seconds: float, page: Page) -> list[Row]:
    try:
        with _confined(db, time.monotonic() + seconds):
            return _fetch(db.execute(query), page)
    except (sqlite3.Error, sqlite3.Warning) as error:
        code = getattr(error, "sqlite_errorcode", None)
        if code == sqlite3.SQLITE_INTERRUPT:
            raise UsageError(f"the query was stopped at its limit of {seconds:g} s") from None
        if code in (sqlite3.SQLITE_AUTH, sqlite3.SQLITE_READONLY):
            raise UsageError("SQL here is read-only, and sees this store alone") from None
        raise UsageError(f"bad SQL: {error}") from None


@contextmanager
def _confined(db: Database, deadline: float) -> Iterator[None]:
    db.execute("PRAGMA query_only = ON")
    longest = db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
    db.set_authorizer(_authorise)
    db.set_progress_handler(lambda: time.monotonic() > deadline, 200)
    try:
        yield
    finally:
        db.set_progress_handler(None, 0)
        db.set_authorizer(None)
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, longest)
        db.execute("PRAGMA query_only = OFF")


def _authorise(action: int, name: str | None, *_: str | None) -> int:
    pragma = action == sqlite3.SQLITE_PRAGMA and (name or "").lower() not in _PRAGMAS
    return sqlite3.SQLITE_DENY if pragma or action in _REFUSED else sqlite3.SQLITE_OK


def _fetch(cursor: sqlite3.Cursor, page: Page) -> list[Row]:
    names: list[str] = []
    for name, *_ in cursor.description or ():
        while name in names:  # as in SELECT a.id, b.id
            name += "_"
        names.append(name)
    rows, size = [], 0
    with closing(cursor):
        for values in islice(cursor, page.span.start, page.span.stop):
            size += sum(_CELL_BYTES + (len(v) if isinstance(v, str | bytes) else 0) for v in values)
            if size > MAX_RESULT_BYTES:
                raise UsageError(
                    f"the result passes {MAX_RESULT_BYTES >> 20} MB; page it with limit and offset"
                )
            rows.append(dict(zip(names, values, strict=True)))
    return rows
