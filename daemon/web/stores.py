"""Connections for the threads that answer requests, and what their errors mean."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from queue import Empty, LifoQueue

from topicloom.daemon.settings import Settings
from topicloom.daemon.store import Store
from topicloom.errors import NotFoundError, TopicloomError, UsageError

STATUS: dict[type[Exception], int] = {
    UsageError: 400,
    OverflowError: 400,
    UnicodeEncodeError: 400,
    NotFoundError: 404,
    TopicloomError: 409,
    sqlite3.OperationalError: 503,
}


def status_of(error: Exception) -> int:
    return next(status for kind, status in STATUS.items() if isinstance(error, kind))


class _ServedStore(Store):
    """Leaves queued work to the runner, so that no request waits for a fit."""

    def __init__(self, path: Path, settings: Settings, wake: Callable[[], object]) -> None:
        super().__init__(path)
        self.configured, self._wake = settings, wake

    def _see_to_queue(self, *, wait: bool = False) -> None:
        self._wake()


class Stores:
    def __init__(self, path: Path, settings: Settings, wake: Callable[[], object]) -> None:
        self._new = partial(_ServedStore, path, settings, wake)
        self._idle: LifoQueue[Store] = LifoQueue()  # the last used has the warmest cache

    @contextmanager
    def borrow(self) -> Iterator[Store]:
        try:
            store = self._idle.get_nowait()
        except Empty:
            store = self._new()
        try:
            yield store
        finally:
            if self._idle.qsize() < 4:
                self._idle.put(store)
            else:
                store.close()
