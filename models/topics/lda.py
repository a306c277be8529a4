"""Latent Dirichlet allocation: the estimator, and the function over a corpus beneath it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from topicloom.models.arrays import Floats, Ints, owners
from topicloom.models.corpus import Corpus
from topicloom.models.jit import kernel
from topicloom.models.topics.fold_in import fold_in
from topicloom.models.topics.result import Topics
from topicloom.models.vectors import LANES, aligned_copy, aligned_zeros, load, splat, store, total


@dataclass
class LDA:
    n_topics: int = 50
    alpha: float = 0.1
    beta: float = 0.01
    seed: int = 0
    threads: int = 1

    def fit(self, documents: Iterable[Sequence[str]]) -> Self:
        self.topics = fit_lda(
            Corpus.from_documents(documents),
            self.n_topics,
            alpha=self.alpha,
            beta=self.beta,
            seed=self.seed,
            threads=self.threads,
        )
        self.vocabulary = self.topics.vocabulary
        self.topic_word, self.doc_topic = self.topics.topic_word, self.topics.doc_topic
        return self

    def transform(self, documents: Iterable[Sequence[str]]) -> Floats:
        corpus = Corpus.from_documents(documents).onto(self.vocabulary)
        return fold_in(corpus, self.topic_word, self.alpha)


def fit_lda(
    corpus: Corpus,
    n_topics: int = 50,
    *,
    alpha: float = 0.1,
    beta: float = 0.01,
    seed: int = 0,
    threads: int = 1,
    start: Floats | None = None,
) -> Topics:
    """`start` holds weights over the corpus's words for the first topics to begin from."""
    counts, prior = corpus.counts(), aligned_copy(np.full(n_topics, alpha))
    starts, words = counts.indptr.astype(np.int64), counts.indices.astype(np.int32)
    (n_documents, n_words), width, passes = counts.shape, len(prior), 60
    drawn = np.random.default_rng(seed).integers(n_topics, size=len(words))
    if start is not None and len(start):
        best = fold_in(corpus, start, alpha)[owners(starts)] * start.T[words]
        kept = (drawn < len(start)) & (best.max(axis=1) > 0)
        drawn[kept] = best.argmax(axis=1)[kept]
    shares, by_word, by_document = (
        aligned_zeros(n, width) for n in (len(words), n_words, n_documents)
    )
    shares[np.arange(len(words)), drawn] = 1
    np.add.at(by_word, (words, drawn), counts.data)
    np.add.at(by_document, (owners(starts), drawn), counts.data)
    for _ in range(passes):
        inverse = 1 / (by_word.sum(axis=0) + np.float32(beta * max(n_words, 1)))
        _sweep(
            starts,
            words,
            counts.data,
            shares,
            by_word,
            by_document,
            inverse,
            prior,
            beta,
            aligned_zeros(width),
        )
    by_topic = np.maximum(by_word[:, :n_topics].T, 0, order="C")
    topic_word, mixes = (
        by_topic + np.float32(beta),
        np.maximum(by_document[:, :n_topics], 0) + prior[0],
    )
    return Topics(
        corpus.vocabulary,
        topic_word / topic_word.sum(axis=1, keepdims=True),
        mixes / mixes.sum(axis=1, keepdims=True),
        by_topic.sum(axis=1),
        passes,
    )


@kernel
def _sweep(
    starts: Ints,
    words: Ints,
    counts: Floats,
    shares: Floats,
    by_word: Floats,
    by_document: Floats,
    inverse: Floats,
    prior: Floats,
    beta: float,
    weights: Floats,
) -> None:
    for document in range(len(by_document)):
        for pair in range(starts[document], starts[document + 1]):
            word, sums = words[pair], splat(0)
            for k in range(0, len(prior), LANES):
                own = load(shares, (pair, k))
                weight = (load(by_word, (word, k)) - own + beta) * load(inverse, k)
                weight *= load(by_document, (document, k)) - own + load(prior, k)
                store(weights, k, weight)
                sums += weight
            scale = np.float32(1) / total(sums)
            for k in range(0, len(prior), LANES):
                share = load(weights, k) * scale
                change = (share - load(shares, (pair, k))) * counts[pair]
                store(shares, (pair, k), share)
                store(by_word, (word, k), load(by_word, (word, k)) + change)
                store(by_document, (document, k), load(by_document, (document, k)) + change)
