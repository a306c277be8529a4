"""A stage's turn: each of its jobs is gathered, sent to a worker, and published or blamed."""

import json
import logging
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from topicloom.daemon.jobs.blame import records_at_fault
from topicloom.daemon.jobs.stage import Fitting, Records, Stage, Tick, Work
from topicloom.daemon.jobs.workers import Workers
from topicloom.errors import TopicloomError
from topicloom.knowledge import backlog, erasure, fits, queue
from topicloom.knowledge.database import store_is_unavailable
from topicloom.knowledge.queue import Job

log = logging.getLogger(__name__)

POLL_SECONDS = 0.05
MOST_BLAMED = 10  # records for one fit's failure; past that, the fault is taken for the model's

Outcome = Future[tuple[Any, float]]  # a result, and the seconds that it took


@dataclass(frozen=True)
class Started:
    job: Job
    work: Work[Any] | Fitting[Any]
    changes: int


class Turn:
    def __init__(
        self, tick: Tick, stage: Stage, workers: Workers, stopping: threading.Event
    ) -> None:
        self.db, self.tick, self.stage = tick.db, tick, stage
        self.waiting: deque[tuple[int, str]] = deque()  # each job's id and target
        self.running: dict[Outcome, Started] = {}
        self._workers, self._stopping = workers, stopping

    def queue_due(self, by: float) -> None:
        """Queue what is due, and take the jobs that need not wait past that time."""
        kind = self.stage.kind
        with self.db.snapshot():
            stale = erasure.targets_to_refit(self.db, kind)
            wanted = dict.fromkeys([*self.stage.due(self.tick), *stale])
            due = [target for target in wanted if not self._held(target, target in stale)]
        if due:
            with self.db.transaction():
                for target in due:
                    if not self._held(target, target in stale):
                        queue.add_job(self.db, kind, target, self.tick.now)
        self.waiting = deque(queue.ready_jobs(self.db, kind, by))

    def n_left(self) -> int:
        return len(self.waiting) + len(self.running)

    def start_next(self, workers: Workers) -> None:
        """A job that needs no worker is done on return."""
        id, target = self.waiting.popleft()
        if job := queue.start_job(self.db, id, time.time(), self._changes(target) or 0):
            with self._blaming(job):
                if started := self._gather(job):
                    self.running[workers.submit(started.work.compute)] = started

    def finish(self, outcome: Outcome) -> None:
        started = self.running.pop(outcome)
        with self._blaming(started.job):
            self._publish(started, *outcome.result())

    def _held(self, target: str, must_erase: bool) -> bool:
        """Whether the target has a job already, or one was stopped on these very inputs."""
        state, changes = queue.last_job(self.db, self.stage.kind, target)
        cancel_holds = self.stage.subject in ("slice", "domain") and not must_erase
        if state == "parked" or (state == "cancelled" and cancel_holds):
            return changes == self._changes(target)
        return state == "queued"

    def _changes(self, target: str) -> int | None:
        if self.stage.subject in ("slice", "domain"):
            return fits.changes(self.db, self.stage.subject, target)
        return backlog.arrivals(self.db)

    def _gather(self, job: Job) -> Started | None:
        with self.db.snapshot():
            changes = self._changes(job.target)
            work = None if changes is None else self.stage.gather(self.tick, job)
        if isinstance(work, Work | Fitting):
            return Started(job, work, changes or 0)
        if work and work.afterwards:  # it stays running, so that a failure is retried
            with self.db.transaction():
                work.publish()
            work.afterwards()
            work = None
        with self.db.transaction():
            # Routine jobs leave no row: a live stream would make thousands a day.
            if queue.finish_job(self.db, job, time.time(), keep=False) and work:
                work.publish()
        return None

    def _publish(self, started: Started, result: Any, seconds: float) -> None:
        job, work = started.job, started.work
        with self.db.transaction():
            wanted = queue.finish_job(self.db, job, time.time(), keep=isinstance(work, Fitting))
            if not wanted or self._changes(job.target) is None:
                return
            queue.add_to_totals(self.db, job.kind, seconds)
            self._store(started, result, seconds)
        if isinstance(work, Fitting):
            log.info("%s %s: %d records in %.2f s", job.kind, job.target, work.n_records, seconds)

    def _store(self, started: Started, result: Any, seconds: float) -> None:
        job, work = started.job, started.work
        if isinstance(work, Work):
            work.publish(result)
            return
        fit = fits.add_fit(
            self.db,
            kind=job.kind,
            target=job.target,
            job=job.id,
            tick=self.tick.number,
            model=work.model,
            version=self.stage.version,
            chosen=job.model is not None,
            settings=json.dumps(self.stage.settings_used(self.tick.settings), sort_keys=True),
            seed=self.tick.seed(job.target),
            knowledge_version=work.knowledge_version,
            changes=started.changes,
            n_records=work.n_records,
            seconds=seconds,
            fitted_at=time.time(),
        )
        work.publish(fit, result)
        previous = self.stage.switch(self.db, job.target, fit)
        fits.drop_fits(self.db, job.kind, job.target, keep=previous)
        fits.stop_waiting(self.db, self.stage.subject or "store", job.target)

    @contextmanager
    def _blaming(self, job: Job) -> Iterator[None]:
        """Records at fault are left out. If none is, the job is tried later, then parked."""
        try:
            yield
        except Exception as error:
            reason = self._reason(error)
            # A worker that dies once was more likely killed than crashed by a record.
            searched = job.attempts or not isinstance(error, BrokenExecutor)
            records = self.stage.reads(self.db, job.target) if searched else None
            if records and self._leave_out_faulty(job, records):
                self.waiting.append((job.id, job.target))
                return
            if records and len(records.keys) == 1:
                reason += f" (in {backlog.name_of(self.db, records.table, records.keys[0])})"
            expected = isinstance(error, TopicloomError)
            log.error("%s %s failed: %s", job.kind, job.target, reason, exc_info=not expected)
            schedule, now = self.tick.settings.schedule, time.time()
            last_try = job.attempts + 1 >= schedule.attempts
            retry_at = None if last_try else now + schedule.retry_seconds * 4**job.attempts
            with self.db.transaction():
                queue.fail_job(self.db, job, reason, now, retry_at)

    def _reason(self, error: Exception) -> str:
        if self._stopping.is_set() or store_is_unavailable(error):
            raise error  # no fault of the job's: the next tick queues it again
        told = (
            str(error) if isinstance(error, TopicloomError) else f"{type(error).__name__}: {error}"
        )
        return told.encode(errors="backslashreplace").decode()

    def _leave_out_faulty(self, job: Job, records: Records) -> bool:
        table, keys = records
        trial = partial(self._trial, job, table)
        most = MOST_BLAMED if self.stage.subject else len(keys)
        if len(keys) < 2 or not (errors := records_at_fault(keys, trial, most)):
            return False
        for key, error in errors.items():
            name = backlog.name_of(self.db, table, key)
            log.warning("%s is left out, since `%s` failed on it: %s", name, job.kind, error)
        with self.db.transaction():
            backlog.leave_out(self.db, table, job.kind, errors)
            queue.requeue(self.db, job)
        return True

    def _trial(self, job: Job, table: backlog.Table, keys: Sequence[int]) -> str | None:
        """Do the job on these records alone, keep nothing, and tell why it failed."""
        try:
            if self._stopping.is_set():
                raise InterruptedError
            with backlog.showing_only(self.db, Records(table, keys)):
                work = self.stage.gather(self.tick, job)
            if isinstance(work, Work | Fitting):
                result, seconds = self._workers.submit(work.compute).result()
                with self.db.rehearsal():
                    self._store(Started(job, work, 0), result, seconds)
        except Exception as error:
            return self._reason(error)
        return None


def finish_some(*turns: Turn) -> None:
    """Publish the jobs that workers have done, waiting a moment if there are none."""
    owners = {outcome: turn for turn in turns for outcome in turn.running}
    for outcome in wait(owners, POLL_SECONDS, FIRST_COMPLETED).done:
        owners[outcome].finish(outcome)
