"""One tick: for each stage, queue what is due, then gather, compute and publish each job."""

import json
import logging
import math
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from topicloom.daemon.jobs.stage import Direct, Fitting, Stage, Tick, Work
from topicloom.daemon.jobs.workers import workers_for
from topicloom.daemon.progress import progress_bar
from topicloom.daemon.settings import Settings
from topicloom.errors import TopicloomError
from topicloom.knowledge import fits, queue
from topicloom.knowledge.database import Database, store_is_unavailable
from topicloom.knowledge.queue import Job

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Started:
    job: Job
    work: Work[Any] | Fitting[Any]
    changes: int


class Runner:
    """Only the holder of the runner's lock may tick."""

    def __init__(self, db: Database, settings: Settings, stages: Sequence[Stage]) -> None:
        self.db, self.settings, self.stages = db, settings, stages
        self.workers = workers_for(settings.schedule)
        self.stopping = threading.Event()
        self._number = 0

    def announce(self) -> None:
        """Note the settings in force, for commands that run without them."""
        used = {stage.kind: stage.settings_used(self.settings) for stage in self.stages}
        self.db.run("PRAGMA journal_mode = WAL")  # a backup, opened as it is, has none
        with self.db.transaction():
            self.db.set_fact("settings", self.settings.flat())
            self.db.set_fact("settings_used", used)

    def tick(self, now: float | None = None) -> None:
        requests = queue.tick_requests(self.db)
        tick = Tick(self.db, self.settings, now or time.time(), flush=any(requests.values()))
        self._number = self.db.fact("last_tick", {"number": 0})["number"] + 1
        self.db.set_fact("last_tick", {"number": self._number, "at": tick.now})
        queue.requeue_interrupted(self.db)
        for stage in self.stages:
            self._queue_due(tick, stage)
            if jobs := queue.ready_jobs(self.db, stage.kind, math.inf if tick.flush else tick.now):
                self._run(replace(tick, threads=self.workers.threads(len(jobs))), stage, jobs)
            if self.stopping.is_set():
                return
        if requests:
            queue.answer_tick_requests(self.db, max(requests))

    def _queue_due(self, tick: Tick, stage: Stage) -> None:
        with self.db.snapshot():
            due = [target for target in stage.due(tick) if not self._held(stage, target)]
        if due:
            with self.db.transaction():
                for target in due:
                    if not self._held(stage, target):
                        queue.add_job(self.db, stage.kind, target, tick.now)

    def _held(self, stage: Stage, target: str) -> bool:
        """Whether the target has a job already, or one was stopped on these very inputs."""
        state, changes = queue.last_job(self.db, stage.kind, target)
        if state == "parked" or (state == "cancelled" and stage.subject in ("slice", "domain")):
            return changes == self._changes(stage, target)
        return state == "queued"

    def _changes(self, stage: Stage, target: str) -> int | None:
        return fits.changes(self.db, stage.subject, target) if stage.subject else 0

    def _run(self, tick: Tick, stage: Stage, jobs: list[tuple[int, str]]) -> None:
        waiting = deque(jobs)
        running: dict[Future[tuple[Any, float]], _Started] = {}
        with progress_bar(stage.kind, len(jobs)) as advance:
            while (waiting or running) and not self.stopping.is_set():
                # One job more than the workers keeps them busy, and bounds the inputs in memory.
                if waiting and len(running) <= self.workers.count():
                    id, target = waiting.popleft()
                    changes = self._changes(stage, target) or 0
                    if job := queue.start_job(self.db, id, time.time(), changes):
                        with self._blaming(job):
                            if started := self._gather(tick, stage, job):
                                running[self.workers.submit(started.work.compute)] = started
                                continue
                    advance(1)
                    continue
                for future in wait(running, 0.2, FIRST_COMPLETED).done:
                    started = running.pop(future)
                    with self._blaming(started.job):
                        self._publish(tick, stage, started, *future.result())
                    advance(1)

    def _gather(self, tick: Tick, stage: Stage, job: Job) -> _Started | None:
        with self.db.snapshot():
            changes = self._changes(stage, job.target)
            work = None if changes is None else stage.gather(tick, job)
        if work is None or changes is None or isinstance(work, Direct):
            with self.db.transaction():
                # Routine jobs leave no row: a live stream would make thousands a day.
                wanted = queue.finish_job(self.db, job, time.time(), keep=False)
                if wanted and isinstance(work, Direct):
                    work.publish()
            return None
        return _Started(job, work, changes)

    def _publish(
        self, tick: Tick, stage: Stage, started: _Started, result: Any, seconds: float
    ) -> None:
        job, work = started.job, started.work
        with self.db.transaction():
            wanted = queue.finish_job(self.db, job, time.time(), keep=isinstance(work, Fitting))
            if not wanted or self._changes(stage, job.target) is None:
                return
            queue.add_to_totals(self.db, job.kind, seconds)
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
        log.info("%s %s: %d records in %.2f s", job.kind, job.target, work.n_records, seconds)

    @contextmanager
    def _blaming(self, job: Job) -> Iterator[None]:
        """A failure is the job's alone: it is tried again later, then parked."""
        try:
            yield
        except Exception as error:
            if self.stopping.is_set() or store_is_unavailable(error):
                raise  # no fault of the job's: the next tick queues it again
            schedule, now = self.settings.schedule, time.time()
            expected = isinstance(error, TopicloomError)
            reason = str(error) if expected else f"{type(error).__name__}: {error}"
            log.error("%s %s failed: %s", job.kind, job.target, reason, exc_info=not expected)
            last_try = job.attempts + 1 >= schedule.attempts
            retry_at = None if last_try else now + schedule.retry_seconds * 4**job.attempts
            with self.db.transaction():
                queue.fail_job(self.db, job, reason, now, retry_at)
