from itertools import pairwise, product

import numpy as np
import pytest

from topicloom.models.opinions.published.htmm import learn_htmm, redrawing
from topicloom.models.opinions.published.htsm import HTSM, switching
from topicloom.models.opinions.published.markov import (
    ASPECT_CHANGES,
    BOTH_CHANGE,
    STAY,
    ReviewChains,
)
from topicloom.models.opinions.published.switches import switch_features
from topicloom.models.opinions.types import OpinionInputs
from topicloom.models.text.reviews import RawReview, tokenise_reviews


def infer(emissions, mix, moves, n_sentiments):
    """The review comes after an empty one."""
    n = len(emissions)
    chains = ReviewChains(emissions, np.zeros(n), np.array([0, 0, n]), n_sentiments)
    return chains.infer(np.array([mix, mix]), moves, transitions=True)


def check_against_paths(found, emissions, mix, matrices):
    """Returns each path with its posterior."""
    n, width = emissions.shape
    paths = {
        path: mix[path[0]]
        * np.prod(emissions[range(n), path])
        * np.prod([matrices[i][step] for i, step in enumerate(pairwise(path), 1)])
        for path in product(range(width), repeat=n)
    }
    total = sum(paths.values())
    topics, transitions = np.zeros((n, width)), np.zeros((width, width))
    for path, chance in paths.items():
        topics[range(n), path] += chance / total
        for step in pairwise(path):
            transitions[step] += chance / total
    assert found.log_likelihoods.sum() == pytest.approx(np.log(total))
    assert found.topics == pytest.approx(topics)
    assert found.transitions == pytest.approx(transitions)
    return {path: chance / total for path, chance in paths.items()}


@pytest.mark.parametrize(("n", "n_aspects"), [(1, 2), (2, 2), (4, 3)])
def test_htsm_equals_the_sum_over_paths(n, n_aspects):
    rng, width = np.random.default_rng(n), 2 * n_aspects
    emissions, mix = rng.random((n, width)), rng.dirichlet(np.ones(width))
    aspect, sentiment = rng.uniform(0.1, 0.9, (2, n))

    def move(a, b):
        if a % n_aspects == b % n_aspects:
            return STAY if a == b else None
        return ASPECT_CHANGES if a // n_aspects == b // n_aspects else BOTH_CHANGE

    def matrix(h, g):
        weights = {BOTH_CHANGE: g * h * mix, ASPECT_CHANGES: (1 - g) * h * mix, None: 0 * mix}
        weights[STAY] = np.full(width, (1 - g) * (1 - h))
        rows = np.array([[weights[move(a, b)][b] for b in range(width)] for a in range(width)])
        return rows / rows.sum(axis=1, keepdims=True)

    moves = switching(np.log(aspect / (1 - aspect)), np.log(sentiment / (1 - sentiment)))
    found = infer(emissions, mix, moves, 2)
    paths = check_against_paths(found, emissions, mix, list(map(matrix, aspect, sentiment)))
    made, drawn = np.zeros((n, 4)), np.zeros(width)
    for path, chance in paths.items():
        drawn[path[0]] += chance
        for i, (a, b) in enumerate(pairwise(path) if chance else (), 1):
            made[i, move(a, b)] += chance
            drawn[b] += chance * (a != b)
    assert found.moves == pytest.approx(made) and found.drawn[1] == pytest.approx(drawn)


def test_htmm_equals_the_sum_over_paths():
    rng = np.random.default_rng(0)
    emissions, mix = rng.random((4, 3)), rng.dirichlet(np.ones(3))
    found = infer(emissions, mix, redrawing(0.3, 4), 1)
    matrix = 0.3 * mix + 0.7 * np.eye(3)
    paths = check_against_paths(found, emissions, mix, [matrix] * 4)
    stays = sum(
        p * 0.7 / matrix[a, b] for path, p in paths.items() for a, b in pairwise(path) if a == b
    )
    assert found.moves[:, STAY].sum() == pytest.approx(stays)
    assert found.drawn.sum() == pytest.approx(4 - stays)


def test_htmm_climbs_and_finds_the_planted_chance_of_a_redraw(study_of):
    rng, reviews = np.random.default_rng(0), []
    for _ in range(40):
        topics = rng.integers(3, size=60)[np.cumsum(rng.random(60) < 0.3) % 60]
        reviews.append([" ".join(f"w{k}{j}" for j in rng.integers(5, size=4)) for k in topics])
    seeds = {f"topic {k}": [f"w{k}0"] for k in range(3)}
    learned, epsilon = learn_htmm(study_of(reviews, 3, aspect_seeds=seeds))
    assert (np.diff(learned.objectives) > -1e-6).all()
    assert epsilon == pytest.approx(0.3, abs=0.06)


def test_switch_features(study_of):
    study = study_of([["good lens", "good lens lens cap", "not bad strap"], ["cap"]], 2)
    aspect, sentiment = switch_features(study.sentences, study.word_signs)
    cosine = 3 / np.sqrt(2 * 6)
    assert aspect[1:3] == pytest.approx(
        np.array([[1, cosine, -0.5, 1 / 3, -1], [1, 0, 0.5, 2 / 3, 0]])
    )
    assert sentiment[1:3] == pytest.approx(
        np.array([[1, cosine, -1, -1, -1, 1, -1], [1, 0, -1, 1, 0, 0, 1]])
    )


def test_pros_and_cons_teach_htsm_words_that_no_seed_list_has():
    rng = np.random.default_rng(0)
    parts = ["lens", "strap", "flash", "grip"]
    reviews = [
        RawReview(pros=f"Zorp {a}.", cons=f"Blick {b}.") for a, b in rng.choice(parts, (60, 2))
    ]
    fit = HTSM.fit(OpinionInputs(tokenise_reviews(reviews), 3))
    assert fit.labels.polarity.tolist() == [1, -1] * 60
    assert fit.parameters["sentiment_switch"][0] > 0
    later = tokenise_reviews([RawReview(text="Blick lens."), RawReview(text="Zorp lens.")])
    assert HTSM.label(fit.parameters, later).polarity == pytest.approx([-1, 1], abs=0.05)
