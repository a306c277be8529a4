"""When slices close and are fitted, and what becomes of late articles."""

import math

from topicloom.knowledge import backlog
from topicloom.knowledge.news import slices

THREE = "flood vote chess"


def test_a_quiet_slice_is_provisional_until_its_end_and_grace_have_passed(room, wire):
    room.learn(wire.slices(THREE), at="2025-03-12T12:00")
    assert (room.slice(0)["state"], room.slice(0)["provisional"]) == ("open", True)
    chains = room.store.chains()
    assert [chain["provisional"] for chain in chains] == [True] * 3
    fits = room.fits()
    room.tick("2025-03-13T05:59")
    assert (room.slice(0)["state"], room.fits()) == ("open", fits)
    room.tick("2025-03-13T06:00")
    assert (room.slice(0)["state"], room.slice(0)["provisional"]) == ("fitted", False)
    assert room.store.chains() == [chain | {"provisional": False} for chain in chains]


def test_a_slice_waits_until_it_has_gone_quiet(room, wire):
    room.learn(wire.slices(THREE), schedule={"quiet_seconds": 600})
    assert (room.slice(0)["state"], room.fits()) == ("open", [])
    room.store.tick(flush=True)
    assert room.slice(0)["state"] == "fitted"


def test_a_slice_stays_open_until_kafka_is_read_past_its_end(room, wire):
    kafka = {"servers": "127.0.0.1:9"}  # never dialled: only intake connects
    room.db.set_fact("kafka_read_through", {"news": 0})
    room.learn(wire.slices(THREE), kafka=kafka)
    assert room.slice(0)["state"] == "open"
    room.db.set_fact("kafka_read_through", {"news": 2e9})
    room.tick(kafka=kafka)
    assert room.slice(0)["state"] == "fitted"


def test_articles_dated_in_the_future_close_nothing_and_are_not_the_latest_news(room, wire):
    room.learn([a | {"published": "2099-01-01"} for a in wire.slices("opera wheat")])
    room.learn(wire.slices(THREE), at="2025-03-12")
    states = [(row["state"], row["provisional"], row["n_late"]) for row in room.store.slices()]
    assert states == [("open", False, 0), ("open", True, 0)]
    assert len(room.store.chains()) == 3


def test_a_late_article_is_placed_at_once_and_many_bring_a_new_fit(room, wire):
    room.learn(wire.slices(THREE, THREE))
    fits, flood = room.fits(), room.chain_of("flood")
    room.learn(wire.story("flood", 0, 1))
    assert (room.fits(), room.slice(0)["n_late"], room.chain_of("flood")) == (fits, 1, flood)
    assert room.store.chain(flood)["n_articles"] == 17
    room.learn(wire.story("opera", 0, 4))
    assert room.fits()[0] != fits[0] and room.fits()[1] == fits[1]
    assert (room.slice(0)["n_late"], room.chain_of("flood")) == (5, flood)
    assert room.chain_of("opera") == 4


def test_tokenising_again_fits_nothing_again(room, wire):
    room.learn(wire.slices(THREE))
    fits = room.fits()
    backlog.tokenise_again(room.db)
    room.tick()
    assert room.fits() == fits


def test_a_thin_slice_has_no_topics_and_chains_pass_over_it(room, wire):
    room.learn(wire.slices(THREE, "", THREE) + wire.story("flood", 1, 10))
    assert [row["state"] for row in room.store.slices()] == ["fitted", "thin", "fitted"]
    assert room.chains_of("flood-1") == {None}
    assert room.chain_of("flood-0") == room.chain_of("flood-2")
    room.learn(wire.story("flood", 1, 1))
    assert room.slice(1)["state"] == "fitted"
    assert room.store.chain(room.chain_of("flood"))["n_slices"] == 3


def test_articles_of_stop_words_are_counted_and_shift_no_others(room, wire):
    empty = [{"id": i, "published": wire.day(0), "text": "and of the"} for i in ("a", "g", "z")]
    room.learn(wire.slices(THREE) + empty)
    assert (room.slice(0)["n_empty"], room.slice(0)["n_articles"]) == (3, 27)
    assert len({room.chain_of(story) for story in THREE.split()}) == 3
    assert room.db.value("SELECT count(DISTINCT article_id) FROM article_topics") == 24


def test_copies_are_counted_and_listed_once(room, wire):
    articles = wire.slices(THREE)
    room.learn(articles + [articles[0] | {"id": f"wire-{i:02}"} for i in range(30)])
    flood = room.chain_of("wire")
    assert room.slice(0)["n_copies"] == len(room.table("article_copies")) == 30
    assert sorted(a["n_copies"] for a in room.store.chain(flood)["articles"]) == [0] * 7 + [30]
    room.store.forget_article(articles[0]["id"])
    room.tick()
    assert room.slice(0)["n_copies"] == 29
    assert sorted(a["n_copies"] for a in room.store.chain(flood)["articles"]) == [0] * 7 + [29]


def test_a_slice_too_large_to_read_is_fitted_on_a_sample_and_placed_whole(room, wire, monkeypatch):
    monkeypatch.setattr(slices, "MOST_ARTICLES", 40)
    room.learn([a for story in THREE.split() for a in wire.story(story, 0, 50)])
    assert room.db.value("SELECT sum(n_distinct) FROM slice_topics") == 40
    assert [chain["n_articles"] for chain in room.store.chains()] == [50] * 3
    assert room.slice(0)["n_late"] == 0


def test_arrival_order_and_workers_change_nothing_after_a_refit(room, other_room, wire):
    articles = wire.slices(THREE, "flood vote opera", "opera vote wheat")
    room.learn(articles)
    other_room.learn(articles[:5:-1], schedule={"workers": 1})
    other_room.learn(articles[:6])
    other_room.store.refit("all")
    for name in ("slice_topic_words", "article_topics"):
        assert room.table(name) == other_room.table(name) != []
    labels = [{chain["label"] for chain in each.store.chains()} for each in (room, other_room)]
    assert labels[0] == labels[1]
    assert all(math.isfinite(row[-1]) for row in room.table("slice_topic_words"))


def test_the_published_method_can_be_chosen(room, wire):
    room.learn(wire.slices(THREE, THREE), topic_model="lda", topics=3, similarity="js")
    assert room.db.column("SELECT DISTINCT model FROM fits") == ["lda"]
    assert len({room.chain_of(story) for story in THREE.split()}) == 3
