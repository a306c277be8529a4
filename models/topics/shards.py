"""Fits of any size in bounded memory: shares are held for one shard of documents at a time.

Topics are found in the first shard and then refined by rounds over all of them. In each round a
shard's new counts replace an equal part of the last round's, as in stochastic CVB0.
"""

import math
from dataclasses import dataclass

import numpy as np

from topicloom.models.arrays import Floats, Ints
from topicloom.models.corpus import Corpus
from topicloom.models.topics.cvb0 import Resources, Shares, Update
from topicloom.models.topics.search import exploring, search, width_for
from topicloom.models.vectors import aligned_copy, aligned_zeros, padded

MOST_BYTES = 2**29  # for one fit's shares, were no word repeated in a document
BYTES_BESIDE_SHARES = 32  # for each token
LEAST_GAIN = 1e-3  # of a pass under the published update
LEAST_GAIN_OF_EPOCH = 3e-3
MOST_EPOCHS = 10


@dataclass(frozen=True)
class Counts:
    """Expected counts in units of a share, with a column for each topic."""

    by_word: Floats
    by_document: Floats
    passes: int


def infer(
    corpus: Corpus, n_topics: int, published: Update, start: Floats, resources: Resources
) -> Counts:
    needed = len(corpus.tokens) * (width_for(n_topics) + BYTES_BESIDE_SHARES)
    if needed > MOST_BYTES:
        # Smaller than a whole fit, to leave room for a second table of words.
        shards = _deal(corpus, math.ceil(2 * needed / MOST_BYTES), resources.random)
        return _infer_by_shards(corpus, shards, n_topics, published, start, resources)
    fit = search(corpus, n_topics, published, start, resources)
    fit.converge(published, LEAST_GAIN)
    return Counts(
        fit.by_word.compress(fit.live, axis=1),
        fit.by_document.compress(fit.live, axis=1),
        fit.passes,
    )


def _deal(corpus: Corpus, n_shards: int, random: np.random.Generator) -> list[Ints]:
    """The documents that have words, at random, in shards of about equal tokens."""
    lengths = np.diff(corpus.token_starts)
    documents = random.permutation(np.flatnonzero(lengths))
    shard = (np.cumsum(lengths[documents]) - 1) * n_shards // len(corpus.tokens)
    return np.split(documents, np.flatnonzero(np.diff(shard)) + 1)


def _infer_by_shards(
    corpus: Corpus,
    shards: list[Ints],
    n_topics: int,
    published: Update,
    start: Floats,
    resources: Resources,
) -> Counts:
    first = search(corpus.select(shards[0]), n_topics, published, start, resources)
    by_word, live = first.by_word, first.live
    del first
    by_word = aligned_copy(by_word.compress(live, axis=1))
    by_document = aligned_zeros(corpus.n_documents, padded(n_topics))
    live = np.arange(padded(n_topics)) < n_topics
    updates = [exploring(published)] * 2 + [published]

    def visit(documents: Ints) -> float:
        fit = Shares(corpus.select(documents), by_word, live, resources)
        earlier = by_document[documents]
        fit.by_document += earlier
        fit.sweep(published)
        fit.by_document -= earlier
        for update in updates:
            fit.sweep(update)
        by_document[documents] = fit.by_document
        return fit.score()

    scores: list[float] = []
    outgoing = np.empty_like(by_word)
    while len(scores) < 2 or (
        scores[-1] - scores[-2] > LEAST_GAIN_OF_EPOCH and len(scores) < MOST_EPOCHS
    ):
        np.divide(by_word, len(shards), out=outgoing)
        score = 0.0
        for documents in shards:
            by_word -= outgoing
            score += visit(documents) / len(shards)
        scores.append(score)
    passes = len(scores) * (len(updates) + 1)
    return Counts(by_word[:, :n_topics], by_document[:, :n_topics], passes)
