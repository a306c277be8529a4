"""What a watch finds: among new records, in a period, or looking back."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cache, partial

from topicloom.errors import UsageError
from topicloom.knowledge.database import Database
from topicloom.knowledge.search.results import MatchCount
from topicloom.knowledge.signals import hits, watches
from topicloom.knowledge.signals.alerts import Finding
from topicloom.knowledge.signals.hits import Hit
from topicloom.knowledge.signals.periods import Period, history_of, usual_days
from topicloom.knowledge.signals.quoting import quoted
from topicloom.knowledge.signals.results import Firing, LookBack, Watched
from topicloom.knowledge.signals.watches import WatchTarget
from topicloom.models.search.excerpts import pattern_of
from topicloom.models.signals.types import PARAMS

LOOK_BACK_DAYS, SHOWN_FIRINGS = 90, 5
HEADLINES_READ = 100  # to choose the one that stands for many


class Watcher:
    """For one snapshot of the store, in which watches share the counts of all records."""

    def __init__(self, db: Database) -> None:
        self.db, self._volumes = db, cache(partial(hits.volumes, db))

    def burst(self, wanted: WatchTarget, period: Period) -> Finding | None:
        if len(hits.in_period(self.db, wanted, period)) < PARAMS.least_records:
            return None
        return self._series(wanted, period).burst(period)

    def look_back(self, wanted: WatchTarget, until: date) -> LookBack:
        days = Period(until, LOOK_BACK_DAYS)
        found = hits.in_period(self.db, wanted, days)
        fired = self._bursts(wanted, days) if wanted.bursts else [[h] for h in firsts(found)]
        counts = Counter(hit.day for hit in found)
        return LookBack(
            since=str(days.since),
            until=str(until),
            n_matches=len(found),
            n_alerts=len(fired),
            days=[MatchCount(value=day, n_matches=n) for day, n in counts.items()],
            latest=[self._firing(wanted, each) for each in fired[: -SHOWN_FIRINGS - 1 : -1]],
        )

    def in_brief(self, domain: str | None, period: Period) -> list[Watched]:
        """Each watch of the news or the domain: those that burst first, and then the busiest."""
        rows = []
        for watch in watches.of_stream(self.db, domain):
            try:
                series = self._series(watch.wanted, period)
            except UsageError:  # no record is left that has a field of its filter
                continue
            found, expected = series.of(period), series.expected(period)
            ordered = typical_first(self.db, watch.wanted, found)
            shown = self._firing(watch.wanted, ordered) if found else None
            rows.append(
                Watched(
                    name=watch.name,
                    query=watch.wanted.query,
                    n_matches=len(found),
                    expected=None if expected is None else round(expected, 1),
                    bursting=bool(series.burst(period)),
                    label=shown["label"] if shown else None,
                    event_id=shown["event_id"] if shown else None,
                    record_id=shown["record_id"] if shown else None,
                )
            )
        return sorted(rows, key=lambda row: (not row["bursting"], -row["n_matches"]))

    def _series(self, wanted: WatchTarget, period: Period, reach: int = 0) -> "_Series":
        """For this period, and for those that end up to `reach` days earlier."""
        days = Period(period.until, reach + period.days + history_of(wanted.domain, period).days)
        # A fault brings low ratings of its own, so it would hide among them.
        volumes = self._volumes(wanted.domain, replace(wanted.filter, stars=None), days)
        return _Series(self.db, wanted, hits.in_period(self.db, wanted, days), volumes)

    def _bursts(self, wanted: WatchTarget, days: Period) -> list[Sequence[Hit]]:
        """Each as it was on the day that it was first found."""
        length, lasted = usual_days(wanted.domain), ""
        series, fired = self._series(wanted, Period(days.until, length), days.days), []
        for back in range(days.days, 0, -1):
            period = Period(days.last(back), length)
            if str(period.until) in series.said and (finding := series.burst(period)):
                if lasted < str(period.since):
                    fired.append(finding.hits)
                lasted = str(period.until)
        return fired

    def _firing(self, wanted: WatchTarget, found: Sequence[Hit]) -> Firing:
        spellings = hits.spellings(self.db, wanted)
        (record,) = quoted(self.db, wanted.domain, [found[0].id], spellings=spellings)
        return Firing(
            day=max(hit.day for hit in found),
            label=record["text"],
            n=len(found),
            event_id=record["event_id"],
            record_id=record["id"],
        )


def firsts(found: Sequence[Hit]) -> list[Hit]:
    """Every review, and the first article of each event."""
    earliest: dict[object, Hit] = {}
    for hit in found:
        earliest.setdefault(hit.event or hit.id, hit)
    return list(earliest.values())


def typical_first(db: Database, wanted: WatchTarget, found: Sequence[Hit]) -> list[Hit]:
    """The newest review; or the headline with most of the words, by preference of a large event."""
    if wanted.domain is not None:
        return list(found[::-1])
    sizes = Counter(hit.event for hit in found if hit.event)
    ordered = sorted(found, key=lambda hit: -sizes[hit.event or 0])
    pattern, read = pattern_of(hits.spellings(db, wanted)), ordered[:HEADLINES_READ]
    said = {
        article["id"]: len({word.lower() for word in pattern.findall(article["text"])})
        for article in quoted(db, None, [hit.id for hit in read])
    }
    return sorted(ordered, key=lambda hit: -said.get(hit.id, 0))


class _Series:
    """A watch's matches day by day, beside all the records that it could have matched."""

    def __init__(
        self, db: Database, wanted: WatchTarget, found: Sequence[Hit], volumes: dict[str, int]
    ) -> None:
        self.db, self.wanted, self.found, self.volumes = db, wanted, found, volumes
        self.said = Counter(hit.day for hit in found)

    def of(self, period: Period) -> list[Hit]:
        first, last = period.ends
        return [hit for hit in self.found if first <= hit.day <= last]

    def expected(self, period: Period) -> float | None:
        (said, volumes), n = self._counts(period), period.days
        return sum(said[n:]) / sum(volumes[n:]) * sum(volumes[:n]) if any(volumes[n:]) else None

    def burst(self, period: Period) -> Finding | None:
        said, volumes = self._counts(period)
        if sum(said[: period.days]) < PARAMS.least_records:
            return None
        import numpy as np

        from topicloom.models.signals.bursts import bar, daily_burst

        needed = bar(PARAMS.watch_tests)
        if not (figures := daily_burst(np.array(said), np.array(volumes), period.days, needed)):
            return None
        found = typical_first(self.db, self.wanted, self.of(Period(period.until, figures.n_days)))
        return Finding("burst", found, hits.spellings(self.db, self.wanted), figures.expected)

    def _counts(self, period: Period) -> tuple[list[int], list[int]]:
        """Going back from the period's last day."""
        n_days = period.days + history_of(self.wanted.domain, period).days
        backs = range(min(n_days, period.until.toordinal()))
        days = [str(period.until - timedelta(back)) for back in backs]
        return [self.said[day] for day in days], [self.volumes.get(day, 0) for day in days]
