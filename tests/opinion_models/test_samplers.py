"""Each sampler against its posterior, enumerated from the model's joint distribution."""

from collections import Counter
from itertools import product
from math import lgamma

import numpy as np
import pytest
from scipy.special import softmax

from topicloom.models.opinions.published.asum import Asum
from topicloom.models.opinions.published.gibbs import SentenceSampler
from topicloom.models.opinions.published.jst import TokenSampler
from topicloom.models.opinions.published.sas import Sas, SwitchSampler

SWEEPS = 40_000


def polya(drawn, prior):
    """The log chance of a sequence under a Dirichlet-multinomial."""
    counts, total = Counter(drawn), sum(prior.values())
    if any(not prior[ball] for ball in counts):
        return -np.inf
    balls = sum(lgamma(prior[ball] + n) - lgamma(prior[ball]) for ball, n in counts.items())
    return balls + lgamma(total) - lgamma(total + counts.total())


def document_chance(topics, n_aspects, n_sentiments, alpha, gamma):
    aspects, sentiments = dict.fromkeys(range(n_aspects), alpha), range(n_sentiments)
    return polya([k // n_aspects for k in topics], dict.fromkeys(sentiments, gamma)) + sum(
        polya([k % n_aspects for k in topics if k // n_aspects == s], aspects) for s in sentiments
    )


def assert_samples(step, states, log_joint):
    states = list(states)
    exact = softmax([log_joint(state) for state in states])
    seen = Counter(step() for _ in range(SWEEPS))
    found = np.array([seen[state] for state in states]) / SWEEPS
    assert found[exact == 0].sum() == 0
    assert np.abs(found - exact).sum() / 2 < 0.035


@pytest.mark.parametrize(("n_sentiments", "n_aspects"), [(1, 3), (2, 2)])
@pytest.mark.parametrize("last", ["a b", "a b " * 15 + "b"], ids=["short", "long"])
def test_asum_and_sentence_lda(study_of, n_sentiments, n_aspects, last):
    lines = ["a a a good", "b b", "a c c", last]
    model = Asum(n_sentiments, alpha=0.4, beta=0.6, gamma=0.7)
    sampler = model.start(study_of([lines[:3], lines[3:]], n_aspects))

    def step():
        sampler.sweep(n_aspects, model.alpha, model.gamma)
        return tuple(sampler.topics.tolist())

    def log_joint(topics):
        shape = n_aspects, n_sentiments, 0.4, 0.7
        log = document_chance(topics[:3], *shape) + document_chance(topics[3:], *shape)
        for k in set(topics):
            words = " ".join(line for line, z in zip(lines, topics, strict=True) if z == k).split()
            log += polya(words, dict.fromkeys("abc", 0.6) | {"good": 0.6 * (k < n_aspects)})
        return log

    assert_samples(step, product(range(n_sentiments * n_aspects), repeat=4), log_joint)


def test_jst(study_of):
    words = ["a", "a", "good", "bad"]
    sampler = TokenSampler(study_of([["a a good"], ["bad"]], 2), beta=0.8)
    sampler.alpha = 0.5  # the default is too sparse to mix in a test

    def step():
        sampler.sweep()
        return tuple(sampler.topics.tolist())

    def log_joint(topics):
        log = sum(document_chance(part, 2, 2, 0.5, 1.0) for part in (topics[:3], topics[3:]))
        for k in set(topics):
            own, other = ("good", "bad") if k < 2 else ("bad", "good")
            prior = {"a": 0.8, own: 0.8 * 0.9, other: 0.8 * 0.05}
            log += polya([word for word, z in zip(words, topics, strict=True) if z == k], prior)
        return log

    assert_samples(step, product(range(4), repeat=4), log_joint)


@pytest.mark.parametrize("leanings", [None, np.array([0.2, 0.7, 0.5, 0.9, 0.3, 0.4, 0.6])])
def test_sas_and_me_sas(study_of, leanings):
    words, sentence = ["x", "x", "a", "a", "y", "a", "b"], [0, 0, 0, 0, 1, 1, 1]
    study = study_of([["x x a a", "y a b"]], 2, aspect_seeds={"set": ["x", "y"]})
    sampler = SwitchSampler(study, Sas(beta=0.5, gamma=0.4), leanings)

    def step():
        sampler.sweep()
        switches = sampler.sentences.draws[sampler.slots[:-1]] == sampler.tokens
        return (*sampler.sentences.topics.tolist(), *switches.tolist())

    def log_joint(state):
        topics, switches = state[:2], state[2:]
        if any(switch and word in "xy" for word, switch in zip(words, switches, strict=True)):
            return -np.inf
        log = document_chance(topics, 2, 1, 25, 1)
        if leanings is None:
            log += sum(polya(part, {0: 2.35, 1: 3.44}) for part in (switches[:4], switches[4:]))
        else:
            log += np.log(np.where(switches, leanings, 1 - leanings)).sum()
        for k in (0, 1):
            own = [i for i in range(7) if topics[sentence[i]] == k]
            about = [words[i] for i in own if not switches[i]]
            log += polya([words[i] for i in own if switches[i]], dict.fromkeys("abxy", 0.5))
            log += polya([word.replace("y", "x") for word in about], dict.fromkeys("abx", 0.5))
            log += polya([word for word in about if word in "xy"], dict.fromkeys("xy", 0.4))
        return log

    assert_samples(step, product(range(2), repeat=9), log_joint)


def test_tables_equal_a_recount_after_many_sweeps(study_of, plant):
    planted = plant(40, seed=1)
    reviews = [review.lower().split(".") for review in planted.reviews]
    sampler = SwitchSampler(study_of(reviews, 5, aspect_seeds=planted.seeds), Sas(), None)
    inner = sampler.sentences
    priors = inner.table[: len(inner.urns), :5] - inner.counts().T
    for _ in range(200):
        sampler.sweep()
    recounted = priors + inner.counts().T
    assert inner.table[: len(inner.urns), :5] == pytest.approx(recounted)
    for urn in set(inner.urns):
        assert inner.table[urn, :5] == pytest.approx(recounted[inner.urns == urn].sum(axis=0))


def test_a_topic_far_behind_in_a_long_sentence_catches_up():
    """The sentence's first 300 words favour topic 0 by 1e-900, and its last 400 favour topic 1."""
    priors = np.where((np.arange(700) < 300)[:, None] == np.array([True, False]), 1.0, 1e-3)
    text = np.arange(700), np.array([0, 700]), np.array([0, 1]), np.ones((1, 2), bool)
    sampler = SentenceSampler(*text, np.array([0]), priors, np.zeros(700, int), seed=0)
    sampler.sweep(2, alpha=0.1)
    assert sampler.topics.tolist() == [1]


def test_asum_leaves_out_sentences_with_seeds_of_both_signs(study_of):
    trained = Asum(sweeps=5)(study_of([["good lens", "good bad strap", "bad cap"]], 2))
    # bad, cap, good, lens, strap
    assert trained.counts.reshape(2, 2, 5).sum(axis=1).tolist() == [
        [0, 0, 1, 1, 0],
        [1, 1, 0, 0, 0],
    ]
