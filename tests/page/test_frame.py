"""What all views share: links, the filter bar, changes and downloads."""

from urllib.parse import parse_qs, urlsplit

import pytest

from topicloom.daemon.pages.finding import matching
from topicloom.daemon.pages.links import Place
from topicloom.daemon.pages.views import views


def test_an_error_keeps_the_form(anyone):
    anyone.visit("/?q=flood&since=2025-05-01&until=2025-04-01")
    assert "400" in anyone.tab.console.pop()
    anyone.audit()
    anyone.fill("From", "2025-03-01")
    anyone.follow("Show")
    assert anyone.tab.url.endswith("/stories?q=flood&since=2025-03-01&until=2025-04-01")


def test_fields_and_their_values_are_offered_as_they_are_typed(store, connect):
    def offered(among, typed):
        asked = {"among": among, "typed": typed, "domain": "kettle"}
        return [option["value"] for option in connect().get("/find", params=asked).json()]

    shops = [{"shop": {"town": town}, "tags": ["gift"]} for town in ("Ely", "Rye", "Rye", "Looe")]
    store.add("objects", [{"id": "k1", "name": "Kettle", "attributes": {"brand": "Lumo"}}])
    store.add(
        "reviews", [{"text": "It boils.", "item": "k1", **own} for own in shops], domain="kettle"
    )
    assert offered("field_values", "") == ["brand=", "shop.town=", "tags="]
    assert offered("field_values", "shop.town=Y") == ["shop.town=Rye", "shop.town=Ely"]
    assert offered("groupings", "bra") == ["brand"]


@pytest.mark.parametrize(
    ("start", "link", "kept"),
    [
        ("stories", {"view": "chain", "id": 1}, {"id", "q", "since", "where"}),
        ("stories", {"view": "chain", "id": 1, "q": None}, {"id", "since", "where"}),
        ("stories", {"view": "operations"}, set()),
        ("domain", {"view": "topics", "domain": "camera"}, {"domain", "q", "since", "where"}),
        ("domain", {"view": "topics", "domain": "phone"}, {"domain"}),
    ],
)
def test_a_link_keeps_the_search_and_filter_where_they_apply(start, link, kept):
    given = {"q": "flood", "since": "2025-03-01", "where": ["a=b", "a=c"]}
    place = Place(views()[start], given | ({"domain": "camera"} if start == "domain" else {}))
    parameters = dict(link)
    assert parse_qs(urlsplit(place.link(parameters.pop("view"), **parameters)).query).keys() == kept


def test_a_download_holds_every_page_of_what_the_view_lists(demo_store, connect):
    client, job = (
        connect(),
        "INSERT INTO jobs (kind, target, requested, queued_at) VALUES (?, ?, 0, 0)",
    )
    demo_store.db.executemany(job, [("ranks", f"domain {i}") for i in range(60)])
    saved = client.get("/jobs?state=queued&page=2&download=page.json")
    assert saved.json() == demo_store.jobs(state="queued")
    assert client.get("/jobs?download=nothing.csv").status_code == 404


def test_back_shows_what_has_changed_since(someone):
    someone.visit("/rejections")
    someone.follow("Jobs")
    someone.store.add("news", [{"title": "Undated", "published": "soon"}])
    someone.tab.go_back()
    someone.sees("Undated")


def test_options_are_found_without_their_accents_in_any_alphabet():
    options = [{"value": name, "label": name} for name in ("Café", "Αθήνα", "Ёлка")]
    assert [matching(typed, options) for typed in ("cafe", "αθηνα", "елка")] == [
        [option] for option in options
    ]
