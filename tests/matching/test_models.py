import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicloom.models.evaluation.matching import accuracies, compare_matchers
from topicloom.models.matching import published
from topicloom.models.matching.inputs import UNKNOWN, UNLISTED, Catalogue, Examples
from topicloom.models.matching.terms import terms_of
from topicloom.models.matching.training import fit_matcher
from topicloom.models.text.words import folded_words


def catalogue(*names, attributes=None, domains=None):
    return Catalogue(names, attributes or [""] * len(names), domains or [""] * len(names))


def examples(texts=(), objects=None):
    objects = [UNKNOWN] * len(texts) if objects is None else objects
    return Examples(list(texts), [""] * len(texts), np.array(objects, int))


@pytest.fixture(scope="module")
def inputs(places):
    ids = [place["id"] for place in places.objects]
    return (
        catalogue(
            *(place["name"] for place in places.objects),
            attributes=[place["attributes"]["city"] for place in places.objects],
        ),
        examples([r["text"] for r in places.known], [ids.index(r["item"]) for r in places.known]),
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Café d’Or", "CAFE DOR"),
        ("DSC-W710", "dsc w 710"),
        ("１６ＧＢ", "16 gb"),
        ("北京", "北 京"),
    ],
)
def test_spellings_of_a_name_agree(one, other):
    assert folded_words(one) == folded_words(other)


def test_a_pair_spans_neither_lines_nor_texts():
    assert np.diff(terms_of(["a b", "a\nb", "a", "b b b", ""]).starts).tolist() == [3, 2, 1, 2, 0]


def test_the_review_language_model_gives_the_patents_scores():
    def score(*generic):
        return published.rlm_weight(np.full(len(generic), 0.25), np.array(generic), 0.02).sum()

    assert score(2.03e-6, 4.8e-4, 4.35e-5, 4e-4) == pytest.approx(17.68, abs=0.01)
    assert score(4.35e-5, 4.8e-4, 3.7e-3) == pytest.approx(8.09, abs=0.01)


def test_the_review_language_model_deletes_each_reviews_own_words():
    names = terms_of(["thai"], pairs=False).tally(np.arange(1))
    weight = published.rlm(names, examples(["thai thai good", "thai bad"], [0, UNKNOWN]))
    assert weight == pytest.approx(np.log1p(0.002 / 0.998 / ((1 + 1) / (3 + 3))))


def test_the_baselines_too_choose_within_a_reviews_domain():
    listed = catalogue("Aurora", "Aurora", "Nox", domains=["lamp", "hotel", "lamp"])
    asked = Examples(["the aurora", "aurora", "zzz"], ["hotel", "lamp", ""], np.full(3, UNKNOWN))
    best = published.best_objects(published.tfidf, listed, asked, asked, True)
    assert best.tolist() == [1, 0, UNKNOWN]


def test_a_restaurant_called_food_fools_tfidf_alone():
    listed = catalogue("Food", "Casablanca North", "Casablanca South")
    language = examples(["the food was good"] * 50)
    text = ["the food at casablanca", "nothing in common"]
    best = {
        weigher: published.best_objects(weigher, listed, language, examples(text), True).tolist()
        for weigher in (published.tfidf, published.tfidf_plus, published.rlm)
    }
    assert list(best.values()) == [[0, UNKNOWN], [1, UNKNOWN], [1, UNKNOWN]]
    assert fit_matcher(listed, language).match(text, ["", ""]).objects[:, 0].tolist() == [
        1,
        UNKNOWN,
    ]


def test_an_objects_language_is_learned_and_an_unreviewed_one_is_found_by_name(places, inputs):
    texts = [places.review(3, False, True), places.review(35, True, False)]
    found = fit_matcher(*inputs).match([*texts, places.review(3, False, False)], [""] * 3)
    assert found.objects[:2, 0].tolist() == [3, 35]
    assert found.confidence[:2, 0].min() > 0.7
    assert found.confidence[2, 0] < 0.3


def test_branches_share_the_confidence_until_the_town_is_named():
    listed = catalogue("Zorba Grill", "Zorba Grill", attributes=["Ashby", "Dunmere"])
    found = fit_matcher(listed, examples()).match(["zorba grill", "zorba grill, dunmere"], ["", ""])
    assert found.confidence[0, 0] == found.confidence[0, 1] < 0.5
    assert found.objects[:, 0].tolist() == [0, 1]


def test_an_object_of_one_domain_is_no_candidate_in_another():
    matcher = fit_matcher(catalogue("Nova", "Nova", domains=["camera", "hotel"]), examples())
    found = matcher.match(["nova"] * 3, ["hotel", "phone", ""])
    assert found.objects[:, :2].tolist() == [[1, UNKNOWN], [UNKNOWN, UNKNOWN], [0, 1]]


def test_macro_accuracy_weighs_objects_alike():
    scores = accuracies(np.array([True, True, True, False]), np.array([7, 7, 7, 2]))
    assert scores == {"micro": 0.75, "macro": 0.5}


def test_the_default_beats_the_published_models_and_is_calibrated(inputs):
    scores = compare_matchers(*inputs)
    micro = {row["model"]: row["micro"] for row in scores["accuracy"] if row["words"] == "all"}
    assert micro.pop("profiles") > max(micro.values()) + 0.1
    for band in scores["calibration"]:
        assert band["reviews"] < 20 or abs(band["accuracy"] - band["mean_confidence"]) < 0.1


@pytest.mark.filterwarnings("error")
@given(st.data())
def test_any_text_gets_probabilities(data):
    texts = st.lists(st.text("ab é\n北1", max_size=8), min_size=1, max_size=5)
    names, reviews = data.draw(texts), data.draw(texts)
    objects = [data.draw(st.integers(UNLISTED, len(names) - 1)) for _ in reviews]
    matcher = fit_matcher(catalogue(*names), examples(reviews, objects))
    found = matcher.match(reviews, [""] * len(reviews))
    assert ((found.confidence > 0) == (found.objects != UNKNOWN)).all()
    assert (found.confidence.sum(1) <= 1 + 1e-9).all()


def test_a_common_town_still_decides_in_a_large_catalogue():
    names = ["Zorba Grill", "Zorba Grill", *["Diner"] * 3000]
    listed = catalogue(*names, attributes=["Ashby", "Dunmere"] * 1501)
    found = fit_matcher(listed, examples()).match(["zorba grill in dunmere", "dunmere"], ["", ""])
    assert found.objects[0, 0] == 1
    assert found.objects[1, 0] % 2 == 1 and found.confidence[1, 0] < 0.1


def test_reviews_of_unlisted_items_teach_that_the_catalogue_has_gaps(places):
    listed = catalogue(places.objects[0]["name"])
    texts = [places.review(i % 2, i % 4 < 2, False) for i in range(200)]
    matcher = fit_matcher(listed, examples(texts, [0, UNLISTED] * 100))
    found = matcher.match([places.review(place, True, False) for place in (0, 1)], ["", ""])
    assert found.confidence[0, 0] > 0.9 > 0.5 > found.confidence[1, 0]
