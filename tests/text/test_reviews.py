import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicloom.models.text.review_text import ReviewPart
from topicloom.models.text.reviews import RawReview, tokenise_reviews


def clauses(text=None, **fields):
    return tokenise_reviews([RawReview(text=text, **fields)]).clause_texts()


def words(text):
    corpus = tokenise_reviews([RawReview(text=text)]).words
    return " ".join(corpus.vocabulary[token] for token in corpus.tokens)


@pytest.mark.parametrize(
    "expected",
    [
        ["Good food", "but slow service"],
        ["The lens is sharp", "and the battery was weak."],
        ["The lens is sharp,", "the battery isn't."],
        ["The lens and the battery are weak."],
        ["Although it is small,", "it feels heavy."],
        ["The lens, however, is sharp."],
        ["It is light,", "however it rattles."],
        ["We had nothing but trouble."],
        ["It is cheap;", "it rattles."],
        ["Café crème was très bon.", "Naïve staff 😀", "but kind."],
        ["I found it on example.com for 3.50 today."],
    ],
)
def test_a_clause_holds_about_one_opinion(expected):
    assert clauses(" ".join(expected)) == expected


def test_sentences_that_were_run_together_are_parted():
    text = tokenise_reviews([RawReview(text="It broke.Then it leaked!Awful.i sent it back")])
    assert text.clause_texts() == ["It broke.", "Then it leaked!", "Awful.", "i sent it back"]
    assert text.clauses["sentence"].tolist() == [0, 1, 2, 3]


def test_short_items_of_pros_and_cons_are_clauses():
    text = tokenise_reviews([RawReview(title="Fine", pros="Light, 1,000 shots", cons="Slow")])
    assert text.clause_texts() == ["Fine", "Light,", "1,000 shots", "Slow"]
    assert text.clauses["section"].tolist() == [
        ReviewPart.TITLE,
        *[ReviewPart.PROS] * 2,
        ReviewPart.CONS,
    ]


def test_contrasts_part_clauses_in_other_languages():
    found = clauses("La comida es buena pero el servicio es lento", language="es")
    assert found == ["La comida es buena", "pero el servicio es lento"]


@pytest.mark.parametrize("form", ["doesn't", "doesn’t", "doesnt", "does n't", "DOESN`T", "doesn t"])
def test_every_spelling_of_a_negation_is_read(form):
    assert words(f"It {form} work") == "it does not work"


def test_clipped_verbs_are_made_whole_and_other_words_are_left():
    assert words("can't, cannot, ca n't, wont") == "can not can not can not will not"
    assert words("I want the dog's paint") == "i want the dog paint"


def test_given_tokens_are_used_as_given():
    text = tokenise_reviews([RawReview(text="ignored", tokens=[["The", "Lenses"], [], ["ok"]])])
    assert text.terms().vocabulary == ("Lenses", "The", "ok")


def test_nothing_is_cut_from_a_very_long_review():
    assert len(clauses("Good lens but weak battery. " * 3000)) == 6000


@given(st.lists(st.text("abn't.,;! \nİé但Tbut", max_size=40), max_size=4))
def test_clauses_are_ordered_spans_that_each_hold_a_word(texts):
    text = tokenise_reviews([RawReview(pros=text, text=text, language="en") for text in texts])
    assert text.words.n_documents == len(texts)
    assert np.all(np.diff(text.words.sentence_starts) > 0)
    assert all(clause and clause == clause.strip() for clause in text.clause_texts())
    for review in np.split(text.clauses, text.words.document_starts[1:-1]):
        assert np.all(review["start"][1:] >= review["end"][:-1])


@pytest.mark.parametrize("quote", ["&quot;", "&amp;quot;", "& quot ;", "& # 34 ;"])
def test_mangled_entities_make_no_word_and_no_clause(quote):
    assert clauses(f"A {quote}quiet{quote} fan") == ['A "quiet" fan']


def test_abbreviations_keep_their_spelling():
    text = tokenise_reviews([RawReview(text="The CF card, LEDs and LED, wifi")])
    assert text.terms().vocabulary == ("card", "cf", "led", "wifi")


def test_emoji_are_words_that_name_nothing_and_commas_are_remembered():
    text = tokenise_reviews([RawReview(text="Red, blue (green) - well-made 👍🏽 :-)")])
    words = [text.words.vocabulary[word] for word in text.words.tokens]
    assert words == ["red", "blue", "green", "well", "made", "👍", ":-)"]
    assert text.pauses.tolist() == [False, True, True, True, False, False, False]
    assert text.content.tolist()[-2:] == [False, False]
