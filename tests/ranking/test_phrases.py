import numpy as np
import pytest

from topicloom.models.ranking.by_phrase import mention_verdicts, phrase_opinions
from topicloom.models.ranking.phrases import FINDERS, find_mentions, group_synonyms
from topicloom.models.text.reviews import RawReview, tokenise_reviews

REVIEWS = [
    RawReview(pros="The battery life is long and the grip is snug", cons="The strap is scratchy"),
    RawReview(text="The battery life is great. I took the bus to a wedding."),
    RawReview(text="The lens is not good. I have the battery. The cord is scratchy."),
] * 40


@pytest.fixture(scope="module")
def mentions():
    return find_mentions(tokenise_reviews(REVIEWS))


def found_by(name, mentions):
    return set(np.array(mentions.phrases)[FINDERS[name](mentions, mention_verdicts(mentions))])


def test_aspects_are_the_noun_phrases_that_get_judged(mentions):
    aspects = {"battery life", "grip", "strap", "lens", "cord"}
    assert found_by("judged", mentions) == aspects
    assert found_by("frequent", mentions) >= aspects | {"bus"}


def test_the_one_class_keeps_what_is_like_pros_and_cons(mentions):
    assert found_by("one-class", mentions) >= {"battery life", "grip", "strap"}
    assert "bus" not in found_by("one-class", mentions)


def test_opinions_follow_boxes_negation_and_words_learned_from_cons(mentions):
    said = dict(
        zip(np.array(mentions.phrases)[mentions.phrase], mention_verdicts(mentions), strict=True)
    )
    assert [said[phrase] for phrase in ("grip", "strap", "lens", "cord", "bus")] == [
        1,
        -1,
        -1,
        -1,
        0,
    ]


def test_phrases_in_the_same_contexts_are_one_aspect():
    frame = "The {} is very bright, sharp, crisp, vivid and clear."
    texts = [frame.format("screen")] * 50 + [frame.format("display")] * 30
    texts += ["The fan is loud, shrill, whiny, dusty and hot."] * 200
    mentions = find_mentions(tokenise_reviews([RawReview(text=text) for text in texts]))
    names, groups = group_synonyms(mentions, mentions.reviews(), 5)
    assert names == ["fan", "screen"]
    assert groups[mentions.phrases.index("display")] == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", ["", "It is.", "lens", "Das Objektiv ist gut."])
def test_a_lone_review_has_no_aspects(text):
    names, opinions = phrase_opinions(tokenise_reviews([RawReview(text=text)]), np.array([5.0]))
    assert (names, opinions.felt.shape) == ([], (1, 0))
