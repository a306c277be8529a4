"""Which words share sentences: in the domain at hand, and in the earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Self

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.jit import kernel
from topicloom.models.lifelong.evidence import COUNT, EarlierDomain
from topicloom.models.lifelong.params import PARAMS


@dataclass(frozen=True)
class PairCounts:
    words: tuple[str, ...]
    frequencies: Floats  # the sentences that hold each word
    together: Floats  # (words, words): those that hold both; 0 on the diagonal
    n_sentences: int

    @classmethod
    def count(cls, sentences: Corpus, chosen: Ints) -> Self:
        """Among the chosen words, which are in order."""
        place = np.full(len(sentences.vocabulary), -1, np.int32)
        place[chosen] = np.arange(len(chosen))
        together = np.zeros((len(chosen), len(chosen)), np.float32)
        held, last_seen = np.full((2, len(chosen)), -1, np.int64)
        _count_pairs(
            place.take(sentences.tokens), sentences.token_starts, held, last_seen, together
        )
        frequencies = together.diagonal().copy()
        np.fill_diagonal(together, 0)
        words = tuple(sentences.vocabulary[i] for i in chosen)
        return cls(words, frequencies, together, sentences.n_documents)

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.words)}

    @cached_property
    def mass(self) -> Floats:
        """The pairs that each word is in; never 0."""
        return np.asarray(self.together.sum(axis=1) + 1)

    @cached_property
    def by_chance(self) -> Floats:
        """What `together` would be if words were paired at random."""
        return np.outer(self.mass, self.mass / self.mass.sum())


def commonest(sentences: Corpus, n: int) -> Ints:
    """The n most frequent words, in order of spelling."""
    return np.sort(np.argsort(-sentences.word_counts(), kind="stable")[:n])


def places(words: Sequence[str], index: dict[str, int]) -> Ints:
    """Each word's place in another vocabulary, or -1."""
    return np.fromiter(map(index.get, words, repeat(-1)), np.int64, len(words))


@dataclass(frozen=True)
class Pooled:
    """The earlier domains' counts of this domain's words, each weighted by its likeness."""

    together: Floats
    by_chance: Floats
    shares: Floats  # of all pairs, those that each word is in
    trust: float  # 0 with no like domain, 1/2 with one, and towards 1 with many

    @classmethod
    def of(cls, earlier: Sequence[EarlierDomain], index: dict[str, int]) -> Self:
        size = len(index) + 1  # the last row and column take the words that this domain lacks
        counted = [source for source in earlier if len(source.evidence.pairs)]
        upper, masses = np.zeros((size, size), np.float32), np.zeros((len(counted), size))
        weights, totals = np.zeros((2, len(counted)))
        for i, source in enumerate(counted):
            evidence = source.evidence
            weights[i] = (
                min(source.likeness / PARAMS.alike, PARAMS.likeness_cap) ** PARAMS.likeness_power
            )
            weights[i] *= min(1, PARAMS.full_sentences / evidence.n_sentences)
            here = places(evidence.words, index) % size
            pairs = np.require(evidence.pairs, COUNT, ["C", "W"])  # or numba would compile it anew
            _add_pairs(pairs, here, np.float32(weights[i]), upper, masses[i])
            totals[i] = masses[i].sum()
        together, masses = upper[:-1, :-1], masses[:, :-1]
        by_chance = ((masses.T * (weights / totals)) @ masses).astype(np.float32)
        shares = weights @ masses / (weights @ totals + 1e-9)
        return cls(together + together.T, by_chance, shares, float(1 - 1 / (1 + weights.sum())))

    @cached_property
    def lift(self) -> Floats:
        """How many times more often than by chance; near 1 where little was seen."""
        return (self.together + 1) / (self.by_chance + 1)


@kernel
def _count_pairs(tokens: Ints, starts: Ints, held: Ints, last_seen: Ints, together: Floats) -> None:
    """A token of -1 is passed over. `held` is room for the distinct words of one sentence."""
    for sentence in range(len(starts) - 1):
        n = 0
        for token in range(starts[sentence], starts[sentence + 1]):
            word = tokens[token]
            if word >= 0 and last_seen[word] != sentence:
                last_seen[word], held[n] = sentence, word
                n += 1
        for i in range(n):
            for j in range(n):
                together[held[i], held[j]] += 1


@kernel
def _add_pairs(pairs: Ints, here: Ints, weight: np.float32, upper: Floats, mass: Floats) -> None:
    for row in range(len(pairs)):
        first, second, count = here[pairs[row, 0]], here[pairs[row, 1]], np.float32(pairs[row, 2])
        upper[first, second] += count * weight
        mass[first] += count
        mass[second] += count
