"""An article forgotten after pruning leaves its slice's topics, as far as its words are known."""

import re
from collections.abc import Iterable
from functools import partial

from topicloom.daemon.jobs.news.slices import FitSlice
from topicloom.daemon.jobs.news.summarising import news_language
from topicloom.daemon.jobs.stage import Direct, Stage, Tick
from topicloom.knowledge import erasure, fits, vocabulary
from topicloom.knowledge.database import Database
from topicloom.knowledge.fits import WHOLE_STORE
from topicloom.knowledge.news import redaction
from topicloom.knowledge.queue import Job


class RedactSlices(Stage):
    kind = "redact slices"

    def due(self, tick: Tick) -> list[str]:
        due = erasure.next_step(tick.db) == "sweep" and redaction.slices_with_departures(tick.db)
        return [WHOLE_STORE] if due else []

    def gather(self, tick: Tick, job: Job) -> Direct:
        return Direct(partial(_redact_all, tick.db))


def _redact_all(db: Database) -> None:
    vocabulary.drop_unused_words(db)
    for starts in redaction.slices_with_departures(db):
        _redact(db, starts)


def _redact(db: Database, starts: str) -> None:
    fit, language = fits.current_fit(db, FitSlice.kind, starts), news_language(db)
    gone = _words(redaction.take_departed(db, starts, fit))
    gone |= set(map(language.lemma, gone))
    gone -= _words(redaction.remaining(db, starts))
    if fit and gone:
        redaction.redact(db, starts, fit, lambda term: gone.isdisjoint(_words([term])))


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"\w+", text.lower())}
