from math import log

import numpy as np
import pytest

from topicloom.models.core.corpus import Corpus
from topicloom.models.topics.quality import diversity, npmi, perplexity, umass
from topicloom.models.topics.result import top_indices

CORPUS = Corpus.from_documents([["a", "b", "a", "e"], ["a", "b", "c", "e"], ["a", "e"], ["d", "e"]])


def test_npmi_counts_documents():
    scores = npmi([["a", "b"], ["a", "d"], ["a", "e"], ["a", "b", "d"]], CORPUS)
    together = log((2 / 4) / (3 / 4 * 2 / 4)) / -log(2 / 4)
    assert scores == pytest.approx([together, -1, 0, (together - 2) / 3])
    assert npmi([["a", "b"]], Corpus.from_documents([["a", "b"]])).tolist() == [1]


def test_umass_divides_by_the_better_word():
    assert umass([["a", "b"], ["b", "a"]], CORPUS) == pytest.approx([log(3 / 3), log(3 / 2)])


@pytest.mark.parametrize("corpus", [CORPUS, Corpus.from_documents([]), Corpus.from_documents([[]])])
def test_scores_are_finite_whatever_is_missing(corpus):
    topics = [["a", "missing"], ["missing", "gone"], ["a"], []]
    assert npmi(topics, corpus).tolist() == [-1, -1, 0, 0]
    assert np.isfinite(umass(topics, corpus)).all()
    assert npmi([], corpus).size == 0


def test_perplexity_scores_the_odd_tokens_under_the_even_ones():
    assert perplexity(np.full((3, 5), 0.2), CORPUS) == pytest.approx(5)
    agreeing, clashing = (Corpus.from_documents([[], list(t)]).onto("ab") for t in ("aa", "ab"))
    assert perplexity(np.eye(2), agreeing, 0.5) == pytest.approx(2 / 1.5)
    assert perplexity(np.eye(2), clashing, 0.5) == pytest.approx(2 / 0.5)
    assert perplexity(np.eye(1), Corpus.from_documents([["a"], []])) is None


def test_diversity_is_the_share_of_distinct_words():
    assert diversity([["a", "b"], ["a", "c"]]) == 0.75
    assert diversity([]) == 0


def test_top_indices_agree_with_a_stable_sort():
    weights = np.random.default_rng(0).integers(5, size=(20, 30)).astype(float)
    for n in (0, 1, 10, 99):
        wanted = np.argsort(-weights, axis=1, kind="stable")[:, :n]
        np.testing.assert_array_equal(top_indices(weights, n), wanted)


def test_umass_agrees_with_sets_over_many_documents():
    random = np.random.default_rng(0)
    documents = [list(random.choice(list("abcdef"), random.integers(5))) for _ in range(200)]
    a, b = ({i for i, words in enumerate(documents) if word in words} for word in "ab")
    wanted = log((len(a & b) + 1) / len(a))
    assert umass([["a", "b"]], Corpus.from_documents(documents)) == pytest.approx([wanted])
