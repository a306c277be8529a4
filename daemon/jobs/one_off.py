"""A tick on request: run here if the runner's lock is free, else by whoever holds it.

The stages and the settings take most of a second to import, so only a tick here loads them.
"""

import logging
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from topicloom.daemon.jobs.locks import daemon_is_running, lock_for, try_lock
from topicloom.errors import TopicloomError
from topicloom.knowledge import fits, queue
from topicloom.knowledge.database import Database

if TYPE_CHECKING:
    from topicloom.daemon.settings import Settings

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.01


class StageOutline(NamedTuple):
    kind: str
    subject: fits.Subject | None
    models: Collection[str]


def stage_outlines(db: Database, store: Path) -> list[StageOutline]:
    """In order. A running daemon has announced its own."""
    if daemon_is_running(store) and (announced := db.fact("stages")):
        return [StageOutline(*stage) for stage in announced]
    from topicloom.daemon.jobs.pipeline import STAGES

    return [StageOutline(stage.kind, stage.subject, stage.models) for stage in STAGES]


def tick_once(
    db: Database,
    store: Path,
    settings: Callable[[], "Settings"],
    *,
    flush: bool = False,
    wait: bool = True,
) -> list[queue.JobsDone]:
    """The jobs done, counted by kind. Without `wait`, a busy lock leaves the work to its holder."""
    began, lock = time.time(), lock_for(store, "runner")
    request, before = None, queue.runs_by_kind(db)
    if not try_lock(lock):
        if not wait:
            return []
        log.info("another topicloom is working on this store; waiting for its next tick")
        request = queue.request_tick(db, flush)
        while request in queue.tick_requests(db) and not try_lock(lock, _POLL_SECONDS):
            pass
    if lock.is_locked:
        try:
            _tick_here(db, settings(), flush=flush, requested=request is not None)
        finally:
            lock.release()
    if failed := queue.failures_since(db, began):
        more = f" So did {len(failed) - 1} more." if failed[1:] else ""
        raise TopicloomError(f"{failed[0].rstrip('.')}.{more} `topicloom jobs` lists them.")
    done = queue.runs_by_kind(db) - before
    kinds = (stage.kind for stage in stage_outlines(db, store))
    return [{"kind": kind, "jobs": done[kind]} for kind in kinds if done[kind]]


def _tick_here(db: Database, settings: "Settings", *, flush: bool, requested: bool) -> None:
    from topicloom.daemon.jobs.layout import adopt_layout
    from topicloom.daemon.jobs.pipeline import STAGES
    from topicloom.daemon.jobs.runner import Runner

    with queue.noting_failure(db):
        adopt_layout(db, settings)
        if not requested:
            queue.request_tick(db, flush)
        runner = Runner(db, settings, STAGES)
        runner.announce()
        try:
            runner.tick()
        except BaseException:
            runner.stop()
            raise
        runner.workers.release()
