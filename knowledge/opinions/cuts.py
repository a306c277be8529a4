"""The reviews of a domain that pass a filter, counted."""

import json
from calendar import monthrange
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Any, NamedTuple, Self

from topicloom.errors import NotFoundError
from topicloom.knowledge.filters import PERIODS, Filter, Records
from topicloom.knowledge.opinions import tallies
from topicloom.knowledge.opinions.codes import (
    FURTHER,
    OTHER,
    WHOLE_REVIEWS,
    count_codes,
    count_places,
)
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.opinions.tallies import Part
from topicloom.knowledge.paging import Page
from topicloom.models.core.praise import Counts, total
from topicloom.models.ranking.effects import CountedTheme

ALL = ""  # the one group, where there is no field to group by
_COLUMNS = Records("reviews", "labelled.review", "labelled.day", "labelled.item", "labelled.rating")
_STARS = ("stars", "rating")
_TALLIED = {"month", "quarter", "year", *_STARS}  # the fields that the tallies tell apart
_DAY, _WORTH_TALLIES = timedelta(1), timedelta(31)  # a longer span is never inside one month
_BY_DAY = """count(*) AS reviews, group_concat(codes, '') AS codes,
    group_concat(theme_codes, '') AS theme_codes"""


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
    top: int | None = None  # groups to keep: the largest, or the last of those in order
    items: tuple[str, ...] | None = None  # the only ones to read

    def __post_init__(self) -> None:
        sql = "SELECT 1 FROM review_opinions WHERE fit = ? AND item = ? LIMIT 1"
        item = self.only.item
        if item is not None and not self.current.db.value(sql, self.current.fit, item):
            close = [repr(id_) for id_ in self.current.items_named(item)[:3]]
            hint = (
                f"Did you mean {' or '.join(close)}?"
                if close
                else "`topicloom items` lists its items."
            )
            raise NotFoundError(f"{self.current.domain!r} has no reviews of {item!r}. {hint}")

    def select(self, columns: str, rest: str, **named: object) -> Iterable[Any]:
        """Rows of the group and these columns of review_opinions; `rest` goes on from WHERE."""
        source, values = self._source
        return self.current.db.execute(
            f"SELECT {self._group}, {columns} {source} {rest}", {**values, **named}
        )

    @cached_property
    def whole(self) -> Totals:
        """Of a cut with no `by`."""
        months = self._months.get(ALL, {}).values()
        aspects = {aspect for totals in months for aspect in totals.counts}
        counts = {k: total(totals.counts[k] for totals in months) for k in aspects}
        return Totals(defaultdict(Counts, counts), _mean_rating(self._parts.get(ALL, ())))

    def totals(
        self,
        page: Page = Page(),  # noqa: B008
        among: Collection[str] | None = None,
    ) -> dict[str, Totals]:
        if not self.by:
            return {ALL: self.whole} if self.whole.reviews else {}
        if self.by == "item" and self.items is None:
            if self.only == Filter():
                return self._tallied_items(Page(self.top) if self.top else page, among)
            if page != Page() or among is not None:
                return self._of_largest(page, among).totals()
        groups = [group for group in self.groups if among is None or group in among]
        return {group: _added(self._parts[group]) for group in groups[page.span]}

    @property
    def groups(self) -> list[str]:
        return list(self._parts)

    def months(self) -> dict[str, dict[str, Totals]]:
        """Of the reviews that have a date."""
        return {
            group: {month: totals for month, totals in months.items() if month}
            for group, months in self._months.items()
        }

    def themes(self, *, by_text: bool = False) -> dict[str, ThemeTotals]:
        """`by_text` takes each review's side for its stars: 1, 3 or 5."""
        return {group: self._counted(parts, by_text) for group, parts in self._parts.items()}

    def theme_months(self, group: str) -> tuple[dict[str, dict[int, int]], dict[str, int]]:
        """By month, the group's reviews that say each theme, and all its reviews."""
        months = _by_month(self._parts.get(group, ()))
        months.pop("", None)
        said = {m: _said(parts) if self.by else self.said_in[m] for m, parts in months.items()}
        return said, {month: _size(parts) for month, parts in months.items()}

    @cached_property
    def said_in(self) -> dict[str, dict[int, int]]:
        """By month, and '' for the undated, the reviews of all groups that say each theme."""
        months = _by_month(part for parts in self._parts.values() for part in parts)
        return {month: _said(parts) for month, parts in months.items()}

    def _tallied_items(self, page: Page, among: Collection[str] | None) -> dict[str, Totals]:
        items = tallies.item_tallies(self.current.db, self.current.fit, page, among)
        return {
            item: Totals(count_codes([its.codes]), its.stars / its.rated if its.rated else None)
            for item, its in items.items()
        }

    def _of_largest(self, page: Page, among: Collection[str] | None = None) -> Self:
        """Counting each item's reviews is quick, and then only a page of them need be read."""
        if self.only == Filter():
            return replace(self, items=tuple(self._tallied_items(page, among)))
        source, values = self._source
        sql = f"SELECT json_group_array(item) {source} AND item != ''"
        sizes = Counter(json.loads(self.current.db.value(sql, **values)))
        listed = sorted((-n, item) for item, n in sizes.items() if among is None or item in among)
        return replace(self, items=tuple(item for _, item in listed[page.span]))

    @cached_property
    def _group(self) -> str:
        return _COLUMNS.value(self.current.db, self.by) if self.by else f"'{ALL}'"

    @cached_property
    def _source(self) -> tuple[str, Mapping[str, object]]:
        condition, values = self.only.sql(self.current.db, _COLUMNS)
        index = f"review_opinions_by_{'item' if self.only.item or self.items else 'day'}"
        if self.items is not None:
            condition += " AND item NOTNULL AND item IN (SELECT value FROM json_each(:items))"
        return (
            f"FROM review_opinions AS labelled INDEXED BY {index} WHERE fit = :fit AND {condition}",
            {"fit": self.current.fit, "items": json.dumps(self.items), **values},
        )

    @cached_property
    def _months(self) -> dict[str, dict[str, Totals]]:
        return {
            group: {month: _added(its) for month, its in _by_month(parts).items()}
            for group, parts in self._parts.items()
        }

    @cached_property
    def _parts(self) -> dict[str, list[Part]]:
        """One pass gives every figure."""
        if self.by == "item" and self.top and self.items is None:
            return self._of_largest(Page(self.top))._parts
        fields = {name.lower() for name, _ in self.only.where} | {(self.by or "month").lower()}
        db, fit, item = self.current.db, self.current.fit, self.only.item or ""
        parts = defaultdict(list)
        tallied = fields <= _TALLIED and tallies.by_month(db, fit, item)
        for part in self._tallied() if tallied else self._scanned():
            parts[part.group].append(part)
        return self._in_order(parts) if self.by else {ALL: parts[ALL]} if _size(parts[ALL]) else {}

    def _in_order(self, parts: Mapping[str, list[Part]]) -> dict[str, list[Part]]:
        """As in the filter, values that differ only in letter case are one: the commonest."""
        spellings, merged = dict[object, str](), defaultdict[str, list[Part]](list)
        for group in sorted(filter(None, parts), key=lambda group: (-_size(parts[group]), group)):
            same = group if self.by == "item" else str(group).encode(errors="replace").lower()
            merged[spellings.setdefault(same, group)] += parts[group]
        sizes = {group: size for group, its in merged.items() if (size := _size(its))}
        if (self.by or "").lower() in (*PERIODS, *_STARS):
            order = sorted(sizes)[-(self.top or 0) :]
        else:
            order = sorted(sizes, key=lambda group: (-sizes[group], group))[: self.top]
        return {group: merged[group] for group in order}

    def _tallied(self) -> Iterator[Part]:
        """Whole months come from the tallies, and the days at either end from the reviews."""
        db, only = self.current.db, self.only
        since, until = only.since or date.min, only.until or date.max
        if until - since < _WORTH_TALLIES:
            yield from self._scanned()
            return
        first = since if since.day == 1 else _end_of_month(since) + _DAY
        last = until if until == _end_of_month(until) else until.replace(day=1) - _DAY
        whole = replace(only, since=only.since and first, until=only.until and last, item=None)
        condition, values = whole.sql(db, _COLUMNS)
        item = only.item or ""
        yield from tallies.tallied_parts(db, self.current.fit, item, self._group, condition, values)
        if since < first:
            yield from replace(self, only=replace(only, until=first - _DAY))._scanned()
        if last < until:
            yield from replace(self, only=replace(only, since=last + _DAY))._scanned()

    def _scanned(self) -> Iterator[Part]:
        """The index is in order of day, so gathering by day first leaves little to sort."""
        source, values = self._source
        by_day = not self.by or self.by.lower() in (*PERIODS, *_STARS)
        rows = f"""SELECT {self._group} AS own_group, day, rating, side,
            {_BY_DAY if by_day else "1 AS reviews, codes, theme_codes"}
            {source} {"GROUP BY day, rating, side" if by_day else ""}"""
        sql = f"""SELECT own_group, substr(day, 1, 7), rating, side, sum(reviews),
            group_concat(codes, ''), group_concat(theme_codes, '')
            FROM ({rows}) GROUP BY 1, 2, 3, 4"""
        return map(Part._make, self.current.db.execute(sql, values))

    def _counted(self, parts: Sequence[Part], by_text: bool) -> ThemeTotals:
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


def _size(parts: Iterable[Part]) -> int:
    return sum(part.reviews for part in parts)


def _said(parts: Iterable[Part]) -> dict[int, int]:
    return count_places([part.theme_codes for part in parts])


def _mean_rating(parts: Iterable[Part]) -> float | None:
    rated = [(part.rating, part.reviews) for part in parts if part.rating is not None]
    n_rated = sum(n for _, n in rated)
    return sum(stars * n for stars, n in rated) / n_rated if n_rated else None


def _added(parts: Sequence[Part]) -> Totals:
    return Totals(count_codes([part.codes for part in parts]), _mean_rating(parts))


def _by_month(parts: Iterable[Part]) -> dict[str, list[Part]]:
    """The undated are under ''."""
    months = defaultdict(list)
    for part in parts:
        months[part.month or ""].append(part)
    return {month: its for month, its in months.items() if _size(its)}


def _end_of_month(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])
