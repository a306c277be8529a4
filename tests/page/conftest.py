import json
import shutil
from collections import Counter
from types import SimpleNamespace
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import sync_playwright
from selectolax.lexbor import LexborHTMLParser

import topicloom
from topicloom.daemon.demo import sample
from topicloom.daemon.settings import load_settings
from topicloom.daemon.web.app import create_app

MARKUP = "<script>window.ran = 1</script>\"'><img src=x onerror=window.ran=1>"
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def marked_up_original(demo_folder, tmp_path_factory):
    path = shutil.copy(demo_folder / "topicloom.db", tmp_path_factory.mktemp("page") / "store.db")
    story = [article for article in sample.articles() if article["id"].startswith("story0-")][-1]
    fields = {"source": MARKUP, "url": "javascript:window.ran=1"}
    escaped = MARKUP.replace("<", "&lt;")  # tags are stripped from a title, but this becomes one
    cameras = [review for review in sample.reviews() if review["domain"] == "camera"][:80]
    with topicloom.open(path) as store:
        store.add("news", [story | fields | {"id": "tag", "title": MARKUP}])
        store.add("news", [story | fields | {"id": "entity", "title": f"Zebras {escaped}"}])
        store.add("news", [{"title": MARKUP, "published": MARKUP}])
        store.seeds_set(MARKUP, json.dumps({MARKUP[:30]: ["battery"]}))
        store.add(
            "reviews",
            [
                review
                | {"id": f"{MARKUP}{i}", "domain": MARKUP, "item": f"{MARKUP}{i % 2}"}
                | {"text": f"The battery is great {escaped} and lasts. {review['text']}"}
                for i, review in enumerate(cameras)
            ],
        )
        store.pin_link("battery", "charge", domain=MARKUP)
        store.tick(flush=True)
        store.label_chain(store.chains()[0]["id"], MARKUP)
    return path


@pytest.fixture
def marked_up_store(marked_up_original, store_path):
    """The demo, with markup in each kind of text that users give."""
    shutil.copy(marked_up_original, store_path)
    with topicloom.open(store_path) as opened:
        yield opened


@pytest.fixture
def connect(store_path):
    """A client of the test's store, under the settings in the environment at that time."""
    return lambda: TestClient(create_app(store_path, load_settings(None)), "http://localhost")


@pytest.fixture
def visit(connect):
    client = connect()

    def get(path, status=200, **parameters):
        response = client.get(path, params=parameters or None)
        assert response.status_code == status, response.text[-1500:]
        return LexborHTMLParser(response.text)

    return get


@pytest.fixture
def crawl(connect):
    """Follows links from the start: `each` of every view and set of parameters."""

    def walk(*starts, each=1, only=lambda url: True):
        client, kinds, found, waiting = connect(), Counter(), {}, ["/", *starts]
        while waiting:
            url = waiting.pop(0)
            parts = urlsplit(url)
            query = parse_qs(parts.query)
            kind = parts.path, *sorted(query), *query.get("format", ())
            if url in found or kinds[kind] >= each or not only(url):
                continue
            kinds[kind] += 1
            response = client.get(url)
            is_page = response.headers["content-type"].startswith("text/html")
            tree = LexborHTMLParser(response.text) if is_page else None
            found[url] = SimpleNamespace(path=parts.path, status=response.status_code, tree=tree)
            links = (link.attributes["href"] for link in tree.css("a[href]")) if tree else ()
            waiting += [urljoin("/", link) for link in links if link.startswith("./")]
        return found

    return walk


@pytest.fixture(scope="module")
def browser():
    program = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    if not program:
        pytest.skip("these tests need Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)


@pytest.fixture
def tab(browser):
    """A browser tab. Anything on its console fails the test, unless the test takes it off."""
    with browser.new_context() as context:
        page = context.new_page()
        page.console = []
        page.on("console", lambda message: page.console.append(message.text))
        page.on("pageerror", lambda error: page.console.append(str(error)))
        yield page
        assert page.console == []
