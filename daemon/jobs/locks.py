"""Operating-system locks beside the store. They go with their process, however it ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import BaseFileLock, FileLock, Timeout

from topicloom.errors import TopicloomError

Role = Literal["daemon", "runner"]


def lock_for(store: Path, role: Role) -> BaseFileLock:
    return FileLock(f"{store.resolve()}.{role}.lock", thread_local=False)


def try_lock(lock: BaseFileLock, seconds: float = 0) -> bool:
    try:
        lock.acquire(seconds)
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


def daemon_is_running(store: Path) -> bool:
    lock = lock_for(store, "daemon")
    if not Path(lock.lock_file).exists():
        return False
    free = try_lock(lock)
    lock.release()
    return not free
