from dataclasses import replace

import numpy as np
import pytest

from topicloom.models.evaluation.opinions.comparison import ModelComparison
from topicloom.models.evaluation.opinions.intrusion import intrusions
from topicloom.models.evaluation.opinions.measures import precision_at, sentiment_scores
from topicloom.models.opinions.published.asum import ASUM
from topicloom.models.opinions.published.htsm import HTSM
from topicloom.models.opinions.published.maxent import sentiment_chances
from topicloom.models.opinions.published.sas import ME_SAS
from topicloom.models.opinions.published.sentences import SeededText, TermSentences
from topicloom.models.opinions.registry import OPINION_MODELS
from topicloom.models.opinions.types import Aspect, OpinionInputs
from topicloom.models.text.reviews import RawReview, tokenise_reviews


def aspect(words, name=None):
    return Aspect(tuple((word, 1.0) for word in words), name=name)


def test_sentiment_scores():
    truth = np.array([1, 1, 1, -1, 0])
    assert sentiment_scores(truth, np.array([1, 0.2, -1, -1, 1])) == pytest.approx((11 / 15, 0.75))
    assert sentiment_scores(truth, np.zeros(5))[1] == 0.5
    assert sentiment_scores(truth[:3], np.ones(3)) is None


def test_precision_goes_by_name_and_otherwise_by_the_best_pairing():
    aspects = [aspect("axb", "first"), aspect("cdy"), aspect("abz")]
    judged = {"first": "ab", "second": "cd"}
    assert precision_at(2, aspects, judged) == 0.75
    assert precision_at(2, aspects, judged, ignored="x") == 1
    assert precision_at(2, aspects[1:2], judged) == 0.5
    assert precision_at(2, [], judged) == 0


def test_each_intruder_is_of_its_kind():
    aspects = [aspect(f"{k}-{rank:02}" for rank in range(30)) for k in "abc"]
    questions = intrusions(aspects, 5, seed=0)
    assert len(questions) == 3
    for question in questions:
        same, other = question.words[question.from_same], question.words[question.from_other]
        assert sorted(set(question.words) - {same, other}) == [f"{same[0]}-0{i}" for i in range(4)]
        assert int(same[2:]) >= 20 and other[0] != same[0] and int(other[2:]) < 4


@pytest.mark.parametrize("name", ["slda", "asum", "jst", "tsm", "htmm", "sas"])
def test_the_chances_of_a_next_word_sum_to_one(name, plant):
    """Otherwise perplexities could not be compared. HTSM's switches read the sentence scored."""
    method, planted = OPINION_MODELS[name].method, plant(30, seed=0)
    parameters = method.fit(OpinionInputs(planted.text, 3, planted.seeds)).parameters
    words = parameters["vocabulary"].tolist()
    text = tokenise_reviews([RawReview(tokens=[["battery", "good"], [word]]) for word in words])
    sentences = TermSentences.of(text, text.lemmas.onto(words))
    mixes = method.read(parameters, sentences.keep(sentences.first_halves())).mixes
    assert np.exp(method.score(parameters, sentences, mixes)[1::2]).sum() == pytest.approx(1, 1e-4)


def test_a_model_of_planted_text_is_less_perplexed_than_word_frequencies(plant):
    planted = plant(150, seed=0)
    comparison = ModelComparison(OpinionInputs(planted.text, 3, planted.seeds))
    found = comparison.measure(ASUM, comparison.training(1, 3))
    plain = comparison.baselines()["word frequencies"]["perplexity"]
    assert found["perplexity_refitted"] < found["perplexity"] < 0.6 * plain


def test_held_out_sections_do_not_give_the_answer_away():
    words = np.random.default_rng(0).choice(["lens", "strap", "flash", "grip", "dial"], (300, 2))
    text = tokenise_reviews([RawReview(pros=pros, cons=cons) for pros, cons in words])
    comparison = ModelComparison(OpinionInputs(text, 2))
    assert comparison.measure(HTSM, comparison.training(1, 2))["pros_cons_f1"] < 0.7


def test_asum_finds_that_cold_praises_beer_and_faults_pizza():
    pleased = "Good cold beer pint. Nice cold beer tap. Good hot pizza slice. Nice hot pizza crust."
    cross = "Bad warm beer pint. Poor warm beer tap. Bad cold pizza slice. Poor cold pizza crust."
    text = tokenise_reviews([RawReview(text=review) for review in [pleased, cross] * 30])
    inputs = OpinionInputs(text, 2, {"drink": ["beer"], "food": ["pizza"]})
    for given in (inputs, replace(inputs, aspect_seeds={})):
        found = {
            a.words[0][0]: (a.praise[0][0], a.complaint[0][0]) for a in ASUM.fit(given).aspects
        }
        assert found == {"beer": ("cold", "warm"), "pizza": ("hot", "cold")}


def test_the_max_ent_switch_generalises_from_context(plant):
    """No lexicon has "crisp", but it stands where sentiment words do."""
    planted = plant(100, seed=0)
    text = tokenise_reviews([RawReview(text=r) for r in [*planted.reviews, "The visor is crisp."]])
    inputs = OpinionInputs(text, 3, planted.seeds)
    visor, crisp = sentiment_chances(SeededText.of(inputs))[-2:]
    assert visor < 0.1 and crisp > 0.5
    power = ME_SAS.fit(inputs).aspects[0]
    assert not {word for word, _ in power.words[:12]} & {"good", "bad", "poor", "excellent"}
    assert {word for word, _ in power.sentiment[:5]} >= {"good", "bad", "poor", "excellent"}
