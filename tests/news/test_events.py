"""Articles join events as they arrive, and the settled result does not depend on how they came."""

import random
from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicloom.errors import NotFoundError
from topicloom.knowledge.news import episodes
from topicloom.knowledge.news.ids import find_event
from topicloom.models.news.copies import find_originals, sketch
from topicloom.models.news.events import group_articles
from topicloom.models.news.titles import is_report
from topicloom.models.news.types import BINS
from topicloom.models.text.article_text import RawArticle

HAPPENINGS = {
    "leeds": [
        "Two dead in shooting at Leeds nightclub, police say",
        "Police hunt gunman after shooting at nightclub in Leeds",
        "What do we know about the Leeds nightclub shooting?",
        "Gunman still at large as Leeds mourns nightclub dead",
    ],
    "dallas": [
        "Five dead in shooting at Dallas supermarket, police say",
        "Police hold suspect after shooting at supermarket in Dallas",
        "Cashier among the dead in Dallas supermarket attack",
    ],
    "rates": [
        "Central bank lifts interest rates to 4.75%",
        "Mortgages to cost more as interest rates reach 4.75%",
        "Savers cheer as bank takes interest rates to 4.75%",
    ],
}
NEVER_QUIET = {"quiet_seconds": 1e12, "max_wait_seconds": 1e12}


def reports(name, *days):
    return [
        {
            "id": f"{name}-{i}",
            "title": title,
            "source": f"outlet {i % 3}",
            "published": f"2025-03-{days[i % len(days)]:02}T0{i}:00:00Z",
        }
        for i, title in enumerate(HAPPENINGS[name])
    ]


@pytest.fixture
def week(wire):
    others = [a for s in ("chess", "opera", "wheat", "orbit") for a in wire.story(s, 0, 6)]
    return others + reports("leeds", 5) + reports("dallas", 6) + reports("rates", 12, 13)


def test_each_happening_is_one_event_before_any_fit(room, week):
    room.learn(week, schedule=NEVER_QUIET)
    assert room.fits() == []
    assert len({room.event_of(name) for name in HAPPENINGS}) == 3  # one crosses a slice's border
    assert len(room.table("article_events")) == len(week)
    event = room.db.row("SELECT * FROM events WHERE id = ?", room.event_of("leeds"))
    assert (event["n_articles"], event["n_sources"]) == (4, 3)
    assert (event["first_published"][:13], event["last_published"][:13]) == (
        "2025-03-05T00",
        "2025-03-05T03",
    )
    assert event["title"] in HAPPENINGS["leeds"][:2] and event["names"] == '["Leeds"]'


def test_spellings_of_one_source_count_once(room, week):
    for article, source in zip(week[-3:], ("Post", "POST", "post"), strict=True):
        article["source"] = source
    room.learn(week, schedule=NEVER_QUIET)
    assert room.db.value("SELECT n_sources FROM events WHERE id = ?", room.event_of("rates")) == 1


def test_an_event_keeps_its_id_as_it_grows_and_when_it_is_settled(room, week):
    late = [a for a in week if a["id"] in ("leeds-2", "leeds-3")]
    room.learn([a for a in week if a not in late], schedule=NEVER_QUIET)
    first = room.event_of("leeds")
    for article in late:
        room.learn([article], schedule=NEVER_QUIET)
        assert room.event_of("leeds") == first
    room.tick()
    assert room.event_of("leeds") == first


@pytest.mark.parametrize("batch", [4000, 7])
def test_settled_events_do_not_depend_on_arrival(room, other_room, week, monkeypatch, batch):
    monkeypatch.setattr(episodes, "BATCH", batch)
    room.learn(week)
    random.Random(batch).shuffle(week)
    issued = set()
    for start in range(0, len(week), 5):
        other_room.learn(week[start : start + 5], schedule=NEVER_QUIET)
        issued |= {event for _, event in other_room.table("article_events")}
    other_room.tick()
    assert other_room.events() == room.events()
    titles = "SELECT title, names, n_articles FROM events ORDER BY 1"
    assert other_room.db.rows(titles) == room.db.rows(titles)
    assert all(find_event(other_room.db, id_) for id_ in issued)


def test_the_same_words_weeks_later_are_another_event(room, week):
    again = [a | {"id": "again" + a["id"]} for a in reports("leeds", 28)]
    room.learn(week + again)
    assert room.event_of("again") != room.event_of("leeds")


def test_copies_are_found_across_batches_and_alone_start_a_chain(room, wire, monkeypatch):
    monkeypatch.setattr(episodes, "BATCH", 20)
    story = " ".join(wire.sentence("orbit") for _ in range(12))
    copies = [
        {"id": f"wire-{i:02}", "published": wire.day(0, i // 9), "text": f"{story} By desk {i}."}
        for i in range(50)
    ]
    room.learn(wire.slices("flood vote chess") + copies)
    assert {original for _, original in room.table("article_copies")} == {"wire-00"}
    assert room.store.chain(room.chain_of("wire"))["n_articles"] == 50
    assert room.event_of("wire") and room.db.value("SELECT sum(n_distinct) FROM slice_topics") == 25


def test_texts_that_differ_in_their_figures_are_no_copies():
    texts = [
        "Acme net 4,120 vs 3,877, sales 91.2 vs 80.4",
        "Acme net 731 vs 9,052, sales 6.8 vs 17.3",
    ]
    assert find_originals(sketch([*texts, "", "", "War", "war!"])).tolist() == [0, 1, 2, 3, 4, 4]


PIECES = ["Ann", "Bo", "rain", "snow", "of", "the", ".", "-", "U.S.", "4,5", "é", "<p>", "\n"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join)


@given(st.lists(st.lists(TEXTS, min_size=1, max_size=8), min_size=1, max_size=3))
def test_any_texts_are_grouped_batch_by_batch(batches):
    found, n_distinct = {}, 0
    for texts in batches:
        arrivals = [RawArticle(text=text) for text in texts]
        grouping = group_articles(
            arrivals, [0] * len(texts), [*found.values()], np.zeros((0, BINS), np.uint8), "en"
        )
        found = dict(zip(grouping.homes, found.values(), strict=True)) | grouping.changed
        n_distinct += len(grouping.members)
        assert set(grouping.originals) == set(grouping.members)
        assert sum(episode.n_distinct for episode in found.values()) == n_distinct
        assert all(0 <= member.centrality <= 1 for member in grouping.members.values())


def test_a_forgotten_article_leaves_its_events_title_and_names(room, week):
    room.learn(week)
    leeds, dallas = room.event_of("leeds"), room.event_of("dallas")
    title = room.db.value("SELECT title FROM events WHERE id = ?", leeds)
    for article in week:
        if article["title"] == title or article["id"].startswith("dallas"):
            room.store.forget_article(article["id"])
    room.tick()
    shown = str([room.table(name) for name in ("events", "chains", "chain_periods", "subjects")])
    assert room.event_of("leeds") == leeds and title not in shown and "Dallas" not in shown
    with pytest.raises(NotFoundError, match="no articles now"):
        find_event(room.db, dallas)


def test_a_prompt_in_every_text_is_no_name_but_a_first_name_is(room, wire):
    articles = [a for s in ("chess", "opera", "wheat") for a in wire.story(s, 0, 12)]
    for article in articles:
        article["text"] = f"Find us on Zorbo the {article['text'].lower()}"
    for article in articles[:12]:
        article["title"] += " for Venn"
        article["text"] += " It was for Boris Venn to"
    room.learn(articles)
    names = {
        n for names in room.db.column("SELECT names FROM groupings") for n in names.split("\t")
    }
    assert "Boris Venn" in names and "Zorbo" not in names


@pytest.mark.parametrize(
    "title",
    [
        "Tell us how the Leeds nightclub shooting has affected you",
        "Leeds nightclub shooting: share your memories of the dead",
        "Police hunt gunman after shooting at Leeds nightclub – as it happened",
        "Leeds nightclub shooting live: police hunt gunman",
        "Monday briefing: the Leeds nightclub shooting",
    ],
)
def test_a_call_out_or_live_page_titles_an_event_only_if_nothing_else_can(title):
    assert not is_report(title)
    assert all(map(is_report, chain(*HAPPENINGS.values(), ["Band to play live", "Maps tell us"])))


def test_the_most_typical_headline_gives_way_if_it_reports_nothing(room, week):
    typical = "Tell us about police, dead and gunman at Leeds nightclub shooting"
    call_out = {"id": "leeds-9", "title": typical, "published": "2025-03-05T00:30:00Z"}
    room.learn([*week, call_out], schedule=NEVER_QUIET)
    sql = "SELECT title FROM events JOIN article_events ON event_id = id WHERE article_id = ?"
    assert room.db.value(sql, "leeds-9") in HAPPENINGS["leeds"]


def test_a_batch_with_a_recurring_sentence_may_end_in_an_article_with_no_words():
    footer = "Subscribe to our daily newsletter for offers."
    articles = [RawArticle(title, footer) for title in ("Harbour wall gives way", "Fares rise")]
    articles.append(RawArticle("What we said this week"))
    grouped = group_articles(articles, [0, 0, 0], [], np.zeros((0, BINS), np.uint8), "en")
    assert list(grouped.members) == [0, 1, 2]
