"""The reviews of a domain that pass a filter, counted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

from topicloom.errors import NotFoundError
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.opinions import tallies
from topicloom.knowledge.opinions.codes import (
    FURTHER,
    OTHER,
    WHOLE_REVIEWS,
    count_codes,
    count_places,
)
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.opinions.selection import ALL as ALL
from topicloom.knowledge.opinions.selection import ORDERED, Selection
from topicloom.knowledge.opinions.tallies import Cohort
from topicloom.knowledge.paging import Page
from topicloom.models.core.praise import MentionCounts, total
from topicloom.models.ranking.effects import CountedTheme

Answer = TypeVar("Answer")


@dataclass
class Totals:
    counts: defaultdict[int, MentionCounts] = field(
        default_factory=lambda: defaultdict(MentionCounts)
    )
    rating: float | None = None  # the mean

    @property
    def overall(self) -> MentionCounts:
        return self.counts[WHOLE_REVIEWS]

    @property
    def reviews(self) -> int:
        return self.overall.mentions

    @property
    def share_other(self) -> float | None:
        mentions = sum(counts.mentions for aspect, counts in self.counts.items() if aspect >= 0)
        clauses = mentions - self.counts[FURTHER].mentions + self.counts[OTHER].mentions
        return self.counts[OTHER].mentions / clauses if clauses else None

    def named(self, names: Iterable[str]) -> dict[str, MentionCounts]:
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

    def __post_init__(self) -> None:
        sql = "SELECT 1 FROM review_opinions WHERE fit = ? AND item = ? LIMIT 1"
        item = self.only.item
        if item is not None and not self.current.db.value(sql, self.current.fit, item):
            close = [repr(id_) for id_ in self.current.items_named(item)[:3]]
            hint = f"Did you mean {' or '.join(close)}?" if close else "See `topicloom items`."
            raise NotFoundError(f"{self.current.domain!r} has no reviews of {item!r}. {hint}")

    def once(self, key: object, work_out: Callable[[], Answer]) -> Answer:
        """For what several commands that share the cut would each work out."""
        if key not in self._known:
            self._known[key] = work_out()
        return cast(Answer, self._known[key])

    @cached_property
    def _known(self) -> dict[object, object]:
        return {}

    @cached_property
    def selection(self) -> Selection:
        return Selection(self.current.db, self.current.fit, self.only, self.by)

    @cached_property
    def whole(self) -> Totals:
        """Of a cut with no `by`."""
        months = self._months.get(ALL, {}).values()
        aspects = {aspect for totals in months for aspect in totals.counts}
        counts = {k: total(totals.counts[k] for totals in months) for k in aspects}
        return Totals(defaultdict(MentionCounts, counts), _mean_rating(self._cohorts.get(ALL, ())))

    def totals(
        self,
        page: Page = Page(),  # noqa: B008
        among: Collection[str] | None = None,
    ) -> dict[str, Totals]:
        if not self.by:
            return {ALL: self.whole} if self.whole.reviews else {}
        page = Page(self.top) if self.top else page
        if self.by == "item" and self.only == Filter():
            return self._tallied_items(page, among)
        if self.by == "item" and page != Page() and not self.top:
            return {item: _added(its) for item, its in self._of_items(page, among).items()}
        groups = [group for group in self.groups if among is None or group in among]
        return {group: _added(self._cohorts[group]) for group in groups[page.span]}

    @property
    def groups(self) -> list[str]:
        return list(self._cohorts)

    def rows(self, columns: str, rest: str, **named: object) -> Iterable[Any]:
        """As `Selection.rows`, with each group spelled as it is in `groups`."""
        if not self.by or self.by == "item" or self.by.lower() in ORDERED:
            return self.selection.rows(columns, rest, **named)
        spellings = self.once("spellings", lambda: {_folded(group): group for group in self.groups})
        return (
            (group and spellings.get(_folded(group), group), *row)
            for group, *row in self.selection.rows(columns, rest, **named)
        )

    def months(self) -> dict[str, dict[str, Totals]]:
        """Of the reviews that have a date."""
        return {
            group: {month: totals for month, totals in months.items() if month}
            for group, months in self._months.items()
        }

    def themes(self, *, by_text: bool = False) -> dict[str, ThemeTotals]:
        """`by_text` takes each review's side for its stars: 1, 3 or 5."""
        groups = self._cohorts.items()
        return self.once(
            ("themes", by_text), lambda: {g: self._counted(its, by_text) for g, its in groups}
        )

    def theme_months(self, group: str) -> tuple[dict[str, dict[int, int]], dict[str, int]]:
        """By month, the group's reviews that say each theme, and all its reviews."""
        months = _by_month(self._cohorts.get(group, ()))
        months.pop("", None)
        said = {m: _said(cohorts) if self.by else self.said_in[m] for m, cohorts in months.items()}
        return said, {month: _size(cohorts) for month, cohorts in months.items()}

    @cached_property
    def said_in(self) -> dict[str, dict[int, int]]:
        """By month, and '' for the undated, the reviews of all groups that say each theme."""
        months = _by_month(cohort for cohorts in self._cohorts.values() for cohort in cohorts)
        return {month: _said(cohorts) for month, cohorts in months.items()}

    def _tallied_items(self, page: Page, among: Collection[str] | None) -> dict[str, Totals]:
        items = tallies.item_tallies(self.current.db, self.current.fit, page, among)
        return {
            item: Totals(count_codes([its.codes]), its.stars / its.rated if its.rated else None)
            for item, its in items.items()
        }

    def _of_items(
        self, page: Page, among: Collection[str] | None = None
    ) -> dict[str, list[Cohort]]:
        """Counting each item's reviews is quick, and then only a page of them need be read."""
        if self.only == Filter():
            items = list(self._tallied_items(page, among))
        else:
            sizes = self.selection.item_sizes()
            items = [item for item in sizes if among is None or item in among]
            items = sorted(items, key=lambda item: (-sizes[item], item))[page.span]
        return self._gathered(replace(self.selection, items=tuple(items)))

    @cached_property
    def _months(self) -> dict[str, dict[str, Totals]]:
        return {
            group: {month: _added(its) for month, its in _by_month(cohorts).items()}
            for group, cohorts in self._cohorts.items()
        }

    @cached_property
    def _cohorts(self) -> dict[str, list[Cohort]]:
        """One pass gives every figure."""
        if self.by == "item" and self.top:
            return self._of_items(Page(self.top))
        return self._gathered(self.selection)

    def _gathered(self, selection: Selection) -> dict[str, list[Cohort]]:
        cohorts = defaultdict(list)
        for cohort in selection.cohorts():
            cohorts[cohort.group].append(cohort)
        if self.by:
            return self._in_order(cohorts)
        return {ALL: cohorts[ALL]} if _size(cohorts[ALL]) else {}

    def _in_order(self, cohorts: Mapping[str, list[Cohort]]) -> dict[str, list[Cohort]]:
        """As in the filter, values that differ only in letter case are one: the commonest."""
        spellings, merged = dict[object, str](), defaultdict[str, list[Cohort]](list)
        for group in sorted(
            filter(None, cohorts), key=lambda group: (-_size(cohorts[group]), group)
        ):
            same = group if self.by == "item" else _folded(group)
            merged[spellings.setdefault(same, group)] += cohorts[group]
        sizes = {group: size for group, its in merged.items() if (size := _size(its))}
        if (self.by or "").lower() in ORDERED:
            order = sorted(sizes)[-(self.top or 0) :]
        else:
            order = sorted(sizes, key=lambda group: (-sizes[group], group))[: self.top]
        return {group: merged[group] for group in order}

    def _counted(self, cohorts: Sequence[Cohort], by_text: bool) -> ThemeTotals:
        by_stars = defaultdict(list)
        for cohort in cohorts:
            by_stars[3 + 2 * cohort.side if by_text else cohort.rating].append(cohort)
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
        return ThemeTotals(_size(cohorts), themes)


def _folded(group: str) -> bytes:
    return str(group).encode(errors="replace").lower()


def _size(cohorts: Iterable[Cohort]) -> int:
    return sum(cohort.reviews for cohort in cohorts)


def _said(cohorts: Iterable[Cohort]) -> dict[int, int]:
    return count_places([cohort.theme_codes for cohort in cohorts])


def _mean_rating(cohorts: Iterable[Cohort]) -> float | None:
    rated = [(cohort.rating, cohort.reviews) for cohort in cohorts if cohort.rating is not None]
    n_rated = sum(n for _, n in rated)
    return sum(stars * n for stars, n in rated) / n_rated if n_rated else None


def _added(cohorts: Sequence[Cohort]) -> Totals:
    return Totals(count_codes([cohort.codes for cohort in cohorts]), _mean_rating(cohorts))


def _by_month(cohorts: Iterable[Cohort]) -> dict[str, list[Cohort]]:
    """The undated are under ''."""
    months = defaultdict(list)
    for cohort in cohorts:
        months[cohort.month or ""].append(cohort)
    return {month: its for month, its in months.items() if _size(its)}
