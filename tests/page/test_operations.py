"""Operations, as an operator uses it."""

import csv
import io

import pytest
from playwright.sync_api import expect

from topicloom.knowledge import queue


def ask_without_running(store, monkeypatch):
    monkeypatch.setattr(store, "_see_to_queue", lambda wait=False: None)


def test_a_refit_is_watched_and_cancelled_as_one(anyone):
    store = anyone.store
    anyone.visit("/domains")
    anyone.change("Re-fit laptop", "queued")
    (refit,) = store.refits()
    anyone.sees(f"0 of {refit['jobs']} steps", "[data-key=laptop]")
    anyone.audit()
    anyone.follow("Status")
    anyone.change("Cancel the re-fit of laptop", "cancelled")
    anyone.sees("cancelled", "[data-key=refits]")
    anyone.audit()
    assert refit["jobs"] > 1
    assert {job["state"] for job in store.jobs(refit=refit["id"])} == {"cancelled"}


def test_a_refit_keeps_a_chosen_model_unless_asked(someone):
    def models():
        return {job["model"] for job in someone.store.jobs(state="queued")}

    someone.store.db.run("UPDATE fits SET chosen = 1, model = 'lda' WHERE kind = 'topics'")
    someone.visit("/domains")
    someone.sees("by lda, as chosen")
    someone.change("Re-fit laptop", "queued")
    assert models() == {"lda", None}
    someone.change("Cancel the re-fit of laptop", "cancelled")
    someone.change("Use the default model for laptop", "queued")
    assert models() == {None}


def test_a_button_under_the_pointer_holds_still_and_the_pause_is_told(someone, monkeypatch):
    store, tab = someone.store, someone.tab
    ask_without_running(store, monkeypatch)
    store.refit("domain", "laptop")
    someone.visit("/operations")
    button = tab.get_by_role("button", name="Cancel the re-fit of laptop")
    button.hover()
    place = button.bounding_box()
    store.refit("domain", "phone")
    someone.sees("Paused", "#stale")
    assert button.bounding_box() == place
    button.focus()
    tab.mouse.move(0, 0)
    someone.sees("phone", "[data-key=refits]")
    expect(button).to_be_focused()
    expect(tab.locator("#stale")).to_be_empty()

    tab.route("**/operations", lambda route: route.abort())
    someone.sees("These figures are from", "#stale")
    tab.goto("about:blank")
    tab.console.clear()


def test_a_failed_job_is_cancelled_and_brought_back(someone):
    job = next(job["id"] for job in someone.store.jobs() if job["kind"] == "ranks")
    sql = "UPDATE jobs SET state = 'parked', attempts = 3, error = 'no room' WHERE id = ?"
    someone.store.db.run(sql, job)
    someone.visit("/jobs")
    someone.sees("no room", f"[data-key='{job}']")
    someone.change(f"Cancel job {job}", "cancelled")
    someone.undo()
    someone.sees("waiting", f"[data-key='{job}']")


def test_a_failing_tick_shows_until_one_succeeds(store, visit):
    with pytest.raises(OSError), queue.noting_failure(store.db):
        raise OSError("no room")
    assert "no room" in visit("/operations").css_first(".problem").text()
    store.tick()
    assert not visit("/operations").css("main .problem")


def test_rejections_are_mended_or_dismissed_in_place(anyone):
    store, before = anyone.store, anyone.store.status()["articles"]
    dates = ["03/04/2025", "04/05/2025", "soon"]
    store.add("news", [{"title": f"Notice {i}", "published": day} for i, day in enumerate(dates)])
    store.add("news", [{"published": "2025-04-03"}])
    anyone.visit("/rejections")
    anyone.press("Mend 2 like")
    anyone.select("Order of dates", "dmy")
    anyone.audit()
    anyone.change("Try again", "2 stored")
    anyone.press("Mend", anyone.tab.locator("li", has_text="soon"))
    anyone.press("Try again")
    anyone.sees("is not a date", "dialog[open] [role=alert]")
    anyone.fill("Date", "2025-04-09")
    with anyone.tab.expect_navigation():
        anyone.press("Try again")
    anyone.sees("1 stored", "#notice")
    (left,) = csv.DictReader(io.StringIO(anyone.download("as CSV")))
    assert "no title or text" in left["reason"]
    anyone.press("Dismiss")
    anyone.change("Dismiss", "1 dismissed")
    assert (store.rejections(), store.status()["articles"]) == ([], before + 3)


def test_messages_that_wait_for_a_receiver_are_counted(store, visit):
    store.db.run(
        "INSERT INTO destinations (identity, name, error) VALUES ('a', 'webhook 1', '503')"
    )
    row = visit("/operations").css_first("[data-key=outbox] tbody tr")
    assert row.text(separator=" ").split()[:4] == ["webhook", "1", "503", "0"]
