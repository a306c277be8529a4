import random
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicloom.models.opinions.evidence import LearnedPolarity
from topicloom.models.opinions.polarity import fit_polarity, learn_polarity, read_polarity
from topicloom.models.opinions.types import sides
from topicloom.models.text.lexicon_scores import clause_scores
from topicloom.models.text.reviews import RawReview, tokenise_reviews

NOTHING = LearnedPolarity()


def signs(text, learned=NOTHING, seeds=None):
    return np.sign(fit_polarity(text, None, learned, seeds or {})[0].clauses).tolist()


def verdicts(text, learned=NOTHING, examples=None):
    return sides(fit_polarity(text, None, learned, {}, examples)[0].clauses).tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good food but slow service", [1, -1]),
        ("Not bad", [1]),
        ("The staff were kind. They were very kind to us. Kind and quick.", [1, 1, 1]),
        ("The staff were not kind", [-1]),
        ("It is kind of blue. I have the other kind.", [0, 0]),
        ("I bought it on Black Friday to play Angry Birds", [0]),
        ("The staff could not have done more to help", [1]),
        ("It streams without a hitch", [1]),
        ("It looked different from the photos", [-1]),
        ("I would not even give it one star", [-1]),
        ("It doesn’t work", [-1]),
        ("It dont charge", [-1]),
        ("No problems so far", [1]),
        ("No manual, lovely screen and fine sound", [1]),
        ("It does not leak or smell", [1]),
        ("It never fails to impress", [1]),
        ("I couldn't be happier", [1]),
        ("I have never been so disappointed", [-1]),
        ("It fell apart", [-1]),
        ("It never gets too hot. My headaches are gone. We never got our towels.", [1, 1, -1]),
        ("He could not have been ruder", [-1]),
        ("It came with a broken hinge. It broke in a week. It freezes.", [-1, -1, -1]),
        ("I wish it were good", [-1]),
        ("It would be a great phone if it rang", [-1]),
        ("If it breaks I will tell you", [0]),
        ("It used to be a great app", [-1]),
        ("I loved it until Monday", [-1]),
        ("My old one was better", [-1]),
        ("It is sturdier than my flimsy old one", [1]),
        ("It broke but they fixed it", [0, 1]),
        ("It cured my headache", [1]),
        ("Leaks, pinches and mildew have never been a problem", [1]),
        ("Slipping and smears aren't much of an issue", [1]),
        ("That shouldn't be a problem. It was not too much of a problem.", [1, 1]),
        ("The room was filthy and cold, noise was not a problem", [-1]),
        ("Filthy and cold, it is not a noise problem", [-1]),
        ("The battery life is amazingly short", [-1]),
        ("A short wait. A long wait. The cord is two feet long.", [1, -1, 0]),
        ("It is too sweet", [-1]),
        ("Worth your money. It has a money back guarantee.", [1, 0]),
        ("I have not tried the timer", [0]),
        ("👍🏽\n👎\n📦\nIt came ;)\nIt came :(", [1, -1, 0, 1, -1]),
        (RawReview(text="Das Gerät 👎", language="de"), [-1]),
        (RawReview(pros="Red lid", cons="Blue lid"), [1, -1]),
        (RawReview(cons="None"), [0]),
    ],
)
def test_a_first_review_is_read_by_rules_alone(read, text, expected):
    assert verdicts(read([text])) == expected


def rated(read, stars, n=400, **fields):
    said = random.Random(0).choices(list(stars), k=n)
    text = read([RawReview(text=each, **fields) for each in said])
    return learn_polarity(text, np.array([stars[each] for each in said], float))


def test_what_unhappy_reviews_speak_of_is_no_complaint(read):
    learned = rated(read, {"Awful. I called support for a refund.": 1, "Great in my kitchen.": 5})
    new = ["I called support", "It is in my kitchen", "Support was helpful", "The kitchen is dirty"]
    assert verdicts(read(new), learned) == [0, 0, 1, -1]


def test_other_languages_are_read_by_their_ratings(read):
    stars = random.Random(0).choices([1, 5], k=400)
    said = {1: "Der Akku ging leider schnell kaputt", 5: "Der Akku hält wirklich sehr lange"}
    text = read([RawReview(text=said[each], language="de") for each in stars])
    polarity, _ = fit_polarity(text, np.array(stars, float), NOTHING, {})
    assert sides(polarity.clauses).tolist() == np.sign(np.array(stars) - 3).tolist()


def test_a_degree_word_learns_its_measure_from_both_of_its_ends(read):
    stars = {"A long wick.": 5, "A short wick.": 1, "A long flight.": 5, "A mess.": 1}
    new = read(["The wick is very short", "Its wick was longer", "The flight was long"])
    assert verdicts(new) == [0, 0, 0]
    assert verdicts(new, rated(read, stars)) == [-1, 1, 0]
    _, parameters = fit_polarity(read(["Nothing alike"]), None, rated(read, stars), {})
    assert sides(read_polarity(parameters, new).clauses).tolist() == [-1, 1, 0]


def test_a_describing_word_is_learned_and_then_composes(read):
    learned = rated(
        read, {"The lid is wonky": 1, "My Zagg lid": 1, "The lid is red": 5, "It is red": 1}
    )
    new = ["A wonky stand", "It is not wonky", "If it is wonky, call", "A Zagg case", "It is red"]
    assert verdicts(read(new), learned) == [-1, 1, 0, 0, 0]


def test_examples_correct_their_own_wording_and_what_is_like_it(read):
    said = [
        "The bass slaps",
        "This track slaps",
        "It has a crash sensor",
        "The bass is awful",
        "A lid",
    ]
    text = read(said)
    assert verdicts(text) == [0, 0, -1, -1, 0]
    examples = read([said[0], said[2], "A lid"]), np.array([1, 0, np.nan])
    polarity, parameters = fit_polarity(text, None, NOTHING, {}, examples)
    assert sides(polarity.clauses).tolist() == [1, 1, 0, -1, 0]
    assert sides(read_polarity(parameters, text).reviews).tolist() == [1, 1, 0, -1, 0]


_WORDS = "not no never if wish too than old my fixed good bad long wait so , but . 👍 used to or"


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(_WORDS.split()), max_size=9).map(" ".join), max_size=4))
def test_a_reviews_wording_is_read_alike_whatever_stands_beside_it(texts):
    def scores(some):
        return clause_scores(tokenise_reviews([RawReview(text=text) for text in some]), {}).tolist()

    assert scores(texts) == [score for text in texts for score in scores([text])]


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
    said = random.Random(0).choices(["nice", "poor"], k=80)
    text = read([f"{filler} {verdict}" for verdict in said])
    assert signs(text, learned) == [1 if verdict == "nice" else -1 for verdict in said]
