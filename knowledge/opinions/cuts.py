"""The reviews of a domain that pass a filter, counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from topicloom.errors import NotFoundError
from topicloom.knowledge.filters import PERIODS, Filter, Records
from topicloom.knowledge.opinions.codes import (
    FURTHER,
    OTHER,
    WHOLE_REVIEWS,
    count_codes,
    count_themes,
)
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.paging import Page
from topicloom.models.core.praise import Counts
from topicloom.models.ranking.effects import CountedTheme

ALL = ""  # the one group, where there is no field to group by
_COLUMNS = Records("reviews", "labelled.review", "labelled.day", "labelled.item", "labelled.rating")
_TALLIED = "aspect, mentions, positive, negative, reviews, complaining, rated, stars"


@dataclass
class Totals:
    counts: defaultdict[int, Counts] = field(default_factory=lambda: defaultdict(Counts))
    rating: float | None = None  # the mean

    @property
    def overall(self) -> Counts:
        return self.counts[WHOLE_REVIEWS]

    @property
    def reviews(self) -> int:
        return self.overall.mentions

    @property
    def share_other(self) -> float | None:
        mentions = sum(counts.mentions for aspect, counts in self.counts.items() if aspect >= 0)
        clauses = mentions - self.counts[FURTHER].mentions + self.counts[OTHER].mentions
        return self.counts[OTHER].mentions / clauses if clauses else None

    def named(self, names: Iterable[str]) -> dict[str, Counts]:
        return {name: self.counts[aspect] for aspect, name in enumerate(names)}


class _Part(NamedTuple):
    """Reviews that are alike in the first four."""

    group: str
    month: str | None
    rating: float | None
    side: int
    reviews: int
    codes: str
    theme_codes: str


class ThemeTotals(NamedTuple):
    reviews: int
    themes: list[CountedTheme]  # those that are said, the most said first


@dataclass(frozen=True)
class Cut:
    """Results are by group: periods and stars in order, and other values the largest first.

    Reviews with no value of the field are in no group.
    """

    current: CurrentOpinions
    only: Filter = field(default_factory=Filter)
    by: str | None = None

    def __post_init__(self) -> None:
        sql = "SELECT 1 FROM opinion_tallies WHERE fit = ? AND item = ? AND item != ''"
        item = self.only.item
        if item is not None and not self.current.db.value(f"{sql} LIMIT 1", self.current.fit, item):
            raise NotFoundError(
                f"{self.current.domain!r} has no reviews of {item!r}. "
                "`topicloom items` lists its items."
            )

    def select(self, columns: str, rest: str, **named: object) -> Iterable[Any]:
        """Rows of the group and these columns of review_opinions; `rest` goes on from WHERE."""
        group, condition, values = self._sql
        return self.current.db.execute(
            f"""SELECT {group}, {columns} FROM review_opinions AS labelled
            WHERE fit = :fit AND {condition} {rest}""",
            {"fit": self.current.fit, **values, **named},
        )

    @cached_property
    def _sql(self) -> tuple[str, str, Mapping[str, object]]:
        group = _COLUMNS.value(self.current.db, self.by) if self.by else f"'{ALL}'"
        return group, *self.only.sql(self.current.db, _COLUMNS)

    @cached_property
    def whole(self) -> Totals:
        """Of a cut with no `by`."""
        return self.totals().get(ALL) or Totals()

    def totals(self, page: Page = Page()) -> dict[str, Totals]:  # noqa: B008
        item = self.only.item or ""
        if self.only == Filter(item=item or None) and not self.by:
            return self._tallied(f"'{ALL}'", "item = ? AND month = ''", item)
        if self.only == Filter() and self.by == "item":
            largest = """SELECT item FROM opinion_tallies INDEXED BY items_by_reviews
                WHERE fit = ?1 AND month = '' AND aspect = -1 AND item != ''
                ORDER BY mentions DESC, item LIMIT ? OFFSET ?"""
            found = self._tallied("item", f"item IN ({largest}) AND month = ''", *page)
            return {item: found[item] for item in self._in_order(found)}
        return {group: _added(self._parts[group]) for group in list(self._parts)[page.span]}

    def months(self) -> dict[str, dict[str, Totals]]:
        """Of the reviews that have a date."""
        if self.only == Filter(item=self.only.item) and not self.by:
            return {ALL: self._tallied("month", "item = ? AND month > ''", self.only.item or "")}
        return {
            group: {month: _added(its) for month, its in _by_month(parts).items()}
            for group, parts in self._parts.items()
        }

    def themes(self, *, by_text: bool = False) -> dict[str, ThemeTotals]:
        """`by_text` takes each review's side for its stars: 1, 3 or 5."""
        return {group: self._counted(parts, by_text) for group, parts in self._parts.items()}

    def theme_months(self, group: str) -> tuple[dict[str, Counter[int]], dict[str, int]]:
        """By month, the group's reviews that say each theme, and all its reviews."""
        months = _by_month(self._parts.get(group, ()))
        return (
            {month: _said(parts) for month, parts in months.items()},
            {month: _size(parts) for month, parts in months.items()},
        )

    @cached_property
    def _parts(self) -> dict[str, list[_Part]]:
        """One pass gives every figure. The index is in order of day, which saves a sort."""
        by_day = not self.by or self.by.lower() in PERIODS
        rows = self.select(
            """substr(day, 1, 7), rating, side, count(*),
            group_concat(codes, ''), group_concat(theme_codes, '')""",
            f"GROUP BY {'day' if by_day else '1, 2'}, rating, side",
        )
        parts = defaultdict(list)
        for part in map(_Part._make, rows):
            parts[part.group].append(part)
        sizes = {group: _size(its) for group, its in parts.items() if group or not self.by}
        return {group: parts[group] for group in self._ordered(sizes)}

    def _tallied(self, group: str, condition: str, *values: object) -> dict[str, Totals]:
        found: defaultdict[str, Totals] = defaultdict(Totals)
        sql = f"SELECT {group}, {_TALLIED} FROM opinion_tallies WHERE fit = ?1 AND {condition}"
        for name, aspect, *counts, rated, stars in self.current.db.execute(
            sql, [self.current.fit, *values]
        ):
            found[name].counts[aspect] = Counts(*counts)
            if rated:
                found[name].rating = stars / rated
        return dict(found)

    def _in_order(self, totals: Mapping[str, Totals]) -> list[str]:
        return self._ordered({group: its.reviews for group, its in totals.items()})

    def _ordered(self, sizes: Mapping[str, int]) -> list[str]:
        ordinal = (self.by or "").lower() in (*PERIODS, "stars", "rating")
        return sorted(sizes, key=lambda group: (0 if ordinal else -sizes[group], group))

    def _counted(self, parts: Sequence[_Part], by_text: bool) -> ThemeTotals:
        by_stars = defaultdict(list)
        for part in parts:
            by_stars[3 + 2 * part.side if by_text else part.rating].append(part)
        ratings = {stars: _size(its) for stars, its in by_stars.items() if stars is not None}
        reviews, own = Counter[int](), defaultdict[int, dict[float, int]](dict)
        for stars, its in by_stars.items():
            for number, n in _said(its).items():
                reviews[number] += n
                if stars is not None:
                    own[number][stars] = n
        themes = [
            CountedTheme(
                number, *self.current.themes[number], reviews[number], own[number], ratings
            )
            for number in sorted(reviews, key=lambda number: (-reviews[number], number))
        ]
        return ThemeTotals(_size(parts), themes)


def _size(parts: Iterable[_Part]) -> int:
    return sum(part.reviews for part in parts)


def _said(parts: Iterable[_Part]) -> Counter[int]:
    return count_themes("".join([part.theme_codes for part in parts]))


def _added(parts: Sequence[_Part]) -> Totals:
    rated = [(part.rating, part.reviews) for part in parts if part.rating is not None]
    rating = sum(stars * n for stars, n in rated) / sum(n for _, n in rated) if rated else None
    return Totals(count_codes("".join([part.codes for part in parts])), rating)


def _by_month(parts: Iterable[_Part]) -> dict[str, list[_Part]]:
    months = defaultdict(list)
    for part in parts:
        if part.month:
            months[part.month].append(part)
    return months
