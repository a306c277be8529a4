"""Whole copies of a store."""

import os
import shutil
import signal
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from topicloom.errors import TopicloomError
from topicloom.knowledge.database import Database, connect, store_is_unavailable
from topicloom.knowledge.migrations import is_current

UNKNOWN_IDS = 1_000_000  # skipped when the store that gave out the last ones is lost

_SCRATCH = ".topicloom-partial-"


def back_up(db: Database, store: Path, copy: Path) -> None:
    """Copy one moment of the store, holding no writer up. The copy appears whole or not at all."""
    with _scratch_beside(copy) as partial:
        db.set_progress_handler(lambda: None, 10_000)  # Python sees signals only when it runs
        try:
            db.execute("VACUUM INTO ?", [str(partial)])
        finally:
            db.set_progress_handler(None, 0)
        partial.chmod(store.stat().st_mode)
        with partial.open("rb") as written:  # VACUUM INTO does not promise to
            os.fsync(written.fileno())
        partial.replace(copy)


def restore(store: Path, copy: Path, set_aside: Path) -> None:
    """Replace the store's content with the copy's, once that is found sound."""
    with ExitStack() as stack:
        source = stack.enter_context(closing(_open_sound(copy)))
        staged = stack.enter_context(_scratch_beside(store))
        with closing(sqlite3.connect(staged)) as target:
            source.backup(target)
        restored = stack.enter_context(closing(connect(staged)))
        former, version = _set_aside(stack, store, set_aside)
        _skip_given_ids(restored, former)

        def check(status: int, remaining: int, total: int) -> None:
            """The first step takes the write lock, and the last commits."""
            changed = former and remaining and former.value("PRAGMA data_version") != version
            if changed or status == sqlite3.SQLITE_BUSY:
                set_aside.unlink(missing_ok=True)
                raise TopicloomError(
                    "nothing was restored: another program is writing to the store"
                )

        with closing(sqlite3.connect(store)) as target:
            restored.backup(target, pages=restored.value("PRAGMA page_count") // 2, progress=check)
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


def _set_aside(stack: ExitStack, store: Path, place: Path) -> tuple[Database | None, int]:
    """Copy it if it opens, since others may have it open too. If not, move its files.

    Returns it, if it is sound, with the data version of the copy.
    """
    if not store.exists():
        return None, 0
    try:
        with ExitStack() as trying:
            db = trying.enter_context(closing(connect(store)))
            version = db.value("PRAGMA data_version")
            back_up(db, store, place)
            stack.push(trying.pop_all())
            return db, version
    except (TopicloomError, sqlite3.DatabaseError) as error:
        if store_is_unavailable(error.__cause__ or error):
            raise
        for suffix in ("", "-wal", "-shm"):
            if (part := Path(f"{store}{suffix}")).exists():
                part.rename(f"{place}{suffix}")
        return None, 0


def _skip_given_ids(restored: Database, former: Database | None) -> None:
    """People hold ids from after the copy was made, so none of those may be given again."""
    last_ids = "SELECT name, seq FROM sqlite_sequence"
    copied, given = (dict(db.execute(last_ids)) if db else {} for db in (restored, former))
    continues = former and all(given.get(table, 0) >= last for table, last in copied.items())
    skipped = 0 if continues else UNKNOWN_IDS
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE '%AUTOINCREMENT%'"
    with restored.transaction():
        restored.run("DELETE FROM sqlite_sequence")
        for table in restored.column(tables):
            if last := max(copied.get(table, 0) + skipped, given.get(table, 0)):
                restored.run("INSERT INTO sqlite_sequence VALUES (?, ?)", table, last)


@contextmanager
def _scratch_beside(file: Path) -> Iterator[Path]:
    """A name in a folder that goes afterwards, also at SIGTERM; after a crash, at the next use."""
    for left in file.resolve().parent.glob(f"{_SCRATCH}*/lock"):
        with suppress(Timeout, OSError), FileLock(left, 0):
            shutil.rmtree(left.parent)
    with (
        tempfile.TemporaryDirectory(dir=file.resolve().parent, prefix=_SCRATCH) as folder,
        FileLock(Path(folder) / "lock"),
        _removing_at_sigterm(folder),
    ):
        yield Path(folder) / "store"


@contextmanager
def _removing_at_sigterm(folder: str) -> Iterator[None]:
    previous = signal.getsignal(signal.SIGTERM)

    def remove(number: int, frame: object) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        signal.signal(number, previous)
        signal.raise_signal(number)

    if threading.current_thread() is not threading.main_thread() or previous == signal.SIG_IGN:
        yield
        return
    signal.signal(signal.SIGTERM, remove)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
