"""What the views of reviews and knowledge say, without a browser."""

import csv
import json
import random
import re
from urllib.parse import urljoin

import pytest
from selectolax.lexbor import LexborHTMLParser

from topicloom.daemon.demo import sample

NUMBER = re.compile(r"[+−]?\d[\d,.]*%?")


def text(node):
    return " ".join(node.text().split())


@pytest.fixture
def shop(demo_store):
    """Each item has a maker, though not always in the same letter case."""
    makers = ["Aurel", "Borel", "AUREL"]
    objects = [
        each | {"attributes": {"maker": makers[i % 3]}} for i, each in enumerate(sample.objects())
    ]
    demo_store.add("objects", objects)
    return demo_store


def test_every_figure_opens_exactly_the_mentions_that_it_counts(shop, connect):
    client, rng = connect(), random.Random(0)
    aspect = shop.aspects("camera")["aspects"][0]["aspect"]
    theme = shop.themes("camera")[0]["id"]
    starts = [
        "reviews?since=2024-09-10",
        "domain?domain=CAMERA&stars=1-4&until=2025-01-20&by=maker",
        "domain?domain=camera&item=lumo-x1&by=quarter",
        f"aspect?domain=camera&aspect={aspect}&by=item&since=2024-06-15",
        "aspect?domain=camera&aspect=other&by=stars",
        f"theme?domain=camera&id={theme}&by=maker",
        "themes?domain=camera&by=year&where=maker=aurel",
        "items?domain=camera&item=lumo-x1&stars=1-3",
        "compare?domain=camera&item=lumo-x1&until=2025-02-01",
        "compare?domain=camera&by=maker&where=maker=borel&a=Aurel&b=Borel",
    ]
    for start in starts:
        links = LexborHTMLParser(client.get(start).text).css("a.figure")
        assert links, start
        for link in [*links[:3], *rng.sample(links, min(len(links), 9))]:
            url = urljoin("/", link.attributes["href"])
            opened = LexborHTMLParser(client.get(url).text)
            stated = NUMBER.findall(" ".join(map(text, opened.css("#counted, #shares"))))
            rows = client.get(f"{url}&download=page.json").json()
            assert f"{len(rows):,}" == stated[0], url
            figure = text(link)
            if not (numbers := NUMBER.findall(figure)):  # a verdict names what it opens
                assert figure == "–" or figure in text(opened.css_first("h1")), url
            elif figure.isdigit():
                assert figure in stated[:1], (start, url)
            elif not re.fullmatch(r"\d\.\d\d", figure):  # but a gain, which opens its complaints
                assert numbers[-1] in stated, (start, url)


def test_what_to_fix_first_has_its_gain_and_its_own_trend(demo_store, visit):
    for item in (None, *(row["item"] for row in demo_store.items("camera"))):
        first = demo_store.rank("camera", item=item)["fix_first"]
        card = visit("/domain", domain="camera", item=item or "").css_first("#fix-first")
        assert bool(card) == bool(first)
        if first:
            assert f"Fix first: {first['name']}" in text(card)
            assert f"{first['gain']:.2f} stars" in text(card)
            series = json.loads(card.css_first("[data-series]").attributes["data-series"])
            assert first["name"] in [line["name"] for line in series]


def test_downloads_and_the_report_hold_what_the_view_shows(shop, connect, visit, tmp_path):
    filters = {"stars": "1-3", "since": "2024-06-15", "where": ["maker=aurel"]}

    def saved(view, key, **options):
        asked = {"domain": "camera", "download": f"{key}.csv"} | filters | options
        content = connect().get(view, params=asked).content.decode("utf-8-sig")
        return list(csv.DictReader(content.splitlines(keepends=True)))

    tree = visit("/domain", domain="camera", by="item", **filters)
    bars = [bar.attributes["aria-label"] for bar in tree.css(".balance")]
    *aspects, other = saved("/domain", "aspect_rows")
    assert bars == [f"{row['negative']} against, {row['positive']} for" for row in aspects]
    assert int(other["mentions"]) == shop.aspects("camera", **filters)["other"]["mentions"]
    assert [row["label"] for row in saved("/domain", "themes")] == [
        text(name) for name in tree.css(".themes b")
    ]
    columns = [text(name) for name in tree.css(".matrix thead bdi")]
    assert (
        list(dict.fromkeys(r["name"] for r in saved("/domain", "compared", by="item"))) == columns
    )
    found = shop.search("battery", domain="camera", **filters)["n_matches"]
    assert len(saved("/search", "page", q="battery")) == found
    assert {row["kind"] for row in saved("/word", "page", word="battery", kind="must")} == {"must"}

    shop.report(tmp_path / "report.html", domain="camera", by="item", **filters)
    report = LexborHTMLParser((tmp_path / "report.html").read_text())
    for part in (".tiles", ".matrix", ".aspects", ".themes b"):
        assert list(map(text, report.css(part))) == list(map(text, tree.css(part)))
    assert "maker=aurel" in text(report.css_first(".title"))


def test_a_review_keeps_its_parts_apart_under_a_readable_heading(demo_store, visit):
    parts = {"title": "Good lens", "pros": "Sharp photos", "cons": "Weak battery"}
    body = "The screen is dim, but the price is fair.\nI took it to Wales."
    untitled = {"text": "The battery died on the first day of my holiday."}
    demo_store.add("reviews", [parts | {"id": "p", "text": body}, untitled], domain="camera")
    demo_store.tick()
    tree = visit("/review", domain="camera", id="p")
    assert text(tree.css_first("h1")) == "Good lens"
    assert list(map(text, tree.css("h2.section"))) == ["Title", "Pros", "Cons", "Text"]
    clauses = demo_store.review("camera", "p")["clauses"]
    assert [
        [text(span) for span in part.css("span[class]:not(.unseen)")]
        for part in tree.css("p.reading")
    ] == [
        *([written] for written in parts.values()),
        ["The screen is dim,", "but the price is fair."],
        ["I took it to Wales."],
    ]
    for tag, clause in zip(tree.css(".tag"), clauses, strict=True):
        assert all(word in text(tag) for word in (*clause["aspects"], clause["side"]))
    (found,) = demo_store.search('"first day of my holiday"', domain="camera")["reviews"]
    assert (
        text(visit("/review", domain="camera", id=found["id"]).css_first("h1")) == untitled["text"]
    )


def test_too_few_reviews_say_so_in_place_of_a_verdict(demo_store, visit):
    day = demo_store.mentions("camera", limit=1)["mentions"][0]["day"]
    for view in ("/domain", "/items"):
        tree = visit(view, domain="camera", since=day)
        assert "Too few reviews to tell" in text(tree.body) and not tree.css("#fix-first")
    nothing = visit("/domain", domain="camera", since="2099-01-01")
    assert "No review passes" in text(nothing.css_first(".empty"))
    assert "Did you mean 'lumo-x1'" in text(
        visit("/domain", 404, domain="camera", item="Lumo X1").body
    )


def test_a_summary_tells_of_an_open_signal_and_not_that_nothing_changed(demo_store):
    signal = next(each for each in demo_store.signals(everywhere=True) if each["domain"])
    for item in (None, signal["item"]):
        told = [
            each["text"] for each in demo_store.summary(signal["domain"], item=item)["statements"]
        ]
        assert any(signal["label"] in each for each in told)
        assert not any("Nothing has clearly changed" in each for each in told)


def test_a_records_own_fields_are_shown_as_they_were_written(demo_store, visit):
    own = {"id": "tagged", "tags": ["café", "men's"], "uses": ["R&D"] * 200}
    review = next(row for row in sample.reviews() if row["domain"] == "camera")
    demo_store.add("reviews", [review | own])
    demo_store.add("news", [next(iter(sample.articles())) | own])
    demo_store.tick()
    for tree in (visit("/review", domain="camera", id="tagged"), visit("/article", id="tagged")):
        shown = dict(zip(*(map(text, tree.css(f".facts {x}")) for x in ("dt", "dd")), strict=True))
        assert shown["tags"] == "café, men's"
        assert shown["uses"].startswith("R&D, R&D") and shown["uses"].endswith("…")
