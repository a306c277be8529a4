"""Watches read the records that have arrived since they last looked.

A record is news only if it is nearly as recent as the latest of its kind, so a backfill raises
nothing. An alert is sent on only if it is also recent by the clock.
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from functools import cache, partial
from typing import ClassVar

from topicloom.daemon.jobs.signals.announcing import announce, is_timely, today
from topicloom.daemon.jobs.stage import Direct, Stage, Tick
from topicloom.daemon.watching import Watcher, firsts
from topicloom.errors import UsageError
from topicloom.knowledge.database import Database
from topicloom.knowledge.fits import WHOLE_STORE
from topicloom.knowledge.queue import Job
from topicloom.knowledge.signals import alerts, hits, watches
from topicloom.knowledge.signals.alerts import Finding
from topicloom.knowledge.signals.hits import Hit
from topicloom.knowledge.signals.periods import Period, latest_day, usual_days
from topicloom.knowledge.signals.watches import Saved

HOUR = 3600

Raise = Callable[[], None]


class _CheckWatches(Stage):
    bursts: ClassVar[bool]
    rest: ClassVar[float]  # seconds between two checks of a watch
    at_once: ClassVar[int]  # watches in one job

    def due(self, tick: Tick) -> list[str]:
        return [WHOLE_STORE] if self._behind(tick) else []

    def gather(self, tick: Tick, job: Job) -> Direct:
        db, watcher = tick.db, Watcher(tick.db)
        latest_of = cache(partial(latest_day, db, today=today(tick)))
        behind, raises = self._behind(tick)[: self.at_once], dict[int, Raise]()
        for watch, key in behind:
            found = []
            with suppress(UsageError):  # no record is left that has a field of its filter
                found = hits.among_keys(db, watch.wanted, watch.checked_key, key)
            if found:
                latest = latest_of(watch.wanted.domain) or date.fromisoformat(found[-1].day)
                raises[watch.id] = self.check(tick, watcher, watch, found, min(latest, today(tick)))

        def publish() -> None:
            for watch, key in behind:
                if watches.mark_checked(db, watch.id, key, tick.now) and watch.id in raises:
                    raises[watch.id]()

        return Direct(publish)

    @abstractmethod
    def check(
        self, tick: Tick, watcher: Watcher, watch: Saved, found: Sequence[Hit], latest: date
    ) -> Raise:
        """Read what the new matches mean. What it returns runs in a transaction."""

    def _behind(self, tick: Tick) -> list[tuple[Saved, int]]:
        by = math.inf if tick.flush or not self.rest else tick.now - self.rest
        return watches.behind(tick.db, bursts=self.bursts, checked_by=by)


class CheckMatches(_CheckWatches):
    kind, bursts, rest, at_once = "check watches", False, 0, watches.MOST_WATCHES
    prompt = True

    def check(
        self, tick: Tick, watcher: Watcher, watch: Saved, found: Sequence[Hit], latest: date
    ) -> Raise:
        db, oldest = tick.db, Period(latest, tick.settings.alerts.max_age_days + 1).since
        new = alerts.untold(db, watch.id, firsts([h for h in found if h.day >= str(oldest)]))
        told = len(alerts.raised_since(db, watch.id, "match", tick.now - HOUR))
        spellings, into = hits.spellings(db, watch.wanted) if new else [], None
        findings = [Finding("match", [hit], spellings) for hit in new]
        if new and told + len(new) > tick.settings.alerts.matches_an_hour:
            findings = [Finding("many matches", new[::-1], spellings)]
            earlier = alerts.raised_since(db, watch.id, "many matches", tick.now - HOUR)
            into = max(earlier, default=None)
        return partial(_raise, tick, watch, findings, into)

    def erase(self, db: Database) -> None:
        alerts.erase(db)


class CheckBursts(_CheckWatches):
    """It counts a watch's whole history, so it is done seldom and in small jobs."""

    kind, bursts, rest, at_once = "check watches for bursts", True, 60, 10
    repeats = True

    def check(
        self, tick: Tick, watcher: Watcher, watch: Saved, found: Sequence[Hit], latest: date
    ) -> Raise:
        period = Period(latest, usual_days(watch.wanted.domain))
        since = str(period.since)
        finding = watcher.burst(watch.wanted, period) if found[-1].day >= since else None
        into = alerts.last_burst(tick.db, watch.id, since)
        return partial(_raise, tick, watch, [finding] if finding else [], into)


def _raise(tick: Tick, watch: Saved, findings: Sequence[Finding], into: int | None) -> None:
    for finding in findings:
        timely = is_timely(tick, max(hit.day for hit in finding.hits))
        id_ = alerts.of_watch(tick.db, watch, finding, tick.now, timely=timely, into=into)
        if into is None:
            announce(f"alert {id_} of the watch {watch.name!r}: {finding.kind}", timely=timely)
