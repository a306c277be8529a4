import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from topicloom.models.core.praise import MentionCounts, best_and_worst
from topicloom.models.evaluation.ranking import compare_rankers, ndcg, score_terms
from topicloom.models.ranking import published
from topicloom.models.ranking.advice import advise
from topicloom.models.ranking.effects import CountedTheme
from topicloom.models.ranking.opinions import AspectRemarks, Opinions, OverallScores
from topicloom.models.ranking.regression import domain_weights
from topicloom.models.ranking.types import AspectWeight
from topicloom.models.ranking.weighing import weigh_aspects

NAMES = ["strap", "case", "flash", "zoom", "sensor"]
WEIGHTS = np.array([0.03, 0.09, 0.18, 0.28, 0.42])


def planted(n, seed=0, weights=WEIGHTS, liked=0.5, shift=0.0):
    """The aspect that is mentioned most matters least."""
    rng = np.random.default_rng(seed)
    felt = np.where(rng.random((n, 5)) < liked, 1.0, -1.0)
    mentioned = rng.random((n, 5)) < np.linspace(0.9, 0.3, 5)
    verdicts = felt @ weights + shift + rng.normal(0, 0.1, n)
    return Opinions(felt * mentioned, mentioned, verdicts, "ratings")


def table(weights):
    return {weight.aspect: weight._asdict() for weight in weights}


def advised(opinions):
    weights = weigh_aspects(NAMES, opinions, [None] * len(opinions.felt)).of(None)
    counts = {
        name: MentionCounts(good + bad, good, bad, good + bad, bad)
        for name, felt in zip(NAMES, opinions.felt.T, strict=True)
        for good, bad in [(int(sum(felt > 0)), int(sum(felt < 0)))]
    }
    return {line["aspect"]: line for line in advise(weights, counts, [], len(opinions.felt)).lines}


def test_planted_weights_are_recovered_where_frequency_misleads():
    opinions = planted(1500)
    assert domain_weights(opinions).mean == pytest.approx(WEIGHTS, abs=0.03)
    assert np.corrcoef(published.probabilistic(opinions), WEIGHTS)[0, 1] > 0.98
    for baseline in (published.frequency, published.correlation, published.hybrid):
        assert np.corrcoef(baseline(opinions), WEIGHTS)[0, 1] < -0.8


def test_among_many_aspects_a_rare_one_seldom_comes_first_by_chance():
    def rare_one_leads(seed):
        rng = np.random.default_rng(seed)
        mentioned = rng.random((150, 12)) < np.repeat([0.5, 0.05], 6)
        felt = rng.choice([-1.0, 1.0], mentioned.shape) * mentioned
        verdicts = felt @ np.repeat([0.15, 0.02], 6) + rng.normal(0, 0.5, 150)
        return domain_weights(Opinions(felt, mentioned, verdicts, "ratings")).mean.argmax() >= 6

    assert np.mean([rare_one_leads(seed) for seed in range(100)]) < 0.1


def test_generous_raters_do_not_inflate_what_is_always_praised():
    opinions = planted(3000, liked=np.array([0.95, 0.5, 0.5, 0.5, 0.5]), shift=0.5)
    assert domain_weights(opinions).mean == pytest.approx(WEIGHTS, abs=0.03)


def test_the_intervals_cover_the_truth_as_often_as_they_claim():
    fits = [domain_weights(planted(150, seed)) for seed in range(100)]
    covered = [np.abs(fit.mean - WEIGHTS) < 1.96 * np.sqrt(fit.variance) for fit in fits]
    assert 0.91 < np.mean(covered) < 0.99


def test_an_item_departs_from_its_domain_only_with_evidence():
    parts = [planted(1500), planted(300, 1, WEIGHTS[::-1]), planted(6, 2), planted(2, 3)]
    felt, mentioned, verdicts = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("felt", "mentioned", "verdicts")
    )
    items = ["usual"] * 1500 + ["odd"] * 300 + ["small"] * 6 + ["tiny"] * 2
    ranked = weigh_aspects(NAMES, Opinions(felt, mentioned, verdicts, "ratings"), items)
    first = {item: weights[0].aspect for item, weights in ranked.weights.items() if item}
    assert first == {"usual": "sensor", "odd": "strap", "small": "sensor"}
    small, usual = (table(ranked.of(item))["zoom"] for item in ("small", "usual"))
    assert small["high"] - small["low"] > 2 * (usual["high"] - usual["low"])


def test_what_matters_and_disappoints_is_to_be_fixed_first():
    opinions = planted(2000, liked=np.array([0.1, 0.9, 0.9, 0.2, 0.9]))
    lines = advised(opinions)
    advice = [lines[name]["advice"] for name in ("zoom", "sensor", "strap")]
    assert advice == ["fix first", "keep", "minor"]
    complaining = (opinions.felt[:, 3] < 0).mean()
    assert lines["zoom"]["gain"] == pytest.approx(complaining * 4 * WEIGHTS[3], rel=0.15)


@pytest.mark.parametrize(
    ("ratings", "basis"),
    [([1, 5, np.nan], "ratings"), ([np.nan] * 3, "text"), ([5, 5, 5], "text")],
)
def test_text_stands_in_for_missing_or_uniform_ratings(ratings, basis):
    assert OverallScores.of(np.array(ratings, float), np.zeros(3)).basis == basis


def test_ndcg_by_hand():
    expected = (1 + 7 / 2) / (7 + 3 / np.log2(3) + 1 / 2)
    assert ndcg(["c", "x", "a", "b"], {"a": 3, "b": 2, "c": 1}, 3) == pytest.approx(expected)


def test_term_scores_by_hand():
    scores = score_terms(["a", "b"], ["a", "c", "d"])
    assert scores == pytest.approx({"found": 2, "precision": 0.5, "recall": 1 / 3, "f1": 0.4})


def test_the_comparison_favours_regression_over_frequency():
    rows = compare_rankers(NAMES, planted(600), {"sensor": 3, "zoom": 2, "flash": 1})
    by_model = {row["model"]: row for row in rows}
    assert by_model["regression"]["ndcg@5"] == by_model["yu"]["ndcg@5"] == 1
    assert by_model["frequency"]["ndcg@5"] < 0.6
    assert (
        by_model["regression"]["held_out_correlation"] > by_model["hybrid"]["held_out_correlation"]
    )


@pytest.mark.filterwarnings("error")
@given(st.data(), st.integers(1, 7))
def test_any_opinions_give_shares_within_their_intervals(data, n):
    felt = data.draw(arrays(float, (n, 3), elements=st.sampled_from([-1, 0, 0.5, 1])))
    verdicts = data.draw(arrays(float, n, elements=st.sampled_from([-1, 1, np.nan])))
    items = [data.draw(st.sampled_from(["a", "a", "a", None])) for _ in range(n)]
    ranked = weigh_aspects(NAMES[:3], Opinions(felt, felt != 0, verdicts, "ratings"), items)
    for ranking in ranked.weights.values():
        lines = table(ranking).values()
        assert round(sum(line["importance"] for line in lines), 6) in (0, 1)
        assert all(0 <= line["low"] <= line["importance"] <= line["high"] <= 1 for line in lines)


def test_ratings_that_ignore_the_aspects_bring_no_call_to_act():
    lines = advised(planted(200, weights=np.zeros(5)))
    assert {line["advice"] for line in lines.values()} <= {"", "minor"}


def test_neutral_remarks_do_not_dilute_an_opinion():
    reviews, polarity = np.array([0, 0, 0, 1]), np.array([-0.9, 0, 0, 0])
    remarks = AspectRemarks(reviews, np.zeros(4, int), polarity, np.ones(4))
    opinions = Opinions.of(remarks, 1, OverallScores(np.zeros(2), "text"))
    assert (opinions.felt.tolist(), opinions.mentioned.all()) == (
        [[pytest.approx(-0.9)], [0]],
        True,
    )


EVEN = [AspectWeight(name, 0.2, 0.2, 0.0, 0.5) for name in NAMES]
said = st.builds(
    lambda good, bad: MentionCounts(good + bad, good, bad, good + bad, bad),
    st.integers(0, 30),
    st.integers(0, 30),
)


@given(st.lists(said, min_size=5, max_size=5), st.sampled_from([8, 60]))
def test_best_worst_advice_and_satisfaction_never_disagree(counted, n_reviews):
    counts = dict(zip(NAMES, counted, strict=True))
    ranking = advise(EVEN, counts, [], n_reviews)
    best, worst = best_and_worst(counts, n_reviews)
    for line in ranking.lines:
        name, share = line["aspect"], counts[line["aspect"]].share
        assert line["satisfaction"] == (None if share is None else pytest.approx(2 * share - 1))
        if name == best or line["advice"] == "keep":
            assert share >= 0.75
        if name == worst or line["advice"] in ("fix first", "fix", "minor"):
            assert share < 0.75
    first = [line["aspect"] for line in ranking.lines if line["advice"] == "fix first"]
    assert first == ([ranking.fix_first["name"]] if worst else [])
    if n_reviews == 8:
        assert (best, worst, {line["advice"] for line in ranking.lines}) == (None, None, {""})


def test_a_plainly_disliked_aspect_gets_advice_before_its_weight_is_certain():
    counts = dict.fromkeys(NAMES, MentionCounts(10, 9, 1, 10, 1)) | {
        "zoom": MentionCounts(49, 6, 43, 30, 27)
    }
    assert advise(EVEN, counts, [], 60).fix_first["name"] == "zoom"


def test_a_fault_under_no_aspect_comes_first_if_it_costs_most():
    counts = dict.fromkeys(NAMES, MentionCounts(20, 10, 10, 20, 10))
    fault = CountedTheme(0, 9, "hinge snapped", None, -1, 80, {1: 80}, {1: 90, 4: 110})
    ranking = advise(EVEN, counts, [fault], 200)
    assert (ranking.fix_first["name"], ranking.fix_first["theme"]) == ("hinge snapped", 9)
    assert ranking.fix_first["gain"] == pytest.approx(0.4 * 2.75)
    assert "fix first" not in {line["advice"] for line in ranking.lines}
