"""Watches, and the alerts that they and the signals raise."""

import feedparser
import pytest
from fastapi.testclient import TestClient
from steady_news import articles, learn

from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.jobs.search import IndexReviews
from topicloom.daemon.jobs.signals.watches import CheckBursts, CheckMatches
from topicloom.daemon.jobs.tokenise import TokeniseReviews
from topicloom.daemon.settings import Settings
from topicloom.daemon.web.app import create_app
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.signals import alerts

ERUPTION = {
    "title": "Volcano erupts on Tavira as lava reaches harbour",
    "text": "The volcano on Tavira erupted, and lava reached the harbour as islanders fled.",
}


def review(id, text, **fields):
    return {"id": id, "domain": "kettle", "text": text, "item": "k1", "rating": 1} | fields


def read(store, *reviews, **settings):
    assert store.add("reviews", list(reviews))["rejected"] == 0
    store.db.run("UPDATE saved_watches SET checked_at = 0")
    stages = [TokeniseReviews(), IndexReviews(), CheckMatches(), CheckBursts()]
    Runner(store.db, Settings(**settings), stages).tick()
    assert store.db.column("SELECT error FROM jobs WHERE error NOTNULL") == []
    return store.alerts()


@pytest.fixture
def kettles(store):
    read(store, review("old", "The lid leaks.", published="2025-03-01"))
    return store


def test_a_watch_fires_once_for_each_new_event(feed):
    assert feed.add_watch("Volcanoes", "volcano -football")["look_back"]["n_alerts"] == 0
    learn(feed, first := articles(1, 1, "a", **ERUPTION))
    learn(feed, articles(1, 1, "b", **ERUPTION | {"text": f"{ERUPTION['text']} Ash fell."}))
    learn(feed, [first[0] | {"text": f"{ERUPTION['text']} Corrected."}])
    learn(feed, articles(1, 1, "volcano football"), articles(1, -30, "volcano backfill"))
    (alert,) = feed.alerts(watch="volcanoes")
    assert (alert["kind"], alert["label"]) == ("match", ERUPTION["title"])
    assert alert["event_id"] == feed.article(first[0]["id"])["event_id"]
    assert feed.watches()[0]["n_alerts"] == feed.try_watch("tavira")["n_alerts"] == 1

    feed.remove_watch("VOLCANOES")
    assert feed.watches() == feed.alerts() == []


def test_a_burst_is_one_alert_as_the_look_back_and_the_brief_tell_it(feed):
    feed.add_watch("weekends", "football", bursts=True)
    feed.add_watch("volcanoes", "volcano", bursts=True)
    learn(feed, articles(12, 1), articles(2, 1, "volcano erupts"), articles(1, 1, "football"))
    assert feed.alerts() == []
    for day in (2, 3):
        learn(feed, articles(12, day), articles(7, day, "volcano erupts"))
    (alert,) = feed.alerts(watch="volcanoes")
    assert (alert["kind"], alert["n"], alert["expected"]) == ("burst", 16, 0)
    assert feed.alerts(watch="weekends") == []
    assert [f["day"] for f in feed.try_watch("volcano", bursts=True)["latest"]] == ["2025-05-27"]
    assert feed.try_watch("football", bursts=True)["n_alerts"] == 0
    told = [(w["name"], w["n_matches"], w["bursting"]) for w in feed.brief()["watches"]]
    assert told == [("volcanoes", 16, True), ("weekends", 1, False)]
    assert "## Watches" in feed.brief(markdown=True)


def test_a_dismissed_signal_stays_away_as_it_grows_and_can_be_brought_back(feed, cli):
    learn(feed, articles(12, 1), articles(8, 1, "volcano erupts"))
    (alert,), (signal,) = feed.alerts(), feed.signals(everywhere=True)
    assert (alert["signal_id"], alert["label"]) == (signal["id"], signal["label"])
    cli("alert", "dismiss", alert["id"])
    learn(feed, articles(12, 2), articles(8, 2, "volcano erupts"))
    assert feed.alerts() == feed.signals() == feed.signals(days=2) == feed.brief()["signals"] == []
    assert [s["n"] for s in feed.signals(dismissed=True) + feed.alerts(dismissed=True)] == [16, 16]
    cli("signal", "dismiss", signal["id"], "--undo")
    assert [each["id"] for each in feed.alerts()] == [alert["id"]]


def test_a_watch_on_reviews_keeps_to_its_filters_and_quotes_the_match(kettles):
    read(kettles, review("tagged", "Fine.", shop="north"))
    added = kettles.add_watch("leaks", "leak", domain="Kettle", stars="1-2", where=["shop=north"])
    assert (added["domain"], added["stars"], added["where"]) == ("kettle", "1-2", ["shop=north"])
    north, text = {"shop": "north"}, "It boils. " * 60 + "Then it leaked everywhere."
    (alert,) = read(
        kettles,
        review("wanted", text, **north),
        review("happy", "It never leaks.", rating=5, **north),
        review("elsewhere", "It leaks."),
        review("other domain", "It leaks.", domain="pans", **north),
    )
    assert (alert["record_id"], alert["item"]) == ("wanted", "k1")
    assert alert["label"].endswith("Then it leaked everywhere.")


def test_a_flood_of_matches_is_one_alert(kettles):
    kettles.add_watch("leaks", "leak", domain="kettle")
    few = {"alerts": {"matches_an_hour": 3}}
    for batch in (range(2), range(2, 30), range(30, 40)):
        raised = read(kettles, *(review(f"r{i}", f"Leak {i}.") for i in batch), **few)
    assert [(a["kind"], a["n"]) for a in raised] == [("many matches", 38), *[("match", 1)] * 2]


def test_a_forgotten_review_leaves_its_alert_at_once(kettles):
    kettles.add_watch("leaks", "leak", domain="kettle")
    read(kettles, review("secret", "Zanzibar leaks."))
    kettles.forget_review("kettle", "secret")
    assert "Zanzibar" not in str(kettles.alerts())
    alerts.erase(kettles.db)
    assert kettles.alerts() == []


def test_bad_watches_are_refused_with_the_cause(kettles):
    kettles.add_watch("taken", "lid", domain="kettle")
    for name, words, options, cause in [
        ("Taken", "lid", {}, "there is a watch"),
        (" ", "lid", {}, "needs a name"),
        ("new", "-lid", {}, "give a word"),
        ("new", "lid", {"stars": "1"}, "go with reviews"),
        ("new", "lid", {"domain": "kettle", "where": ["colour=red"]}, "colour"),
        ("new", "lid", {"domain": "ketle"}, "Did you mean"),
    ]:
        with pytest.raises((UsageError, NotFoundError), match=cause):
            kettles.add_watch(name, words, **options)
    assert [watch["name"] for watch in kettles.watches()] == ["taken"]


def test_the_feed_keeps_text_as_text_and_is_read_like_any_query(kettles, store_path):
    kettles.add_watch("<i>leaks</i>", "leak", domain="kettle")
    (alert,) = read(kettles, review("a&b", "Leaks & 1 < 2 \x07 ]]>"))
    settings = Settings(http={"token": "sesame", "allowed_hosts": ["testserver"]})
    with TestClient(create_app(store_path, settings)) as client:
        assert client.get("/feed.xml").status_code == 401
        parsed = feedparser.parse(client.get("/feed.xml", auth=("", "sesame")).content)
        of_news = feedparser.parse(client.get("/feed.xml?news=1", auth=("", "sesame")).content)
    (entry,) = parsed.entries
    assert (parsed.bozo, parsed.version, of_news.entries) == (False, "atom10", [])
    assert (entry.summary, entry.summary_detail.type) == (alert["summary"], "text/plain")
    assert entry.title.startswith("Leaks & 1 < 2")
    assert entry.link == "http://testserver/review?domain=kettle&id=a%26b"
