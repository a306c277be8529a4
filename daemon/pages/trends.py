"""Praise over time, ready to draw."""

from collections import defaultdict
from statistics import median

from topicloom.daemon.commands.opinions import OpinionCommands, Period
from topicloom.knowledge.database import Row
from topicloom.knowledge.opinions.results import TrendRow

LEAST_OPINIONS = 5  # that take a side, and as many reviews, for a share worth drawing
STEADY_REVIEWS = 60  # in a typical period, so that its line is not mostly chance
MOST_PERIODS = 36


def praise_over_time(
    store: OpinionCommands, domain: str, item: str | None, by: Period | None
) -> Row:
    """Unless told, by the shortest period that is steady. A line for each aspect, and for None."""
    choices: list[Period] = [by] if by else ["month", "quarter", "year"]
    chosen, rows = choices[0], list[TrendRow]()
    for period in choices:
        tried = store.trends(domain, item=item, by=period)
        sizes = [row["mentions"] for row in tried if row["aspect"] is None]
        if rows and len(sizes) < 3:
            break
        chosen, rows = period, tried
        if not sizes or (len(sizes) <= MOST_PERIODS and median(sizes) >= STEADY_REVIEWS):
            break
    lines: defaultdict[str | None, list[Row]] = defaultdict(list)
    sizes_by_period = {row["period"]: row["mentions"] for row in rows if row["aspect"] is None}
    for row in rows:
        sided = row["positive"] + row["negative"]
        if min(sided, sizes_by_period.get(row["period"], 0)) >= LEAST_OPINIONS:
            point = {"x": _first_day(row["period"]), "y": round(row["positive"] / sided, 3)}
            lines[row["aspect"]].append(point | {"period": row["period"], "opinions": sided})
    drawn = {aspect: points for aspect, points in lines.items() if len(points) > 1}
    periods = sorted({point["period"] for points in drawn.values() for point in points})
    return {
        "by": chosen,
        "dated": bool(rows),
        "periods": periods,
        "lines": drawn,
        "sparks": {aspect: _spark(points, periods) for aspect, points in drawn.items()},
    }


def _first_day(period: str) -> str:
    year, _, part = period.partition("-")
    month = 3 * int(part[1]) - 2 if part.startswith("Q") else int(part or 1)
    return f"{year}-{month:02}-01"


def _spark(points: list[Row], periods: list[str]) -> str:
    """A polyline in a square of 100."""
    step = 100 / (len(periods) - 1)
    return " ".join(
        f"{step * periods.index(point['period']):.0f},{100 - 100 * point['y']:.0f}"
        for point in points
    )
