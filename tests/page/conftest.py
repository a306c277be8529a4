import json
import shutil
import socket
import sqlite3
import threading
from collections import Counter
from contextlib import closing, contextmanager
from types import SimpleNamespace
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
import uvicorn
from fastapi.testclient import TestClient
from playwright.sync_api import sync_playwright
from selectolax.lexbor import LexborHTMLParser

import topicloom
from page.people import DEVICES, Person
from topicloom.daemon.demo import sample
from topicloom.daemon.pages.links import CARRIED
from topicloom.daemon.settings import load_settings
from topicloom.daemon.web.app import create_app

TOKEN = "a tøken for the tests"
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
        store.add_watch(MARKUP[:40], "zebras", source=[MARKUP])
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
        store.merge_chains(store.chains()[-1]["id"], store.chains()[0]["id"])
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
def client(connect):
    return connect()


@pytest.fixture
def visit(client):
    def get(path, status=200, **parameters):
        response = client.get(path, params=parameters or None)
        assert response.status_code == status, response.text[-1500:]
        return LexborHTMLParser(response.text)

    return get


@pytest.fixture
def crawl(client):
    """Follows links from the start: `each` of every view and set of its own parameters."""

    def walk(*starts, each=1, only=lambda url: True, downloads=False):
        kinds, found, waiting = Counter(), {}, ["/", *starts]
        while waiting:
            url = waiting.pop(0)
            parts = urlsplit(url)
            query = parse_qs(parts.query)
            own = query.get("download") or sorted(query.keys() - set(CARRIED))
            kind = parts.path, *own, url in starts
            if url in found or (kinds[kind] >= each and url not in starts) or not only(url):
                continue
            kinds[kind] += 1
            response = client.get(url)
            is_page = response.headers["content-type"].startswith("text/html")
            tree = LexborHTMLParser(response.text) if is_page else None
            found[url] = SimpleNamespace(path=parts.path, status=response.status_code, tree=tree)
            followed = "a[href]" if downloads else "a[href]:not([download])"
            links = (link.attributes["href"] for link in tree.css(followed)) if tree else ()
            waiting += [urljoin("/", link) for link in links if link.startswith("./")]
        return {url: page for url, page in found.items() if page.tree or downloads}

    return walk


@pytest.fixture(scope="package")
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


@contextmanager
def opened_tab(browser, **options):
    """Anything on its console fails the test, unless the test takes it off."""
    with browser.new_context(**options) as context:
        page = context.new_page()
        page.console = []
        page.on("console", lambda message: page.console.append(message.text))
        page.on("pageerror", lambda error: page.console.append(str(error)))
        yield page
        assert page.console == []


@pytest.fixture
def tab(browser):
    with opened_tab(browser) as page:
        yield page


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """One server for all tests. It runs no jobs: a test calls `store.tick()` when it wants them."""
    path = tmp_path_factory.mktemp("served") / "store.db"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOPICLOOM_HTTP__TOKEN", TOKEN)
        app = create_app(path, load_settings(None))
    running = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=running.run, args=[[listener]])
        thread.start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        yield SimpleNamespace(path=path, address=address, client=TestClient(app, address))
        running.should_exit = True
        thread.join()


@pytest.fixture
def site(server, demo_folder):
    """The `address` and the `store`, which is the demo's until it is told to `hold` another."""

    def hold(path):
        with closing(sqlite3.connect(path)) as other, closing(sqlite3.connect(server.path)) as own:
            other.backup(own)

    hold(demo_folder / "topicloom.db")
    with topicloom.open(server.path) as store:
        yield SimpleNamespace(**vars(server), store=store, hold=hold, token=TOKEN)


@contextmanager
def arriving(device, browser, site):
    with opened_tab(browser, **DEVICES[device]) as page:
        page.add_init_script(f"sessionStorage.setItem('token', {json.dumps(TOKEN)})")
        yield Person(device, page, site)


@pytest.fixture(params=DEVICES)
def anyone(request, browser, site):
    """Runs the test on a desktop, on a phone and by keyboard, with the token already given."""
    with arriving(request.param, browser, site) as person:
        yield person


@pytest.fixture
def someone(browser, site):
    """As `anyone`, on a desktop only."""
    with arriving("desktop", browser, site) as person:
        yield person
