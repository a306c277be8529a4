"""Weights set against counts of mentions: what to fix and what to keep. Needs no NumPy."""

from collections.abc import Mapping, Sequence

from topicloom.models.core.praise import LEAST_REVIEWS, MentionCounts
from topicloom.models.ranking.effects import CountedTheme, costly
from topicloom.models.ranking.types import (
    PARAMS,
    STARS_PER_UNIT,
    AspectWeight,
    FixFirst,
    RankedAspect,
    Ranking,
)


def advise(
    weights: Sequence[AspectWeight],
    counts: Mapping[str, MentionCounts],
    themes: Sequence[CountedTheme],
    n_reviews: int,
) -> Ranking:
    """For any reviews, given their counts by aspect. `weights` has the most important first.

    Only what is disliked is ever to be fixed, and only what is liked is to be kept.
    """
    faults = costly(themes)
    lines = [
        _line(rank, weight, counts[weight.aspect], faults, n_reviews)
        for rank, weight in enumerate(weights, 1)
    ]
    if n_reviews < LEAST_REVIEWS:
        return Ranking(n_reviews, lines, None)
    matters = {w.aspect for w in weights if w.weight >= PARAMS.least_weight}
    faulted = [a for a in lines if a["aspect"] in matters and counts[a["aspect"]].disliked]
    worst = max(faulted, key=lambda line: line["gain"], default=None)
    for line in lines:
        counted = counts[line["aspect"]]
        important = line["importance"] * len(lines) >= 1 and line["aspect"] in matters
        if worst and line in faulted and (important or line["gain"] >= PARAMS.near * worst["gain"]):
            line["advice"] = "fix"
        elif counted.disliked:
            line["advice"] = "minor"
        elif counted.liked and important:
            line["advice"] = "keep"
    first = _fix_first(worst, faults, n_reviews)
    for line in faulted:
        if first and line["aspect"] == first["aspect"]:
            line["advice"] = "fix first"
    return Ranking(n_reviews, lines, first)


def rank_themes(themes: Sequence[CountedTheme], n_reviews: int) -> Ranking:
    """By the stars that each moves the mean rating."""
    listed = sorted(themes, key=lambda theme: -theme.stars)[: PARAMS.most_themes]
    enough, whole = n_reviews >= LEAST_REVIEWS, sum(theme.stars for theme in listed) or 1.0
    first = _fix_first(None, costly(listed), n_reviews) if enough else None

    def advice(theme: CountedTheme) -> str:
        if first and first["theme"] == theme.id:
            return "fix first"
        return ("fix" if theme.side < 0 else "keep") if enough and theme.stars > theme.doubt else ""

    lines = [
        RankedAspect(
            aspect=theme.label,
            rank=rank,
            importance=theme.stars / whole,
            low=max(theme.stars - theme.doubt, 0) / whole,
            high=min((theme.stars + theme.doubt) / whole, 1.0),
            satisfaction=float(theme.side),
            mentions=theme.reviews,
            complaints=theme.reviews if theme.side < 0 else 0,
            gain=theme.stars / n_reviews if theme.side < 0 else 0.0,
            advice=advice(theme),
            theme=theme.label,
        )
        for rank, theme in enumerate(listed, 1)
    ]
    return Ranking(n_reviews, lines, first)


def _line(
    rank: int,
    weight: AspectWeight,
    counts: MentionCounts,
    faults: Sequence[CountedTheme],
    n_reviews: int,
) -> RankedAspect:
    praise_over_complaint = 2 * STARS_PER_UNIT * weight.weight
    return RankedAspect(
        aspect=weight.aspect,
        rank=rank,
        importance=weight.importance,
        low=weight.low,
        high=weight.high,
        satisfaction=counts.satisfaction,
        mentions=counts.reviews,
        complaints=counts.complaining,
        gain=praise_over_complaint * counts.complaining / max(n_reviews, 1),
        advice="",
        theme=next((theme.label for theme in faults if theme.aspect == weight.aspect), None),
    )


def _fix_first(
    worst: RankedAspect | None, faults: Sequence[CountedTheme], n_reviews: int
) -> FixFirst | None:
    """One fault may cost more than any aspect, as when a new model's hinge snaps."""
    least = worst["gain"] if worst else PARAMS.least_gain
    if faults and (gain := (fault := faults[0]).stars / n_reviews) > least:
        return FixFirst(
            name=fault.label, aspect=fault.aspect, theme=fault.id, reviews=fault.reviews, gain=gain
        )
    return worst and FixFirst(
        name=worst["aspect"],
        aspect=worst["aspect"],
        theme=None,
        reviews=worst["complaints"],
        gain=worst["gain"],
    )
