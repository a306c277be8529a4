"""One tick: the stages take their turns in order, and new records are seen to in between."""

import math
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from topicloom.daemon.jobs.crew import Crew
from topicloom.daemon.jobs.looks import look_at_arrivals
from topicloom.daemon.jobs.memory import give_back_memory
from topicloom.daemon.jobs.stage import Stage, Tick
from topicloom.daemon.jobs.turn import Turn, finish_some
from topicloom.daemon.jobs.warming import warm_up_for_articles, warm_up_for_reviews
from topicloom.daemon.jobs.workers import Workers, workers_for
from topicloom.daemon.progress import progress_bar
from topicloom.daemon.settings import Settings
from topicloom.knowledge import backlog, erasure, fits, queue, review_words
from topicloom.knowledge.database import Database

REST_SECONDS = 0.4  # between two looks at new records, so that they come in batches
QUIET_SECONDS = 3  # with no new record, after which the resident worker helps with other jobs
PATIENT_SECONDS = 1  # of a prompt stage's turn, after which it is taken to have a backlog
REPEAT_SECONDS = 30  # then a stage that arrivals keep busy gives way to the next
BACKLOG = 3000  # records; more are shared among all workers


class Runner:
    """Only the holder of the runner's lock may tick.

    With `live`, prompt stages take new records in a resident worker while other jobs run.
    """

    def __init__(
        self, db: Database, settings: Settings, stages: Sequence[Stage], *, live: bool = False
    ) -> None:
        self.db, self.settings, self.stages, self.live = db, settings, stages, live
        self._crew = Crew(settings.schedule, self._is_quiet)
        self.workers = self._crew.pool if live else workers_for(settings.schedule)
        self.stopping = threading.Event()
        self._arrivals, self._attended_at = 0, 0.0  # when the prompt stages last looked
        self._arrived_at = -math.inf  # when they last found new records
        self._left_some = False  # whether they left work undone
        self._ran_at: dict[str, float] = {}  # by kind of stage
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
            self._crew.resident.submit(partial(warm_up_for_articles, self.settings.news.language))
        if self.live and held["reviews"]:
            self._crew.resident.submit(partial(warm_up_for_reviews, self.settings.reviews.language))

    def stop(self) -> None:
        """End the workers now; what they were computing is lost."""
        self.workers.stop()
        self._crew.stop()

    def arrivals_wait(self, db: Database) -> bool:
        """Whether records have come since the prompt stages looked, long enough ago."""
        rested = time.monotonic() - self._attended_at >= REST_SECONDS
        return rested and (backlog.arrivals(db) != self._arrivals or self._left_some)

    @review_words.keeping_forms()
    def tick(self, now: float | None = None) -> None:
        requests, number = queue.tick_requests(self.db), self.db.fact("last_tick", {"number": 0})
        flush = any(requests.values())
        tick = Tick(self.db, self.settings, now or time.time(), flush, number=number["number"] + 1)
        erasure.begin_if_asked(self.db, tick.now, at_once=tick.flush)
        self.db.set_fact("last_tick", {"number": tick.number, "at": tick.now})
        newest = backlog.newest_keys(self.db)
        queue.requeue_interrupted(self.db)
        routine = self.live and not requests
        # A look at a few new records is quicker than the prompt stages' turns, and stands for them.
        if caught_up := routine and backlog.arrivals(self.db) - self._arrivals <= BACKLOG:
            self._attend_to_arrivals(tick)
            caught_up = not self._left_some
        else:
            self._note_arrivals()
        turns = [self._turn(tick, stage) for stage in self.stages]
        self._fillers = [turn for turn in turns if turn.stage.filler and not self.live]
        for turn in turns:
            if (caught_up and turn.stage.prompt) or (routine and self._rests(turn.stage)):
                continue
            if not self.stopping.is_set() and self._take_turn(turn, newest):
                # It may have made work for the prompt stages that follow.
                self._ran_at[turn.stage.kind], caught_up = time.monotonic(), False
        if requests and not self.stopping.is_set():
            queue.answer_tick_requests(self.db, max(requests))

    def _turn(self, tick: Tick, stage: Stage) -> Turn:
        return Turn(tick, stage, self.workers, self.stopping)

    def _rests(self, stage: Stage) -> bool:
        return time.monotonic() < self._ran_at.get(stage.kind, -math.inf) + stage.live_rest

    def _take_turn(self, turn: Turn, newest: dict[backlog.Table, int]) -> bool:
        """Whether the stage had work."""
        if turn in self._fillers:
            self._fillers.remove(turn)
            self._run(turn, self.workers)
        deadline = time.monotonic() + REPEAT_SECONDS
        turn.queue_due(math.inf if turn.tick.flush else turn.tick.now)
        had_work = more = bool(turn.waiting)
        while more and not self.stopping.is_set():
            self._run(turn, self._workers_for(turn))
            if turn.stage.repeats:
                turn.queue_due(0)
            more = self._has_more(turn, newest, deadline)
        if had_work and self.live:
            give_back_memory()
        return had_work

    def _has_more(self, turn: Turn, newest: dict[backlog.Table, int], deadline: float) -> bool:
        """Records that came during the tick are left, or a stream would never let it end."""
        for _, target in turn.waiting:
            if (records := turn.stage.reads(self.db, target)) is None:
                return time.monotonic() < deadline or backlog.newest_keys(self.db) == newest
            if min(records.keys, default=math.inf) <= newest[records.table]:
                return True
        return False

    def _workers_for(self, turn: Turn) -> Workers:
        if not self.live:
            return self.workers
        if not turn.stage.prompt:
            return self._crew.for_fits([fits.size(self.db, target) for _, target in turn.waiting])
        return self._crew.for_backlog() if self._is_backlog(turn) else self._crew.resident

    def _is_backlog(self, turn: Turn) -> bool:
        n_records = 0
        for _, target in turn.waiting:
            records = turn.stage.reads(self.db, target)
            if (n_records := n_records + (len(records.keys) if records else 0)) > BACKLOG:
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
                    self._attend_to_arrivals(turn.tick, turn, workers)
                n_running = sum(len(one.running) for one in (turn, *fillers))
                # One job more than the workers keeps them busy, and bounds the inputs in memory.
                if turn.waiting and n_running <= workers.count():
                    turn.start_next(workers)
                elif n_running < workers.count() and unasked:
                    self._fill(unasked)
                else:
                    finish_some(turn, *fillers)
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

    def _gives_way(self, turn: Turn, began: float) -> bool:
        """A prompt stage is itself seeing to new records, unless it has a backlog."""
        patient = turn.stage.prompt and time.monotonic() - began < PATIENT_SECONDS
        return self.live and not patient and self.arrivals_wait(self.db)

    def _is_quiet(self) -> bool:
        return time.monotonic() - self._arrived_at >= QUIET_SECONDS

    def _note_arrivals(self) -> None:
        arrivals, self._attended_at = backlog.arrivals(self.db), time.monotonic()
        if arrivals != self._arrivals:
            self._arrivals, self._arrived_at = arrivals, self._attended_at
        self._left_some = False

    def _attend_to_arrivals(
        self, tick: Tick, busy: Turn | None = None, occupied: Workers | None = None
    ) -> None:
        self._note_arrivals()
        taken = busy and busy.running and occupied is self._crew.resident
        tick = replace(tick, now=max(tick.now, time.time()), threads=1)
        stages = [s for s in self.stages if s.prompt and not (busy and s is busy.stage)]
        turns = [self._turn(tick, stage) for stage in stages]
        look_at_arrivals(turns, self.workers if taken else self._crew.resident, self.stopping)
        self._left_some = any(turn.waiting for turn in turns) or bool(busy and busy.stage.prompt)
        if busy:  # else a stream could leave it no time
            self._attended_at = time.monotonic()
