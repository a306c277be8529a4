"""The page in headless Chromium. The `tab` fixture fails a test on any console message."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from page.people import UNLINKED, faults_of_access
from topicloom.daemon.pages.views import views

TOKEN = "a tøken for the tests"


@pytest.fixture
def address(site, marked_up_original):
    site.hold(marked_up_original)
    return site.address


def give_token(tab, token=TOKEN):
    tab.get_by_label("Token", exact=True).fill(token)
    tab.keyboard.press("Enter")


def charts_are_drawn(tab):
    return tab.evaluate(
        """[...document.querySelectorAll("[data-chart]")].every(chart =>
            chart.querySelector(".point").getBoundingClientRect().width > 0)"""
    )


def test_every_view_is_accessible_and_fits_a_phone(address, tab, marked_up_store, crawl):
    found = crawl(*UNLINKED[1:], only=lambda url: "%3C" not in url)
    urls = {page.path: url for url, page in reversed(found.items())}
    assert set(urls) >= {f"/{name}" for name in views()} - {"/fitting"}
    faults = {}
    for i, url in enumerate(urls.values()):
        tab.set_viewport_size({"width": 1280, "height": 800})
        tab.emulate_media(color_scheme="dark" if i % 2 else "light")
        assert tab.goto(address + url).ok
        assert charts_are_drawn(tab), url
        faults[url] = faults_of_access(tab)
        tab.set_viewport_size({"width": 360, "height": 740})
        tab.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
    assert {url: listed for url, listed in faults.items() if listed} == {}


def test_a_title_that_is_a_script_tag_is_shown_and_not_run(address, tab, markup):
    tab.goto(f"{address}/?q=zebras")
    expect(tab.locator(".headlines li > a")).to_have_text(f"Zebras {markup}")
    for url in ("/", "/rejections", f"/domain?domain={quote(markup)}"):
        tab.goto(address + url)
        expect(tab.locator("main")).to_contain_text("<script>window.ran = 1</script>")
        assert tab.evaluate("window.ran") is None


def test_a_refit_waits_for_the_right_token_and_is_followed_to_its_end(spawn, tab, marked_up_store):
    address = spawn("serve", http__token=TOKEN).address()
    before = marked_up_store.jobs(limit=1)[0]["id"]
    tab.goto(f"{address}/domains")
    tab.get_by_role("button", name="Re-fit laptop").click()
    give_token(tab, "another")
    expect(tab.get_by_text("That was not the token")).to_be_visible()
    assert "401" in tab.console.pop()
    assert marked_up_store.jobs(limit=1)[0]["id"] == before
    give_token(tab)
    expect(tab.get_by_role("status")).to_contain_text("queued")
    tab.get_by_role("link", name="Jobs").click()
    expect(tab.locator("tbody")).to_contain_text("laptop")
    expect(tab.locator(".now")).to_contain_text("Nothing is being worked on")  # without a reload
    jobs = [job for job in marked_up_store.jobs() if job["id"] > before]
    assert {(job["kind"], job["state"]) for job in jobs} >= {("topics", "done")}
    assert tab.context.cookies() == []


def test_a_reader_who_gave_the_password_can_also_write(marked_up_store, spawn, browser):
    server = spawn("serve", http__token="secret", http__allowed_hosts='["news.example"]')
    with browser.new_context(http_credentials={"username": "", "password": "secret"}) as context:
        tab = context.new_page()
        tab.goto(f"{server.address()}/rejections")
        tab.get_by_role("button", name="Try all again").click()
        give_token(tab, "secret")
        expect(tab.get_by_role("status")).to_contain_text("1 still rejected")


def test_reports_draw_themselves_with_no_server(marked_up_store, tab, tmp_path, markup):
    file, requests = tmp_path / "report.html", []
    tab.on("request", lambda request: requests.append(request.url))
    for domain in (None, markup):
        marked_up_store.report(file, domain=domain)
        tab.goto(file.as_uri())
        expect(tab.locator("main")).to_contain_text(markup)
        expect(tab.locator("main")).to_have_css("display", "grid")
        assert tab.evaluate("window.ran") is None
    assert tab.locator("[data-chart]").count() and charts_are_drawn(tab)
    assert set(requests) == {file.as_uri()}
