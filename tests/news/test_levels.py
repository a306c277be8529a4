"""The commands about articles, events, subjects, sources and corrections."""

import json
import subprocess
import sys

import pytest

from topicloom.errors import NotFoundError, UsageError


@pytest.fixture
def desk(room, wire):
    """The Courier is first with the flood, has most of it, and alone blames negligence."""
    flood = [article for slice_ in (0, 1) for article in wire.story("flood", slice_, 20)]
    for i, article in enumerate(flood):
        courier = i % 4 != 1
        article["source"] = "Courier" if courier else "Herald"
        article["published"] += "T06:00:00Z" if courier else "T09:00:00Z"
        article["title"] += " Negligence" * courier
    others = [
        article
        for story in ("chess", "wheat")
        for s in (0, 1)
        for article in wire.story(story, s, 20)
    ]
    others = [a | {"source": "Herald" if i % 4 else "COURIER"} for i, a in enumerate(others)]
    for article in flood + others:
        article["title"] += " Exclusive" * (article["source"] != "Herald")
    copy = flood[0] | {"id": "copy", "source": "Bugle", "published": wire.day(0, 1), "desk": "wire"}
    room.learn([*flood, *others, copy])
    return room


def test_an_article_leads_up_to_its_subject_and_back(desk):
    store = desk.store
    article = store.article("copy")
    assert (article["copy_of"], article["metadata"]) == ("flood-0-0", {"desk": "wire"})
    assert [copy["id"] for copy in article["copies"]] == ["flood-0-0"]
    assert article["text"] == desk.db.value("SELECT text FROM articles WHERE id = 'copy'")
    event = store.event(article["event_id"], by="source")
    assert (event["title"], event["chain"]) == (article["event"], article["chain"])
    assert {"value": "Bugle", "n_articles": 1} in event["groups"]
    assert event["n_articles"] == len(event["articles"]) == event["n_distinct"] + 1
    chain = store.chain(article["chain_id"], limit=99)
    assert event["id"] in [row["id"] for row in store.events(chain=chain["id"])]
    assert (chain["n_articles"], len(chain["articles"]), chain["n_sources"]) == (41, 40, 3)
    assert (chain["peak"]["n_articles"], chain["peak"]["n_on_day"]) == (21, 3)
    assert [row["id"] for row in store.chain(chain["id"], source=["Bugle"])["articles"]] == ["copy"]
    subject = store.subject(article["subject_id"])
    assert subject["label"] == chain["subject"]
    assert subject["chains"] == store.chains(subject=subject["id"])
    assert sum(row["n_articles"] for row in subject["timeline"]) == subject["n_articles"]
    assert store.subject(subject["id"], since="2030-01-01")["n_articles"] == 0
    assert store.event(event["id"], since="2030-01-01")["articles"] == []
    assert store.chain(chain["id"], since="2030-01-01")["peak"] is None


def test_sources_tell_who_was_first_who_cared_and_in_what_words(desk):
    coverage = desk.store.sources(chain=desk.chain_of("flood"))
    courier, herald, bugle = coverage["sources"]
    assert [(row["source"], row["n_articles"]) for row in (courier, herald, bugle)] == [
        ("Courier", 30),
        ("Herald", 10),
        ("Bugle", 1),
    ]
    assert (courier["attention"], herald["attention"], bugle["attention"]) == ("more", "less", None)
    assert courier["usual_share"] == pytest.approx(0.25, abs=0.03)
    assert (courier["hours_behind"], herald["hours_behind"], bugle["n_copies"]) == (0, 27, 1)
    assert courier["n_first"] > 0 == bugle["n_first"]
    assert [row["source"] for row in coverage["first"]] == ["Courier", "Bugle", "Herald"]
    assert (courier["words"], herald["words"]) == (["Negligence"], [])
    everything = desk.store.sources()
    assert (everything["n_sources"], everything["sources"][0]["usual_share"]) == (3, None)
    assert [row["source"] for row in desk.store.sources(by="desk")["sources"]] == [None, "wire"]


def test_each_correction_shows_at_once_is_listed_and_is_undone(desk, wire):
    store, (flood, chess, wheat) = desk.store, map(desk.chain_of, ("flood", "chess", "wheat"))
    before = desk.table("article_chains"), desk.table("article_events")
    store.label_chain(chess, "Chess")
    store.label_chain(wheat, "Wheat")
    event = store.article("flood-0-0")["event_id"]

    def undo(made):
        assert store.corrections() == [made]
        store.undo_correction(made["id"])
        assert (desk.table("article_chains"), desk.table("article_events")) == before

    made = store.merge_chains(wheat, chess)
    merged = store.chain(wheat)
    assert (merged["id"], merged["label"], merged["n_articles"]) == (chess, "Chess / Wheat", 80)
    split = store.split_chain(chess, words="wheat OR harvest OR farmer OR grain OR silo OR crop")
    assert desk.chain_of("wheat") == split["target"] != desk.chain_of("chess")
    assert [row["n_articles"] for row in store.chain(split["target"])["timeline"]] == [20, 20]
    store.undo_correction(split["id"])
    undo(made)

    made = store.move_event(event, chess)
    assert store.article("copy")["chain"] == "Chess"
    undo(made)

    stray = desk.db.value("SELECT min(id) FROM articles WHERE id LIKE 'chess%'")
    made = store.move_article(stray, event)
    assert store.article(stray)["chain_id"] == flood
    undo(made)
    assert store.corrections() == []

    for options in ({}, {"event": [event], "words": "river"}, {"words": "soprano"}):
        with pytest.raises(UsageError, match="event"):
            store.split_chain(flood, **options)


def test_every_command_prints_in_every_form_and_none_loads_numpy(desk, cli):
    article = desk.store.article("copy")
    chain, event = article["chain_id"], article["event_id"]
    made = json.loads(cli("event", "move", event, desk.chain_of("chess"), "--json").out)
    assert "event move" in cli("corrections").out
    assert "is taken back" in cli("corrections", "undo", made["id"]).out
    said = cli("event", "move", event, desk.chain_of("chess")).out
    cli(*said.split("`")[1].split()[1:])  # it names the command that takes it back
    commands = [
        ["events", "--order", "new"],
        ["event", event, "--by", "source"],
        ["subjects"],
        ["subject", article["subject_id"]],
        ["article", "copy"],
        ["sources", "--chain", chain],
        ["chain", chain, "--links", "--where", "desk=wire"],
        ["search", "river", "--by", "month"],
    ]
    for command in commands:
        assert cli(*command).out and cli(*command, "--csv").out
        assert json.loads(cli(*command, "--json").out)
    assert article["text"] in cli("article", "copy").out
    script = f"""
import contextlib, sys
from topicloom.daemon.cli import main
for command in {commands}:
    with contextlib.suppress(SystemExit):
        main([*map(str, command), "--db", {str(desk.store.path)!r}])
assert "numpy" not in sys.modules
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")


def test_an_empty_store_says_so(store, cli):
    assert store.events() == store.subjects() == store.sources()["sources"] == []
    assert "No article" in cli("sources").out
    for missing in (store.event, store.subject, store.article):
        with pytest.raises(NotFoundError, match="There is no"):
            missing(1)
