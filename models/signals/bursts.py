"""The one test: do more of a period's records say something than earlier records did?

It is Fisher's exact test, so a change in the number of records is no change. A search counts all
that it could have found, and sets its bar so that chance seldom passes anywhere.

>>> round(float(surprise(12, 600, 1, 5400)), 1), round(bar(n_tests=10_000), 1)
(25.3, 12.2)
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array, csr_array, triu

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.signals.types import PARAMS, Detection, Figures

WEEK = 7


def surprise(n: ArrayLike, n_of: ArrayLike, before: ArrayLike, before_of: ArrayLike) -> Floats:
    """-ln of the chance of `n` or more, given the margins; 0 if the share has not risen.

    The tail is bounded by a geometric series, which is close where it matters and never too small.
    """
    from scipy.special import gammaln  # slow to load, and only workers need it

    a, n_of, c, before_of = (np.asarray(x, float) for x in (n, n_of, before, before_of))
    b, d = n_of - a, np.maximum(before_of - c, 0)
    margins = sum(gammaln(x + 1) for x in (a + b, c + d, a + c, b + d))
    exactly = margins - sum(gammaln(x + 1) for x in (a, b, c, d, a + b + c + d))
    risen = a * d > b * c
    tail = exactly - np.log1p(-b * c / ((a + 1) * (d + 1)) * risen)
    return np.where(risen, np.maximum(-tail, 0), 0)


def bar(n_tests: float, share: float = 1.0) -> float:
    """The surprise needed among so many tests, which have this share of the false alarms."""
    return math.log(max(n_tests, 1) / (PARAMS.false_alarms * share))


def testable(totals: Ints) -> int:
    """How many things have enough records, of any date, that they could pass."""
    return int(np.count_nonzero(totals >= PARAMS.least_records))


@dataclass(frozen=True)
class AgedRecords:
    """A period's records, and those of the history before it."""

    ages: Ints  # per record: days before the period's last
    origins: Ints  # per record: its source or item, numbered from 0
    length: int  # of the period, in days

    @cached_property
    def now(self) -> Mask:
        return np.asarray(self.ages < self.length)

    @cached_property
    def sizes(self) -> tuple[int, int]:
        """Of the period and of the history."""
        return int(self.now.sum()), int((~self.now).sum())

    def surprises(self, says: csc_array) -> tuple[Ints, Floats]:
        """For each column of a (records, things) table: the period's count, and its surprise."""
        n, total = says.T @ self.now.astype(int), np.diff(says.indptr)
        return n, surprise(n, self.sizes[0], total - n, self.sizes[1])

    def keeps_to_origins(self, saying: Ints, among: Mask | None = None) -> bool:
        """Whether it is more than a change in which sources or items the records come from."""
        kept, size = slice(None) if among is None else among, self.origins.max() + 1
        counts = (
            np.bincount(self.origins[some], side[some], size)
            for side in (self.now, ~self.now)
            for some in (saying, kept)
        )
        return _within_strata(*counts) >= -math.log(PARAMS.mix)

    def burst(
        self,
        saying: Ints,
        needed: float,
        among: Mask | None = None,
        factor: float = PARAMS.least_factor,
    ) -> Figures | None:
        """`saying` are the distinct records that say it, of those `among` which it is sought."""
        last = max(int(self.ages.max()) + 1, self.length)
        volumes = np.bincount(self.ages if among is None else self.ages[among], minlength=last)
        said = np.bincount(self.ages[saying], minlength=last)
        if not (figures := daily_burst(said, volumes, self.length, needed, factor)):
            return None
        return figures._replace(records=tuple(saying[self.ages[saying] < figures.n_days].tolist()))


def daily_burst(
    said: Ints, volumes: Ints, length: int, needed: float, factor: float = PARAMS.least_factor
) -> Figures | None:
    """Its figures, if it is beyond chance, large, and no matter of the day of the week.

    The counts are per day, going back from the last of a period of `length` days.
    """
    now, history = slice(length), slice(length, None)
    lately = slice(length, length + max(WEEK, PARAMS.lately * length))
    (n, n_of), before, recent = ((said[s].sum(), volumes[s].sum()) for s in (now, history, lately))

    def exceeds(earlier: tuple[int, int], times: float) -> bool:
        return bool(n * (earlier[1] - earlier[0]) >= times * earlier[0] * (n_of - n))

    if n < PARAMS.least_records or not exceeds(before, factor):
        return None
    strength = float(surprise(n, n_of, *before))
    if strength < needed or not exceeds(recent, min(factor, PARAMS.lately_factor)):
        return None
    weekdays = np.arange(len(said)) % WEEK
    weekly = (np.bincount(weekdays[s], x[s], WEEK) for s in (now, history) for x in (said, volumes))
    if _within_strata(*weekly) < needed + math.log(PARAMS.weekly):
        return None
    n_days = 1 + int(surprise(said[now].cumsum(), volumes[now].cumsum(), *before).argmax())
    n_days = max(n_days, 1 + int(np.searchsorted(said.cumsum(), PARAMS.least_records)))
    return Figures((), n_days, before[0] / before[1], tuple(volumes.tolist()), strength)


def _within_strata(*counts: Ints) -> float:
    """The surprise when each record is compared only with those of its own stratum.

    It takes the four counts of `surprise`, each per stratum. A stratum with no history, or with
    nothing in the period, tells nothing.
    """
    n, n_of, before, before_of = counts
    if not (telling := n_of * before_of * (n + before) > 0).any():
        return 0.0
    n, n_of, before, before_of = (count[telling] for count in counts)
    chance = np.average(n_of / (n_of + before_of), weights=n + before)
    return float(surprise(n.sum(), n_of.sum(), before.sum(), n_of.sum() * (1 - chance) / chance))


class Pairs(NamedTuple):
    columns: Ints  # (pairs, 2): those that enough of the period's rows have
    n: Ints  # the period's rows with each
    n_before: Ints
    totals: Ints  # the rows with each pair that there is, at any time


def pairs(has: csr_array, now: Mask, least: int) -> Pairs:
    """Of a table of ones, and which of its rows are the period's."""
    totals = csr_array(triu(has.T @ has, 1))
    found = triu(has[now].T @ has[now], 1).tocoo()
    left, right, n = (column[found.data >= least] for column in (found.row, found.col, found.data))
    totals.sort_indices()
    n_before = totals[left, right] - n if len(n) else n
    return Pairs(np.column_stack([left, right]), n, n_before, totals.data)


def strongest(*tiers: Sequence[Detection]) -> list[list[Detection]]:
    """Bursts of much the same records are one happening, led by the strongest of the first tier."""
    groups: list[list[Detection]] = []
    holder: dict[int, int] = {}
    for tier in tiers:
        for found in sorted(tier, key=lambda found: -found.figures.surprise):
            records = found.figures.records
            held = Counter(holder[record] for record in records if record in holder)
            if held.total() >= PARAMS.overlap * len(records):
                groups[held.most_common(1)[0][0]].append(found)
            else:
                holder = dict.fromkeys(records, len(groups)) | holder
                groups.append([found])
    return groups


def rows_with(has: csc_array, *columns: int) -> Ints:
    """Those that have a column, or both of two."""
    first, *others = (has.indices[has.indptr[c] : has.indptr[c + 1]] for c in columns)
    return np.asarray(first[np.isin(first, others[0])] if others else first)
