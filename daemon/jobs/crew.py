"""Which of the daemon's processes takes a job.

A resident worker has all that it needs loaded, and takes new records. While none come, it also
takes short jobs, so the pool has one process fewer than there are cores, which saves its memory.
Long jobs get a reserve worker in its place.
"""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from topicloom.daemon.jobs.workers import IDLE_SECONDS, LoneWorker, Result, Workers, workers_for
from topicloom.daemon.settings.schedule import ScheduleSettings

TINY, SHORT = 500, 5000  # records: a job on so many takes a moment, or a second or two


class Crew:
    def __init__(self, schedule: ScheduleSettings, is_quiet: Callable[[], bool]) -> None:
        self._schedule, self._is_quiet = schedule, is_quiet
        self.resident, self._reserve = LoneWorker(schedule), LoneWorker(schedule, IDLE_SECONDS)
        self._cores = Workers(schedule).count()
        self._whole = bool(schedule.dask_scheduler) or self._cores == 1
        fewer = schedule.model_copy(update={"workers": self._cores - 1})
        self.pool = workers_for(schedule if self._whole else fewer)

    def for_fits(self, sizes: list[float]) -> Workers:
        """For jobs on slices or domains with so many records."""
        if len(sizes) == 1 and sizes[0] <= TINY and not self._schedule.dask_scheduler:
            return self.resident
        return (
            self.for_backlog() if max(sizes) <= SHORT else self._with(self._reserve, lambda: True)
        )

    def for_backlog(self) -> Workers:
        """For many jobs, each of which is short."""
        return self._with(self.resident, self._is_quiet)

    def stop(self) -> None:
        for workers in (self.pool, self.resident, self._reserve):
            workers.stop()

    def _with(self, helper: Workers, is_free: Callable[[], bool]) -> Workers:
        return self.pool if self._whole else _Helped(self._schedule, self.pool, helper, is_free)


class _Helped(Workers):
    """A pool, and one more worker who, while free, takes a job that would have had to wait."""

    def __init__(
        self,
        schedule: ScheduleSettings,
        pool: Workers,
        helper: Workers,
        is_free: Callable[[], bool],
    ) -> None:
        super().__init__(schedule)
        self._is_free, self._main, self._helper = is_free, pool, helper
        self._sent: dict[Future[Any], Workers] = {}

    def count(self) -> int:
        return self._main.count() + self._is_free()

    def submit(self, compute: Callable[[], Result]) -> Future[tuple[Result, float]]:
        self._sent = {outcome: to for outcome, to in self._sent.items() if not outcome.done()}
        waits = len(self._sent) >= self._main.count() and self._helper not in self._sent.values()
        chosen = self._helper if waits and self._is_free() else self._main
        outcome = chosen.submit(compute)
        self._sent[outcome] = chosen
        return outcome
