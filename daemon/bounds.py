"""Queries that compute run in processes of their own, which can be stopped at any moment.

A thread cannot be: one SQL function or one kernel may run for hours, and memory that it frees
often stays with the process.
"""

import os
import pickle
import signal
import sqlite3
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from queue import SimpleQueue
from typing import Any, TypeVar, cast

from topicloom.errors import BusyError, TopicloomError, UsageError

Result = TypeVar("Result")

WATCH_SECONDS = 0.05
WATCH_STEPS = 2_000_000  # of SQLite's machine, which take about as long
IDLE_SECONDS = 300  # then a process ends, and its memory goes back to the system
MOST_WAITING = 24  # each holds one of the 40 threads that answer requests


@dataclass(frozen=True)
class Bounds:
    seconds: float
    megabytes: int = 2048
    at_once: int = 2
    abandoned: Callable[[], bool] = bool  # whether whoever asked has left

    def run(self, compute: Callable[[], Result]) -> Result:
        """It and its result must pickle. Waiting for a turn may take as long again."""
        with _CREATING:
            pool = _pool(self.at_once)
        if not pool.places.acquire(blocking=False):
            raise BusyError("too many queries are being computed; try again shortly")
        try:
            deadline = time.monotonic() + self.seconds
            while not pool.turns.acquire(timeout=WATCH_SECONDS):
                if self.abandoned() or time.monotonic() > deadline:
                    raise BusyError("other queries are still being computed; try again shortly")
            try:
                return cast(Result, self._run_in(pool, compute))
            finally:
                pool.turns.release()
        finally:
            pool.places.release()

    @contextmanager
    def watching(self, db: sqlite3.Connection) -> Iterator[None]:
        """The store's own SQL needs no process: it can be stopped between any two rows."""
        deadline, reason = time.monotonic() + self.seconds, None

        def must_stop() -> bool:
            nonlocal reason
            reason = self._reason_to_stop(deadline)
            return reason is not None

        db.set_progress_handler(must_stop, WATCH_STEPS)
        try:
            yield
        except sqlite3.OperationalError as error:
            raise reason or error from None
        finally:
            db.set_progress_handler(None, 0)

    def _reason_to_stop(self, deadline: float) -> TopicloomError | None:
        if self.abandoned():
            return TopicloomError("the query was stopped, since its client left")
        if time.monotonic() > deadline:
            return UsageError(f"the query was stopped at its limit of {self.seconds:g} s")
        return None

    def _run_in(self, pool: "_Pool", compute: Callable[[], object]) -> object:
        process = pool.take()
        try:
            answer, deadline = process.ask(compute), time.monotonic() + self.seconds
            while not wait([answer], WATCH_SECONDS).done:
                if reason := self._reason_to_stop(deadline):
                    raise reason
                if process.megabytes() > self.megabytes:
                    raise UsageError(f"the query was stopped at its limit of {self.megabytes} MB")
            result, error = answer.result()
        except BaseException:
            process.end()
            raise
        if process.megabytes() > self.megabytes / 4:
            process.end()
        else:
            pool.keep(process)
        if error:
            raise error
        return result


class _Process:
    def __init__(self) -> None:
        import psutil

        self._child = psutil.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )

    def ask(self, compute: Callable[[], object]) -> Future[tuple[Any, Exception | None]]:
        answer: Future[tuple[Any, Exception | None]] = Future()
        request = pickle.dumps(compute)

        def exchange() -> None:
            try:
                pickle.dump(request, self._child.stdin)
                self._child.stdin.flush()
                answer.set_result(pickle.load(self._child.stdout))
            except Exception:
                answer.set_exception(TopicloomError("the query's process died"))

        threading.Thread(target=exchange, daemon=True).start()
        return answer

    def alive(self) -> bool:
        return self._child.poll() is None

    def megabytes(self) -> float:
        return float(self._child.memory_info().rss / 2**20) if self.alive() else 0

    def end(self) -> None:
        if self.alive():
            self._child.kill()
        self._child.wait()
        for pipe in (self._child.stdin, self._child.stdout):
            with suppress(OSError):
                pipe.close()


class _Pool:
    """Processes stay for a while, since loading a model takes longer than most queries."""

    def __init__(self, at_once: int) -> None:
        self.turns = threading.Semaphore(at_once)
        self.places = threading.Semaphore(at_once + MOST_WAITING)
        self._idle: dict[_Process, threading.Timer] = {}

    def take(self) -> _Process:
        with suppress(KeyError):
            while True:
                process, timer = self._idle.popitem()  # the last used, which has loaded the most
                timer.cancel()
                if process.alive():
                    return process
                process.end()
        return _Process()

    def keep(self, process: _Process) -> None:
        def retire() -> None:
            if self._idle.pop(process, None):
                process.end()

        timer = threading.Timer(IDLE_SECONDS, retire)
        timer.daemon, self._idle[process] = True, timer
        timer.start()


_pool, _CREATING = cache(_Pool), threading.Lock()


def _serve() -> None:
    """The child: answer requests, and exit at once when the parent closes its end or dies."""
    requests: SimpleQueue[bytes] = SimpleQueue()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not land among the answers
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            answer = pickle.dumps((pickle.loads(requests.get())(), None))
        except Exception as error:
            if not isinstance(error, TopicloomError):
                error.add_note(traceback.format_exc())
            answer = pickle.dumps((None, error))
        answers.write(answer)
        answers.flush()
        del answer


if __name__ == "__main__":
    _serve()
