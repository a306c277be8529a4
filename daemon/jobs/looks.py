"""A look at new records: each prompt stage has a moment, so a flood cannot hold the fits up."""

import threading
import time
from collections.abc import Iterator, Sequence

from topicloom.daemon.jobs.turn import Turn, finish_some
from topicloom.daemon.jobs.workers import Workers

MOMENT_SECONDS = 0.5  # after which a stage starts no more jobs


def look_at_arrivals(turns: Sequence[Turn], workers: Workers, stopping: threading.Event) -> None:
    """Articles and reviews go side by side: one's are published while the other's are computed.

    Stages that read both come last. Jobs for which there was no time are left waiting.
    """
    for tables in (("articles", "reviews"), (None,)):
        lanes = [
            _in_order([turn for turn in turns if turn.stage.table == table], workers)
            for table in tables
        ]
        while not stopping.is_set() and (busy := [t for lane in lanes if (t := next(lane, None))]):
            finish_some(*busy)


def _in_order(turns: Sequence[Turn], workers: Workers) -> Iterator[Turn]:
    """Yields a turn whenever it must wait for a worker."""
    for turn in turns:
        turn.queue_due(turn.tick.now)
        deadline = time.monotonic() + MOMENT_SECONDS
        turn.waiting.rotate()  # the newest, and then from the one that has waited longest
        while turn.running or (turn.waiting and time.monotonic() < deadline):
            if turn.waiting and len(turn.running) < 2 and time.monotonic() < deadline:
                turn.start_next(workers)
            else:
                yield turn
