"""A product manager's paths through the page."""

import csv
import json

from playwright.sync_api import expect


def test_from_an_item_to_a_theme_to_a_review_and_back_to_correct_it(anyone):
    store, tab = anyone.store, anyone.tab
    theme = next(t for t in store.themes("camera", item="lumo-x1", side="negative") if t["aspect"])
    anyone.visit("/reviews")
    anyone.find("Domain", "cam", "camera")
    anyone.follow("Open")
    anyone.find("Item", "x1 lum", "Lumo X1")
    anyone.follow("Show")
    anyone.follow(theme["aspect"], within=".aspects")
    anyone.follow(theme["label"], within=".themes")
    anyone.follow(f"Read all {theme['reviews']}")
    expect(tab.locator("blockquote")).to_have_count(min(theme["reviews"], 25))
    said = store.mentions("camera", theme=theme["id"], item="lumo-x1")["mentions"][0]
    anyone.follow("Whole review")
    expect(tab.locator("#chosen")).to_have_text(said["text"])

    anyone.press("Correct", within=".reading-of")
    anyone.select("Side", "neutral")
    anyone.audit()
    anyone.change("Save", "fitted again")
    anyone.sees("corrected to")
    assert [(e["text"], e["polarity"]) for e in store.examples("camera")] == [
        (said["text"], "neutral")
    ]
    anyone.undo()
    assert store.examples("camera") == []

    anyone.follow(theme["label"], within=".trail")
    anyone.follow("camera", within=".trail")
    anyone.sees("Lumo X1", "main > h2")


def test_aspects_are_corrected_listed_and_taken_back(anyone):
    store = anyone.store
    first, second, third, *_ = (row["aspect"] for row in store.aspects("camera")["aspects"])
    anyone.visit(f"/aspect?domain=camera&aspect={first}")
    anyone.press("Rename")
    anyone.fill("New name", "stamina")
    anyone.change("Save", "Renamed to “stamina”. It takes effect")
    anyone.sees("do not show the latest corrections")
    anyone.press("Add an aspect")
    anyone.fill("Name", "weather")
    anyone.fill("Other words", "rain, splash")
    anyone.change("Add", "Added “weather”")
    anyone.visit(f"/aspect?domain=camera&aspect={second}")
    anyone.press("Hide")
    anyone.change("Hide", "Hidden")
    anyone.undo()
    anyone.press("Merge")
    anyone.select("Count its mentions", third)
    anyone.change("Merge", f"Merged into “{third}”")
    anyone.follow("Corrections", within=".tabs")
    anyone.sees("not in force yet")
    anyone.change("Take back Merged", "Taken back")
    anyone.audit()
    assert [(c["action"], c["other"], c["words"]) for c in store.aspect_corrections("camera")] == [
        ("rename", "stamina", []),
        ("add", None, ["rain", "splash"]),
    ]


def test_two_items_or_periods_are_compared_and_the_tabs_keep_the_item(anyone):
    *_, other, last = anyone.store.items("camera")
    anyone.visit(f"/items?domain=camera&item={last['item']}")
    anyone.follow("Compare", within=".tabs")
    anyone.sees(last["name"], "main h2")
    anyone.find("Item B", other["name"][1:], other["name"])
    anyone.follow("Compare them")
    compared = anyone.store.compare("camera", last["item"], other["item"])
    saved = csv.DictReader(anyone.download("the comparison as CSV").splitlines())
    assert [int(row["b_negative"]) for row in saved] == [
        r["b"]["negative"] for r in compared["aspects"]
    ]
    anyone.press("More filters")
    anyone.find("Compare by", "quar", "quarter")
    anyone.follow("Apply")
    *_, before, _ = anyone.store.items("camera", by="quarter", item=last["item"])
    anyone.sees(before["item"], "main h2")
    anyone.audit()
    anyone.follow("complaint", within=".versus")
    anyone.sees(f"quarter={before['item']}", ".filter-bar")
    anyone.sees(last["name"], ".filter-bar")


def test_reviews_are_searched_and_the_matches_stay_marked(anyone):
    anyone.visit("/search?domain=camera")
    anyone.fill("Search", "batteries")
    anyone.follow("Show")
    anyone.sees(f"{anyone.store.search('batteries', domain='camera')['n_matches']} reviews")
    anyone.follow(anyone.tab.locator("a.found").first)
    expect(anyone.tab.locator(".reading mark").first).to_contain_text("batter", ignore_case=True)
    anyone.follow("Search results")
    expect(anyone.tab.get_by_role("searchbox")).to_have_value("batteries")


def test_an_off_topic_text_keeps_the_form_and_a_fitting_one_is_answered(anyone, demo_folder):
    expert, off_topic = (demo_folder / "expert.md").read_text(), "Knead the dough, then bake it."
    anyone.visit("/integrate?domain=camera&item=lumo-x1")
    anyone.fill("Paste", off_topic)
    anyone.follow("Set it against")
    expect(anyone.tab.locator("main > .problem")).to_be_visible()
    expect(anyone.tab.locator("textarea")).to_have_value(off_topic)
    anyone.fill("Paste", expert)
    anyone.follow("Set it against")
    wanted = anyone.store.integrate("camera", expert, item="lumo-x1")
    for point in wanted["differences"][:1]:
        anyone.sees(f"{point['dispute']} dispute it", ".disputed")
    assert json.loads(anyone.download("the result as JSON")) == wanted


def test_a_link_is_vetoed_and_pinned_and_a_misspelt_word_is_refused(anyone):
    store, tab = anyone.store, anyone.tab
    link = store.links("battery", kind="must")[0]
    (other,) = {link["word_a"], link["word_b"]} - {"battery"}
    anyone.visit("/knowledge")
    anyone.press("Pin a link")
    anyone.fill("One word", "batery")
    anyone.fill("The other", "screen")
    anyone.press(tab.locator("dialog[open] button.primary"))
    anyone.sees("Did you mean 'battery'", "dialog[open]")
    assert "400" in tab.console.pop()
    anyone.fill("One word", "battery")
    anyone.change(tab.locator("dialog[open] button.primary"), "Pinned")
    anyone.undo()
    anyone.fill("Word", "batteries")
    anyone.follow("Show its links")
    drawn = tab.locator(f'.graph [data-node="must {other}"]')
    expect(drawn).to_have_count(1)
    anyone.change(f"Veto the must-link with {other}", "Vetoed")
    expect(drawn).to_have_count(0)
    assert [rule["rule"] for rule in store.link_rules()] == ["veto"]
    anyone.change("Withdraw", "Withdrawn")
    assert store.link_rules() == []


def test_a_point_of_a_chart_opens_its_mentions(someone):
    someone.visit("/domain?domain=camera&period=quarter")
    chart = someone.tab.locator("#over-time [data-chart]")
    line = json.loads(chart.get_attribute("data-series"))[0]
    x, y = map(float, chart.locator("polyline").first.get_attribute("points").split()[1].split(","))
    with someone.tab.expect_navigation():
        chart.click(position={"x": x, "y": y})
    someone.sees(f"quarter={line['points'][1]['period']}", ".filter-bar")
