"""One battery for every registered model."""

import io
from dataclasses import astuple, replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from topicloom.models.core.links import VerifiedLinks, WordLink
from topicloom.models.opinions.registry import OPINION_MODELS
from topicloom.models.opinions.types import NO_ASPECT, OpinionInputs, sides
from topicloom.models.text.reviews import RawReview, tokenise_reviews

ODD_DOMAINS = {
    "no reviews": [],
    "stop words": ["It is the one.", "And so on", "..."],
    "one word": ["Battery"],
    "one seed": ["Good."],
    "both signs only": ["Good bad."],
    "all alike": ["The battery is good. The screen is bad."] * 20,
    "one huge sentence": [" ".join(f"part{i % 400}x" for i in range(900)) + ". Bad battery."],
    "other languages": ["Der Akku ist sehr gut.", "Батарея быстро садится.", "", "👍"],
}


@pytest.fixture(scope="module", params=OPINION_MODELS)
def model(request):
    return OPINION_MODELS[request.param]


@pytest.fixture(scope="module")
def fitted(model, plant):
    planted = plant(150, seed=0)
    inputs = OpinionInputs(planted.text, 3, planted.seeds)
    return SimpleNamespace(planted=planted, inputs=inputs, fit=model.fit(inputs))


def check_labels(labels, fit, text):
    assert (
        len(labels.aspects) == len(labels.confidence) == len(labels.polarity) == len(text.clauses)
    )
    assert len(labels.review_polarity) == len(text.texts)
    assert ((labels.aspects >= NO_ASPECT) & (labels.aspects < len(fit.aspects))).all()
    assert ((labels.confidence >= 0) & (labels.confidence <= 1)).all()
    assert (np.abs(labels.polarity) <= 1).all() and (np.abs(labels.review_polarity) <= 1).all()


def check_recovery(labels, fit, planted):
    check_labels(labels, fit, planted.text)
    names = np.array([*(aspect.name for aspect in fit.aspects), None])[labels.aspects]
    assert (names == planted.aspects).mean() > 0.9
    assert (np.sign(labels.polarity) == planted.signs).mean() > 0.85
    assert (np.sign(labels.review_polarity) == planted.leanings).mean() > 0.9


def test_planted_aspects_and_sentiment_are_recovered(fitted):
    check_recovery(fitted.fit.labels, fitted.fit, fitted.planted)
    for aspect, (name, words) in zip(
        fitted.fit.aspects, fitted.planted.words.items(), strict=False
    ):
        assert aspect.name == name
        assert len({word for word, _ in aspect.words[:8]} & set(words)) >= 5


def test_later_reviews_are_labelled_from_stored_arrays(model, fitted, plant):
    stored, later = io.BytesIO(), plant(60, seed=1)
    np.savez(stored, **fitted.fit.parameters)
    parameters = dict(np.load(io.BytesIO(stored.getvalue()), allow_pickle=False))
    check_recovery(model.label(parameters, later.text), fitted.fit, later)


def test_aspects_are_found_without_seeds(model, fitted):
    """Each aspect that a model finds is within a planted one."""
    fit = model.fit(replace(fitted.inputs, aspect_seeds={}, n_aspects=6))
    truth = fitted.planted.aspects[:, None] == np.array(list(fitted.planted.words))
    overlaps = (fit.labels.aspects == np.arange(len(fit.aspects))[:, None]) @ truth.astype(int)
    assert overlaps.max(axis=1).sum() > 0.85 * len(truth)
    assert overlaps[linear_sum_assignment(overlaps, maximize=True)].min() > 0
    assert all(aspect.words and aspect.name is None for aspect in fit.aspects)


def test_equal_inputs_give_equal_fits(model, fitted):
    again = model.fit(fitted.inputs)
    assert again.aspects == fitted.fit.aspects
    assert all(map(np.array_equal, astuple(again.labels), astuple(fitted.fit.labels)))


def test_a_must_link_widens_a_seed_set_unless_a_cannot_link_bars_it(model, plant):
    planted = plant(40, seed=2)
    must = (WordLink("battery", "dock", 0.9, False), WordLink("battery", "volt", 0.9, False))
    links = VerifiedLinks(must, (WordLink("plug", "volt", 0.9, False),))
    fit = model.fit(OpinionInputs(planted.text, 3, planted.seeds, links=links))
    power = fit.aspects[0]
    # The default credits knowledge only with words that it would not have found by itself.
    widened = dict(power.words) if model is OPINION_MODELS["facet"] else power.from_knowledge
    assert "dock" in widened and "volt" not in power.from_knowledge


@pytest.mark.parametrize("seeds", [{}, {"power": ["battery"], "absent": ["zebra"]}], ids=len)
@pytest.mark.parametrize("domain", ODD_DOMAINS)
def test_odd_domains_fit_and_label(model, fitted, domain, seeds):
    text = tokenise_reviews([RawReview(text=review) for review in ODD_DOMAINS[domain]])
    fit = model.fit(OpinionInputs(text, len(seeds) or 1, seeds))
    check_labels(fit.labels, fit, text)
    check_labels(model.label(fit.parameters, fitted.planted.text), fit, fitted.planted.text)
    check_labels(model.label(fitted.fit.parameters, text), fitted.fit, text)


def test_text_with_no_sentiment_word_gets_no_verdict(model, plant):
    rng, words = np.random.default_rng(0), plant(1, seed=0).words["power"]
    text = tokenise_reviews([RawReview(text=" ".join(rng.choice(words, 4))) for _ in range(40)])
    labels = model.fit(OpinionInputs(text, 2)).labels
    assert not sides(labels.polarity).any() and not sides(labels.review_polarity).any()
