"""A tick on request: run here if the runner's lock is free, else by whoever holds it."""

import logging
import time
from pathlib import Path

from topicloom.daemon.jobs.layout import adopt_layout
from topicloom.daemon.jobs.locks import lock_for, try_lock
from topicloom.daemon.jobs.pipeline import STAGES
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.settings import Settings
from topicloom.errors import TopicloomError
from topicloom.knowledge import queue
from topicloom.knowledge.database import Database

log = logging.getLogger(__name__)


def tick_once(
    db: Database, store: Path, settings: Settings, *, flush: bool = False, wait: bool = True
) -> list[queue.JobsDone]:
    """The jobs done, counted by kind. Without `wait`, a busy lock leaves the work to its holder."""
    began, lock = time.time(), lock_for(store, "runner")
    request, before = None, queue.runs_by_kind(db)
    if not try_lock(lock):
        if not wait:
            return []
        log.info("another topicloom is working on this store; waiting for its next tick")
        request = queue.request_tick(db, flush)
        while request in queue.tick_requests(db) and not try_lock(lock, 0.1):
            pass
    if lock.is_locked:
        try:
            with queue.noting_failure(db):
                adopt_layout(db, settings)
                if request is None:
                    queue.request_tick(db, flush)
                _tick_here(Runner(db, settings, STAGES))
        finally:
            lock.release()
    if failed := queue.failures_since(db, began):
        more = f" So did {len(failed) - 1} more." if failed[1:] else ""
        raise TopicloomError(f"{failed[0].rstrip('.')}.{more} `topicloom jobs` lists them.")
    done = queue.runs_by_kind(db) - before
    return [{"kind": stage.kind, "jobs": done[stage.kind]} for stage in STAGES if done[stage.kind]]


def _tick_here(runner: Runner) -> None:
    runner.announce()
    try:
        runner.tick()
    except BaseException:
        runner.stop()
        raise
    runner.workers.release()
