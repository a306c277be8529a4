"""Whole copies of a store."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from topicloom.errors import TopicloomError
from topicloom.knowledge.database import Database, connect, store_is_unavailable
from topicloom.knowledge.migrations import is_current


def back_up(db: Database, store: Path, copy: Path) -> None:
    """Copy one moment of the store, holding no writer up. The copy appears whole or not at all."""
    with tempfile.TemporaryDirectory(dir=copy.resolve().parent, prefix=".backup-") as scratch:
        partial = Path(scratch) / copy.name
        db.run("VACUUM INTO ?", str(partial))
        partial.chmod(store.stat().st_mode)
        with partial.open("rb") as written:  # VACUUM INTO does not promise to
            os.fsync(written.fileno())
        partial.replace(copy)


def restore(store: Path, copy: Path, set_aside: Path) -> None:
    """Replace the store's content with the copy's, once that is found sound."""
    with closing(_open_sound(copy)) as source:
        if store.exists():
            _set_aside(store, set_aside)
        with closing(sqlite3.connect(store)) as target:
            source.backup(target)
            target.execute("PRAGMA journal_mode = WAL")


def _open_sound(copy: Path) -> sqlite3.Connection:
    try:
        source = sqlite3.connect(f"{copy.resolve().as_uri()}?mode=ro", uri=True)
        if not source.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise TopicloomError("it is empty")
        is_current(source)
        # Not quick_check: in SQLite 3.40 it finds false faults in some tables without row ids.
        if (verdict := source.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise TopicloomError(f"it is damaged ({verdict})")
    except (sqlite3.Error, TopicloomError) as error:
        raise TopicloomError(f"cannot restore from {copy}: {error}") from None
    return source


def _set_aside(store: Path, place: Path) -> None:
    """Copy it if it opens, since others may have it open too. If not, move its files."""
    try:
        with closing(connect(store)) as db:
            back_up(db, store, place)
    except (TopicloomError, sqlite3.DatabaseError) as error:
        if store_is_unavailable(error.__cause__ or error):
            raise
        for suffix in ("", "-wal", "-shm"):
            if (part := Path(f"{store}{suffix}")).exists():
                part.rename(f"{place}{suffix}")
