"""The tokens that a process has met, kept from job to job so that no word is read twice.

Their numbers depend on what came before, so no result may.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, chain, filterfalse, islice, pairwise
from operator import not_

import numpy as np

from topicloom.models.core.arrays import Ints, Mask, starts_of
from topicloom.models.core.jit import kernel
from topicloom.models.text.article_words import (
    FULL_STOP,
    GAP,
    like_names,
    reader_for,
    spellings_of,
    terms_of,
)
from topicloom.models.text.chunks import Chunks
from topicloom.models.text.language import Language

GAP_NUMBER, FULL_STOP_NUMBER = 0, 1
MOST_KEPT = 600_000  # tokens and chunks, about 80 MB; a year of one newspaper has 450,000
LETTERS_AT_ONCE = 2**17  # so that the scanner's arrays stay in the processor's cache


class _Meanings:
    """The tokens that each chunk of one language stands for."""

    def __init__(self) -> None:
        self.chunks, self.tokens, self.starts = Chunks(), array("I"), array("I", [0])


class Lexicon:
    def __init__(self) -> None:
        self.tokens: list[str] = []
        self.terms: list[str] = []
        self.spellings: list[str] = []
        self._like_names, self._marks = bytearray(), bytearray()
        self._numbers: dict[str, int] = {}
        self._meanings: dict[Language, _Meanings] = defaultdict(_Meanings)
        self.numbered([GAP, FULL_STOP])

    def size(self) -> int:
        return len(self.tokens) + sum(len(known.starts) for known in self._meanings.values())

    def like_names(self) -> Mask:
        return np.array(self._like_names, np.uint8).view(bool)

    def marks(self) -> Mask:
        return np.array(self._marks, np.uint8).view(bool)

    def numbered(self, tokens: Iterable[str]) -> list[int]:
        listed = list(tokens)
        if new := list(dict.fromkeys(filterfalse(self._numbers.__contains__, listed))):
            terms = terms_of(new)
            self._numbers.update(zip(new, range(len(self.tokens), 2**32), strict=False))
            self.tokens += new
            self.terms += terms
            self.spellings += spellings_of(new)
            self._like_names.extend(like_names(new))
            self._marks.extend(map(not_, terms))
        return list(map(self._numbers.__getitem__, listed))

    def read(self, language: Language, texts: Sequence[str]) -> Iterator[Ints]:
        """The numbers of each text's tokens, in a language that has spaces."""
        known, reader = self._meanings[language], reader_for(language, in_bulk=True)
        rounds = starts_of(list(map(len, texts)))[:-1] // LETTERS_AT_ONCE
        for first, last in pairwise([0, *(np.flatnonzero(np.diff(rounds)) + 1), len(texts)]):
            new, chunks, starts = known.chunks.cut(texts[first:last])
            meant = list(map(reader.chunk, new))
            ends = accumulate(map(len, meant), initial=len(known.tokens))
            known.starts.extend(islice(ends, 1, None))
            known.tokens.extend(self.numbered(chain.from_iterable(meant)))
            tokens = _expanded(
                chunks, starts, *(np.frombuffer(a, np.uint32) for a in (known.starts, known.tokens))
            )
            yield from (tokens[a:b] for a, b in pairwise(starts.tolist()))


_idle: list[Lexicon] = []


@contextmanager
def borrowed_lexicon() -> Iterator[Lexicon]:
    """For one thread at a time. One that has grown large, or was left half-written, is dropped."""
    try:
        lexicon = _idle.pop()
    except IndexError:
        lexicon = Lexicon()
    yield lexicon
    if lexicon.size() < MOST_KEPT:
        _idle.append(lexicon)


@kernel
def _expanded(chunks: Ints, starts: Ints, meaning_starts: Ints, meanings: Ints) -> Ints:
    """The chunks' tokens. `starts` is changed from offsets among chunks to those among tokens."""
    n, one = np.uint64(0), np.uint64(1)
    for chunk in chunks:
        n += np.uint64(meaning_starts[chunk + one] - meaning_starts[chunk])
    tokens, n, first = np.empty(np.int64(n), np.uint32), np.uint64(0), 0
    for text in range(1, len(starts)):
        for chunk in chunks[first : starts[text]]:
            for place in range(meaning_starts[chunk], meaning_starts[chunk + one]):
                tokens[n] = meanings[place]
                n += one
        first, starts[text] = starts[text], n
    return tokens
