"""What is forgotten or pruned is looked for in the bytes of every file."""

import sqlite3
import time
from contextlib import closing

import pytest

from topicloom.daemon.demo import sample
from topicloom.daemon.jobs.pipeline import STAGES
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.settings import Settings
from topicloom.knowledge import erasure, records

# A search index stores a term without the letters that it shares with the one before.
NAME, TAIL = "Quentin Zarnowicz", "arnowic"
PART, PART_TAIL = "glimmerfrob", "immerfro"


def about_a_person(day, n=5):
    lines = [
        f"{NAME} was questioned over the missing orchard money.",
        f"Neighbours said that {NAME} kept bees behind the orchard.",
        f"A lawyer for {NAME} denied that the orchard was sold.",
        f"The orchard trust has suspended {NAME}.",
        f"Auditors want {NAME} to explain the cider accounts.",
        f"Police searched the cider barn of {NAME} at dawn.",
    ]
    return [
        {
            "id": f"person-{k}",
            "published": day,
            "title": lines[k],
            "text": " ".join(lines[(k + step) % len(lines)] for step in (1, 2, 4)),
        }
        for k in range(n)
    ]


def holders(store, text):
    """The files beside the store, a new backup among them, that hold the text in any case."""
    store.backup(store.path.with_name("new-backup.db"), replace=True)
    forms = [text.lower().encode(encoding) for encoding in ("utf-8", "utf-32-le")]
    files = sorted(file for file in store.path.parent.iterdir() if file.is_file())
    return [f.name for f in files if any(form in f.read_bytes().lower() for form in forms)]


def tables_holding(store, text):
    names = store.db.column("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage")
    rows = {name: store.db.execute(f"SELECT * FROM {name}") for name in names}
    return [name for name in names if any(text in str(row).lower() for row in rows[name])]


def assert_gone(store, text):
    assert not holders(store, text), tables_holding(store, text)


@pytest.fixture
def busy_store(demo_store):
    """Another connection stays open, so that closing a backup's does not empty the log."""
    demo_store.db.run("PRAGMA secure_delete = OFF")
    with closing(sqlite3.connect(demo_store.path)) as other:
        other.execute("SELECT 1 FROM facts").fetchall()
        yield demo_store


def test_forgotten_records_leave_no_byte_after_the_next_tick(busy_store):
    store = busy_store
    reviews = [
        {"id": f"part-{k}", "domain": "camera", "rating": 1 + k % 2, "item": "lumo-x1"}
        | {"text": f"The {PART} is terrible. My {PART} broke after {k} days of battery trouble."}
        for k in range(12)
    ]
    store.add("news", about_a_person("2025-03-15"))
    store.add("reviews", reviews)
    store.tick(flush=True)
    store.refit("slice", "2025-03-15")
    store.refit("domain", "phone")  # which learns from the camera's evidence
    assert {"words", "topic_texts"} <= set(tables_holding(store, TAIL))
    assert {"review_words", "evidence"} <= set(tables_holding(store, PART_TAIL))
    store.label_chain(store.chains()[0]["id"], "Kept")

    store.add("news", about_a_person("2025-03-25"))  # the slice that they leave has read them too
    for k in range(5):
        store.forget_article(f"person-{k}")
    for review in reviews:
        store.forget_review("camera", review["id"])
    store.tick()
    assert_gone(store, TAIL)
    assert_gone(store, PART_TAIL)
    assert "Kept" in [chain["label"] for chain in store.chains()]
    assert store.search("flood")["articles"]
    assert store.tick() == []


def test_an_article_forgotten_after_pruning_leaves_no_name(busy_store):
    store = busy_store
    store.add("news", about_a_person("2025-03-05"))
    store.refit("slice", "2025-03-05")
    store.tick(flush=True)
    assert [row["state"] for row in store.prune(before="2025-03-13")] == ["pruned"]
    store.tick()
    assert_gone(store, "kept bees behind the orchard. A")
    assert "topic_texts" in tables_holding(store, TAIL)
    for k in range(5):
        store.forget_article(f"person-{k}")
    store.tick()
    assert_gone(store, TAIL)
    assert store.slice("2025-03-05")


def test_a_forgotten_domain_leaves_neither_its_name_nor_its_words(store):
    hotel = [review for review in sample.reviews() if review["domain"] == "hotel"][:40]
    store.add("reviews", [{"text": review["text"]} for review in hotel], domain="Zarnowicz Inn")
    store.tick(flush=True)
    store.forget_domain("zarnowicz inn")
    store.tick()
    assert_gone(store, TAIL)
    assert_gone(store, "reakfas")


def test_a_long_reader_only_delays_the_emptying_of_the_log(store, monkeypatch):
    monkeypatch.setattr("topicloom.knowledge.database.READERS_WAIT_SECONDS", 0)
    store.add("reviews", [{"id": "1", "domain": "pots", "text": NAME}])
    with closing(sqlite3.connect(store.path)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM reviews").fetchall()
        store.forget_review("pots", "1")
        store.tick()
        assert holders(store, TAIL)
        reader.rollback()
        store.tick()
        assert_gone(store, TAIL)


def test_a_stream_of_deletes_is_erased_once_an_hour(store):
    runner = Runner(store.db, Settings(), STAGES[-1:])

    def delete_and_tick():
        store.add("reviews", [{"id": "1", "domain": "pots", "text": NAME}])
        with store.db.transaction():
            records.delete_record(store.db, "reviews", "1", "pots")
            erasure.request(store.db)
        runner.tick()

    delete_and_tick()
    assert_gone(store, TAIL)
    delete_and_tick()
    assert holders(store, TAIL)
    runner.tick(time.time() + erasure.REST_SECONDS)
    assert_gone(store, TAIL)
