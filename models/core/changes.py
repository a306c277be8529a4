"""Whether a share has changed by more than chance. Queries use it, so it needs no NumPy.

Compare each series' latest count with its earlier one, allowing for the dispersion that such
series usually have, and keep the discoveries:

>>> weeks = {"hinge": [Count(1, 200), Count(0, 210), Count(19, 100)],
...          "screen": [Count(30, 200), Count(35, 210), Count(20, 100)]}
>>> usual = dispersion(counts[:-1] for counts in weeks.values())
>>> changes = {key: compare(c[-1], pooled(c[:-1]), usual) for key, c in weeks.items()}
>>> discoveries(changes), round(changes["hinge"].expected, 2)
(['hinge'], 0.24)
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")


class Count(NamedTuple):
    """So many records of all those in a period. Periods may differ in length and volume."""

    n: int
    of: int

    @property
    def share(self) -> float:
        return self.n / self.of if self.of else 0.0


class Change(NamedTuple):
    n: int
    expected: float  # had the earlier share held
    deviations: float  # standard normal if nothing changed; negative for a fall

    @property
    def p_value(self) -> float:
        """Of a change so large in either direction."""
        return math.erfc(abs(self.deviations) / math.sqrt(2))


def pooled(counts: Sequence[Count]) -> Count:
    return Count(sum(count.n for count in counts), sum(count.of for count in counts))


def compare(now: Count, before: Count, dispersion: float = 1.0, *, mid_p: bool = False) -> Change:
    """A quasi-binomial likelihood-ratio test of two shares, with Yates's correction.

    The earlier share is an estimate too, so a short history gives little evidence and none gives
    none. `dispersion` is the variance of the counts over that of independent records. `mid_p`
    halves the correction, which is right on average where the whole errs to the safe side.

    >>> [round(compare(Count(n, 100), Count(30, 300)).deviations, 1) for n in (0, 10, 30)]
    [-3.7, 0.0, 4.4]
    """
    n, of = pooled([now, before])
    excess = now.n - n * now.of / max(of, 1)
    correction = 0.25 if mid_p else 0.5
    if abs(excess) <= correction:
        return Change(now.n, before.share * now.of, 0.0)
    corrected = excess - math.copysign(correction, excess)
    deviance = 0.0
    for period, sign in ((now.of, corrected), (before.of, -corrected)):
        for expected, more in ((period * n / of, sign), (period * (of - n) / of, -sign)):
            deviance += 2 * (expected + more) * math.log1p(more / expected)
    deviations = math.copysign(math.sqrt(max(deviance, 0) / dispersion), excess)
    return Change(now.n, before.share * now.of, deviations)


def dispersion(histories: Iterable[Sequence[Count]]) -> float:
    """How much more than independent records a typical series varies between its periods.

    It is the median of Pearson's statistic over its median under chance, and at least 1, so the
    few series that really changed do not raise it. Those with under two records a period, which
    cannot show it, are left out.
    """
    ratios = []
    for history in histories:
        counts, whole = [count for count in history if count.of], pooled(history)
        if (freedom := len(counts) - 1) > 0 and 2 * len(counts) <= whole.n < whole.of:
            pearson = sum((n - of * whole.share) ** 2 / of for n, of in counts)
            by_chance = freedom * (1 - 2 / (9 * freedom)) ** 3  # Wilson and Hilferty's median
            ratios.append(pearson / (whole.share * (1 - whole.share)) / by_chance)
    return max(1.0, sorted(ratios)[(len(ratios) - 1) // 2]) if ratios else 1.0


def discoveries(changes: Mapping[Key, Change], rate: float = 0.05, n_tests: int = 0) -> list[Key]:
    """The changes that stand at a false discovery rate (Benjamini-Hochberg), strongest first.

    Give every series that was looked at, or else say in `n_tests` how many there were.
    """
    ranked = sorted(changes, key=lambda key: -abs(changes[key].deviations))
    step = rate / max(n_tests, len(ranked), 1)
    passing = (i for i, key in enumerate(ranked, 1) if changes[key].p_value <= i * step)
    return ranked[: max(passing, default=0)]
