"""Only the latest days are searched, so history that is loaded or fitted again raises nothing."""

from functools import partial
from typing import ClassVar

from topicloom.daemon.encoder import encoder_for
from topicloom.daemon.jobs.signals.announcing import announce, is_timely, today
from topicloom.daemon.jobs.stage import Direct, Stage, Tick, Work
from topicloom.daemon.searching import Search
from topicloom.knowledge.database import Database
from topicloom.knowledge.fits import WHOLE_STORE
from topicloom.knowledge.queue import Job
from topicloom.knowledge.signals import alerts, stored
from topicloom.knowledge.signals.periods import Period, latest_day, usual_days
from topicloom.models.signals.types import PARAMS, Detection

TRICKLE_RESTS = 8  # so many are waited while too few records have come to be a signal themselves


class _FindSignals(Stage):
    news: ClassVar[bool]
    rest: ClassVar[float]  # seconds between two searches

    def due(self, tick: Tick) -> list[str]:
        return [
            stream.domain or WHOLE_STORE
            for stream in stored.unsearched(tick.db, news=self.news)
            if tick.flush or tick.now - stream.looked_at >= self._rest_for(stream)
        ]

    def _rest_for(self, stream: stored.Unsearched) -> float:
        return self.rest * (1 if stream.n_unsearched >= PARAMS.least_records else TRICKLE_RESTS)

    def gather(self, tick: Tick, job: Job) -> Work[list[Detection]] | Direct | None:
        db, streams = tick.db, stored.unsearched(tick.db, news=self.news)
        if not (stream := next((s for s in streams if s.domain in (None, job.target)), None)):
            return None
        until = latest_day(db, stream.domain, today(tick))
        if until is None:
            return Direct(partial(_publish, tick, stream, None, []))
        period = Period(until, usual_days(stream.domain))
        search = Search.of(db, stream.domain, period, encoder_for(tick.settings.encoder))
        return Work(search.compute, partial(_publish, tick, stream, search))


class FindNewsSignals(_FindSignals):
    kind, news, rest = "find news signals", True, 60

    def erase(self, db: Database) -> None:
        stored.erase(db)  # the domains' too


class FindReviewSignals(_FindSignals):
    kind, news, rest = "find review signals", False, 900


def _publish(
    tick: Tick, stream: stored.Unsearched, search: Search | None, found: list[Detection]
) -> None:
    period, sightings = (search.period, search.sightings(tick.db, found)) if search else (None, [])
    for signal in stored.save_search(tick.db, stream, period, sightings, tick.now):
        timely = is_timely(tick, signal["until"])
        if alerts.of_signal(tick.db, signal, tick.now, timely=timely):
            announce(
                f"signal {signal['id']} in {stream.domain or 'the news'}: {signal['kind']}, with "
                f"{signal['n']} records where {signal['expected']:.1f} were expected",
                timely=timely,
            )
