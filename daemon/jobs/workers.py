"""Where fits run: processes on this machine, or a Dask cluster."""

import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any, TypeVar, cast

import loky

from topicloom.daemon.jobs import in_worker
from topicloom.daemon.settings.schedule import ScheduleSettings
from topicloom.errors import TopicloomError

Result = TypeVar("Result")

IDLE_SECONDS = 120  # then a worker exits, and its memory goes back to the system
# Jobs already fill the cores, and a sum split among BLAS threads depends on their number.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_MEMORY = {
    # glibc would hand each large array back to the system, and fault the next one in page by page.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(96 * 2**20),
    # A worker that has grown by more since its first job is replaced.
    "LOKY_MAX_MEMORY_LEAK_SIZE": str(500 * 2**20),
}


class Workers:
    """Processes, spawned on first use and again after one dies."""

    def __init__(self, schedule: ScheduleSettings) -> None:
        self._schedule = schedule
        self._pool: Any = None
        self._cores = int(loky.cpu_count())

    def count(self) -> int:
        """How many jobs can run at once."""
        return self._schedule.workers or self._cores

    def threads(self, n_jobs: int) -> int:
        """The cores that each of so many jobs may use."""
        return max(1, self.count() // n_jobs)

    def submit(self, compute: Callable[[], Result]) -> Future[tuple[Result, float]]:
        """The result, and the seconds that it took."""
        return self._executor().submit(in_worker.timed, compute)

    def stop(self) -> None:
        """End the work now; what was being computed is lost."""
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def release(self) -> None:
        """After a one-off tick. Idle processes stay, ready for the program's next one."""

    def _executor(self) -> Executor:
        self._pool = loky.get_reusable_executor(
            self.count(), timeout=IDLE_SECONDS, **_process_options()
        )
        return cast(Executor, self._pool)


class LoneWorker(Workers):
    """One process of its own. With no `idle_seconds` it stays for as long as the daemon."""

    def __init__(self, schedule: ScheduleSettings, idle_seconds: float | None = None) -> None:
        super().__init__(schedule)
        self._idle_seconds = idle_seconds

    def count(self) -> int:
        return 1

    def threads(self, n_jobs: int) -> int:
        return super().count()

    def submit(self, compute: Callable[[], Result]) -> Future[tuple[Result, float]]:
        try:
            return super().submit(compute)
        except BrokenExecutor:
            self._pool = None
            return super().submit(compute)

    def _executor(self) -> Executor:
        self._pool = self._pool or loky.ProcessPoolExecutor(
            1, timeout=self._idle_seconds, **_process_options()
        )
        return cast(Executor, self._pool)


class DaskWorkers(Workers):
    """Dask runs a dead worker's job again by itself."""

    def count(self) -> int:
        return self._schedule.workers or max(1, sum(self._client().nthreads().values()))

    def threads(self, n_jobs: int) -> int:
        return 1

    def stop(self) -> None:
        if self._pool:
            self._pool.close(timeout=2)

    def release(self) -> None:
        self.stop()

    def _executor(self) -> Executor:
        executor: Executor = self._client().get_executor(pure=False)
        return executor

    def _client(self) -> Any:
        if self._pool is None or self._pool.status != "running":
            address = self._schedule.dask_scheduler
            try:
                from distributed import Client

                self._pool = Client(address, timeout=10, set_as_default=False)
            except ImportError:
                raise TopicloomError("schedule.dask_scheduler needs the `dask` extra") from None
            except OSError as error:
                raise TopicloomError(f"cannot reach the Dask scheduler: {error}") from None
        return self._pool


def workers_for(schedule: ScheduleSettings) -> Workers:
    return (DaskWorkers if schedule.dask_scheduler else Workers)(schedule)


def _process_options() -> dict[str, Any]:
    return {
        "initializer": in_worker.prepare,
        "initargs": (os.getpid(),),
        "env": _ONE_THREAD | _MEMORY,
    }
