"""Backups and restores beside writers, signals and lost disks."""

import signal
import subprocess
import sys
from contextlib import closing

import pytest

import topicloom
from topicloom.daemon.jobs.locks import intake_lock
from topicloom.knowledge import backups

REVIEW = {"domain": "pots", "text": "The lid fits."}


@pytest.fixture
def copy(store, tmp_path):
    store.add("reviews", [REVIEW])
    store.backup(tmp_path / "copy.db")
    return tmp_path / "copy.db"


def test_a_restore_is_refused_while_records_come_in(store, cli, copy):
    def records():
        yield from ({"domain": "pots", "text": f"Review {n}"} for n in range(5000))
        assert "taking records" in cli("restore", copy, code=1).err
        yield {"domain": "pots", "text": "The last"}

    assert store.add("reviews", records())["stored"] == 5001
    assert store.status()["reviews"] == 5002


def test_records_are_refused_during_a_restore(store, store_path):
    with intake_lock(store_path, alone=True), pytest.raises(topicloom.TopicloomError, match="rest"):
        store.add("reviews", [REVIEW])


def test_any_other_write_during_a_restore_stops_it(store, cli, copy, monkeypatch):
    skip = backups._skip_given_ids
    monkeypatch.setattr(
        backups, "_skip_given_ids", lambda *dbs: (skip(*dbs), store.pin_link("lid", "handle"))
    )
    assert "nothing was restored" in cli("restore", copy, code=1).err
    assert len(store.link_rules()) == 1
    assert not list(copy.parent.glob("*before-restore*"))


def last_ids(store):
    return dict(store.db.execute("SELECT name, seq FROM sqlite_sequence WHERE seq"))


@pytest.mark.parametrize("former", ["sound", "lost", "made anew"])
def test_no_id_is_given_out_twice(store_path, tmp_path, demo_folder, former):
    with topicloom.open(store_path) as early:
        early.add("reviews", [REVIEW])
        early.backup(tmp_path / "early.db")
    store_path.write_bytes((demo_folder / "topicloom.db").read_bytes())
    with topicloom.open(store_path) as store:
        given = last_ids(store)
    assert given["chain_ids"]
    if former != "sound":
        store_path.unlink()
    if former == "made anew":
        topicloom.open(store_path).close()
    with closing(topicloom.daemon.store.Store(store_path)) as store:
        store.restore(tmp_path / "early.db")
        now = last_ids(store)
        assert store.status()["reviews"] == 1
    assert all(now[table] >= last for table, last in given.items())
    assert (now == given) == (former == "sound")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_backup_leaves_nothing(store, copy, number):
    program = f"""
import os, sys, topicloom
os.fsync = lambda file: os.kill(os.getpid(), {number})
topicloom.open(sys.argv[1]).backup(sys.argv[2])"""
    before = set(copy.parent.iterdir())
    stopped = subprocess.run([sys.executable, "-c", program, store.path, copy.with_name("new.db")])
    assert stopped.returncode == -number
    if number == signal.SIGKILL:  # nothing can clear up after that but the next backup
        store.backup(copy, replace=True)
    assert set(copy.parent.iterdir()) == before
