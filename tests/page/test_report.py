import pytest
from selectolax.lexbor import LexborHTMLParser


@pytest.fixture
def file(tmp_path):
    return tmp_path / "report.html"


@pytest.mark.parametrize(
    "options", [(), ("--domain", "camera"), ("--until", "2025-04-01"), ("--brief",)]
)
def test_a_report_refers_to_nothing_outside_itself(demo_store, cli, file, options):
    cli("report", file, *options)
    tree = LexborHTMLParser(file.read_text())
    places = {f"#{node.id}" for node in tree.css("[id]")}
    assert {link.attributes["href"] for link in tree.css("a[href]")} <= places
    assert not tree.css("[src], form, button:not(.explain), link:not([href^='data:'])")


def test_the_stories_come_with_their_words_and_headlines(demo_store, cli, file):
    cli("report", file)
    tree = LexborHTMLParser(file.read_text())
    for chain in demo_store.chains():
        part = tree.css_first(f"#chain-{chain['id']}").text()
        assert demo_store.chain(chain["id"])["articles"][0]["title"] in part


def test_an_items_report_names_it(demo_store, cli, file):
    cli("report", file, "--domain", "CAMERA", "--item", "lumo-x1")
    assert "Lumo X1" in LexborHTMLParser(file.read_text()).css_first("h1").text()


def test_it_replaces_an_earlier_report_and_no_other_file(demo_store, cli, file, store_path):
    cli("report", file)
    cli("report", file, "--domain", "camera")
    file.write_text("mine")
    assert "not an earlier report" in cli("report", file, code=2).err
    assert file.read_text() == "mine"
    assert "ends in .html" in cli("report", store_path, code=2).err


@pytest.mark.parametrize(
    ("options", "code", "told"),
    [
        (("--item", "lumo-x1"), 2, "--domain"),
        (("--stars", "1-2"), 2, "--domain"),
        (("--domain", "x"), 1, "no domain"),
        (("--since", "2030-01-01"), 1, "on those days"),
    ],
)
def test_a_refused_report_says_why_and_writes_nothing(demo_store, cli, file, options, code, told):
    assert told in cli("report", file, *options, code=code).err
    assert not file.exists()


def test_a_missing_store_is_not_created(cli, file, store_path):
    assert "no store" in cli("report", file, code=1).err
    assert not store_path.exists()


def test_a_report_holds_the_stories_of_the_page(demo_store, visit, file, monkeypatch):
    monkeypatch.setattr("topicloom.daemon.pages.news.stories.LATEST_SLICES", 2)
    for filters in ({}, {"source": [demo_store.sources()["sources"][0]["source"]]}):
        demo_store.report(file, **filters)
        page, report = (
            [row.text().split() for row in tree.css("a.row")]
            for tree in (visit("/stories", **filters), LexborHTMLParser(file.read_text()))
        )
        assert page == report and 0 < len(page) < len(demo_store.chains())


def test_a_place_that_cannot_be_written_is_named(demo_store, cli, file):
    assert "no folder" in cli("report", file / "inner.html", code=2).err
    file.mkdir()
    assert "choose another name" in cli("report", file, code=2).err
