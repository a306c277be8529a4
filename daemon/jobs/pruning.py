"""Text stays until every stage has had what it needs of it."""

import time
from typing import Literal

from topicloom.daemon.jobs.pipeline import stages_of
from topicloom.daemon.jobs.stage import Tick
from topicloom.daemon.settings import Settings
from topicloom.knowledge import backlog, erasure, queue, upkeep
from topicloom.knowledge.database import Database

_TICK_FIRST = "run `tick --flush` first"


def reason_to_keep(
    db: Database, settings: Settings, subject: Literal["slice", "domain"], target: str
) -> str | None:
    """Why a slice or domain cannot be pruned yet, if it cannot."""
    tick = Tick(db, settings, time.time(), flush=True)
    for stage in reversed(stages_of(subject)):
        if target in stage.due(tick):
            state, _ = queue.last_job(db, stage.kind, target)
            stopped = state in ("cancelled", "parked")
            return (
                f"its `{stage.kind}` job is {state}; `refit` it first" if stopped else _TICK_FIRST
            )
    waits = backlog.any_waiting(db, backlog.TABLE_OF[subject], target)
    # Once frozen, a fit would keep a forgotten record's words for good.
    unfinished = waits or erasure.awaits_refit(db, target) or not upkeep.is_settled(db, target)
    return _TICK_FIRST if unfinished else None
