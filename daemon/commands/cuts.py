"""What the commands about reviews share: the cut that their options ask for."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Annotated

from topicloom.daemon.commands.command import Help
from topicloom.daemon.commands.filters import ReviewFilters, filter_of
from topicloom.errors import UsageError
from topicloom.knowledge.database import Database
from topicloom.knowledge.filters import PERIODS
from topicloom.knowledge.opinions.codes import WHOLE_REVIEWS
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.opinions.cuts import ALL, Cut
from topicloom.models.core.changes import Count
from topicloom.models.opinions import trend

Aspect = Annotated[str | None, Help("Only this aspect; `other` for what mentions none")]
ThemeId = Annotated[int | None, Help("The id of a theme, in place of an aspect")]
Top = Annotated[int | None, Help("With --by, only this many groups: the largest, or the latest")]

_shared: ContextVar[dict[object, Cut]] = ContextVar("cuts")


@contextmanager
def sharing_cuts() -> Iterator[None]:
    """Commands that are called within it count each cut once. They must be in one snapshot."""
    token = _shared.set(_shared.get({}))
    try:
        yield
    finally:
        _shared.reset(token)


def grouping(by: str) -> str:
    """Names are taken in any letter case. These are the ones that commands treat specially."""
    return by.lower() if by.lower() in ("item", *PERIODS) else by


def cut_of(
    db: Database, domain: str, filters: ReviewFilters, by: str | None = None, top: int | None = None
) -> Cut:
    if top is not None and top < 1:
        raise UsageError("--top must be at least 1")
    current = CurrentOpinions.of(db, domain)
    key = current.fit, filter_of(filters), grouping(by) if by else None, top if by else None
    cuts = _shared.get({})
    if key not in cuts:
        cuts[key] = Cut(current, *key[1:])
    return cuts[key]


def praise_movements(cut: Cut) -> dict[int, trend.Movement]:
    """By aspect, with whole reviews."""
    months = cut.months().get(ALL, {})
    counts = {month: totals.counts for month, totals in months.items()}
    reviews = {month: totals.reviews for month, totals in months.items()}
    keys = range(WHOLE_REVIEWS, len(cut.current.names))
    return cut.once("praise", lambda: trend.praise_movements(counts, reviews, keys))


def theme_shares(one: Cut, other: Cut) -> dict[int, tuple[Count, Count]]:
    """For each theme that either says, how many of each one's reviews say it."""
    a, b = ({t.number: t.reviews for t in cut.themes()[ALL].themes} for cut in (one, other))
    return {
        k: (Count(a.get(k, 0), one.whole.reviews), Count(b.get(k, 0), other.whole.reviews))
        for k in sorted(a | b)
    }
