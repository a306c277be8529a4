"""Connections for the threads that answer requests, and what their errors mean."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from queue import Empty, LifoQueue

from anyio import from_thread
from starlette.requests import Request

from topicloom.daemon.bounds import Bounds
from topicloom.daemon.settings import Settings
from topicloom.daemon.store import Store
from topicloom.errors import BusyError, NotFoundError, TopicloomError, UsageError
from topicloom.knowledge import queue

Wake = Callable[[], object]  # is called when a request queues work
Faults = Callable[[], list[str]]  # says why the daemon is not ready

STATUS: dict[type[Exception], int] = {
    UsageError: 400,
    OverflowError: 400,
    UnicodeEncodeError: 400,
    NotFoundError: 404,
    BusyError: 503,
    TopicloomError: 409,
    sqlite3.OperationalError: 503,
}


def status_of(error: Exception) -> int:
    return next(status for kind, status in STATUS.items() if isinstance(error, kind))


class _ServedStore(Store):
    """Leaves queued work to the runner, so that no request waits for a fit."""

    def __init__(self, path: Path, settings: Settings, wake: Wake, faults: Faults) -> None:
        super().__init__(path)
        self.configured, self._wake, self._own_faults = settings, wake, faults

    def _faults(self) -> list[str]:
        return self._own_faults()

    def _tick(self, flush: bool) -> list[queue.JobsDone]:
        with self.db.transaction():
            queue.request_tick(self.db, flush)
        self._wake()
        return []

    def _see_to_queue(self, *, wait: bool = False) -> None:
        self._wake()

    def apart(self, query: Callable[[Store], object]) -> object:
        assert self.bounds
        return self.bounds.run(partial(_answer, self.path, self.configured, query))


def _answer(path: Path, settings: Settings, query: Callable[[Store], object]) -> object:
    with Store(path) as store:
        store.configured = settings
        return query(store)


class Stores:
    def __init__(self, path: Path, settings: Settings, wake: Wake, faults: Faults) -> None:
        self._new = partial(_ServedStore, path, settings, wake, faults)
        http = settings.http
        self._bounds = partial(
            Bounds, http.query_seconds, http.query_megabytes, http.queries_at_once
        )
        self._idle: LifoQueue[Store] = LifoQueue()  # the last used has the warmest cache

    @contextmanager
    def answering(self, request: Request) -> Iterator[Store]:
        """For a read, which is stopped at the limits or when the request's client leaves."""
        bounds = self._bounds(partial(from_thread.run, request.is_disconnected))
        with self.borrow() as store, bounds.watching(store.db):
            store.bounds = bounds
            try:
                yield store
            finally:
                store.bounds = None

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
