"""One tick: for each stage, queue what is due, then gather, compute and publish each job."""

import json
import logging
import math
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from topicloom.daemon.jobs.blame import records_at_fault
from topicloom.daemon.jobs.stage import Fitting, Records, Stage, Tick, Work
from topicloom.daemon.jobs.workers import SpareWorker, Workers, workers_for
from topicloom.daemon.progress import progress_bar
from topicloom.daemon.settings import Settings
from topicloom.errors import TopicloomError
from topicloom.knowledge import backlog, erasure, fits, queue
from topicloom.knowledge.database import Database, store_is_unavailable
from topicloom.knowledge.queue import Job

log = logging.getLogger(__name__)

PROMPT_SECONDS = 1  # how long a new record waits for the daemon's attention
REPEAT_SECONDS = 30  # then a stage that arrivals keep busy gives way to the next
MOST_BLAMED = 10  # records for one fit's failure; past that, the fault is taken for the model's


@dataclass(frozen=True)
class _Started:
    job: Job
    work: Work[Any] | Fitting[Any]
    changes: int


class Runner:
    """Only the holder of the runner's lock may tick.

    With `live`, prompt stages take new records in a spare worker while other jobs run.
    """

    def __init__(
        self, db: Database, settings: Settings, stages: Sequence[Stage], *, live: bool = False
    ) -> None:
        self.db, self.settings, self.stages, self.live = db, settings, stages, live
        self.workers, self._spare = workers_for(settings.schedule), SpareWorker(settings.schedule)
        self.stopping = threading.Event()
        self._number = 0
        self._arrivals, self._attended_at = 0, 0.0  # when the prompt stages last looked

    def announce(self) -> None:
        """Note the settings and stages in force, for commands that run without them."""
        used = {stage.kind: stage.settings_used(self.settings) for stage in self.stages}
        self.db.run("PRAGMA journal_mode = WAL")  # a backup, opened as it is, has none
        with self.db.transaction():
            self.db.set_fact("settings", self.settings.flat())
            self.db.set_fact("settings_used", used)
            self.db.set_fact("stages", [(s.kind, s.subject, list(s.models)) for s in self.stages])

    def stop(self) -> None:
        """End the workers now; what they were computing is lost."""
        self.workers.stop()
        self._spare.stop()

    def arrivals_wait(self, db: Database) -> bool:
        """Whether records have come since the prompt stages looked, long enough ago."""
        rested = time.monotonic() - self._attended_at >= PROMPT_SECONDS
        return rested and backlog.arrivals(db) != self._arrivals

    def tick(self, now: float | None = None) -> None:
        requests = queue.tick_requests(self.db)
        tick = Tick(self.db, self.settings, now or time.time(), flush=any(requests.values()))
        erasure.begin_if_asked(self.db, tick.now, at_once=tick.flush)
        self._number = self.db.fact("last_tick", {"number": 0})["number"] + 1
        self.db.set_fact("last_tick", {"number": self._number, "at": tick.now})
        self._arrivals, self._attended_at = backlog.arrivals(self.db), time.monotonic()
        queue.requeue_interrupted(self.db)
        for stage in self.stages:
            self._run_stage(tick, stage)
            if self.stopping.is_set():
                return
        if requests:
            queue.answer_tick_requests(self.db, max(requests))

    def _run_stage(self, tick: Tick, stage: Stage) -> None:
        deadline = time.monotonic() + REPEAT_SECONDS
        jobs = self._ready(tick, stage, math.inf if tick.flush else tick.now)
        while jobs and not self.stopping.is_set():
            threads = self.workers.threads(len(jobs))
            self._run(replace(tick, threads=threads), stage, jobs, self.workers)
            gives_way = time.monotonic() > deadline and self.arrivals_wait(self.db)
            jobs = self._ready(tick, stage, 0) if stage.repeats and not gives_way else []

    def _attend_to_arrivals(self, tick: Tick) -> None:
        """One job of each prompt stage, so that a flood of records cannot hold the fits up."""
        self._arrivals, tick = backlog.arrivals(self.db), replace(tick, now=time.time(), threads=1)
        for stage in self.stages:
            if stage.prompt and (jobs := self._ready(tick, stage, tick.now)):
                self._run(tick, stage, jobs[-1:], self._spare)
                if jobs[1:]:
                    self._arrivals = -1
        self._attended_at = time.monotonic()

    def _ready(self, tick: Tick, stage: Stage, by: float) -> list[tuple[int, str]]:
        """Queue what is due, and return the jobs that need not wait past that time."""
        with self.db.snapshot():
            stale = erasure.targets_to_refit(self.db, stage.kind)
            wanted = dict.fromkeys([*stage.due(tick), *stale])
            due = [target for target in wanted if not self._held(stage, target, target in stale)]
        if due:
            with self.db.transaction():
                for target in due:
                    if not self._held(stage, target, target in stale):
                        queue.add_job(self.db, stage.kind, target, tick.now)
        return queue.ready_jobs(self.db, stage.kind, by)

    def _held(self, stage: Stage, target: str, must_erase: bool) -> bool:
        """Whether the target has a job already, or one was stopped on these very inputs."""
        state, changes = queue.last_job(self.db, stage.kind, target)
        cancel_holds = stage.subject in ("slice", "domain") and not must_erase
        if state == "parked" or (state == "cancelled" and cancel_holds):
            return changes == self._changes(stage, target)
        return state == "queued"

    def _changes(self, stage: Stage, target: str) -> int | None:
        if stage.subject in ("slice", "domain"):
            return fits.changes(self.db, stage.subject, target)
        return backlog.arrivals(self.db)

    def _run(self, tick: Tick, stage: Stage, jobs: list[tuple[int, str]], pool: Workers) -> None:
        waiting = deque(jobs)
        running: dict[Future[tuple[Any, float]], _Started] = {}
        with progress_bar(stage.kind, len(jobs)) as advance:
            while (waiting or running) and not self.stopping.is_set():
                if self.live and not stage.prompt and self.arrivals_wait(self.db):
                    self._attend_to_arrivals(tick)
                # One job more than the workers keeps them busy, and bounds the inputs in memory.
                if waiting and len(running) <= pool.count():
                    id, target = waiting.popleft()
                    changes = self._changes(stage, target) or 0
                    if job := queue.start_job(self.db, id, time.time(), changes):
                        with self._blaming(tick, stage, job, waiting):
                            if started := self._gather(tick, stage, job):
                                running[pool.submit(started.work.compute)] = started
                                continue
                    advance(1)
                    continue
                for future in wait(running, 0.2, FIRST_COMPLETED).done:
                    started = running.pop(future)
                    with self._blaming(tick, stage, started.job, waiting):
                        self._publish(tick, stage, started, *future.result())
                    advance(1)

    def _gather(self, tick: Tick, stage: Stage, job: Job) -> _Started | None:
        with self.db.snapshot():
            changes = self._changes(stage, job.target)
            work = None if changes is None else stage.gather(tick, job)
        if isinstance(work, Work | Fitting):
            return _Started(job, work, changes or 0)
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

    def _publish(
        self, tick: Tick, stage: Stage, started: _Started, result: Any, seconds: float
    ) -> None:
        job, work = started.job, started.work
        with self.db.transaction():
            wanted = queue.finish_job(self.db, job, time.time(), keep=isinstance(work, Fitting))
            if not wanted or self._changes(stage, job.target) is None:
                return
            queue.add_to_totals(self.db, job.kind, seconds)
            self._store(tick, stage, started, result, seconds)
        if isinstance(work, Fitting):
            log.info("%s %s: %d records in %.2f s", job.kind, job.target, work.n_records, seconds)

    def _store(
        self, tick: Tick, stage: Stage, started: _Started, result: Any, seconds: float
    ) -> None:
        job, work = started.job, started.work
        if isinstance(work, Work):
            work.publish(result)
            return
        fit = fits.add_fit(
            self.db,
            kind=job.kind,
            target=job.target,
            job=job.id,
            tick=self._number,
            model=work.model,
            version=stage.version,
            chosen=job.model is not None,
            settings=json.dumps(stage.settings_used(self.settings), sort_keys=True),
            seed=tick.seed(job.target),
            knowledge_version=work.knowledge_version,
            changes=started.changes,
            n_records=work.n_records,
            seconds=seconds,
            fitted_at=time.time(),
        )
        work.publish(fit, result)
        previous = stage.switch(self.db, job.target, fit)
        fits.drop_fits(self.db, job.kind, job.target, keep=previous)
        fits.stop_waiting(self.db, stage.subject or "store", job.target)

    @contextmanager
    def _blaming(
        self, tick: Tick, stage: Stage, job: Job, waiting: deque[tuple[int, str]]
    ) -> Iterator[None]:
        """Records at fault are left out. If none is, the job is tried later, then parked."""
        try:
            yield
        except Exception as error:
            reason = self._reason(error)
            # A worker that dies once was more likely killed than crashed by a record.
            searched = job.attempts or not isinstance(error, BrokenExecutor)
            records = stage.reads(self.db, job.target) if searched else None
            if records and self._leave_out_faulty(tick, stage, job, records):
                waiting.append((job.id, job.target))
                return
            if records and len(records.keys) == 1:
                reason += f" (in {backlog.name_of(self.db, records.table, records.keys[0])})"
            expected = isinstance(error, TopicloomError)
            log.error("%s %s failed: %s", job.kind, job.target, reason, exc_info=not expected)
            schedule, now = self.settings.schedule, time.time()
            last_try = job.attempts + 1 >= schedule.attempts
            retry_at = None if last_try else now + schedule.retry_seconds * 4**job.attempts
            with self.db.transaction():
                queue.fail_job(self.db, job, reason, now, retry_at)

    def _reason(self, error: Exception) -> str:
        if self.stopping.is_set() or store_is_unavailable(error):
            raise error  # no fault of the job's: the next tick queues it again
        told = (
            str(error) if isinstance(error, TopicloomError) else f"{type(error).__name__}: {error}"
        )
        return told.encode(errors="backslashreplace").decode()

    def _leave_out_faulty(self, tick: Tick, stage: Stage, job: Job, records: Records) -> bool:
        table, keys = records
        trial = partial(self._trial, tick, stage, job, table)
        most = MOST_BLAMED if stage.subject else len(keys)
        if len(keys) < 2 or not (errors := records_at_fault(keys, trial, most)):
            return False
        for key, error in errors.items():
            name = backlog.name_of(self.db, table, key)
            log.warning("%s is left out, since `%s` failed on it: %s", name, job.kind, error)
        with self.db.transaction():
            backlog.leave_out(self.db, table, job.kind, errors)
            queue.requeue(self.db, job)
        return True

    def _trial(
        self, tick: Tick, stage: Stage, job: Job, table: backlog.Table, keys: Sequence[int]
    ) -> str | None:
        """Do the job on these records alone, keep nothing, and tell why it failed."""
        try:
            if self.stopping.is_set():
                raise InterruptedError
            with backlog.showing_only(self.db, Records(table, keys)):
                work = stage.gather(tick, job)
            if isinstance(work, Work | Fitting):
                result, seconds = self.workers.submit(work.compute).result()
                with self.db.rehearsal():
                    self._store(tick, stage, _Started(job, work, 0), result, seconds)
        except Exception as error:
            return self._reason(error)
        return None
