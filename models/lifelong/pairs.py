"""Which words share sentences: in the domain at hand, and in the earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.corpus import Corpus
from topicloom.models.lifelong.evidence import EarlierDomain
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
        present = sentences.counts()[:, chosen].sign()
        together = (present.T @ present).toarray(order="C")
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
    return np.array([index.get(word, -1) for word in words], np.int64)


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
        upper, masses = np.zeros(size * size, np.float32), np.zeros((len(counted), size))
        weights, totals = np.zeros((2, len(counted)))
        for i, source in enumerate(counted):
            evidence = source.evidence
            weights[i] = (
                min(source.likeness / PARAMS.alike, PARAMS.likeness_cap) ** PARAMS.likeness_power
            )
            weights[i] *= min(1, PARAMS.full_sentences / evidence.n_sentences)
            here = places(evidence.words, index) % size
            first, second = here[evidence.pairs[:, 0]], here[evidence.pairs[:, 1]]
            counts = evidence.pairs[:, 2].astype(np.float32)
            np.add.at(upper, first * size + second, counts * np.float32(weights[i]))
            masses[i] = np.bincount(first, counts, size) + np.bincount(second, counts, size)
            totals[i] = masses[i].sum()
        together, masses = upper.reshape(size, size)[:-1, :-1], masses[:, :-1]
        by_chance = ((masses.T * (weights / totals)) @ masses).astype(np.float32)
        shares = weights @ masses / (weights @ totals + 1e-9)
        return cls(together + together.T, by_chance, shares, float(1 - 1 / (1 + weights.sum())))

    @cached_property
    def lift(self) -> Floats:
        """How many times more often than by chance; near 1 where little was seen."""
        return (self.together + 1) / (self.by_chance + 1)
