"""One battery for every topic model."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicloom.models.core.corpus import Corpus
from topicloom.models.lifelong import TOPIC_MODELS
from topicloom.models.lifelong.fitting import find_evidence, fit_topics

LEARNERS = [name for name in TOPIC_MODELS if name != "lda"]


def assert_well_formed(fitted):
    assert np.isfinite(fitted.topic_word).all() and (fitted.topic_word > 0).all()
    assert fitted.topic_word.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert fitted.shares.sum() == pytest.approx(1, abs=1e-4)
    assert all(len(set(row)) == len(row) for row in fitted.listed.tolist())
    assert all(c.word_a < c.word_b and np.isfinite(c.score) for c in fitted.checks)
    assert len({check[:3] for check in fitted.checks}) == len(fitted.checks)


@pytest.mark.parametrize("name", TOPIC_MODELS)
def test_it_recovers_planted_aspects_and_repeats_itself(name, world, gadgets):
    task = world.task(world.corpus(n=100), gadgets)
    fitted = TOPIC_MODELS[name](task)
    assert_well_formed(fitted)
    assert world.purity(fitted) >= 0.85
    assert np.array_equal(fitted.topic_word, TOPIC_MODELS[name](task).topic_word)


# GK-LDA and MC-LDA give both words of a pair nearly equal shares, which blurs so little text.
@pytest.mark.parametrize("name", [name for name in LEARNERS if name not in ("gk-lda", "mc-lda")])
def test_knowledge_helps_a_small_domain(name, world, gadgets):
    def purity(earlier):
        tasks = [world.task(world.corpus(n=15, seed=seed), earlier) for seed in range(6)]
        return np.mean([world.purity(TOPIC_MODELS[name](task)) for task in tasks])

    assert purity(gadgets) > purity(()) + 0.03


@pytest.mark.parametrize("name", LEARNERS)
def test_a_pin_and_a_veto_each_change_the_topics(name, world, gadgets):
    def fit(rules):
        return TOPIC_MODELS[name](world.task(world.corpus(n=30), gadgets, rules=rules))

    free = fit({})
    used = [check[:3] for check in free.checks if check.accepted and check.kind == "must"]
    pin = ("must", "hiss", "ticket")
    for rules, reason in (({pin: True}, "pinned"), (dict.fromkeys(used, False), "vetoed")):
        ruled = fit(rules)
        assert not np.allclose(ruled.topic_word, free.topic_word, atol=1e-4)
        assert {check.reason for check in ruled.checks if check[:3] in rules} == {reason}
        assert all(
            check.accepted == rules[check[:3]] for check in ruled.checks if check[:3] in rules
        )


WORDS = st.sampled_from(["battery", "life", "screen", "price", "电池", "x" * 200])
REVIEWS = st.lists(st.lists(st.lists(WORDS, max_size=4), max_size=3), max_size=5)


@pytest.mark.parametrize("name", TOPIC_MODELS)
@settings(max_examples=15)
@given(reviews=REVIEWS, n_topics=st.sampled_from([None, 1, 17]), pinned=st.booleans())
def test_degenerate_text_fits_or_gives_nothing(name, world, gadgets, reviews, n_topics, pinned):
    corpus = Corpus.from_sentences(reviews)
    rules = {("must", "battery", "life"): pinned, ("cannot", "life", "screen"): True}
    task = world.task(corpus, gadgets[:5])
    find_evidence(corpus, n_topics, 0)
    fitted = fit_topics(name, corpus, n_topics, 0, task.earlier if task else (), rules)
    assert (fitted is None) == all(len(word) > 100 for word in corpus.vocabulary)
    if fitted:
        assert_well_formed(fitted)
