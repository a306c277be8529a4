"""What the server sends, without a browser."""

import shutil
from urllib.parse import quote

import pytest
from selectolax.lexbor import LexborHTMLParser

import topicloom
from page.people import UNLINKED
from topicloom.daemon.demo import sample
from topicloom.daemon.pages.views import views
from topicloom.daemon.web.page_routes import LONGEST_URL

EVERY_PATH = {"/", *(f"/{name}" for name in views())}
SECTIONS = ["/", "/reviews", "/knowledge", "/operations"]
LISTS = ["/jobs", "/slices", "/domains", "/rejections"]


def texts(tree, selector):
    return [" ".join(node.text().split()) for node in tree.css(selector)]


def failures(found, allowed=(200,)):
    return {url: page.status for url, page in found.items() if page.status not in allowed}


def test_relative_links_reach_every_view_and_its_downloads(demo_store, crawl):
    """Relative, so that a proxy may add a prefix."""
    found = crawl(*UNLINKED, downloads=True)
    assert failures(found) == {}
    pages = [page for page in found.values() if page.tree]
    assert {page.path for page in pages} == EVERY_PATH
    without_rows = {"/load", "/fitting", "/watch", "/news_corrections", "/search"}
    assert {page.path for page in pages if page.tree.css(".downloads")} >= EVERY_PATH - without_rows
    for name in ("href", "src", "action"):
        targets = [node.attributes[name] for page in pages for node in page.tree.css(f"[{name}]")]
        assert not [target for target in targets if target.startswith("/")]


def test_an_empty_store_says_what_to_do(store, visit, crawl):
    assert "Load a file" in texts(visit("/"), ".empty")[0]
    for path in SECTIONS + LISTS[:3]:
        assert texts(visit(path), ".empty pre")[0].startswith("topicloom ")
    assert failures(crawl()) == {}


def test_records_that_are_not_fitted_yet_lead_to_a_tick(store, visit, crawl):
    store.add("news", list(sample.articles())[:30])
    store.add("reviews", list(sample.reviews())[:30])
    assert "tick --flush" in texts(visit("/"), ".empty")[0]
    assert "tick --flush" in texts(visit("/domain", 404, domain="camera"), ".empty")[0]
    found = crawl()
    assert failures(found, (200, 404)) == {}
    assert not [url for url in failures(found) if "/api/" in url]


def test_one_record_of_each_kind_is_shown(store, crawl):
    store.add("news", [{"published": "2025-03-03", "title": "The"}])
    store.add("reviews", [{"domain": "a/../b?c", "text": "Fine.", "item": "x"}])
    store.tick(flush=True)
    found = crawl(each=3)
    assert failures(found, (200, 404)) == {}
    assert any(page.path == "/domain" and page.status == 200 for page in found.values())


def test_a_pruned_store_keeps_its_views(demo_store, cli, crawl, visit):
    review = demo_store.aspects("camera")["aspects"][0]["quotes"][0]["review_id"]
    cli("prune", "--before", "2026-01-01")
    cli("prune", "--domain", "camera")
    assert failures(crawl()) == {}
    assert "pruned" in texts(visit("/review", domain="camera", id=review), "main")[0]


def test_imported_knowledge_is_shown_without_its_reviews(demo_folder, store, cli, tmp_path, crawl):
    with topicloom.open(shutil.copy(demo_folder / "topicloom.db", tmp_path / "giver.db")) as giver:
        giver.export_knowledge(tmp_path / "knowledge.json")
    cli("knowledge", "import", tmp_path / "knowledge.json")
    found = crawl()
    assert failures(found, (200, 404)) == {}
    assert {page.status for page in found.values() if page.path in ("/topics", "/word")} == {200}


def test_users_text_stays_text(marked_up_store, markup, crawl):
    named = quote(markup)
    found = crawl(
        *("/?q=zebras", f"/?q={named}", f"/word?word={named}", f"/rejections?origin={named}"),
        *(f"/domain?domain={named}", f"/integrate?domain={named}&expert=battery+{named}"),
        only=lambda url: "/api/" not in url and ("domain=" not in url or "%3Cscript" in url),
        each=2,
    )
    assert failures(found) == {}
    for page in found.values():
        assert not page.tree.css("script:not([src]), img, [onerror], a[href^=javascript]")
    showing = {page.path for page in found.values() if markup[:30] in page.tree.body.text()}
    assert showing >= {"/stories", "/chain", "/article", "/domain", "/review", "/rejections"}
    assert showing >= {"/", "/watches", "/alerts", "/news_corrections", "/sources"}


def test_the_policy_allows_no_inline_code_and_no_other_host(store, connect):
    for path in ("/", "/chain?id=1"):
        policy = connect().get(path).headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert {word.strip(";") for word in policy.split() if "-" not in word} <= {
            "'self'",
            "'none'",
        }
        assert "unsafe" not in policy


@pytest.mark.parametrize(
    ("url", "status", "told"),
    [
        ("/chain", 400, "id"),
        ("/chain?id=x", 400, "integer"),
        ("/chain?id=99999999999999999999999", 404, "no chain"),
        ("/?since=yesterday", 400, "not a date"),
        ("/?since=2025-05-01&until=2025-04-01", 400, "is after To"),
        ("/?group=x", 400, "perennial"),
        ("/jobs?page=0", 400, "page"),
        ("/slice?day=0001-01-01", 404, "No slice"),
        ("/domain?domain=camra", 404, "Did you mean 'camera'"),
        ("/aspect?domain=camera&aspect=x", 404, "no aspect"),
        ("/compare?domain=camera&a=x", 200, "no reviews"),
        ("/?since=9999-12-31", 200, "No story"),
        ("/?until=0001-01-01", 200, "No story"),
        ("/?q=%00%22%2A", 400, "word"),
        ("/?q=xyzzy", 200, "No story"),
        ("/?group=long&page=999", 200, "No story"),
        ("/word?word=xyzzy", 200, "No link has"),
        ("/compare?domain=camera&a=lumo-x1&b=lumo-x1", 200, "same item"),
    ],
)
def test_a_wrong_address_is_explained_on_the_page(site, url, status, told):
    response = site.client.get(url)
    assert response.status_code == status
    assert told in texts(LexborHTMLParser(response.text), ".empty")[0]


def test_an_expert_text_needs_no_token_and_gets_a_url_if_it_fits(demo_store, connect):
    client, short = connect(), "# Battery\nThe battery lasts all day. "
    for expert, in_url in ((short, True), (short + "It charges fast. " * LONGEST_URL, False)):
        response = client.post("/integrate", data={"domain": "camera", "expert": expert})
        assert 'id="aspect-1"' in response.text
        assert ("expert" in response.url.params) == in_url


def test_the_daemons_lag_is_shown_by_partition(store, own_broker, spawn, visit, wait_until):
    topic = own_broker.create(partitions=1)
    own_broker.produce(topic, list(sample.articles())[:3])
    spawn("run", **own_broker.settings | {"kafka__news_topic": topic, "kafka__check_seconds": 0.2})
    read = [topic, "news", "0", "3", "3", "0"]
    wait_until(lambda: texts(visit("/operations"), "[aria-label=Partitions] td")[:6] == read)
    assert texts(visit("/operations"), ".tiles dd")[0].startswith("Running")


def test_off_loopback_every_view_needs_the_token(store, connect, monkeypatch):
    monkeypatch.setenv("TOPICLOOM_HTTP__HOST", "0.0.0.0")
    monkeypatch.setenv("TOPICLOOM_HTTP__TOKEN", "the token")
    client = connect()
    assert {client.get(path).status_code for path in EVERY_PATH} == {401}
    assert client.post("/integrate").status_code == 401
    assert client.get("/", auth=("", "the token")).status_code == 200


def test_only_the_pages_own_files_are_served(store, connect):
    assert "use strict" in connect().get("/static/charts.js").text
    assert connect().get("/static/routes.py").status_code == 404
