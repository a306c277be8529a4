"""A new release brings a store up to date by itself."""

import gzip
import logging
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import topicloom
from topicloom.daemon.jobs import layout
from topicloom.daemon.jobs.pipeline import STAGES
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.settings import Settings
from topicloom.knowledge import migrations

STANDING = [
    "SELECT id, label FROM chains ORDER BY id",
    "SELECT article_id, chain_id FROM article_chains ORDER BY 1",
    "SELECT review_id, domain, clause, text FROM opinions ORDER BY 1, 2, 3",
]


def answers(store):
    return [*map(store.sql, STANDING), store.search("flood")["articles"]]


def test_a_new_tokeniser_reads_the_store_again_while_its_answers_stand(demo_store, monkeypatch):
    store = demo_store
    store.label_chain(store.chains()[0]["id"], "Ours")
    store.prune(before="2025-03-13", domain="hotel")
    for domain in ("phone", "laptop", "tablet", "headphones"):  # only to save time
        store.prune(domain=domain)
    before = answers(store)
    monkeypatch.setattr(layout, "TOKENISER_VERSION", layout.TOKENISER_VERSION + 1)
    layout.adopt_layout(store.db, Settings())
    assert answers(store) == before
    assert {"tokenise articles", "tokenise reviews"} <= {row["kind"] for row in store.tick()}
    assert answers(store) == before
    assert store.tick() == []


def test_other_settings_are_still_refused(demo_store, monkeypatch):
    monkeypatch.setenv("TOPICLOOM_NEWS__SLICE_DAYS", "7")
    with pytest.raises(topicloom.TopicloomError, match="--rebuild"):
        demo_store.tick()


def test_a_new_default_model_fits_again_once_what_is_neither_frozen_nor_chosen(
    demo_store, monkeypatch
):
    store = demo_store
    (stage,) = (stage for stage in STAGES if stage.kind == "slice")
    frozen, chosen, *others = sorted(row["starts"] for row in store.slices() if row["n_topics"])
    store.prune(before=chosen)
    store.refit("slice", chosen, model=next(iter(stage.models)))
    monkeypatch.setattr(type(stage), "version", stage.version + 1)

    def renewed():
        sql = "SELECT target FROM fits WHERE current AND kind = 'slice' AND version = ? ORDER BY 1"
        return store.db.column(sql, stage.version)

    store.tick()
    assert frozen not in renewed()
    assert renewed() == others
    job = next(job for job in store.jobs() if job["kind"] == "slice")
    store.roll_back_job(job["id"])
    store.tick(flush=True)
    assert renewed() == [starts for starts in others if starts != job["target"]]


KILLED_AT_THE_END = """
import os, pathlib, signal, sys, topicloom
from topicloom.knowledge import migrations

if __name__ == "__main__":
    migrations.SCRIPTS.append(pathlib.Path(__file__))
    topicloom.open(sys.argv[1])

def run(db):
    db.execute("PRAGMA cache_size = 1")  # so that the steps before are written to the log
    db.execute("CREATE TABLE half AS SELECT zeroblob(1e6)")
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture
def released_path(store_path):
    dump = Path(__file__).parents[1] / "released/store.sql.gz"
    with closing(sqlite3.connect(":memory:")) as db, closing(sqlite3.connect(store_path)) as file:
        db.executescript(gzip.decompress(dump.read_bytes()).decode())
        db.backup(file)
    return store_path


def content(path):
    with closing(sqlite3.connect(path)) as db:
        tables = db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall()
        return {table: db.execute(f"SELECT * FROM {table[0]}").fetchall() for table in tables}


def test_a_killed_upgrade_changes_nothing_and_the_next_shows_its_progress(
    released_path, tmp_path, monkeypatch, caplog
):
    before = content(released_path)
    (script := tmp_path / "999_killed.py").write_text(KILLED_AT_THE_END)
    assert subprocess.run([sys.executable, script, released_path]).returncode == -signal.SIGKILL
    assert Path(f"{released_path}-wal").stat().st_size
    assert content(released_path) == before

    monkeypatch.setattr(migrations, "PROGRESS_SECONDS", 0)
    with caplog.at_level(logging.INFO, "topicloom"), topicloom.open(released_path) as store:
        assert store.db.column("PRAGMA integrity_check") == ["ok"]
        assert store.chains()
    assert "upgrading: step" in caplog.text
    assert caplog.messages[-1] == "the store is upgraded"


def test_an_upgraded_store_gives_its_room_back_once_its_records_are_read_again(released_path):
    upkeep = [stage for stage in STAGES if stage.kind in ("compact", "erase")]
    with topicloom.open(released_path) as store:
        db = store.db
        db.run("UPDATE erasure SET asked = 0")  # an erasure would rewrite the file as well
        db.run("CREATE TABLE spent AS SELECT zeroblob(1e6)")
        db.run("DROP TABLE spent")
        Runner(db, Settings(), upkeep).tick()
        assert db.value("PRAGMA freelist_count")
        for table in ("articles", "reviews"):
            db.run(f"DELETE FROM untokenised_{table}")
            db.run(f"DELETE FROM unindexed_{table}")
        Runner(db, Settings(), upkeep).tick()
        assert not db.value("PRAGMA freelist_count")
        assert db.fact(migrations.UPGRADED) is None
