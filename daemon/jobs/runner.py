"""One tick: the stages take their turns in order, and new records are seen to in between."""

import math
import threading
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import replace
from functools import partial

from topicloom.daemon.jobs.stage import Stage, Tick
from topicloom.daemon.jobs.turn import Turn
from topicloom.daemon.jobs.warming import warm_up_for_articles, warm_up_for_reviews
from topicloom.daemon.jobs.workers import ResidentWorker, Workers, workers_for
from topicloom.daemon.progress import progress_bar
from topicloom.daemon.settings import Settings
from topicloom.knowledge import backlog, erasure, fits, queue
from topicloom.knowledge.database import Database

REST_SECONDS = 0.4  # between two looks at new records, so that they come in batches
LOOK_SECONDS = 0.5  # of one look, after which a prompt stage starts no more jobs
REPEAT_SECONDS = 30  # then a stage that arrivals keep busy gives way to the next
POLL_SECONDS = 0.05
FEW_RECORDS = 1000  # a slice or domain of no more is fitted about as soon as a worker starts


class Runner:
    """Only the holder of the runner's lock may tick.

    With `live`, prompt stages take new records in a resident worker while other jobs run.
    """

    def __init__(
        self, db: Database, settings: Settings, stages: Sequence[Stage], *, live: bool = False
    ) -> None:
        self.db, self.settings, self.stages, self.live = db, settings, stages, live
        self.workers = workers_for(settings.schedule)
        self.stopping = threading.Event()
        self._resident = ResidentWorker(settings.schedule)
        self._arrivals, self._attended_at = 0, 0.0  # when the prompt stages last looked
        self._fillers: list[Turn] = []  # of the stages to come, whose jobs keep idle workers busy

    def announce(self) -> None:
        """Note the settings and stages in force, for commands that run without them."""
        used = {stage.kind: stage.settings_used(self.settings) for stage in self.stages}
        self.db.run("PRAGMA journal_mode = WAL")  # a backup, opened as it is, has none
        with self.db.transaction():
            self.db.set_fact("settings", self.settings.flat())
            self.db.set_fact("settings_used", used)
            self.db.set_fact("stages", [(s.kind, s.subject, list(s.models)) for s in self.stages])
        held = backlog.newest_keys(self.db)
        if self.live and held["articles"]:
            self._resident.submit(partial(warm_up_for_articles, self.settings.news.language))
        if self.live and held["reviews"]:
            self._resident.submit(partial(warm_up_for_reviews, self.settings.reviews.language))

    def stop(self) -> None:
        """End the workers now; what they were computing is lost."""
        self.workers.stop()
        self._resident.stop()

    def arrivals_wait(self, db: Database) -> bool:
        """Whether records have come since the prompt stages looked, long enough ago."""
        rested = time.monotonic() - self._attended_at >= REST_SECONDS
        return rested and backlog.arrivals(db) != self._arrivals

    def tick(self, now: float | None = None) -> None:
        requests, number = queue.tick_requests(self.db), self.db.fact("last_tick", {"number": 0})
        flush = any(requests.values())
        tick = Tick(self.db, self.settings, now or time.time(), flush, number=number["number"] + 1)
        erasure.begin_if_asked(self.db, tick.now, at_once=tick.flush)
        self.db.set_fact("last_tick", {"number": tick.number, "at": tick.now})
        self._arrivals, self._attended_at = backlog.arrivals(self.db), time.monotonic()
        newest = backlog.newest_keys(self.db)
        queue.requeue_interrupted(self.db)
        turns = [self._turn(tick, stage) for stage in self.stages]
        self._fillers = [turn for turn in turns if turn.stage.filler and not self.live]
        for turn in turns:
            self._take_turn(turn, newest)
            if self.stopping.is_set():
                return
        if requests:
            queue.answer_tick_requests(self.db, max(requests))

    def _turn(self, tick: Tick, stage: Stage) -> Turn:
        return Turn(tick, stage, self.workers, self.stopping)

    def _take_turn(self, turn: Turn, newest: dict[backlog.Table, int]) -> None:
        if turn in self._fillers:
            self._fillers.remove(turn)
            self._run(turn, self.workers)
        deadline = time.monotonic() + REPEAT_SECONDS
        turn.queue_due(math.inf if turn.tick.flush else turn.tick.now)
        while turn.waiting and not self.stopping.is_set():
            self._run(turn, self._workers_for(turn))
            if not turn.stage.repeats:
                return
            turn.queue_due(0)
            if not self._has_more(turn, newest, deadline):
                return

    def _has_more(self, turn: Turn, newest: dict[backlog.Table, int], deadline: float) -> bool:
        """Records that came during the tick are left, or a stream would never let it end."""
        for _, target in turn.waiting:
            if (records := turn.stage.reads(self.db, target)) is None:
                return time.monotonic() < deadline or backlog.newest_keys(self.db) == newest
            if min(records.keys, default=math.inf) <= newest[records.table]:
                return True
        return False

    def _workers_for(self, turn: Turn) -> Workers:
        """The resident worker has all that it needs loaded, so it takes what is soon done."""
        (_, target), *others = turn.waiting
        if not self.live:
            return self.workers
        if turn.stage.prompt:
            return self.workers if others and self._is_backlog(turn) else self._resident
        few = not others and fits.size(self.db, target) <= FEW_RECORDS
        return self._resident if few and not self.settings.schedule.dask_scheduler else self.workers

    def _is_backlog(self, turn: Turn) -> bool:
        n_records = 0
        for _, target in turn.waiting:
            records = turn.stage.reads(self.db, target)
            if (n_records := n_records + (len(records.keys) if records else 0)) > 2 * FEW_RECORDS:
                return True
        return False

    def _run(self, turn: Turn, workers: Workers) -> None:
        """Do the jobs that wait, and finish those that run."""
        left, began = turn.n_left(), time.monotonic()
        turn.tick = replace(turn.tick, threads=workers.threads(max(left, 1)))
        fillers = self._fillers if workers is self.workers and not turn.stage.prompt else []
        unasked = list(fillers)
        with progress_bar(turn.stage.kind, left) as advance:
            while (turn.waiting or turn.running) and not self.stopping.is_set():
                if self._gives_way(turn, began):
                    self._attend_to_arrivals(turn, workers)
                n_running = sum(len(one.running) for one in (turn, *fillers))
                # One job more than the workers keeps them busy, and bounds the inputs in memory.
                if turn.waiting and n_running <= workers.count():
                    turn.start_next(workers)
                elif n_running < workers.count() and unasked:
                    self._fill(unasked)
                else:
                    self._finish_some(turn, *fillers)
                advance(left - turn.n_left())
                left = turn.n_left()

    def _fill(self, fillers: list[Turn]) -> None:
        """Start a job of the first filler, or strike it off if it has none."""
        filler = fillers[0]
        if not (filler.waiting or filler.running):
            filler.queue_due(filler.tick.now)
        if filler.waiting:
            filler.start_next(self.workers)
        else:
            fillers.remove(filler)

    def _finish_some(self, *turns: Turn) -> None:
        owners = {outcome: turn for turn in turns for outcome in turn.running}
        for outcome in wait(owners, POLL_SECONDS, FIRST_COMPLETED).done:
            owners[outcome].finish(outcome)

    def _gives_way(self, turn: Turn, began: float) -> bool:
        """A prompt stage is itself seeing to new records, unless it has a backlog."""
        patient = turn.stage.prompt and time.monotonic() - began < 2 * LOOK_SECONDS
        return self.live and not patient and self.arrivals_wait(self.db)

    def _attend_to_arrivals(self, busy: Turn, occupied: Workers) -> None:
        """Each prompt stage has a moment, so that a flood of records cannot hold the fits up."""
        self._arrivals = -1 if busy.stage.prompt else backlog.arrivals(self.db)
        tick = replace(busy.tick, now=time.time(), threads=1)
        workers = self.workers if occupied is self._resident and busy.running else self._resident
        for stage in self.stages:
            if stage.prompt and stage is not busy.stage:
                turn, deadline = self._turn(tick, stage), time.monotonic() + LOOK_SECONDS
                turn.queue_due(tick.now)
                turn.waiting.rotate()  # the newest, and then from the one that has waited longest
                while not self.stopping.is_set():
                    if turn.waiting and len(turn.running) < 2 and time.monotonic() < deadline:
                        turn.start_next(workers)
                    elif turn.running:
                        self._finish_some(turn)
                    else:
                        break
                if turn.waiting:
                    self._arrivals = -1
        self._attended_at = time.monotonic()
