"""What a review adds to the counts, as a string with one character for each thing.

SQLite joins the strings of any cut of the reviews straight from an index, and counting characters
needs no NumPy. A character holds an aspect, a side, and whether it is the review's harshest
mention of that aspect, which is how reviews are counted as well as mentions.
"""

import struct
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TypeVar

from topicloom.models.core.praise import MentionCounts

# Counted as if they were aspects: the review itself, which comes first in its string; a clause
# that mentions no aspect; and each mention after a clause's first.
WHOLE_REVIEWS, OTHER, FURTHER = -1, -2, -3
FIRST_CODE = 48
_LANE = 32  # bits, for one code's count

Codes = str | int  # as written, or from `pack_counts`
Number = TypeVar("Number")  # an int, or an array of them


def code_of(aspect: Number, side: Number, harshest: Number) -> Number:
    return FIRST_CODE + 6 * (aspect - FURTHER) + 3 * harshest + side + 1  # type: ignore[operator, return-value]


def count_codes(some: Iterable[Codes]) -> defaultdict[int, MentionCounts]:
    """By aspect.

    >>> count_codes([chr(code_of(4, -1, 1)), pack_counts(chr(code_of(4, 1, 0)))])[4]
    MentionCounts(mentions=2, positive=1, negative=1, reviews=1, complaining=1)
    """
    kinds: defaultdict[int, list[int]] = defaultdict(lambda: [0] * 6)
    for place, n in count_places(some).items():
        kinds[place // 6 + FURTHER][place % 6] = n
    counts = {
        aspect: MentionCounts(sum(n), n[2] + n[5], n[0] + n[3], sum(n[3:]), n[3])
        for aspect, n in kinds.items()
    }
    return defaultdict(MentionCounts, counts)


def mention_codes(aspect: int, sides: Iterable[int]) -> list[str]:
    return [chr(code_of(aspect, side, harshest)) for side in sides for harshest in (0, 1)]


def theme_code(number: int) -> str:
    return chr(FIRST_CODE + number)


def holding(column: str, codes: Iterable[str]) -> str:
    """SQL for whether the column has any of the codes."""
    return " OR ".join(f"instr({column}, char({ord(code)}))" for code in codes)


def count_places(some: Iterable[Codes]) -> dict[int, int]:
    """How often each code occurs, by its place after the first. A theme's place is its number."""
    written, packed = list[str](), 0
    for codes in some:
        if isinstance(codes, str):
            written.append(codes)
        else:
            packed += codes
    lanes = -(-packed.bit_length() // _LANE)
    unpacked = struct.unpack(f"<{lanes}I", packed.to_bytes(lanes * _LANE // 8, "little"))
    counts = {place: n for place, n in enumerate(unpacked) if n}
    for code, n in Counter("".join(written)).items():
        place = ord(code) - FIRST_CODE
        counts[place] = counts.get(place, 0) + n
    return counts


def pack_counts(codes: str) -> int:
    """Each code's count, side by side in one number, so that one addition adds them all."""
    return sum(n << _LANE * (ord(code) - FIRST_CODE) for code, n in Counter(codes).items())
