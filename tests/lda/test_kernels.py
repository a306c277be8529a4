"""Each kernel against the same mathematics in plain NumPy."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

from topicloom import UsageError
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.vectors import aligned_zeros, padded
from topicloom.models.lda.cvb0 import WHOLE, Resources, Shares, Update
from topicloom.models.lda.fold_in import fold_in
from topicloom.models.lda.tiles import IN_FLIGHT, Tiles


def random_corpus(seed):
    random = np.random.default_rng(seed)
    lengths = random.integers(0, 30, random.integers(20, 70))
    return Corpus.from_documents([list(map(str, random.zipf(1.3, n) % 64)) for n in lengths])


@pytest.mark.parametrize("side", [4, 16])
@pytest.mark.parametrize("seed", range(5))
def test_tiles_hold_each_pair_once_and_a_round_shares_no_row(seed, side):
    corpus = random_corpus(seed)
    tiles, wanted = Tiles.of(corpus, side), corpus.counts()
    assert len(tiles.counts) == tiles.starts[-1] == wanted.nnz
    np.testing.assert_array_equal(wanted.toarray()[tiles.documents, tiles.words], tiles.counts)
    assert len(set(zip(tiles.documents, tiles.words, strict=True))) == wanted.nnz
    for first in range(0, side * side, side):
        bounds = list(pairwise(tiles.starts[first : first + side + 1]))
        for rows in (tiles.documents, tiles.words):
            of_tiles = [set(rows[start:end]) for start, end in bounds]
            assert sum(map(len, of_tiles)) == len(set().union(*of_tiles))


def tables(tiles, shares, corpus):
    by_word = np.zeros((len(corpus.vocabulary), shares.shape[1]))
    by_document = np.zeros((corpus.n_documents, shares.shape[1]))
    np.add.at(by_word, tiles.words, shares * tiles.counts[:, None])
    np.add.at(by_document, tiles.documents, shares * tiles.counts[:, None])
    return by_word, by_document


@pytest.mark.parametrize("update", [Update(0.1, 0.01), Update(0.3, 0.05, 2, repeats_out=True)])
@pytest.mark.parametrize("n_topics", [3, 16, 37])
def test_a_sweep_is_the_cvb0_update(n_topics, update):
    corpus, width = random_corpus(n_topics), padded(n_topics)
    live, n_words = np.arange(width) < n_topics, len(corpus.vocabulary)
    resources = Resources(np.random.default_rng(0), ThreadPoolExecutor(), threads=1)
    fit = Shares(corpus, aligned_zeros(n_words, width), live, resources)
    for _ in range(4):
        fit.sweep(update)
    tiles, shares = fit._tiles, fit._shares / WHOLE
    fit.sweep(update)

    chances, errors = np.empty(len(shares)), np.empty_like(shares)
    for tile, (start, end) in enumerate(pairwise(tiles.starts)):
        if tile % tiles.side == 0:
            sizes = tiles.counts @ shares + update.beta * n_words
        for first in range(start, end, IN_FLIGHT):
            flight = slice(first, min(first + IN_FLIGHT, end))
            by_word, by_document = tables(tiles, shares, corpus)
            own = shares[flight] * (tiles.counts[flight, None] if update.repeats_out else 1)
            weights = live * (by_word[tiles.words[flight]] - own + update.beta) / sizes
            weights *= by_document[tiles.documents[flight]] - own + update.alpha
            chances[flight] = weights.sum(axis=1)
            step = weights / chances[flight, None] - shares[flight]
            wanted = np.clip(shares[flight] + update.stride * step, 0, 1)
            shares[flight] = fit._shares[flight] / WHOLE  # go on from the kernel's own rounding
            errors[flight] = (shares[flight] - wanted) * WHOLE
    assert np.abs(errors).max() < 1.001
    assert abs(errors[:, live].mean()) < 0.05
    by_word, by_document = tables(tiles, fit._shares, corpus)
    np.testing.assert_array_equal(fit.by_word, by_word)
    np.testing.assert_array_equal(fit.by_document, by_document)
    np.testing.assert_array_equal(fit.sizes, by_word.sum(axis=0))
    assert fit.score() == pytest.approx(np.average(np.log(chances * WHOLE), weights=tiles.counts))


@pytest.mark.parametrize("n_topics", [1, 5, 16, 37])
def test_folding_in_is_smoothed_em_on_each_document_alone(n_topics):
    corpus = random_corpus(n_topics)
    topic_word = np.random.default_rng(0).dirichlet(np.full(len(corpus.vocabulary), 0.3), n_topics)
    counts, mixes = corpus.counts().toarray(), np.ones((corpus.n_documents, n_topics))
    for _ in range(50):
        mixes = 0.2 + mixes * ((counts / (mixes @ topic_word)) @ topic_word.T)
    found = fold_in(corpus, topic_word, 0.2)
    np.testing.assert_allclose(found, mixes / mixes.sum(axis=1, keepdims=True), atol=3e-3)
    np.testing.assert_array_equal(
        fold_in(corpus.select(np.array([7])), topic_word, 0.2), found[[7]]
    )


def test_folding_in_ignores_a_word_that_no_topic_has():
    corpus = Corpus.from_documents([["a", "c"] * 50, ["a"] * 50])
    first, second = fold_in(corpus.onto("abc"), np.array([[0.9, 0.1, 0], [0.1, 0.9, 0]]))
    np.testing.assert_allclose(first, second)
    with pytest.raises(UsageError, match="3 words and the corpus 2"):
        fold_in(corpus, np.eye(3))
