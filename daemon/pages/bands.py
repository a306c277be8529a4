"""The timeline's geometry: a column for each slice or run of days, and a band for each chain."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import groupby, pairwise

from typing_extensions import TypedDict

from topicloom.daemon.pages import phrasing
from topicloom.daemon.render.output import counted
from topicloom.knowledge.database import Row
from topicloom.knowledge.news.results import Volume

COLUMN, HEIGHT = 10, 400  # of a band's drawing, which is stretched to fit its row
_THINNEST, _THICKEST, _PARTING = 30, 330, 50
_MOST_TICKS = 9
_TICK_MONTHS = (1, 2, 3, 6, 12, 24, 60, 120, 1200, 12000)
_MOST_BARS = 140
_RUNS_OF_DAYS = {1: "a day", 7: "a week", 28: "in four weeks", 364: "in 52 weeks"}


class SliceColumn(TypedDict):
    starts: str
    ends: str  # the day after its last
    n_articles: int


@dataclass(frozen=True)
class Axis:
    """Time with no slices takes one empty column, so that a stray date cannot squeeze the rest."""

    columns: list[SliceColumn | None]
    per: str = "in a slice"  # what a column is, to follow "5 articles"

    @classmethod
    def of(cls, slices: Sequence[SliceColumn]) -> "Axis":
        columns: list[SliceColumn | None] = []
        for i, row in enumerate(slices):
            columns += [None, row] if i and slices[i - 1]["ends"] != row["starts"] else [row]
        return cls(columns)

    @classmethod
    def of_days(cls, counts: Mapping[str, int], since: str, until: str) -> "Axis":
        """A column for each day of the period, or for each week or more if the days are many.

        >>> Axis.of_days({"2025-06-02": 3}, "2025-06-01", "2025-06-02").readings()
        {0: '0 articles', 1: '3 articles'}
        """
        first, last = (date.fromisoformat(day).toordinal() for day in (since, until))
        end = min(last + 1, date.max.toordinal())
        fitting = (step for step in _RUNS_OF_DAYS if end - first <= step * _MOST_BARS)
        step, totals = next(fitting, max(_RUNS_OF_DAYS)), Counter[int]()
        for day, n in counts.items():
            if since <= day <= until:
                totals[(date.fromisoformat(day).toordinal() - first) // step] += n
        edges = (date.fromordinal(day).isoformat() for day in (*range(first, end, step), end))
        columns: list[SliceColumn | None] = [
            SliceColumn(starts=starts, ends=ends, n_articles=totals[i])
            for i, (starts, ends) in enumerate(pairwise(edges))
        ]
        return cls(columns, _RUNS_OF_DAYS[step])

    @cached_property
    def most(self) -> int:
        return max([1, *(row["n_articles"] for _, row in self._held())])

    @property
    def width(self) -> int:
        return COLUMN * len(self.columns)

    @cached_property
    def places(self) -> dict[str, int]:
        return {row["starts"]: x for x, row in self._held()}

    @cached_property
    def spans(self) -> list[Row | None]:
        """Each column's first day, last day and name."""

        def span(first: str, last: str) -> Row:
            return {"first": first, "last": last, "name": phrasing.days(first, last)}

        return [row and span(row["starts"], phrasing.last_day(row["ends"])) for row in self.columns]

    @cached_property
    def ticks(self) -> list[tuple[float, str]]:
        """Labels, each at a percentage of the width."""
        ticks: list[tuple[float, str]] = []
        year = None
        for place, day, by_month in self._tick_days():
            at = round(100 * place / len(self.columns), 2)
            if at < 94 and not (ticks and at - ticks[-1][0] < 8):
                label = f"{day:%b}" if by_month else f"{day.day} {day:%b}"
                ticks.append((at, label if day.year == year else f"{label} {day.year}"))
                year = day.year
        return ticks

    def _tick_days(self) -> Sequence[tuple[float, date, bool]]:
        firsts = list(self._firsts_of_months())
        for step in _TICK_MONTHS:
            kept = [
                (x, day, True) for x, day in firsts if (12 * day.year + day.month - 1) % step == 0
            ]
            if 3 < len(kept) <= _MOST_TICKS:
                return kept
        every = math.ceil(len(self.places) / _MOST_TICKS) or 1
        return [(x, date.fromisoformat(day), False) for day, x in self.places.items()][::every]

    def _firsts_of_months(self) -> Iterator[tuple[float, date]]:
        for place, row in self._held():
            starts, ends = date.fromisoformat(row["starts"]), date.fromisoformat(row["ends"])
            for month in range(12 * starts.year + starts.month - 1, 12 * ends.year + ends.month):
                if starts <= (first := date(month // 12, month % 12 + 1, 1)) < ends:
                    yield place + (first - starts) / (ends - starts), first

    def cover(self, since: str, until: str) -> str:
        """A path around the columns of those days."""
        held = [x for x, row in self._held() if row["ends"] > since and row["starts"] <= until]
        if not held:
            return ""
        return f"M{COLUMN * held[0]} 0H{COLUMN * (held[-1] + 1)}v{HEIGHT}H{COLUMN * held[0]}z"

    def bars(self) -> str:
        """A path with a bar for each column's articles."""
        heights = {x: 0.9 * HEIGHT * row["n_articles"] / self.most for x, row in self._held()}
        return "".join(
            f"M{COLUMN * x + 1} {HEIGHT}v-{max(8, height):.0f}h{COLUMN - 2}V{HEIGHT}z"
            for x, height in heights.items()
            if height
        )

    def readings(self, noun: str = "article") -> dict[int, str]:
        return {x: counted(row["n_articles"], noun) for x, row in self._held()}

    def _held(self) -> list[tuple[int, SliceColumn]]:
        return [(x, row) for x, row in enumerate(self.columns) if row]


@dataclass(frozen=True)
class Band:
    shape: str  # has a hole wherever the chain runs as several topics
    gaps: str
    readings: dict[int, str]  # by column, for the pointer

    @classmethod
    def of(cls, volumes: Sequence[Volume], axis: Axis, most: int) -> "Band":
        """Its thickness is the square root of its articles, so small stories show beside large."""
        held = {axis.places[row["starts"]]: row for row in volumes if row["starts"] in axis.places}
        thickness = {
            x: max(_THINNEST, _THICKEST * math.sqrt(row["n_articles"] / most))
            for x, row in held.items()
        }
        partings = {x: _PARTING for x, row in held.items() if row["n_topics"] > 1}
        outer = {x: thick + partings.get(x, 0) for x, thick in thickness.items()}
        runs = _runs(list(held))
        return cls(
            "".join(_spindle(run, outer) for run in runs)
            + "".join(_spindle(run, partings) for run in _runs(list(partings))),
            "".join(
                f"M{COLUMN * (before[-1] + 1)} {HEIGHT // 2}H{COLUMN * after[0]}"
                for before, after in pairwise(runs)
            ),
            {x: _reading(row) for x, row in held.items()},
        )


def _runs(places: list[int]) -> list[list[int]]:
    """Consecutive numbers together."""
    runs = groupby(enumerate(places), lambda pair: pair[1] - pair[0])
    return [[place for _, place in run] for _, run in runs]


def _spindle(run: list[int], thickness: Mapping[int, float]) -> str:
    """Pointed at both ends, and as thick as given at the middle of each column."""
    middle, left, right = HEIGHT // 2, COLUMN * run[0], COLUMN * (run[-1] + 1)
    points = [(COLUMN * x + COLUMN // 2, round(thickness[x] / 2)) for x in run]
    bend = 4
    over = "".join(f"S{x - bend} {middle - half} {x} {middle - half}" for x, half in points)
    under = "".join(f"S{x + bend} {middle + half} {x} {middle + half}" for x, half in points[::-1])
    start, end = f"{left} {middle}", f"{right} {middle}"
    return f"M{start}{over}S{end} {end}{under}S{start} {start}z"


def _reading(volume: Volume) -> str:
    topics = f"{volume['n_topics']} topics" if volume["n_topics"] > 1 else ""
    events = (event for event in ("merges", "forks") if volume[event])
    return ", ".join(filter(None, [counted(volume["n_articles"], "article"), topics, *events]))
