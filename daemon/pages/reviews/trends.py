"""Praise, or the share of reviews that say a theme, over time and ready to draw."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median
from typing import get_args

from topicloom.daemon.commands.filters import ReviewFilters
from topicloom.daemon.commands.opinions import Period
from topicloom.daemon.commands.viewed import Viewed
from topicloom.knowledge.database import Row
from topicloom.knowledge.filters import PERIODS
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.opinions.results import TrendRow

LINES = 4  # in one chart
LEAST_OPINIONS = 5  # or reviews, for a share worth drawing
STEADY_OPINIONS, STEADY_SAYINGS = 30, 5  # in a typical period, so that a line is not mostly chance
MOST_PERIODS = 36


@dataclass(frozen=True)
class Trends:
    """Each chart is by the `period` asked for, or else by the shortest that is steady."""

    store: Viewed
    domain: str
    filters: ReviewFilters
    period: Period | None
    by: str | None

    def of_aspects(self, aspects: list[str | None]) -> Row:
        """A line for each, where None is whole reviews, and a spark for every aspect."""
        period = self._period(aspects[0], None)
        rows = self.store.trends(self.domain, by=period, **self.filters)
        if aspects[0] == "other":
            rows += self.store.trends(self.domain, aspect="other", by=period, **self.filters)
        series = _gathered(rows, "aspect")
        lines = [_line(name or "Whole reviews", series[name], aspect=name) for name in aspects]
        periods = sorted({row["period"] for row in rows})
        sparks = {name: _spark(_points(its, None), periods) for name, its in series.items()}
        return _chart(period, lines[:LINES]) | {"sparks": sparks}

    def of_aspect(self, aspect: str) -> Row:
        """Beside whole reviews, or for each of the largest groups."""
        return self._of_groups(aspect, None) or self.of_aspects([aspect, None])

    def of_theme(self, theme: int, label: str) -> Row:
        if grouped := self._of_groups(None, theme):
            return grouped
        period = self._period(None, theme)
        rows = self.store.trends(self.domain, theme=theme, by=period, **self.filters)
        return _chart(period, [_line(label, rows, theme=theme)], theme)

    def _of_groups(self, aspect: str | None, theme: int | None) -> Row | None:
        if not self.by or self.by.lower() in PERIODS:
            return None
        period = self._period(aspect, theme, LINES)
        rows = self.store.trends(
            self.domain,
            aspect=aspect,
            theme=theme,
            by=self.by,
            period=period,
            top=LINES,
            **self.filters,
        )
        current = CurrentOpinions.of(self.store.db, self.domain)
        lines = [
            _line(name or str(group), its, aspect=aspect, theme=theme)
            | {"group": group, "whole": False}
            for group, its in _gathered(rows, "group").items()
            for name in [self.by == "item" and current.item_name(str(group))]
        ]
        return _chart(period, lines, theme)

    def _period(self, aspect: str | None, theme: int | None, n_lines: int = 1) -> Period:
        """If none is steady, the longest that gives three points, or else the most points."""
        n_points: dict[Period, int] = {}
        for period in get_args(Period):
            if period == (self.period or self.by):
                return period  # type: ignore[no-any-return]
        for period in get_args(Period):
            rows = self.store.trends(
                self.domain, aspect=aspect, theme=theme, by=period, **self.filters
            )
            rows = rows if aspect else [row for row in rows if row["aspect"] is None]
            n_points[period] = min(len(_points(rows, theme)), 3)
            sizes = [row["positive"] + row["negative"] for row in rows] or [0]
            steady = median(sizes) >= n_lines * (STEADY_SAYINGS if theme else STEADY_OPINIONS)
            if steady and len(rows) <= MOST_PERIODS and n_points[period] == 3:
                return period  # type: ignore[no-any-return]
        return max(reversed(n_points), key=n_points.__getitem__)


def _gathered(rows: list[TrendRow], key: str) -> defaultdict[str | None, list[TrendRow]]:
    gathered = defaultdict(list)
    for row in rows:
        gathered[row.get(key)].append(row)
    return gathered  # type: ignore[return-value]


def _line(
    name: str, rows: list[TrendRow], aspect: str | None = None, theme: int | None = None
) -> Row:
    points = _points(rows, theme)
    return {
        "name": name,
        "whole": aspect is None and theme is None,
        "points": points if len(points) > 1 else [],
        "aspect": aspect,
        "theme": theme,
        "group": None,
        "rows": {row["period"]: row for row in rows},
    }


def _chart(period: Period, lines: list[Row], theme: int | None = None) -> Row:
    drawn, lines = ("name", "whole", "points"), sorted(lines, key=lambda line: not line["whole"])
    return {
        "period": period,
        "of_theme": theme is not None,
        "lines": lines,
        "series": [
            {"line": number} | {key: line[key] for key in drawn}
            for number, line in enumerate(lines)
            if line["points"]
        ],
        "periods": sorted({period for line in lines for period in line["rows"]}),
        "rows": [{"line": line["name"], **row} for line in lines for row in line["rows"].values()],
    }


def _points(rows: list[TrendRow], theme: int | None) -> list[Row]:
    points = []
    for row in rows:
        opinions = row["positive"] + row["negative"]
        n, of = (opinions, row["of_reviews"]) if theme else (row["positive"], opinions)
        if min(of, row["of_reviews"]) >= LEAST_OPINIONS:
            place = {"x": _first_day(row["period"]), "y": round(n / of, 4)}
            points.append(place | {"period": row["period"], "of": of})
    return points


def _first_day(period: str) -> str:
    year, _, part = period.partition("-")
    month = 3 * int(part[1]) - 2 if part.startswith("Q") else int(part or 1)
    return f"{year}-{month:02}-01"


def _spark(points: list[Row], periods: list[str]) -> str:
    """A polyline in a square of 100."""
    step = 100 / max(len(periods) - 1, 1)
    return " ".join(
        f"{step * periods.index(point['period']):.0f},{100 - 100 * point['y']:.0f}"
        for point in points
    )
