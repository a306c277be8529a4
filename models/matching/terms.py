"""Texts become terms: words, and pairs of adjacent words.

Names are matched as spelled, so there are no lemmas and no stop words here. A term is a hash,
which spares the index a vocabulary of millions of strings.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain, pairwise
from typing import Self

import numpy as np

from topicloom.models.core.arrays import Ints, look_up, owners, runs_of, starts_of, take_runs
from topicloom.models.text.words import folded_words

# A hash and the number of a text share one int64, so that one plain sort groups them.
_HASH_BITS, _TEXT_BITS = 40, 23
_HASH_MASK = (1 << _HASH_BITS) - 1
_CHUNK = 2000  # texts whose words are held as Python strings at one time
_BREAK = 0  # a line break, which no pair spans


@dataclass(frozen=True)
class Terms:
    """The terms of some texts, end to end."""

    hashes: Ints  # int64; odd for a pair
    starts: Ints

    def __len__(self) -> int:
        return len(self.starts) - 1

    def each(self) -> list[Ints]:
        return [self.hashes[a:b] for a, b in pairwise(self.starts.tolist())]

    def select(self, texts: Ints) -> Self:
        taken, starts = take_runs(self.starts, texts)
        return type(self)(self.hashes[taken], starts)

    def tally(self, groups: Ints) -> "TermCounts":
        """Count each term in each group, given each text's group."""
        cells = self.hashes << _TEXT_BITS | groups[owners(self.starts)]
        cells.sort()
        starts = runs_of(cells)
        return TermCounts(cells[starts[:-1]], np.diff(starts).astype(np.float32))


class TermCounts:
    """Counts of (term, object), in that order."""

    def __init__(self, cells: Ints, counts: np.ndarray) -> None:
        self.cells, self.counts = cells, counts
        self.objects = (cells & (1 << _TEXT_BITS) - 1).astype(np.int32)
        hashes = cells >> _TEXT_BITS
        starts = runs_of(hashes)
        self.terms: Ints = hashes[starts[:-1]]  # distinct
        self.term: Ints = owners(starts)  # per cell, into `terms`
        self.spread: Ints = np.diff(starts)  # per term, how many objects have it

    def per_term(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.term, values, len(self.terms))

    def total(self, terms: Ints) -> np.ndarray:
        """Each of these terms' count over all objects."""
        return look_up(self.terms, self.per_term(self.counts), terms)


class _Hashes(dict[str, int]):
    def __missing__(self, word: str) -> int:
        digest = blake2b(word.encode(), digest_size=_HASH_BITS // 8).digest()
        self[word] = int.from_bytes(digest, "little") & ~1
        return self[word]

    def read(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """Every word and line break in order, and the text that each is from."""
        split = list(map(folded_words, texts))
        starts = starts_of(list(map(len, split)))
        hashes = map(self.__getitem__, chain.from_iterable(split))
        return np.fromiter(hashes, np.int64, starts[-1]), owners(starts).astype(np.int64)


def terms_of(texts: Sequence[str], *, pairs: bool = True, repeats: bool = False) -> Terms:
    known = _Hashes({"\n": _BREAK})
    found, lengths = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for first in range(0, len(texts), _CHUNK):
        chunk = texts[first : first + _CHUNK]
        words, text = known.read(chunk)
        real = words != _BREAK
        cells = (text << _HASH_BITS | words)[real]
        if pairs:
            mixed = (words[:-1] * 0x5851F42D4C957F2D + words[1:]) & _HASH_MASK | 1
            joined = real[:-1] & real[1:] & (text[:-1] == text[1:])
            cells = np.concatenate([cells, (text[1:] << _HASH_BITS | mixed)[joined]])
        cells.sort()
        if not repeats:
            cells = cells[runs_of(cells)[:-1]]
        found.append(cells & _HASH_MASK)
        lengths.append(np.bincount(cells >> _HASH_BITS, minlength=len(chunk)))
    return Terms(np.concatenate(found), starts_of(np.concatenate(lengths)))
