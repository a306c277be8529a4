"""Latent Dirichlet allocation of a corpus."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral, Real

import numpy as np

from topicloom.errors import UsageError
from topicloom.models.core.arrays import Floats
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.vectors import aligned_copy
from topicloom.models.lda.cvb0 import WHOLE, Resources, Shares, Update
from topicloom.models.lda.params import DEFAULTS, Params
from topicloom.models.lda.shards import ExpectedCounts, infer
from topicloom.models.topics.result import Topics

MOST_TOPICS = 5000
LEAST_PRIOR, MOST_PRIOR = 1e-9, 1e6  # beyond these, float32 weights vanish or swamp the counts


def fit_lda(
    corpus: Corpus,
    n_topics: int = 50,
    *,
    alpha: float = 0.1,
    beta: float = 0.01,
    seed: int = 0,
    threads: int = 1,
    params: Params = DEFAULTS,
) -> Topics:
    """Topics over the corpus's words. A corpus without tokens gives uniform ones of size 0."""
    n_words = len(corpus.vocabulary)
    _check("n_topics", n_topics, Integral, 1, MOST_TOPICS)
    _check("alpha", alpha, Real, LEAST_PRIOR, MOST_PRIOR)
    _check("beta", beta, Real, LEAST_PRIOR, MOST_PRIOR)
    _check("seed", seed, Integral, 0)
    _check("threads", threads, Integral, 1)

    if len(corpus.tokens):
        with ThreadPoolExecutor(threads) as pool:
            resources = Resources(np.random.default_rng(seed), pool, threads, params)
            counts = infer(corpus, int(n_topics), Update(alpha, beta), resources)
    else:
        counts = ExpectedCounts(
            np.zeros((n_words, n_topics)), np.zeros((corpus.n_documents, n_topics)), 0
        )
    sizes = np.maximum(counts.by_document.sum(axis=0, dtype=np.float64), 0) / WHOLE
    topic_word, doc_topic = _smoothed(counts.by_word.T, beta), _smoothed(counts.by_document, alpha)
    return Topics(corpus.vocabulary, topic_word, doc_topic, sizes, counts.passes)


def count_under(
    corpus: Corpus,
    prior: Floats,
    update: Update,
    passes: int,
    adjust: Callable[[Floats], None] = lambda _: None,
) -> Floats:
    """Expected (words, topics) counts, with the `prior` counts of that shape among them.

    The topics are the prior's, so there is no search. `adjust` may edit the counts after each pass.
    """
    by_word, n_topics = aligned_copy(prior * WHOLE), prior.shape[1]
    with ThreadPoolExecutor(1) as pool:
        resources = Resources(np.random.default_rng(0), pool, 1)
        fit = Shares(corpus, by_word, np.arange(by_word.shape[1]) < n_topics, resources)
        for _ in range(passes):
            fit.sweep(update)
            adjust(by_word[:, :n_topics])
    return np.maximum(by_word[:, :n_topics], 0) / np.float32(WHOLE)


def _smoothed(counts: Floats, prior: float) -> Floats:
    """Each row with its prior added, summing to 1."""
    rows: Floats = np.maximum(counts, 0, order="C", dtype=np.float32)
    rows += np.float32(prior * WHOLE)
    rows /= rows.sum(axis=1, keepdims=True)
    return rows


def _check(name: str, value: float, kind: type, least: float, most: float = np.inf) -> None:
    if not (isinstance(value, kind) and least <= value <= most):
        noun = "a whole number" if kind is Integral else "a number"
        bounds = f"from {least:g} to {most:g}" if most < np.inf else f"of at least {least:g}"
        raise UsageError(f"{name} must be {noun} {bounds}, not {value!r}")
