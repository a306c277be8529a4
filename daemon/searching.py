"""One search for signals. `signals` answers with it, and the signal stages store it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from topicloom.knowledge.database import Database
from topicloom.knowledge.news.headlines import headlines
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.signals import inputs
from topicloom.knowledge.signals.periods import Period
from topicloom.knowledge.signals.results import Signal
from topicloom.knowledge.signals.stored import Sighting, unraised_id
from topicloom.models.signals import news, reviews
from topicloom.models.signals.types import Detection
from topicloom.models.text.encoder import Encode


@dataclass(frozen=True)
class Search:
    domain: str | None  # None for the news
    period: Period
    keys: Sequence[int]  # of the records that it reads
    compute: Callable[[], list[Detection]]  # pure

    @classmethod
    def of(cls, db: Database, domain: str | None, period: Period, encode: Encode | None) -> Self:
        if domain is None:
            keys, articles = inputs.load_news(db, period)
            return cls(domain, period, keys, partial(news.find_signals, articles))
        keys, read = inputs.load_reviews(CurrentOpinions.of(db, domain), period)
        return cls(domain, period, keys, partial(reviews.find_signals, read, encode))

    def sightings(self, db: Database, found: Sequence[Detection]) -> list[Sighting]:
        """Less any that a record has left meanwhile, which makes another search due."""
        return [sighting for each in found if (sighting := self._sighting(db, each))]

    def _sighting(self, db: Database, found: Detection) -> Sighting | None:
        figures, label = found.figures, found.label
        keys = [self.keys[record] for record in figures.records]
        ids = inputs.record_ids(db, "articles" if self.domain is None else "reviews", keys)
        if len(ids) < len(keys):
            return None
        quoted = None if found.quoted is None else self.keys[found.quoted]
        if self.domain is None and quoted:
            label = headlines(db, [quoted])[0]["title"]
        signal = Signal(
            id=unraised_id(self.domain, found.aspect, ids[self.keys[min(figures.records)]]),
            state="unraised",
            dismissed=False,
            domain=self.domain,
            kind=found.kind,
            label=label,
            words=list(found.words),
            item=found.item,
            aspect=found.aspect,
            event_id=found.event,
            chain_id=found.chain,
            since=str(self.period.last(figures.n_days)),
            until=str(self.period.until),
            n=len(keys),
            n_of=figures.n_of,
            expected=round(figures.expected, 2),
            strength=round(figures.surprise / math.log(10), 1),
            quoted_id=ids[quoted] if quoted else None,
            record_ids=sorted(ids.values()),
        )
        quotes = {ids[key]: quote for key, quote in zip(keys, found.quotes, strict=False)}
        return Sighting(signal, figures.volumes, quotes)
