"""Shares of praise: how they move over time, and whether two really differ. Needs no NumPy."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate

_BARS = "▁▂▃▄▅▆▇█"
_SPANS = 8
_ENOUGH = 3  # opinions, to draw a bar
_CLEAR = 1.96  # standard errors
_NOTABLE = 0.05  # a smaller gap is of no interest, however many reviews show it
_ENOUGH_TO_RANK = 5  # opinions of an aspect, to call it an item's best or worst
_SHRINKAGE = 4  # opinions at the domain's share, added to an item's own

Counts = tuple[int, int]  # positive and negative


def period_of(month: str, by: str) -> str:
    quarter = f"{month[:4]}-Q{(int(month[5:]) + 2) // 3}"
    return {"month": month, "quarter": quarter, "year": month[:4]}[by]


def spans(reviews: Mapping[str, int]) -> dict[str, int]:
    """Deals months, given their numbers of reviews, into a few spans of about equal numbers."""
    total = sum(reviews.values())
    middles = (
        end - n / 2 for n, end in zip(reviews.values(), accumulate(reviews.values()), strict=True)
    )
    places = [int(middle * _SPANS / total) for middle in middles]
    used = sorted(set(places))
    return {month: used.index(place) for month, place in zip(reviews, places, strict=True)}


def sparkline(series: Sequence[Counts]) -> str | None:
    """A bar per span, as high as its share of praise; a dot where there is too little."""
    bars = "".join(
        _BARS[round(good / (good + bad) * (len(_BARS) - 1))] if good + bad >= _ENOUGH else "·"
        for good, bad in series
    )
    return bars if len(bars.replace("·", "")) > 1 else None


def direction(series: Sequence[Counts]) -> str | None:
    """Whether the last third of the spans differs clearly from the rest."""
    cut = len(series) - max(len(series) // 3, 1)
    earlier, recent = (
        (sum(good for good, _ in part), sum(bad for _, bad in part))
        for part in (series[:cut], series[cut:])
    )
    return {1: "rising", -1: "falling"}.get(clearly_ahead(recent, earlier))


def clearly_ahead(a: Counts, b: Counts) -> int:
    """1 if a's share of praise is higher beyond chance, -1 if b's is, else 0 (Agresti-Caffo)."""
    shares = [(good + 1) / (good + bad + 2) for good, bad in (a, b)]
    variance = sum(p * (1 - p) / (sum(n) + 2) for p, n in zip(shares, (a, b), strict=True))
    gap = shares[0] - shares[1]
    clear = min(sum(a), sum(b)) >= _ENOUGH and abs(gap) >= max(_CLEAR * variance**0.5, _NOTABLE)
    return int(math.copysign(clear, gap))


def best_and_worst(
    own: Mapping[str, Counts], usual: Mapping[str, Counts]
) -> tuple[str | None, str | None]:
    """By share of praise against the domain's, since some aspects draw complaints everywhere."""
    leads = {
        name: (good - (good + bad) * usual[name][0] / sum(usual[name])) / (good + bad + _SHRINKAGE)
        for name, (good, bad) in own.items()
        if good + bad >= _ENOUGH_TO_RANK
    }
    ranked = sorted(leads, key=leads.__getitem__)
    differ = ranked and not math.isclose(leads[ranked[-1]], leads[ranked[0]], abs_tol=1e-9)
    return (ranked[-1], ranked[0]) if differ else (None, None)
