from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicloom.models.core.links import VerifiedLinks, WordLink
from topicloom.models.opinions.facet import FACET
from topicloom.models.opinions.outline import name_aspects, outline
from topicloom.models.opinions.types import Aspect, OpinionInputs
from topicloom.models.text.reviews import RawReview

SEEDS = {"battery": ["battery"], "screen": ["screen"], "strap": ["strap"]}


@pytest.fixture(scope="module")
def inputs(read, watch_reviews):
    return OpinionInputs(read([review["text"] for review in watch_reviews()]), 3, SEEDS)


def words(aspect, n=4):
    return {word for word, _ in aspect.words[:n]}


def accuracy(names, labels, records):
    found = zip((names[k] for k in labels.aspects), np.sign(labels.polarity), strict=True)
    gold = (opinion for review in records for opinion in review["gold"])
    return np.mean([a == b for a, b in zip(found, gold, strict=True)])


@pytest.mark.parametrize("seeds", [SEEDS, {"screen": ["screen"]}, {}])
def test_planted_opinions_are_found_with_any_seeds_or_none(inputs, read, watch_reviews, seeds):
    ratings = np.array([review["rating"] for review in watch_reviews()], float)
    given_ = replace(inputs, aspect_seeds=seeds, n_aspects=8, ratings=ratings)
    fit = FACET.fit(given_)
    names = outline(given_, fit, {}).names
    assert sorted(names) == ["battery", "screen", "strap"]
    assert words(fit.aspects[names.index("strap")]) == {"strap", "buckle", "wrist", "leather"}
    assert accuracy(names, fit.labels, watch_reviews()) > 0.95
    later = watch_reviews(40, seed=1)
    labels = FACET.label(fit.parameters, read([review["text"] for review in later]))
    assert accuracy(names, labels, later) > 0.95


def test_each_aspect_has_its_own_words_of_praise_and_complaint(inputs):
    strap = FACET.fit(inputs).aspects[2]
    assert {word for word, _ in strap.praise[:2]} == {"perfect", "good"}
    assert {word for word, _ in strap.complaint[:2]} == {"flimsy", "useless"}


def test_one_sentence_holds_two_opinions_even_as_the_only_review(read):
    inputs = OpinionInputs(read(["Good food but slow service"]), 12)
    fit = FACET.fit(inputs)
    names = outline(inputs, fit, {}).names
    assert [names[k] for k in fit.labels.aspects] == ["food", "service"]
    assert np.sign(fit.labels.polarity).tolist() == [1, -1]
    assert fit.labels.mentions().all()


def test_a_bare_verdict_and_unknown_words_mention_nothing(inputs, read):
    labels = FACET.label(
        FACET.fit(inputs).parameters, read(["Zorby!", "Happy birthday", "So it is"])
    )
    assert not labels.mentions().any()


def test_a_must_link_places_a_word_that_the_text_cannot(read, watch_reviews):
    text = read([*(review["text"] for review in watch_reviews()), "The clasp is glomp"])
    links = VerifiedLinks(must=(WordLink("clasp", "strap", 0.8),))
    fit = FACET.fit(OpinionInputs(text, 3, SEEDS, links=links))
    assert (fit.labels.aspects[-1], fit.aspects[2].from_knowledge) == (2, {"clasp"})
    assert not FACET.fit(OpinionInputs(text, 3, SEEDS)).labels.mentions()[-1]


@pytest.mark.parametrize("seeds", [SEEDS, {}])
@pytest.mark.parametrize("pair", [("strap", "wrist"), ("leather", "wrist")])
def test_a_cannot_link_parts_two_words(inputs, seeds, pair):
    links = VerifiedLinks(cannot=(WordLink(*pair, 1, pinned=True),))
    fit = FACET.fit(replace(inputs, aspect_seeds=seeds, links=links))
    assert not any(set(pair) <= words(aspect, 30) for aspect in fit.aspects)


@pytest.mark.parametrize("seeds", [SEEDS, {}])
@pytest.mark.parametrize("pair", [("glass", "strap"), ("glass", "wrist")])
def test_a_pin_joins_two_words_against_the_text(inputs, seeds, pair):
    links = VerifiedLinks(must=(WordLink(*pair, 1, pinned=True),))
    fit = FACET.fit(replace(inputs, aspect_seeds=seeds, links=links))
    assert any(set(pair) <= words(aspect, 8) for aspect in fit.aspects)


def test_names_pass_to_the_most_alike_aspects_and_never_clash():
    def aspect(*terms, name=None):
        return Aspect(tuple((term, 1.0) for term in terms), name=name)

    earlier = {"power": aspect("battery", "charge").words, "fit": aspect("size").words}
    aspects = [
        aspect("x", name="Lens"),
        aspect("lens", "cap"),
        aspect("charge", "battery"),
        aspect(),
    ]
    assert name_aspects([*aspects, aspect()], earlier) == (
        "Lens",
        "lens, cap",
        "power",
        "other",
        "other 2",
    )


_WORDS = st.sampled_from(["the lid", "is", "not", "good", "bad", "but", ".", "a_b", "5", "très"])
_TEXTS = st.lists(_WORDS, max_size=8).map(" ".join)


@given(
    st.lists(st.tuples(_TEXTS, _TEXTS, st.sampled_from([1, 3, 5, np.nan])), max_size=7),
    st.sampled_from([{}, {"lid": ["lid"], "gone": ["absent"]}, {"gone": ["absent"]}]),
    st.integers(0, 2),
)
def test_any_small_domain_fits_with_finite_labels(read, reviews, seeds, extra):
    text = read([RawReview(cons=cons, text=body) for cons, body, _ in reviews])
    ratings = np.array([rating for *_, rating in reviews], float)
    inputs = OpinionInputs(text, len(seeds) + extra, seeds, ratings=ratings)
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        fit = FACET.fit(inputs)
        later = FACET.label(fit.parameters, text)
    names = outline(inputs, fit, {}).names
    assert len(set(names)) == len(fit.aspects) <= inputs.n_aspects
    for labels in (fit.labels, later):
        assert (len(labels.aspects), len(labels.review_polarity)) == (
            len(text.clauses),
            len(reviews),
        )
        assert np.all(np.abs([labels.polarity, labels.confidence]) <= 1 + 1e-6)
        assert "gone" not in {names[k] for k in labels.aspects if k >= 0}


def test_one_endless_word_does_not_swell_the_stored_model(read):
    fit = FACET.fit(OpinionInputs(read(["x" * 100_000, "7" * 100_000, "The lid is good"]), 2))
    assert sum(array.nbytes for array in fit.parameters.values()) < 10_000
