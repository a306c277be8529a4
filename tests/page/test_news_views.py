"""What the server sends for the news and the brief, without a browser."""

import csv
import io
from datetime import date, timedelta

import pytest

from topicloom.daemon.demo import sample

DAYS = {"since": "2025-04-02", "until": "2025-04-21"}


def texts(tree, selector):
    return [" ".join(node.text().split()) for node in tree.css(selector)]


def link(tree, words):
    named = (
        a for a in tree.css("a[href]") if words in a.text() + (a.attrs.get("aria-label") or "")
    )
    return next((a.attrs["href"][1:].partition("#")[0] for a in named), None)


@pytest.fixture
def saved(client):
    def rows(tree, about):
        text = client.get(link(tree, f"Download {about} as CSV")).content.decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))

    return rows


def test_the_timeline_leads_with_new_and_rising_stories_and_shows_each_once(demo_store, visit):
    tree, chains = visit("/stories"), demo_store.chains()
    assert texts(tree, ".timeline h2")[0] == "New and rising"
    assert sorted(texts(tree, ".timeline bdi")) == sorted(chain["label"] for chain in chains)
    fresh = {chain["label"] for chain in chains if chain["trend"] in ("new", "rising")}
    assert set(texts(tree, ".fresh bdi")) == fresh


def test_a_released_address_with_dates_shows_that_periods_timeline(demo_store, visit):
    tree = visit("/", **DAYS)
    shown = zip(texts(tree, "a.row bdi"), map(int, texts(tree, "a.row .n")), strict=True)
    assert dict(shown) == {row["label"]: row["n_in_range"] for row in demo_store.chains(**DAYS)}


def test_stories_sort_by_size_and_by_rise(demo_store, visit):
    chains = demo_store.chains()
    assert texts(visit("/stories", sort="size"), "a.row bdi") == [row["label"] for row in chains]
    growing = [row for row in chains if row["trend"] in ("new", "rising")]
    growing.sort(key=lambda row: -row["change"]["strength"])
    rising = texts(visit("/stories", sort="rise"), "a.row bdi")
    assert growing and rising[: len(growing)] == [row["label"] for row in growing]
    assert len(rising) == len(chains)


def test_stray_dates_do_not_stretch_the_timeline(demo_store, visit):
    before = visit("/stories").css_first(".timeline").attributes["data-spans"]
    strays = ("1971-01-01", "2099-01-01")
    demo_store.add("news", [{"published": day, "title": "Floods return"} for day in strays])
    assert visit("/stories").css_first(".timeline").attributes["data-spans"] == before


def test_a_long_story_is_read_in_parts_that_cover_it_once(demo_store, visit, monkeypatch):
    monkeypatch.setattr("topicloom.daemon.pages.news.chains.CHAIN_SLICES", 2)
    chain = max(demo_store.chains(), key=lambda row: row["n_slices"])
    url, days = f"/chain?id={chain['id']}", []
    while url:
        tree = visit(url)
        days += [a.attributes["href"][-10:] for a in tree.css(".steps > li > div > a")]
        url = link(tree, "Earlier")
    assert days[::-1] == [row["starts"] for row in demo_store.chain(chain["id"])["timeline"]]


def test_a_story_that_the_filter_leaves_nothing_of_is_shown_whole(demo_store, visit):
    chain = demo_store.chains()[0]
    tree = visit("/chain", id=chain["id"], source="No such paper")
    assert "all are shown" in texts(tree, ".note")[0]
    assert texts(tree, ".tiles dd")[1].startswith(str(chain["n_articles"]))


def test_slices_lead_to_each_other_and_have_their_own_headlines(demo_store, visit):
    slices = demo_store.slices()[::-1]
    tree = visit("/slice", day=slices[0]["starts"])
    assert link(tree, "Previous slice") is None
    tree = visit(link(tree, "Next slice"))
    last = str(date.fromisoformat(slices[1]["ends"]) - timedelta(1))
    largest = demo_store.events(since=slices[1]["starts"], until=last)[0]
    assert texts(tree, ".headlines li > a")[0] == largest["title"]
    assert link(tree, "Previous slice").endswith(slices[0]["starts"])


def test_the_timelines_downloads_hold_its_stories(demo_store, visit, saved):
    for choice in ({"group": "fresh"}, {"sort": "size", **DAYS}, {"q": "strike"}):
        tree = visit("/stories", **choice)
        shown = texts(tree, "a.row bdi")
        assert shown and [row["label"] for row in saved(tree, "the stories")] == shown
        volumes = saved(tree, "each story's articles by slice")
        assert list(dict.fromkeys(row["label"] for row in volumes)) == shown
    assert saved(visit("/stories", q="xyzzy"), "the stories") == []


def test_a_storys_downloads_hold_its_filtered_volumes_and_all_its_headlines(
    demo_store, visit, saved
):
    id_ = demo_store.chains(**DAYS)[0]["id"]
    tree, story = visit("/chain", id=id_, **DAYS), demo_store.chain(id_, limit=1000, **DAYS)
    for counts in ("its articles by slice", "the counts by day"):
        assert sum(int(row["n_articles"]) for row in saved(tree, counts)) == story["n_in_range"]
    assert [row["id"] for row in saved(tree, "the headlines")] == [
        row["id"] for row in story["articles"]
    ]


def test_dates_out_of_order_keep_the_form(demo_store, visit):
    for path in ("/stories", "/events", "/sources", "/brief", "/alerts"):
        tree = visit(path, 400, since="2025-05-01", until="2025-04-01")
        assert tree.css_first("input[name=since]").attributes["value"] == "2025-05-01"


def test_a_signal_of_past_days_that_was_never_raised_has_its_evidence(demo_store, visit):
    days = {"since": "2025-05-22", "until": "2025-05-25"}
    signal = demo_store.signals(**days)[0]
    tree = visit(link(visit("/brief", **days).css_first("#unusual ol"), signal["label"]))
    assert signal["state"] == "unraised" and not tree.css("[data-write]")
    assert len(tree.css("ol.headlines li")) == signal["n"]


def test_the_front_page_is_the_brief_and_tells_of_signals_in_reviews(demo_store, visit):
    tree, brief = visit("/"), demo_store.brief()
    assert texts(tree, ".leading li > a") == [row["title"] for row in brief["events"]]
    assert texts(tree, "#unusual li > div > a") == [row["label"] for row in brief["signals"]]
    in_reviews = [row["label"] for row in demo_store.signals(everywhere=True) if row["domain"]]
    assert in_reviews and set(in_reviews) <= set(texts(tree, "#attention li > div > a"))
    assert link(tree, "Later") is None


def test_a_store_of_reviews_alone_leads_with_a_domains_brief(store, visit):
    store.add("reviews", [row for row in sample.reviews() if row["domain"] == "tablet"])
    assert "nothing to tell yet" in texts(visit("/"), ".empty")[0]
    store.tick(flush=True)
    tree = visit("/")
    assert texts(tree, "h1") == texts(visit(link(tree, "A year")), "h1") == ["tablet"]
