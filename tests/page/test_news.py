"""A news analyst's paths through the page, in a browser."""

from datetime import date, timedelta
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect


def asked(person):
    return {name: values[0] for name, values in parse_qs(urlsplit(person.tab.url).query).items()}


def first(person, selector):
    return person.tab.locator(selector).first


def test_a_search_is_kept_down_to_an_article_and_back(anyone):
    kept = {"q": "strike", "since": "2025-03-05"}
    story = anyone.store.search("strike", since=kept["since"])["chains"][0]
    anyone.visit("/stories")
    anyone.fill("Search", kept["q"])
    anyone.fill("From", kept["since"])
    anyone.follow("Show")
    anyone.follow("Subjects")
    anyone.follow(first(anyone, ".tally div > a"))
    anyone.follow(first(anyone, "a.row"))
    anyone.sees(story["label"], "h1")
    anyone.sees(f"{story['n_matches']} articles match", ".note")
    assert first(anyone, ".tiles").bounding_box()["y"] < 600  # the peak and the outlets
    anyone.audit()

    anyone.follow(first(anyone, ".tiles small a"))
    anyone.follow(first(anyone, ".headlines li > a"))
    article = anyone.store.article(asked(anyone)["id"])
    anyone.sees(article["text"][:40], "article")
    expect(first(anyone, "main mark")).to_contain_text("strike", ignore_case=True)
    assert kept.items() <= asked(anyone).items()

    anyone.follow("Search results")
    assert asked(anyone) == kept


def test_stories_are_renamed_merged_and_split_and_each_is_undone(anyone):
    before = anyone.store.chains()
    story, other = before[:2]
    anyone.visit(f"/chain?id={story['id']}")
    anyone.press("Rename")
    anyone.fill("Name", "High water")
    anyone.change("Save", "Renamed. It takes effect at once")
    anyone.sees("High water", "h1")
    anyone.undo()

    anyone.press("Merge")
    anyone.find("The other story", other["label"][:4].lower(), other["label"])
    anyone.change("Merge", "Merged.")
    assert asked(anyone) == {"id": str(other["id"])}
    anyone.undo()
    anyone.sees(story["label"], "h1")

    anyone.press("Split")
    ticked = first(anyone, "dialog[open] [type=checkbox]")
    event = int(ticked.get_attribute("value"))
    ticked.press("Space") if anyone.device == "keyboard" else anyone.press(ticked)
    anyone.audit()
    anyone.change("Split", "This is the new story")
    assert anyone.store.event(event)["chain_id"] == int(asked(anyone)["id"]) != story["id"]
    anyone.undo()
    assert anyone.store.chains() == before


def test_an_event_and_an_article_are_moved_listed_and_taken_back(anyone):
    story, other = anyone.store.chains()[:2]
    event, right = (anyone.store.events(chain=each["id"])[0] for each in (story, other))
    anyone.visit(f"/event?id={event['id']}")
    anyone.press("Move")
    anyone.find("The right story", other["label"], other["label"])
    anyone.change("Move", "Moved to")
    anyone.sees(other["label"], ".trail")

    anyone.follow(event["title"], ".headlines")
    anyone.press("Move")
    anyone.find("The right event", right["title"], right["title"])
    anyone.change("Move", "Moved to")
    assert [row["kind"] for row in anyone.store.corrections()] == ["article move", "event move"]

    anyone.visit("/news_corrections")
    anyone.sees(f"to the story {other['label']}")
    anyone.change("Take back", "Taken back")
    assert [row["kind"] for row in anyone.store.corrections()] == ["event move"]


def test_a_signal_is_checked_and_dismissed(anyone):
    brief = anyone.store.brief()
    signal = brief["signals"][0]
    anyone.visit("/")
    anyone.follow(signal["label"], "#unusual")
    expect(anyone.tab.locator("ol.headlines li")).to_have_count(signal["n"])
    anyone.change("Dismiss", "Dismissed")
    assert signal["id"] not in [row["id"] for row in anyone.store.brief()["signals"]]
    anyone.undo()
    assert anyone.store.brief() == brief

    anyone.visit("/alerts")
    anyone.change("Dismiss the alert", "Dismissed")
    assert len(anyone.store.alerts(dismissed=True)) == 1


def test_the_brief_goes_back_in_time_and_forward_again(anyone):
    brief = anyone.store.brief(domain="laptop")
    anyone.visit("/brief?domain=laptop")
    anyone.follow("Earlier")
    assert asked(anyone)["until"] == str(date.fromisoformat(brief["since"]) - timedelta(1))
    anyone.follow("Later")
    assert asked(anyone) == {name: brief[name] for name in ("domain", "since", "until")}


def test_a_search_becomes_a_watch_after_a_look_back(anyone):
    for watch in anyone.store.watches():
        anyone.store.remove_watch(watch["name"])
    source = anyone.store.sources()["sources"][0]["source"]
    before = anyone.store.watches()
    tried = anyone.store.try_watch("election", source=[source])
    anyone.visit(f"/?q=election&source={source}")
    anyone.follow("Watch this search")
    anyone.sees(f"It would have raised {tried['n_alerts']} alert")
    anyone.press("Save this watch")
    anyone.fill("Name", "The vote")
    anyone.change("Save", "Watching “The vote”")
    anyone.press("Remove the watch The vote")
    anyone.change("Remove", "Removed")
    assert anyone.store.watches() == before
    anyone.undo()
    (watch,) = (row for row in anyone.store.watches() if row["name"] == "The vote")
    assert (watch["query"], watch["source"]) == ("election", [source])


def test_the_pointer_reads_a_slice_and_drags_a_period_which_back_forgets(someone):
    slices, tab = someone.store.slices()[::-1], someone.tab
    someone.visit("/stories")
    box = tab.locator("[data-brush]").bounding_box()

    def point_at(column):
        tab.mouse.move(box["x"] + box["width"] * (column + 0.5) / len(slices), box["y"] + 9)

    point_at(3)
    someone.sees(f"{slices[3]['n_articles']} articles", "#tip")
    tab.mouse.down()
    point_at(1)
    with tab.expect_navigation():
        tab.mouse.up()
    expect(tab.get_by_label("From", exact=True)).to_have_value(slices[1]["starts"])
    tab.go_back()
    expect(tab.get_by_label("From", exact=True)).to_have_value("")


def test_what_a_filter_finds_in_a_story_is_split_off(someone):
    story = someone.store.chains()[0]
    since = someone.store.events(chain=story["id"], order="newest")[1]["first_published"][:10]
    someone.visit(f"/chain?id={story['id']}&since={since}")
    someone.press("Split these off")
    someone.change("Split", "This is the new story")
    parts = [someone.store.chain(id_) for id_ in (story["id"], int(asked(someone)["id"]))]
    assert sum(part["n_articles"] for part in parts) == story["n_articles"]
    assert all(event["last_published"] >= since for event in parts[1]["events"])
