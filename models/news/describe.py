"""What a reader is told of a chain: its label, its trend, and how its focus shifted."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

LABEL_TERMS = 3
STEM = 4  # letters that "China" and "Chinese" share
CHANGE, SURPRISE = 1.5, 2  # a trend is a share changed by this factor, and this many deviations
SHIFT_NAMES = 5


def automatic_label(topics: Iterable[tuple[int, Sequence[Sequence[Any]]]]) -> str:
    """From each topic's size and its keywords, as (term, as shown, score).

    >>> automatic_label([(9, [("trump", "Trump", 1), ("donald trump", "Donald Trump", 0.7)]),
    ...                  (5, [("tariff", "tariffs", 1)])])
    'Donald Trump, tariffs'
    """
    scores: dict[str, float] = {}
    shown: dict[str, str] = {}
    for size, keywords in topics:
        for term, spelled, score in keywords:
            scores[term] = scores.get(term, 0) + size * score
            shown.setdefault(term, spelled)
    chosen: dict[str, set[str]] = {}
    for term in sorted(scores, key=lambda term: (-scores[term], term))[: 4 * LABEL_TERMS]:
        stems = {word[:STEM] for word in re.split("[ -]", term)}
        like = [other for other in chosen if chosen[other] & stems]
        if not like and len(chosen) < LABEL_TERMS:
            chosen[term] = stems
        elif len(like) == 1 and chosen[like[0]] < stems and 2 * scores[term] > scores[like[0]]:
            chosen[like[0]], shown[like[0]] = stems, shown[term]  # the fuller name
    return ", ".join(shown[term] for term in chosen)


def trend(now: int, of_now: int, before: int, of_before: int) -> str | None:
    """From a chain's articles and everyone's, in the latest slice and in those just before.

    Shares are compared, since an open slice is only partly filled.

    >>> trend(30, 100, 30, 300), trend(0, 100, 30, 300), trend(2, 100, 3, 300)
    ('rising', 'fading', None)
    """
    if not (of_now and of_before and now + before):
        return None
    chance = of_now / (of_now + of_before)
    deviations = (now - (now + before) * chance) / math.sqrt((now + before) * chance * (1 - chance))
    share_now, share_before = now / of_now, before / of_before
    if deviations >= SURPRISE and share_now >= CHANGE * share_before:
        return "rising"
    if deviations <= -SURPRISE and share_before >= CHANGE * share_now:
        return "fading"
    return None


def risen_names(
    later: Sequence[Sequence[Any]], earlier: Sequence[Sequence[Any]]
) -> list[tuple[str, float, int]]:
    """Of names as (term, as shown, weight, article): those that rose most, with the rise."""
    before = {term: weight for term, _, weight, _ in earlier}
    rises = [(shown, weight - before.get(term, 0), key) for term, shown, weight, key in later]
    return sorted((rise for rise in rises if rise[1] > 0), key=lambda rise: -rise[1])[:SHIFT_NAMES]
