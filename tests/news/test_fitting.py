import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicloom.models.news import stories
from topicloom.models.news.fitting import fit_slice
from topicloom.models.news.phrases import find_phrases, join_phrases
from topicloom.models.news.placing import place_articles
from topicloom.models.news.prose import Prose
from topicloom.models.news.registry import SLICE_MODELS
from topicloom.models.news.types import NO_TOPIC
from topicloom.models.text.article_text import RawArticle

FOOTER = (
    " Subscribe to our weekly newsletter for exclusive offers and premium puzzles."
    " Copyright belongs to the publisher, and syndication needs written permission."
)


def groups(articles, placements):
    found = {}
    for article, place in zip(articles, placements, strict=True):
        found.setdefault(place.topic, set()).add(article["id"].split("-")[0])
    return sorted(map(sorted, found.values()))


def words(fit):
    return {word.lower() for topic in fit.topics for word, _ in topic.words}


@pytest.mark.parametrize("size", [12, 150])
@pytest.mark.parametrize("planted", ["flood", "flood vote", "chess flood opera orbit vote wheat"])
def test_a_slice_has_as_many_topics_as_stories(wire, planted, size):
    articles = [a for story in planted.split() for a in wire.story(story, 0, size)]
    fit = fit_slice(wire.raw(articles))
    assert groups(articles, fit.placements) == [[story] for story in planted.split()]
    assert all(place.mixture[0][0] == place.topic for place in fit.placements)
    assert all(sum(share for _, share in place.mixture) < 1.001 for place in fit.placements)


@pytest.mark.parametrize("model", SLICE_MODELS)
def test_later_articles_are_placed_as_the_fit_placed_their_like(wire, model):
    articles, later = wire.slices("flood vote chess"), wire.slices("flood vote chess")
    fit = fit_slice(wire.raw(articles), model, 3)
    placed = place_articles(wire.raw(later), fit.model)
    assert groups(articles + later, fit.placements + placed) == [["chess"], ["flood"], ["vote"]]
    assert place_articles(wire.raw(later[5:6]), fit.model) == placed[5:6]


def test_an_unrelated_late_article_joins_no_story(wire):
    fit = fit_slice(wire.raw(wire.slices("flood vote")))
    strange, empty = place_articles(wire.raw([{"text": "zebra"}, {"text": "the"}]), fit.model)
    assert (strange.topic, strange.empty) == (NO_TOPIC, False)
    assert (empty.topic, empty.empty, empty.mixture) == (NO_TOPIC, True, [])


def test_stories_beyond_the_most_are_left_out(wire, monkeypatch):
    monkeypatch.setattr(stories, "STORIES", replace(stories.STORIES, most_stories=2))
    articles = wire.story("flood", 0, 12) + wire.story("vote", 0, 10) + wire.story("chess", 0, 3)
    fit = fit_slice(wire.raw(articles))
    assert [place.topic for place in fit.placements[:22]] == [0] * 12 + [1] * 10
    assert len(fit.topics) == 2


@pytest.mark.parametrize("every", [1, 2, 7])
@pytest.mark.parametrize("length", [60, 1000])
def test_a_footer_forms_no_topic(wire, every, length):
    articles = [a for story in ("chess", "flood", "vote") for a in wire.story(story, 0, 20)]
    for article in articles:
        article["text"] = f"{article['text']} {wire.sentence(article['id'].split('-')[0])}"
        article["text"] = article["text"][:length].rpartition(" ")[0] + "."
    for article in articles[::every]:
        article["text"] += FOOTER
    fit = fit_slice(wire.raw(articles))
    assert all(len(planted) == 1 for planted in groups(articles, fit.placements))
    assert length == 60 or len(fit.topics) == 3  # a few words may share too few with the rest
    assert not [word for word in words(fit) if "newsletter" in word or "syndication" in word]


def test_a_form_with_short_and_varying_lines_forms_no_topic(wire):
    articles = wire.slices("flood vote chess")
    for i, article in enumerate(articles[::4]):
        more = " ".join(wire.sentence(article["id"].split("-")[0]) for _ in range(5))
        article["text"] += f" {more}{FOOTER} Nickname. Upload snapshot{i} attachment.{FOOTER}"
    assert not {"nickname", "upload", "attachment"} & words(fit_slice(wire.raw(articles)))


def test_a_line_that_recurs_within_one_story_is_kept(wire):
    articles = wire.slices("flood vote chess")
    for article in articles[:8]:
        article["text"] = wire.sentence("flood") + " Engineers opened the spillway."
    assert "spillway" in words(fit_slice(wire.raw(articles)))


def test_names_and_phrases_are_single_terms_shown_as_written():
    texts = [
        f"The {a} met Michael Jackson at the Bank of England. {b} and interest rates."
        for a, b in [("cat", "Pears"), ("dog", "Plums"), ("hen", "Figs"), ("fox", "Limes")]
    ]
    prose, rules = find_phrases(Prose.read([*map(RawArticle, texts)]))
    used = prose.terms.word_counts() > 0
    shown = dict(zip(prose.shown(used), prose.names()[used], strict=True))
    assert shown["Michael Jackson"] and shown["Bank of England"]
    assert not shown["interest rates"] and not shown["Pears"]
    later = Prose.read([RawArticle("MICHAEL JACKSON, ENGLAND")])
    assert join_phrases(later, rules).terms.compact().vocabulary == ("england", "michael jackson")


def test_own_tokens_are_used_exactly_as_given():
    given_ = [["The", "New York", "Running"], ["the", "Running", "x1"]]
    articles = [RawArticle(tokens=[given_[i % 2], [f"a{i}", f"b{i}", f"c{i}"]]) for i in range(12)]
    prose, _ = find_phrases(Prose.read(articles))
    assert {"The", "the", "New York", "Running", "x1"} < set(
        prose.shown(prose.terms.word_counts() > 0)
    )
    assert len(prose.terms.tokens) == 72


@pytest.mark.parametrize(
    "texts",
    [
        [],
        ["the and of"] * 30,
        [f"word{i}a word{i}b" for i in range(30)],
        [f"storm story{i}" for i in range(10)],
    ],
)
def test_too_little_gives_no_topics(wire, texts):
    fit = fit_slice(wire.raw([{"text": text} for text in texts]))
    assert (fit.model, fit.topics) == (None, [])
    assert [place.topic for place in fit.placements] == [NO_TOPIC] * len(texts)


PIECES = ["Ann", "Bo", "rain", "snow", "hail", "fog", "of", "the", ".", "-", "U.S.", "sun", "é"]


@given(
    st.lists(
        st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join), min_size=25, max_size=40
    ),
    st.sampled_from(list(SLICE_MODELS)),
    st.sampled_from([None, 1, 60]),
)
def test_any_text_fits_and_is_placed(texts, model, n_topics):
    articles = [RawArticle(text=text) for text in texts]
    fit = fit_slice(articles, model, n_topics)
    for placements in (fit.placements, place_articles(articles, fit.model)):
        assert len(placements) == len(texts)
        assert all(NO_TOPIC <= place.topic < len(fit.topics) for place in placements)
        assert all(math.isfinite(place.centrality) for place in placements)
    assert all(math.isfinite(topic.coherence) for topic in fit.topics)
