"""What a reader is told of a chain: its trend, and how its focus shifted."""

import math
from collections.abc import Sequence
from typing import Any

CHANGE, SURPRISE = 1.5, 2  # a trend is a share changed by this factor, and this many deviations
SHIFT_NAMES = 5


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
