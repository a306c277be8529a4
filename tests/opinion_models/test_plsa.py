import numpy as np
import pytest
from scipy.sparse import csr_array

from topicloom.models.core.plsa import BackgroundModel, Priors, fit_plsa, fold_in

TOPICS = np.kron(np.eye(3), np.full(10, 0.1))
COMMON = np.full(30, 1 / 30)


@pytest.fixture(scope="module")
def planted():
    rng = np.random.default_rng(0)
    mixes = rng.dirichlet([0.2] * 3, 200)
    return mixes, csr_array(rng.multinomial(80, 0.3 * COMMON + 0.7 * mixes @ TOPICS))


def test_priors_place_the_planted_topics_and_decay_to_their_mass(planted):
    mixes, counts = planted
    priors = Priors(TOPICS[:2] * (np.arange(30) % 10 < 8), counts.sum(), decay=0.9)
    fit = fit_plsa(counts, 3, background=BackgroundModel(COMMON, 0.3), priors=priors)
    assert fit.topic_word.reshape(3, 3, 10).sum(axis=2).diagonal().min() > 0.85
    assert (fit.doc_topic.argmax(axis=1) == mixes.argmax(axis=1)).mean() > 0.85
    assert (fit.strengths <= fit.mass).all() and fit.strengths[2] == 0


def test_one_step_is_the_published_update(planted):
    counts, wanted = planted[1].toarray(), np.eye(30)[[0, 10, 20]]
    start = 0.9 * wanted + 0.1 * COMMON
    shares = counts[:, None] * 0.7 * start / 3 / (0.3 * COMMON + 0.7 * start.mean(axis=0))
    fit = fit_plsa(
        planted[1],
        3,
        background=BackgroundModel(COMMON, 0.3),
        priors=Priors(wanted, 50),
        max_steps=1,
    )
    words = shares.sum(axis=0) + 50 * wanted
    assert fit.topic_word == pytest.approx(words / words.sum(axis=1, keepdims=True))
    assert fit.doc_topic == pytest.approx(shares.sum(axis=2) / shares.sum(axis=(1, 2))[:, None])


def test_likelihood_never_falls_without_priors(planted):
    history = fit_plsa(planted[1], 4).log_likelihoods
    assert len(history) > 5 and (np.diff(history) > -1e-6).all()


def test_other_documents_fold_in(planted):
    mixes, counts = planted
    assert np.abs(fold_in(counts, TOPICS, BackgroundModel(COMMON, 0.3)) - mixes).mean() < 0.05


@pytest.mark.parametrize("rows", [np.zeros((0, 3)), np.zeros((2, 3)), [[0, 2, 0], [0, 0, 0]]])
def test_degenerate_counts_give_distributions(rows):
    fit = fit_plsa(csr_array(np.array(rows)), 2, priors=Priors(np.eye(3)[:1], 5, decay=0.9))
    assert np.allclose(fit.topic_word.sum(axis=1), 1) and np.allclose(fit.doc_topic.sum(axis=1), 1)


def test_an_empty_prior_is_refused(planted):
    with pytest.raises(ValueError, match="topic 0 holds no words"):
        fit_plsa(planted[1], 2, priors=Priors(np.zeros((1, 30)), 1))
