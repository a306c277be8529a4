import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from topicloom.models.evaluation.ranking import compare_rankers, ndcg, score_terms
from topicloom.models.ranking import published
from topicloom.models.ranking.opinions import Opinions, OverallScores, Remarks
from topicloom.models.ranking.ranks import rank_aspects
from topicloom.models.ranking.regression import domain_weights

NAMES = ["strap", "case", "flash", "zoom", "sensor"]
WEIGHTS = np.array([0.03, 0.09, 0.18, 0.28, 0.42])


def planted(n, seed=0, weights=WEIGHTS, liked=0.5, shift=0.0):
    """The aspect that is mentioned most matters least."""
    rng = np.random.default_rng(seed)
    felt = np.where(rng.random((n, 5)) < liked, 1.0, -1.0)
    mentioned = rng.random((n, 5)) < np.linspace(0.9, 0.3, 5)
    verdicts = felt @ weights + shift + rng.normal(0, 0.1, n)
    return Opinions(felt * mentioned, mentioned, verdicts, "ratings")


def table(ranking):
    return {line["aspect"]: line for line in ranking.lines}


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
    ranked = rank_aspects(NAMES, Opinions(felt, mentioned, verdicts, "ratings"), items)
    first = {item: ranking.lines[0]["aspect"] for item, ranking in ranked.items.items()}
    assert first == {"usual": "sensor", "odd": "strap", "small": "sensor"}
    small, usual = (table(ranked.items[item])["zoom"] for item in ("small", "usual"))
    assert small["high"] - small["low"] > 2 * (usual["high"] - usual["low"])


def test_what_matters_and_disappoints_is_to_be_fixed_first():
    opinions = planted(2000, liked=np.array([0.1, 0.9, 0.9, 0.2, 0.9]))
    lines = table(rank_aspects(NAMES, opinions, [None] * 2000).domain)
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
    ranked = rank_aspects(NAMES[:3], Opinions(felt, felt != 0, verdicts, "ratings"), items)
    for ranking in (ranked.domain, *ranked.items.values()):
        lines = table(ranking).values()
        assert round(sum(line["importance"] for line in lines), 6) in (0, 1)
        assert all(0 <= line["low"] <= line["importance"] <= line["high"] <= 1 for line in lines)


def test_ratings_that_ignore_the_aspects_bring_no_call_to_act():
    lines = table(rank_aspects(NAMES, planted(200, weights=np.zeros(5)), [None] * 200).domain)
    assert {line["advice"] for line in lines.values()} <= {"", "minor"}


def test_neutral_remarks_do_not_dilute_an_opinion():
    reviews, polarity = np.array([0, 0, 0, 1]), np.array([-0.9, 0, 0, 0])
    remarks = Remarks(reviews, np.zeros(4, int), polarity, np.ones(4))
    opinions = Opinions.of(remarks, 1, OverallScores(np.zeros(2), "text"))
    assert (opinions.felt.tolist(), opinions.mentioned.all()) == ([[-1], [0]], True)
