"""Chain ids and people's labels outlive whatever is done to the fits."""

from unittest.mock import ANY

import pytest

import topicloom
from topicloom.errors import NotFoundError

THREE = "flood vote chess"


@pytest.fixture
def ids(room, wire):
    room.learn(wire.slices("", THREE, THREE, "flood vote opera"))
    found = {story: room.chain_of(story) for story in ("flood", "vote", "chess", "opera")}
    for story, id_ in found.items():
        room.store.label_chain(id_, story)
    return found


def labelled(store):
    return {chain["label"]: chain["id"] for chain in store.chains()}


def reopened(room, monkeypatch, **news):
    for name, value in news.items():
        monkeypatch.setenv(f"TOPICLOOM_NEWS__{name.upper()}", str(value))
    return topicloom.open(room.store.path)


@pytest.mark.parametrize("what", [("all",), ("chains",), ("slice", "2025-03-13")])
def test_a_refit_keeps_them(room, ids, what):
    room.store.refit(*what)
    assert labelled(room.store) == ids
    assert room.db.value("SELECT count(*) FROM chain_ids") == 4


def test_an_older_slice_arriving_keeps_them(room, wire, ids):
    room.learn(wire.slices("wheat opera flood"))
    assert labelled(room.store).items() > ids.items()
    assert (room.chain_of("opera"), room.chain_of("wheat")) == (ids["opera"], 5)


@pytest.mark.parametrize("days", [7, 30])
def test_another_slice_length_keeps_them(room, ids, monkeypatch, days):
    with reopened(room, monkeypatch, slice_days=days) as store:
        store.refit("all", rebuild=True)
        assert labelled(store) == ids


def test_pruning_keeps_them_and_late_articles_are_still_placed(room, wire, ids):
    room.store.prune(before=wire.day(3))
    room.store.refit("all")
    room.learn(wire.story("chess", 1, 5))
    assert labelled(room.store) == ids
    chess = room.store.chain(room.chain_of("chess"))
    assert chess["n_articles"] == 21
    assert all(article["title"] for article in chess["articles"])


def test_a_merged_id_redirects_with_its_label_and_returns_when_they_part(room, ids, monkeypatch):
    room.store.label_chain(ids["flood"], "")
    with reopened(room, monkeypatch, similarity="js", threshold=1) as store:
        store.refit("chains")
        (merged,) = store.chains()
        assert merged["id"] in ids.values() and set(merged["label"].split(" / ")) == set(ids) - {
            "flood"
        }
        assert {store.chain(id_)["id"] for id_ in ids.values()} == {merged["id"]}
        assert {*store.chain(merged["id"])["merged_ids"], merged["id"]} >= set(ids.values())
    monkeypatch.undo()
    with topicloom.open(room.store.path) as store:
        store.refit("chains")
        assert {story: room.chain_of(story) for story in ids} == ids
        assert labelled(store).items() > ids.items() - {("flood", ids["flood"])}


def test_a_rollback_brings_back_the_chain_that_a_refit_dissolved(room, wire, ids, monkeypatch):
    before = room.table("article_chains")
    with reopened(room, monkeypatch, topics=1) as store:
        (job,) = store.refit("slice", wire.day(3))
        assert room.chain_of("opera") != ids["opera"]
        assert store.chain(ids["opera"])["id"] == room.chain_of("opera")
        store.roll_back_job(job["job"])
    room.tick()
    assert (labelled(room.store), room.table("article_chains")) == (ids, before)


def test_the_id_of_a_forgotten_story_is_not_given_out_again(room, wire, ids):
    for id_ in room.db.column("SELECT id FROM articles WHERE id LIKE 'opera%'"):
        room.store.forget_article(id_)
    room.learn(wire.story("wheat", 3))
    assert room.chain_of("wheat") == 5
    with pytest.raises(NotFoundError, match="no articles now"):
        room.store.chain(ids["opera"])


def test_slices_linked_as_they_come_give_the_chains_of_one_pass(room, other_room, wire):
    plan = ["flood vote chess", "flood vote chess", "flood+vote chess", "flood+vote opera"] * 2
    articles = wire.slices(*plan)
    for slice_ in range(len(plan)):
        room.learn([a for a in articles if a["id"].split("-")[1] == str(slice_)], window=2)
    other_room.learn(articles, window=2)
    assert room.table("chain_redirects") != []
    assert room.store.chains() == [
        chain | {"subject_id": ANY} if "subject_id" in chain else chain
        for chain in other_room.store.chains()
    ]
    for name in ("article_chains", "chain_links", "chain_redirects"):
        assert room.table(name) == other_room.table(name)
