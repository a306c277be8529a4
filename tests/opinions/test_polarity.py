import random
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicloom.models.opinions.evidence import LearnedPolarity
from topicloom.models.opinions.polarity import fit_polarity, learn_polarity, read_polarity
from topicloom.models.text.reviews import RawReview

NOTHING = LearnedPolarity()


def signs(text, learned=NOTHING, seeds=None):
    return np.sign(fit_polarity(text, None, learned, seeds or {})[0].clauses).tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good food but slow service", [1, -1]),
        ("Not bad", [1]),
        ("It doesn’t work", [-1]),
        ("It dont charge", [-1]),
        ("No problems so far", [1]),
        ("I couldn't be happier", [1]),
        ("It fell apart", [-1]),
        ("I wish it were good", [-1]),
        (RawReview(pros="Red lid", cons="Blue lid"), [1, -1]),
        (RawReview(cons="None"), [0]),
    ],
)
def test_a_first_review_is_read_by_rules_alone(read, text, expected):
    assert signs(read([text])) == expected


def test_a_persons_seeds_overrule_the_lexicon(read):
    text = read(["This is sick", "This is not sick", "It is rock hard", "It does not budge"])
    assert signs(text, seeds={"sick": 1, "rock_hard": -1, "not_budge": 1}) == [1, -1, -1, 1]


def test_ratings_teach_a_word_for_each_aspect_and_later_reviews_share_it(read):
    liked = {"cold beer": 5, "hot beer": 1, "cold pizza": 1, "hot pizza": 5}
    said = random.Random(0).choices(list(liked), k=400)
    learned = learn_polarity(
        read([f"We had {s}" for s in said]), np.array([liked[s] for s in said])
    )
    new = read(["The beer was cold", "The pizza was cold", "The pizza was hot"])
    assert signs(new, learned) == [1, -1, 1]
    _, parameters = fit_polarity(read(["Nothing alike"]), None, learned, {})
    assert np.sign(read_polarity(parameters, new).clauses).tolist() == [1, -1, 1]


def test_pros_and_cons_teach_without_ratings(read):
    reviews = [RawReview(pros=f"zorby lid {i}", cons=f"glomp lid {i}") for i in range(60)]
    learned = learn_polarity(read(reviews), np.full(60, np.nan))
    assert signs(read(["It is zorby", "It is glomp"]), learned) == [1, -1]


def test_ratings_that_are_all_alike_teach_nothing(read):
    assert len(learn_polarity(read(["zorby lid"] * 40), np.full(40, 5.0)).rows) == 0


def test_a_reviews_rating_teaches_the_others_and_never_itself(read, watch_reviews):
    records = watch_reviews()
    text, ratings = (
        read([r["text"] for r in records]),
        np.array([r["rating"] for r in records], float),
    )
    before, _ = fit_polarity(text, ratings, NOTHING, {})
    for review, other in product(np.flatnonzero(ratings == 5)[:3], (1, 3, np.nan)):
        flipped = np.where(np.arange(len(ratings)) == review, other, ratings)
        after, _ = fit_polarity(text, flipped, NOTHING, {})
        own = slice(*text.words.document_starts[review : review + 2])
        assert after.reviews[review] == before.reviews[review]
        assert np.array_equal(after.clauses[own], before.clauses[own])
        assert not np.array_equal(after.reviews, before.reviews)


evidence = st.dictionaries(st.integers(0, 12), st.tuples(st.floats(-9, 9), st.floats(0.01, 9))).map(
    lambda found: LearnedPolarity.of(
        np.array(sorted(found), int),
        *np.array([found[key] for key in sorted(found)]).reshape(-1, 2).T,
        len(found),
    )
)


@given(evidence, evidence, evidence)
def test_evidence_adds_in_any_order_and_subtracts_exactly(a, b, c):
    assert a.plus(b).plus(c).rows.tolist() == c.plus(a).plus(b).rows.tolist()
    undone = a.plus(b).plus(b, times=-1)
    assert (undone.rows.tolist(), undone.n_examples) == (a.rows.tolist(), a.n_examples)


def test_knowledge_from_terse_pros_and_wordy_cons_does_not_sour_all_prose(read):
    filler = "I think that it is, as we had said it would be,"
    boxes = [RawReview(pros=f"good lid {i}", cons=f"{filler} bad lid {i}") for i in range(400)]
    learned = learn_polarity(read(boxes), np.full(400, np.nan))
    verdicts = random.Random(0).choices(["nice", "poor"], k=80)
    text = read([f"{filler} {verdict}" for verdict in verdicts])
    assert signs(text, learned) == [1 if verdict == "nice" else -1 for verdict in verdicts]
