"""The reviews of a domain that pass a filter, counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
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
        days: defaultdict[str, list[Any]] = defaultdict(list)
        for group, _, *counted in self._days:
            days[group].append(counted)
        sizes = {group: sum(n for n, *_ in rows) for group, rows in days.items()}
        return {group: _added(days[group]) for group in self._ordered(sizes)[page.span]}

    def months(self) -> dict[str, dict[str, Totals]]:
        """Of the reviews that have a date."""
        if self.only == Filter(item=self.only.item) and not self.by:
            return {ALL: self._tallied("month", "item = ? AND month > ''", self.only.item or "")}
        days: defaultdict[str, defaultdict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
        sizes = Counter[str]()
        for group, month, *counted in self._days:
            if month:
                days[group][month].append(counted)
                sizes[group] += counted[0]
        return {
            group: {month: _added(rows) for month, rows in days[group].items()}
            for group in self._ordered(sizes)
        }

    def themes(self, *, by_text: bool = False) -> dict[str, ThemeTotals]:
        """`by_text` takes each review's side for its stars: 1, 3 or 5."""
        sizes, said = (
            Counter[str](),
            defaultdict[str, defaultdict[Any, list[str]]](lambda: defaultdict(list)),
        )
        ratings: defaultdict[str, Counter[float]] = defaultdict(Counter)
        for group, _, rating, side, n, codes in self._theme_days:
            stars = 3 + 2 * side if by_text else rating
            sizes[group] += n
            said[group][stars].append(codes)
            if stars is not None:
                ratings[group][stars] += n
        return {
            group: ThemeTotals(sizes[group], self._counted(said[group], ratings[group]))
            for group in self._ordered(sizes)
        }

    def theme_months(self) -> dict[str, tuple[dict[str, Counter[int]], Counter[str]]]:
        """By month, the reviews that say each theme, and all reviews."""
        said: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        sizes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for group, month, _, _, n, codes in self._theme_days:
            months, reviews = said[group], sizes[group]
            if month:
                months[month].append(codes)
                reviews[month] += n
        return {
            group: ({m: count_themes("".join(codes)) for m, codes in months.items()}, sizes[group])
            for group, months in said.items()
        }

    @cached_property
    def _days(self) -> list[Any]:
        return self._grouped("", "count(*), group_concat(codes, ''), count(rating), total(rating)")

    @cached_property
    def _theme_days(self) -> list[Any]:
        return self._grouped(", rating, side", "count(*), group_concat(theme_codes, '')")

    def _grouped(self, also_by: str, aggregates: str) -> list[Any]:
        """Rows of group, month and the rest. The index is in order of day, which saves a sort."""
        by_day = not self.by or self.by.lower() in PERIODS
        rows = self.select(
            f"substr(day, 1, 7){also_by}, {aggregates}",
            f"GROUP BY {'day' if by_day else '1, 2'}{also_by}",
        )
        return [row for row in rows if row[0] is not None]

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

    def _counted(
        self, said: Mapping[float | None, list[str]], ratings: Mapping[float, int]
    ) -> list[CountedTheme]:
        reviews, own = Counter[int](), defaultdict[int, dict[float, int]](dict)
        for stars, codes in said.items():
            for number, n in count_themes("".join(codes)).items():
                reviews[number] += n
                if stars is not None:
                    own[number][stars] = n
        return [
            CountedTheme(
                number, *self.current.themes[number], reviews[number], own[number], ratings
            )
            for number in sorted(reviews, key=lambda number: (-reviews[number], number))
        ]


def _added(days: list[Any]) -> Totals:
    _, codes, rated, stars = zip(*days, strict=True)
    return Totals(count_codes("".join(codes)), sum(stars) / sum(rated) if any(rated) else None)
