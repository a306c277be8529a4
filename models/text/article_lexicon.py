"""The tokens that a process has met, kept from job to job so that no word is read twice.

Their numbers depend on what came before, so no result may.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, chain, count, islice, pairwise
from operator import ne, not_

import numpy as np

from topicloom.models.core.arrays import Ints, runs_of, starts_of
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
MOST_TOKENS_A_LETTER = 3  # the normal form of one character has at most three
LETTERS_AT_ONCE = 2**17  # so that the scanner's arrays stay in the processor's cache
TRAITS = np.dtype(
    [
        ("head", "S16"),  # its first bytes
        ("term", np.int64),  # a hash
        ("is_mark", np.bool_),
        ("like_name", np.bool_),
        ("inflected", np.bool_),  # it is not spelled as its term, case apart
    ]
)


class _Meanings:
    """The tokens that each chunk of one language stands for."""

    def __init__(self) -> None:
        self.chunks, self.tokens, self.starts = Chunks(), array("I"), array("I", [0])

    def arrays(self) -> tuple[Ints, Ints]:
        return np.frombuffer(self.starts, np.uint32), np.frombuffer(self.tokens, np.uint32)


class Lexicon:
    def __init__(self) -> None:
        self.tokens: list[str] = []
        self.terms: list[str] = []
        self.spellings: list[str] = []
        self.traits = np.empty(0, TRAITS)
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._meanings: dict[Language, _Meanings] = defaultdict(_Meanings)
        self.numbered([GAP, FULL_STOP])
        self.describe_new()

    def size(self) -> int:
        return len(self._numbers) + sum(len(known.starts) for known in self._meanings.values())

    def numbered(self, tokens: Iterable[str]) -> list[int]:
        return list(map(self._numbers.__getitem__, tokens))

    def describe_new(self) -> None:
        """Extend the lists and `traits` to the tokens that have been numbered since."""
        new = list(islice(reversed(self._numbers), len(self._numbers) - len(self.tokens)))[::-1]
        if not new:
            return
        terms, spellings, traits = terms_of(new), spellings_of(new), np.empty(len(new), TRAITS)
        traits["head"] = [token.encode(errors="surrogatepass") for token in new]
        traits["term"] = list(map(hash, terms))
        traits["is_mark"], traits["like_name"] = list(map(not_, terms)), like_names(new)
        traits["inflected"] = list(map(ne, map(str.lower, terms), map(str.lower, spellings)))
        self.traits = np.concatenate([self.traits, traits])
        self.tokens += new
        self.terms += terms
        self.spellings += spellings

    def by_spelling(self, numbers: Ints) -> Ints:
        """In the order of their tokens. Only those that begin alike need be compared as strings."""
        heads = self.traits["head"][numbers]
        order = np.argsort(heads)
        numbers, alike = numbers[order], np.diff(runs_of(heads[order]))
        tied = np.repeat(alike > 1, alike)
        numbers[tied] = sorted(numbers[tied].tolist(), key=self.tokens.__getitem__)
        return numbers

    def read(self, language: Language, texts: Sequence[str]) -> Iterator[Ints]:
        """The numbers of each text's tokens, in a language that has spaces."""
        known, reader = self._meanings[language], reader_for(language)
        rounds = starts_of(list(map(len, texts)))[:-1] // LETTERS_AT_ONCE
        for first, last in pairwise([0, *(np.flatnonzero(np.diff(rounds)) + 1), len(texts)]):
            new, chunks, starts = known.chunks.cut(texts[first:last])
            meant = list(map(reader.chunk, new))
            ends = accumulate(map(len, meant), initial=len(known.tokens))
            known.starts.extend(islice(ends, 1, None))
            known.tokens.extend(self.numbered(chain.from_iterable(meant)))
            tokens = np.empty(MOST_TOKENS_A_LETTER * sum(map(len, texts[first:last])), np.uint32)
            _expand(chunks, starts, *known.arrays(), tokens)
            tokens = tokens[: starts[-1]].copy()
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
def _expand(chunks: Ints, starts: Ints, meaning_starts: Ints, meanings: Ints, tokens: Ints) -> None:
    """Write the chunks' tokens, and change `starts` from offsets among chunks to among those."""
    n, one, first = np.uint64(0), np.uint64(1), 0
    for text in range(1, len(starts)):
        for chunk in chunks[first : starts[text]]:
            for place in range(meaning_starts[chunk], meaning_starts[chunk + one]):
                tokens[n] = meanings[place]
                n += one
        first, starts[text] = starts[text], n
