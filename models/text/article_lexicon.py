"""The tokens that a process has met, kept from job to job so that no word is read twice.

Their numbers depend on what came before, so no result may.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, pairwise
from operator import ne, not_

import numpy as np

from topicloom.models.core.arrays import Ints, owners, runs_of, starts_of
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
from topicloom.models.text.numbering import Numbering

GAP_NUMBER, FULL_STOP_NUMBER = 0, 1
MOST_KEPT = 600_000  # tokens and chunks, about 60 MB; a year of one newspaper has 450,000
LETTERS_AT_ONCE = 2**17  # so that the scanner's arrays stay in the processor's cache
TRAITS = np.dtype(
    [
        ("head", np.uint64, 2),  # its first 16 bytes, as numbers in the same order
        ("term", np.int64),  # a hash
        ("is_mark", np.bool_),
        ("like_name", np.bool_),
        ("inflected", np.bool_),  # it is not spelled as its term, case apart
    ],
    align=True,
)


class _Growing:
    """An array that is extended, and has room to spare."""

    def __init__(self, first: np.ndarray) -> None:
        self.values = self._room = first

    def extend(self, more: np.ndarray | Sequence[object]) -> None:
        start, end = len(self.values), len(self.values) + len(more)
        if end > len(self._room):
            self._room = np.empty(end + end // 2, self.values.dtype)
            self._room[:start] = self.values
        self._room[start:end] = more
        self.values = self._room[:end]


class _Meanings:
    """The tokens that each chunk of one language stands for."""

    def __init__(self) -> None:
        self.chunks = Chunks()
        self.tokens = _Growing(np.zeros(0, np.uint32))
        self.starts = _Growing(np.zeros(1, np.uint32))


class Lexicon:
    def __init__(self) -> None:
        # Strings are picked from an array several times as fast as from a list.
        self._tokens, self._terms, self._spellings = (
            _Growing(np.empty(0, object)) for _ in range(3)
        )
        self._traits = _Growing(np.empty(0, TRAITS))
        self._numbering, self._undescribed = Numbering(), list[str]()
        self._meanings: dict[Language, _Meanings] = defaultdict(_Meanings)
        self.numbered([GAP, FULL_STOP])
        self.describe_new()

    def size(self) -> int:
        n_chunks = sum(len(known.starts.values) for known in self._meanings.values())
        return len(self._numbering) + n_chunks

    def numbered(self, tokens: Sequence[str]) -> Ints:
        hashes = np.fromiter(map(hash, tokens), np.int64, len(tokens))
        numbers, firsts = self._numbering.of(hashes.view(np.uint64))
        self._undescribed += map(tokens.__getitem__, firsts.tolist())
        return numbers

    def describe_new(self) -> None:
        """Extend the arrays to the tokens that have been numbered since."""
        new, self._undescribed = self._undescribed, []
        terms, spellings, traits = terms_of(new), spellings_of(new), np.empty(len(new), TRAITS)
        heads = np.array([token.encode("utf-8", "surrogatepass") for token in new], "S16")
        traits["head"] = heads.view(">u8").reshape(-1, 2)
        traits["term"] = np.fromiter(map(hash, terms), np.int64)
        traits["is_mark"], traits["like_name"] = list(map(not_, terms)), like_names(new)
        traits["inflected"] = list(map(ne, map(str.lower, terms), map(str.lower, spellings)))
        self._traits.extend(traits)
        self._tokens.extend(new)
        self._terms.extend(terms)
        self._spellings.extend(spellings)
        self.tokens, self.terms = self._tokens.values, self._terms.values
        self.spellings, self.traits = self._spellings.values, self._traits.values

    def by_spelling(self, numbers: Ints) -> Ints:
        """In the order of their tokens. Only those that begin alike need be compared as strings."""
        first, second = self.traits.take(numbers)["head"].T
        heads = _ranks(first) * len(numbers) + _ranks(second)
        order = np.argsort(heads)
        numbers, alike = numbers[order], np.diff(runs_of(heads[order]))
        tied = np.flatnonzero(np.repeat(alike > 1, alike))
        tokens = self.tokens.take(numbers[tied]).tolist()
        numbers[tied] = numbers[tied[sorted(range(len(tied)), key=tokens.__getitem__)]]
        return numbers

    def read(self, language: Language, texts: Sequence[str]) -> Iterator[Ints]:
        """The numbers of each text's tokens, in a language that has spaces."""
        known, reader = self._meanings[language], reader_for(language)
        rounds = starts_of(list(map(len, texts)))[:-1] // LETTERS_AT_ONCE
        for first, last in pairwise([0, *(np.flatnonzero(np.diff(rounds)) + 1), len(texts)]):
            new, chunks, starts = known.chunks.cut(texts[first:last])
            meant = list(map(reader.chunk, new))
            known.starts.extend(np.cumsum(list(map(len, meant))) + len(known.tokens.values))
            known.tokens.extend(self.numbered(list(chain.from_iterable(meant))))
            tokens = _expand(chunks, starts, known.starts.values, known.tokens.values)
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


def _ranks(values: Ints) -> Ints:
    """From 0, and equal for equal values."""
    order, ranks = np.argsort(values), np.empty(len(values), np.int64)
    ranks[order] = owners(runs_of(values[order]))
    return ranks


@kernel
def _expand(chunks: Ints, starts: Ints, meaning_starts: Ints, meanings: Ints) -> Ints:
    """The chunks' tokens. `starts` is changed from offsets among chunks to offsets among those."""
    n, one, first = np.uint64(0), np.uint64(1), 0
    for chunk in chunks:
        n += np.uint64(meaning_starts[chunk + one] - meaning_starts[chunk])
    tokens, n = np.empty(n, np.uint32), np.uint64(0)
    for text in range(1, len(starts)):
        for i in range(np.uint64(first), np.uint64(starts[text])):
            place, end = np.uint64(meaning_starts[chunks[i]]), meaning_starts[chunks[i] + one]
            if place + one == end:  # nearly always, and far quicker than the loop
                tokens[n] = meanings[place]
            else:
                for k in range(end - place):
                    tokens[n + k] = meanings[place + k]
            n += end - place
        first, starts[text] = starts[text], n
    return tokens
