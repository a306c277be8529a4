"""Each quick way gives what the plain way does."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import random_array

from topicloom.models.core.corpus import Corpus
from topicloom.models.core.logistic import fit_logistic, fit_wide
from topicloom.models.text.terms import distance_from, listed_in


@pytest.mark.parametrize("seed", range(3))
def test_the_wide_regression_finds_the_same_optimum(seed):
    rng = np.random.default_rng(seed)
    features = random_array((40, 300), density=0.05, format="csr", random_state=rng)
    targets, weights = rng.random(40) < 0.7, rng.random(40) * 3
    expected = fit_logistic(features, targets * 1.0, l2=0.03, weights=weights)
    assert fit_wide(features, targets, weights, 0.03, 60) == pytest.approx(expected, abs=0.005)


@given(st.lists(st.lists(st.booleans())))
def test_distances_count_from_the_last_mark_in_the_sentence(sentences):
    corpus = Corpus.from_documents([["word"] * len(marks) for marks in sentences])
    expected = [
        min((i - j for j in range(i) if marks[j]), default=0)
        for marks in sentences
        for i in range(len(marks))
    ]
    marked = np.array([mark for marks in sentences for mark in marks], bool)
    assert distance_from(corpus, marked).tolist() == expected


@given(st.sets(st.integers(0, 120).map(str) | st.just("") | st.just("z"), max_size=12))
def test_few_words_are_found_as_many_are(words):
    corpus = Corpus.from_documents([list(map(str, range(100)))])
    assert listed_in(corpus, words).tolist() == [word in words for word in corpus.vocabulary]
