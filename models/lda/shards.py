"""Fits of any size in bounded memory: shares are held for one shard of documents at a time.

Topics are found in a sample and refined by epochs over all shards. As in stochastic CVB0 (Foulds
et al., 2013) the counts of earlier shards fade; a last epoch counts every shard exactly once.
"""

import math
from dataclasses import dataclass

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.vectors import aligned_copy, aligned_zeros, padded
from topicloom.models.lda.cvb0 import Resources, Shares, Update
from topicloom.models.lda.search import exploring, search, width_for

MOST_BYTES = 2**29  # for one fit's shares, were no word repeated in a document
BYTES_BESIDE_SHARES = 32  # for each token


@dataclass(frozen=True)
class ExpectedCounts:
    """Expected counts in units of a share, with a column for each topic."""

    by_word: Floats  # (words, topics)
    by_document: Floats  # (documents, topics)
    passes: int


def infer(corpus: Corpus, n_topics: int, published: Update, resources: Resources) -> ExpectedCounts:
    needed = len(corpus.tokens) * (width_for(n_topics, resources.params) + BYTES_BESIDE_SHARES)
    if needed > MOST_BYTES:
        # Smaller than a whole fit, to leave room for a second table of words.
        shards = _deal(corpus, math.ceil(2 * needed / MOST_BYTES), resources.random)
        return _infer_by_shards(corpus, shards, n_topics, published, resources)
    fit = search(corpus, n_topics, published, resources)
    fit.converge(published)
    return ExpectedCounts(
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
    resources: Resources,
) -> ExpectedCounts:
    first = search(corpus.select(np.concatenate(shards[-2:])), n_topics, published, resources)
    by_word, live = first.by_word, first.live
    del first  # its shares fill the budget
    by_word = aligned_copy(by_word.compress(live, axis=1))
    by_document = aligned_zeros(corpus.n_documents, padded(n_topics))
    live = np.arange(padded(n_topics)) < n_topics
    params = resources.params
    updates = [exploring(published, params)] * 2 + [published]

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
    for _ in range(params.most_epochs):
        scores.append(0)
        for documents in shards:
            by_word *= np.float32(1 - 1 / min(params.shards_remembered, len(shards) + 1))
            scores[-1] += visit(documents) / len(shards)
        if len(scores) > 1 and scores[-1] - scores[-2] < params.least_gain_of_epoch:
            break
    outgoing = by_word / np.float32(len(shards))
    for documents in shards:
        by_word -= outgoing
        visit(documents)
    passes = (len(scores) + 1) * (len(updates) + 1)
    return ExpectedCounts(by_word[:, :n_topics], by_document[:, :n_topics], passes)
