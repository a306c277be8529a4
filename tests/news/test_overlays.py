"""People's corrections, labels and subjects hold through re-fits and articles sent again."""

import pytest

from topicloom.daemon.jobs.news.summarising import refresh
from topicloom.knowledge.news import corrections
from topicloom.models.news.labels import phrase_label
from topicloom.models.news.subjects import find_subjects
from topicloom.models.text.language import language_named

THREE = "flood vote chess"


def correct(room, how, *what):
    with room.db.transaction():
        made = how(room.db, *what)
        refresh(room.db)
    return made


def dam(wire, slice_):
    """A happening near the flood."""
    titles = ["spillway cracks", "spillway inspected", "spillway engineers", "spillway repaired"]
    return [
        {
            "id": f"dam-{slice_}-{i}",
            "published": wire.day(slice_, 4),
            "title": f"The Kelder {title} in the flood",
            "text": "The concrete of the Kelder reservoir holds the river and the mud",
        }
        for i, title in enumerate(titles)
    ]


@pytest.fixture
def articles(room, wire):
    found = wire.slices(THREE, THREE)
    room.learn(found)
    return found


@pytest.mark.parametrize("at_once", [True, False])
def test_ids_and_labels_stay_when_articles_are_sent_again(room, articles, at_once):
    room.store.label_chain(room.chain_of("flood"), "The flood")
    before = room.table("article_events"), [row[:2] for row in room.table("article_chains")]
    changed = [article | {"desk": "home"} for article in articles]
    for some in [changed] if at_once else [changed[:20], changed[20:]]:
        room.store.add("news", some)
        room.tick()
    assert (room.table("article_events"), [r[:2] for r in room.table("article_chains")]) == before
    assert room.store.chain(room.chain_of("flood"))["label"] == "The flood"


def test_a_labelled_chain_outlives_a_refit_that_finds_too_little_of_it(room, wire, articles):
    opera = wire.story("opera", 1, 4)
    room.learn(opera)
    chain = room.chain_of("opera")
    room.store.label_chain(chain, "Opera")
    for article in opera[:2]:
        room.store.forget_article(article["id"])
    room.store.refit("all")
    assert room.chain_of("opera") == chain and room.store.chain(chain)["label"] == "Opera"


def test_a_merge_shows_both_labels_holds_and_is_undone(room, wire, articles):
    flood, vote = room.chain_of("flood"), room.chain_of("vote")
    room.store.label_chain(flood, "Flood")
    room.store.label_chain(vote, "Vote")
    made = correct(room, corrections.merge_chains, vote, flood)
    room.learn(wire.story("vote", 2) + wire.story("chess", 2))
    room.store.refit("all")
    assert room.chain_of("vote") == flood and room.store.chain(vote)["label"] == "Flood / Vote"
    room.store.label_chain(flood, "Both")
    assert room.store.chain(flood)["label"] == "Both"
    correct(room, corrections.undo, made["id"])
    assert room.chain_of("vote") == vote and room.store.chain(vote)["label"] == "Vote"


def test_a_split_holds_and_later_events_follow_it(room, wire):
    room.learn(wire.slices(THREE, THREE) + dam(wire, 1))
    flood = room.chain_of("flood")
    correct(room, corrections.move_event, room.event_of("dam"), flood)
    assert room.chain_of("dam") == flood
    made = correct(room, corrections.split_chain, flood, [room.event_of("dam")])
    assert room.chain_of("dam") == made["target"] != flood
    room.learn(wire.story("flood", 2) + wire.story("vote", 2) + dam(wire, 2))
    room.store.refit("all")
    assert (room.chain_of("dam"), room.chain_of("flood-2")) == (made["target"], flood)
    assert "Kelder" in room.store.chain(made["target"])["label"]
    correct(room, corrections.undo, made["id"])
    assert room.chain_of("dam-1") == flood == room.store.chain(made["target"])["id"]


def test_a_moved_article_stays_takes_its_copies_and_returns(room, articles):
    moved, before = articles[0], room.table("article_events")
    target = room.event_of(articles[8]["id"])
    made = correct(room, corrections.move_article, moved["id"], target)
    room.learn([moved | {"id": "wire"}])
    room.store.add("news", [moved | {"desk": "home"}])
    room.store.refit("all")
    assert room.event_of(moved["id"]) == room.event_of("wire") == target
    assert room.chain_of(moved["id"]) == room.chain_of("vote")
    correct(room, corrections.undo, made["id"])
    assert [row for row in room.table("article_events") if row[0] != "wire"] == before


def test_a_correction_goes_with_its_forgotten_article(room, articles):
    correct(room, corrections.move_article, articles[0]["id"], room.event_of("chess-1-47"))
    room.store.forget_article(articles[0]["id"])
    room.tick()
    assert room.table("news_corrections") == room.table("corrected_articles") == []


def test_subjects_keep_their_ids_as_chains_come(room, wire, articles):
    sql = "SELECT id, subject_id FROM chains"
    before = set(room.db.execute(sql))
    room.learn(wire.story("opera", 2) + wire.story("flood", 2))
    assert set(room.db.execute(sql)) > before
    assert all(label for _, label, *_ in room.table("subjects"))


def test_chains_of_one_field_form_a_subject():
    fields = [("inflation", "rates", "bank"), ("goal", "league", "match"), ("virus", "ward", "gp")]
    chains = [dict.fromkeys(f, 0.4) | {f"{i}{f[0]}": 1} for f in fields for i in range(3)]
    found = find_subjects(chains)
    assert [len(set(found[i : i + 3])) for i in (0, 3, 6)] == [1] * 3 and len(set(found)) == 3


def test_a_label_is_no_clause():
    headlines = ["Doctors urge jabs as measles spreads", "Doctors urge calm", "Doctors urge jabs"]
    keywords = {"doctors": 1, "urge": 1}
    assert phrase_label(headlines, keywords, language_named("en")) == "Doctors and jabs"


@pytest.mark.parametrize(
    ("headlines", "keywords", "label"),
    [
        (
            ["Police hunt driver in Bristol", "Police shut Bristol bridge"],
            "Bristol police",
            "Bristol and police",
        ),
        (
            ["Jo Marsh joins Green party", "Green party picks Jo Marsh"],
            "Marsh Jo green party",
            "Jo Marsh and Green party",
        ),
        (
            ["Firefighters tackle blaze", "Firefighters tackle fire"],
            "firefighters tackle",
            "Firefighters",
        ),
        (
            ["Judge blocks Trump on visas", "Court blocks Trump again"],
            "Trump blocks",
            "Trump and blocks",
        ),
        (["GPs quit", "GPs are tired", "A GP speaks", "No GP in town"], "GP GPs", "GP"),
    ],
)
def test_a_label_is_written_as_within_a_sentence(headlines, keywords, label):
    weights = {word: 1 - place / 10 for place, word in enumerate(keywords.split())}
    assert phrase_label(headlines, weights, language_named("en")) == label
