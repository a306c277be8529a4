"""A review's labelled clauses as one string, which plain SQL can read and a query can too.

Spaces part the clauses, and each of a clause's numbers is one character. UTF-8 then gives a small
number one byte. The numbers, of which any zeros after the sixth are left off at the end, are:

1. its likeliest aspect, whether it is a mention, and its side, as in `kind_of`;
2. its confidence, in thousandths;
3. its polarity, in thousandths above -1;
4-6. its sentence, and its start and length in `review_texts`, each modulo `WRAP`;
7-8. its second and third aspects, plus one;
9-11. how often the sentence, start and length wrapped.
"""

from functools import cache
from typing import NamedTuple

from topicloom.knowledge.opinions.codes import Number

ZERO = ord("!")  # the character after the space
WRAP = 1 << 15  # keeps clear of the surrogates, which UTF-8 cannot hold
FEWEST, MOST = 6, 11  # numbers in a clause
THOUSANDTHS = 1000


class StoredClause(NamedTuple):
    mentioned: list[int]  # aspects, the likeliest first
    side: int
    confidence: int  # in thousandths, as the polarity is
    polarity: int
    sentence: int
    start: int
    length: int


def kind_of(aspect: Number, mention: Number, side: Number) -> Number:
    return 6 * (aspect + 1) + 3 * mention + side + 1  # type: ignore[operator, return-value]


def split_clauses(packed: str) -> list[str]:
    return packed.split(" ") if packed else []


def count_clauses(packed: str) -> int:
    return packed.count(" ") + bool(packed)


@cache
def stance(first: str) -> tuple[bool, int]:
    """From a clause's first character: whether it is a mention, and its side."""
    mention, side = divmod((ord(first) - ZERO) % 6, 3)
    return bool(mention), side - 1


def read_clause(written: str) -> StoredClause:
    """One of `split_clauses`.

    >>> tuple(read_clause("2ΥōX%]$"))
    ([1, 2], 1, 900, -700, 55, 4, 60)
    """
    kind, confidence, polarity, *place = [ord(each) - ZERO for each in written]
    mentioned = [kind // 6 - 1] if kind % 6 >= 3 else []
    if len(written) > FEWEST:
        sentence, start, length, second, third, *wraps = place + [0] * (MOST - len(written))
        mentioned += [aspect - 1 for aspect in (second, third) if aspect and mentioned]
        place = [low + WRAP * n for low, n in zip((sentence, start, length), wraps, strict=True)]
    return StoredClause(mentioned, kind % 3 - 1, confidence, polarity - THOUSANDTHS, *place)
