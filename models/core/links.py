"""Links between words: a must-link says that two share a topic, a cannot-link that they do not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from topicloom.models.core.arrays import Floats, Ints

Kind = Literal["must", "cannot"]
KINDS: tuple[Kind, ...] = ("must", "cannot")

# What people ruled on a link: True is a pin, and False a veto.
Rules = Mapping[tuple[Kind, str, str], bool]


class Check(NamedTuple):
    """A model's verdict on one link that it was offered."""

    kind: Kind
    word_a: str
    word_b: str
    support: int
    score: float
    accepted: bool
    reason: str


@dataclass(frozen=True)
class WordLink:
    word_a: str  # a lemma, before `word_b` in order of spelling
    word_b: str
    score: float  # from 0 to 1: how well the domain bears the link out; 1 for a pin
    pinned: bool = False


@dataclass(frozen=True)
class VerifiedLinks:
    """The links that hold in one domain, the surest first."""

    must: tuple[WordLink, ...] = ()
    cannot: tuple[WordLink, ...] = ()


def link_arrays(links: Sequence[WordLink], vocabulary: Sequence[str]) -> tuple[Ints, Floats]:
    """The (n, 2) word indices and the n scores of the links whose words are both known."""
    index = {word: i for i, word in enumerate(vocabulary)}
    known = [link for link in links if link.word_a in index and link.word_b in index]
    pairs = np.array([(index[link.word_a], index[link.word_b]) for link in known], np.int32)
    return pairs.reshape(-1, 2), np.array([link.score for link in known], np.float64)
