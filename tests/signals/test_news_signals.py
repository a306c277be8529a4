"""Each test adds one change to a steady feed."""

from datetime import timedelta

import pytest
from steady_news import SUNDAY, WORDS, articles, learn

from topicloom.errors import NotFoundError, UsageError


def test_a_weekend_raises_nothing(feed):
    assert feed.signals() == feed.signals(days=2) == feed.signals(days=1) == []


def test_a_rise_in_volume_raises_nothing(feed):
    learn(feed, *(articles(120, day) for day in (1, 2)))
    assert feed.signals(days=2) == feed.signals(history=True) == []


def test_wire_copies_raise_nothing(feed):
    (wire,) = articles(1, 1, "volcano erupts")
    learn(feed, articles(12, 1), [wire | {"id": f"c{i}", "source": f"s{i}"} for i in range(30)])
    assert feed.signals(history=True) == []


def test_a_new_source_raises_nothing_with_its_own_subjects(feed):
    learn(feed, articles(12, 1), articles(20, 1, "yacht regatta", source="Sailing Times"))
    assert feed.signals(history=True) == []


def test_a_new_footer_raises_nothing(feed):
    fresh = articles(30, 1)
    learn(feed, [a | {"text": f"Follow us on Chirper. {a['text']}"} for a in fresh])
    assert feed.signals(history=True) == []


def test_a_backfill_raises_nothing_and_is_answered_as_of_its_day(feed):
    learn(feed, articles(10, -10, "volcano erupts"))
    assert feed.signals(history=True) == feed.signals(until=str(SUNDAY - timedelta(11))) == []
    (then,) = feed.signals(until=str(SUNDAY - timedelta(10)))
    assert (then["state"], then["n"], then["since"]) == ("unraised", 10, "2025-05-15")
    assert [s["id"] for s in feed.signals(until="2025-05-16")] == [then["id"]]
    records = feed.signal(then["id"], until="2025-05-15")["records"]
    assert sorted(record["id"] for record in records) == then["record_ids"]


def test_a_happening_is_raised_once_then_updated_and_closed(feed):
    learn(feed, articles(12, 1), first := articles(8, 1, "volcano erupts"))
    (raised,) = feed.signals()
    assert "volcano" in raised["label"]
    assert (raised["state"], raised["n"], raised["n_of"], raised["expected"]) == ("open", 8, 20, 0)
    assert set(raised["record_ids"]) == {article["id"] for article in first}

    for day in (2, 3, 4):
        learn(feed, articles(12, day), articles(6, day, "volcano erupts"))
    (grown,) = feed.signals(history=True)
    assert (grown["id"], grown["since"], grown["n"]) == (raised["id"], "2025-05-26", 26)
    assert feed.signals(until="2025-05-26") == [raised]  # nothing later is counted

    learn(feed, articles(12, 9))
    assert feed.signals() == []
    assert feed.signals(history=True) == [grown | {"state": "closed"}]


def test_an_event_is_large_for_its_age_with_no_word_read(feed):
    report = " ".join(WORDS[::400])
    learn(feed, articles(12, 1), articles(16, 1, report, published="2025-05-26T23:00:00Z"))
    feed.db.run("DELETE FROM article_tokens")  # as pruning does
    (signal,) = feed.signals(days=3)
    assert (signal["kind"], signal["words"]) == ("event", [])
    assert signal["n"] >= 16


def test_a_brief_leads_with_the_news_and_keeps_its_text_as_text(feed, cli, tmp_path):
    learn(feed, articles(12, 1), articles(7, 1, "volcano erupts", title="volcano | <b>erupts</b>"))
    brief = feed.brief()
    assert (brief["since"], brief["until"], brief["n_articles"]) == ("2025-05-24", "2025-05-26", 59)
    assert "volcano" in brief["events"][0]["title"]
    assert brief["signals"] == feed.signals() != []
    assert "volcano \\|" in cli("brief", "--markdown").out
    assert "Main events" in cli("brief").out
    feed.report(tmp_path / "brief.html", brief=True)
    page = (tmp_path / "brief.html").read_text()
    assert "volcano |" in page
    assert "<b>erupts" not in page


def test_an_events_signal_is_told_by_one_of_its_own_headlines(demo_store):
    told = [signal for signal in demo_store.signals() if signal["kind"] == "event"]
    events = [demo_store.article(signal["quoted_id"])["event_id"] for signal in told]
    assert events == [signal["event_id"] for signal in told] != []


def test_an_empty_store_and_bad_periods(store):
    assert store.signals() == store.signals(until="0001-01-01") == store.brief()["events"] == []
    for options in ({"days": 0}, {"days": 10**9}, {"since": "2025-01-01", "days": 2}):
        with pytest.raises(UsageError):
            store.signals(**options)
    with pytest.raises(NotFoundError):
        store.signal(1)
