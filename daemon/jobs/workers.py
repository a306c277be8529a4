"""The processes that fits run in."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import TypeVar

import loky

from topicloom.daemon.settings.schedule import ScheduleSettings

Result = TypeVar("Result")

IDLE_SECONDS = 300  # then a worker exits, and its memory goes back to the system
# Jobs already fill the cores, and a sum split among BLAS threads depends on their number.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Workers:
    """Spawned on first use, and again after one dies."""

    def __init__(self, schedule: ScheduleSettings) -> None:
        self.count: int = schedule.workers or loky.cpu_count()
        self._pool: loky.ProcessPoolExecutor | None = None

    def submit(self, compute: Callable[[], Result]) -> Future[tuple[Result, float]]:
        """The result, and the seconds that it took."""
        return self._executor().submit(_timed, compute)

    def stop(self) -> None:
        """End the workers now; what they were computing is lost."""
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        self._pool = None

    def _executor(self) -> Executor:
        self._pool = loky.get_reusable_executor(
            self.count,
            timeout=IDLE_SECONDS,
            initializer=_follow_parent,
            initargs=(os.getpid(),),
            env=_ONE_THREAD,
        )
        executor: Executor = self._pool
        return executor


def _timed(compute: Callable[[], Result]) -> tuple[Result, float]:
    began = time.perf_counter()
    return compute(), time.perf_counter() - began


def _follow_parent(parent: int) -> None:
    """Leave stopping to the parent, and exit if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
