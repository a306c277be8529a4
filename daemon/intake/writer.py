"""One batch is stored, mostly outside Python's lock, while the next is read and checked."""

import gc
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

# A thread that returns from SQLite waits this long for Python's lock. At the default of 5 ms the
# writer would barely overlap the reader, and a query beside intake would wait as long for each row.
SWITCH_SECONDS = 0.0001
# Batches hold no cycles, and are freed before they reach this many objects. At the default of
# 700, the collector takes a quarter of intake's time.
OBJECTS_BETWEEN_COLLECTIONS = 100_000
MOST_UNFINISHED = 2  # writes, so that reading goes on while one waits for the disk


class _Tuning:
    """The interpreter's settings are the host program's again once the last writer has ended."""

    def __init__(self) -> None:
        self._lock, self._writers = threading.Lock(), 0

    def begin(self) -> None:
        with self._lock:
            self._writers += 1
            if self._writers == 1:
                self._switch_seconds, self._thresholds = sys.getswitchinterval(), gc.get_threshold()
                sys.setswitchinterval(SWITCH_SECONDS)
                gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)

    def end(self) -> None:
        with self._lock:
            self._writers -= 1
            if not self._writers:
                sys.setswitchinterval(self._switch_seconds)
                gc.set_threshold(*self._thresholds)


_TUNING = _Tuning()


class Writer:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "intake writer")
        self._writes: deque[Future[None]] = deque(maxlen=MOST_UNFINISHED)

    def submit(self, write: Callable[[], None]) -> None:
        """No write is ever done after one that failed. This or `wait` raises what that raised."""
        if len(self._writes) == MOST_UNFINISHED:
            self._writes[0].result()
        self._writes.append(self._thread.submit(_after, list(self._writes), write))

    def wait(self) -> None:
        for write in self._writes:
            write.result()

    def __enter__(self) -> Self:
        _TUNING.begin()
        return self

    def __exit__(self, *exception: object) -> None:
        _TUNING.end()
        self._thread.shutdown()
        self.wait()


def _after(earlier: list[Future[None]], write: Callable[[], None]) -> None:
    for done in earlier:
        done.result()
    write()
