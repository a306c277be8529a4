"""Operating-system locks beside the store. They go with their process, however it ends."""

from pathlib import Path
from typing import Literal

from filelock import BaseFileLock, FileLock, Timeout

Role = Literal["daemon", "runner"]


def lock_for(store: Path, role: Role) -> BaseFileLock:
    return FileLock(f"{store.resolve()}.{role}.lock", thread_local=False)


def try_lock(lock: BaseFileLock, seconds: float = 0) -> bool:
    try:
        lock.acquire(seconds)
    except Timeout:
        return False
    return True
