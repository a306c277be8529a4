"""What was forgotten or pruned leaves the vocabulary, the indexes and the files."""

from collections.abc import Sequence
from functools import partial

from topicloom.daemon.jobs.stage import Direct, Stage, Tick
from topicloom.knowledge import erasure, vocabulary
from topicloom.knowledge.fits import WHOLE_STORE
from topicloom.knowledge.queue import Job


class Erase(Stage):
    """It comes last, when the other stages have replaced what they had made of the text."""

    kind = "erase"

    def __init__(self, others: Sequence[Stage]) -> None:
        self._others = others

    def due(self, tick: Tick) -> list[str]:
        return [WHOLE_STORE] if erasure.next_step(tick.db) else []

    def gather(self, tick: Tick, job: Job) -> Direct:
        def sweep() -> None:
            if erasure.next_step(tick.db) == "sweep":
                vocabulary.drop_unused_words(tick.db)
                for stage in self._others:
                    stage.erase(tick.db)
                erasure.sweep(tick.db)

        return Direct(sweep, afterwards=partial(erasure.rewrite_files, tick.db))
