"""What a review adds to the counts, as a string with one character for each thing.

SQLite joins the strings of any cut of the reviews straight from an index, and counting characters
needs no NumPy. A character holds an aspect, a side, and whether it is the review's harshest
mention of that aspect, which is how reviews are counted as well as mentions.
"""

from collections import Counter, defaultdict
from typing import TypeVar

from topicloom.models.core.praise import Counts

# Counted as if they were aspects: the review itself, which comes first in its string; a clause
# that mentions no aspect; and each mention after a clause's first.
WHOLE_REVIEWS, OTHER, FURTHER = -1, -2, -3
FIRST_CODE = 48

Number = TypeVar("Number")  # an int, or an array of them


def code_of(aspect: Number, side: Number, harshest: Number) -> Number:
    return FIRST_CODE + 6 * (aspect - FURTHER) + 3 * harshest + side + 1  # type: ignore[operator, return-value]


def count_codes(codes: str) -> defaultdict[int, Counts]:
    """By aspect.

    >>> count_codes(chr(code_of(4, -1, 1)) + chr(code_of(4, 1, 0)))[4]
    Counts(mentions=2, positive=1, negative=1, reviews=1, complaining=1)
    """
    kinds: defaultdict[int, list[int]] = defaultdict(lambda: [0] * 6)
    for code, n in Counter(codes).items():
        aspect, kind = divmod(ord(code) - FIRST_CODE, 6)
        kinds[aspect + FURTHER][kind] = n
    counts = {
        aspect: Counts(sum(n), n[2] + n[5], n[0] + n[3], sum(n[3:]), n[3])
        for aspect, n in kinds.items()
    }
    return defaultdict(Counts, counts)


def theme_code(number: int) -> str:
    return chr(FIRST_CODE + number)


def count_themes(codes: str) -> Counter[int]:
    """Reviews, by the theme's number."""
    return Counter({ord(code) - FIRST_CODE: n for code, n in Counter(codes).items()})
