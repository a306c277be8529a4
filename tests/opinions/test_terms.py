from itertools import pairwise

import pytest

from topicloom.models.core.links import VerifiedLinks, WordLink
from topicloom.models.opinions.seeds import absent_seeds, seeded_terms, widen
from topicloom.models.opinions.types import OpinionInputs
from topicloom.models.text.terms import opinion_terms


def spelled(corpus):
    words = [corpus.vocabulary[token] for token in corpus.tokens]
    return [" ".join(words[a:b]) for a, b in pairwise(corpus.sentence_starts)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is not bad", ["not_bad"]),
        ("It doesn’t work", ["not_work"]),
        ("The lens isn't very good value", ["lens not_good value"]),
        ("Not only light", ["light"]),
        ("I think not. Good lens", ["think", "good lens"]),
    ],
)
def test_negation_is_read_before_stop_words_go(read, text, expected):
    assert spelled(opinion_terms(read([text]))) == expected


def test_kept_phrases_and_stop_words_survive_within_a_clause(read):
    text = read(["The battery life is out. A battery. Life goes. Out of the box"])
    terms = opinion_terms(text, ["battery_life", "out", "out_of_the_box"])
    assert spelled(terms) == ["battery_life out", "battery", "life", "out_of_the_box"]


def test_seeds_match_any_form_and_absent_ones_are_named(read):
    seeds = {"power": ["Batteries", "Battery Life", "solar"], "look": ["life span"]}
    inputs = OpinionInputs(read(["The battery life is short.", "A battery died."]), 2, seeds)
    assert seeded_terms(inputs).aspects == {"power": ("battery", "battery_life"), "look": ()}
    assert absent_seeds(inputs) == ("solar", "life span")


def test_a_word_joins_the_one_aspect_that_its_links_allow():
    owner = {"screen": "screen", "display": "screen", "battery": "power"}
    must = [
        *(WordLink("screen", word, 0.9) for word in ("pixel", "light", "cell", "great", "glare")),
        WordLink("battery", "light", 0.9),
        WordLink("battery", "glare", 1, pinned=True),
    ]
    links = VerifiedLinks(tuple(must), (WordLink("cell", "display", 0.9),))
    assert widen(owner, links) == {"pixel": "screen", "glare": "power"}
