"""Operating-system locks beside the store. They go with their process, however it ends."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

from filelock import BaseFileLock, FileLock, Timeout

from topicloom.errors import TopicloomError

Role = Literal["daemon", "runner"]


def lock_for(store: Path, role: Role) -> BaseFileLock:
    return FileLock(f"{store.resolve()}.{role}.lock", thread_local=False)


def try_lock(lock: BaseFileLock, seconds: float = 0) -> bool:
    try:
        lock.acquire(seconds, poll_interval=0.01)
    except Timeout:
        return False
    return True


@contextmanager
def sole_runner(store: Path, purpose: str) -> Iterator[None]:
    lock = lock_for(store, "runner")
    if not try_lock(lock):
        raise TopicloomError(f"stop the daemon first: {purpose} needs the store to itself")
    try:
        yield
    finally:
        lock.release()


@contextmanager
def intake_lock(store: Path, *, alone: bool = False) -> Iterator[None]:
    """Shared by all who are storing records, and held alone by `restore`.

    SQLite's own lock on an empty file is the shared lock that every platform has.
    """
    if store.name == ":memory:":
        yield
        return
    with closing(
        sqlite3.connect(f"{store.resolve()}.intake.lock", 0, isolation_level=None)
    ) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE" if alone else "BEGIN")
            lock.execute("SELECT 1 FROM sqlite_master")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            busy = "taking records" if alone else "being restored"
            raise TopicloomError(f"{store} is {busy}; try again when that has ended") from None
        yield


def daemon_is_running(store: Path) -> bool:
    lock = lock_for(store, "daemon")
    if not Path(lock.lock_file).exists():
        return False
    free = try_lock(lock)
    lock.release()
    return not free
