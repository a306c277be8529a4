import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing

import pytest

import topicloom
from topicloom.knowledge import migrations


def test_a_new_store_has_a_log_and_foreign_keys(store):
    assert store.db.value("PRAGMA journal_mode") == "wal"
    assert store.db.value("PRAGMA foreign_keys") == 1


def test_deleting_a_parent_row_never_scans_a_table_of_records(store):
    """Each cascade from a record must find its children by an index."""
    tables = store.db.column("SELECT name FROM pragma_table_list WHERE type = 'table'")
    for table in tables:
        for key in store.db.rows("SELECT * FROM pragma_foreign_key_list(?)", table):
            if key["table"] in (
                "articles",
                "reviews",
                "objects",
                "article_tokens",
                "review_tokens",
            ):
                plan = store.db.row(
                    f"EXPLAIN QUERY PLAN SELECT 1 FROM {table} WHERE {key['from']} = 1"
                )
                assert plan["detail"].startswith("SEARCH"), (table, key["from"])


def test_released_migrations_are_never_edited():
    """Stores in use have already run them. Change the schema in a new file instead."""
    released = [script.read_text("utf-8") for script in migrations.SCRIPTS if script.stem < "100"]
    assert zlib.crc32("".join(released).encode()) == 1854885102


def test_a_later_migration_keeps_what_was_stored(store, store_path, tmp_path, monkeypatch):
    store.add("reviews", [{"domain": "pots", "text": "fine"}])
    later = tmp_path / "900_later.sql"
    later.write_text("ALTER TABLE reviews ADD COLUMN colour TEXT;")
    monkeypatch.setattr(migrations, "SCRIPTS", [*migrations.SCRIPTS, later])
    with topicloom.open(store_path) as upgraded:
        assert upgraded.sql("SELECT text, colour FROM reviews") == [
            {"text": "fine", "colour": None}
        ]


def test_a_failing_migration_changes_nothing(store, store_path, tmp_path, monkeypatch):
    before = list(store.db.iterdump())
    broken = tmp_path / "900_broken.sql"
    broken.write_text("CREATE TABLE half (a); SELECT * FROM nowhere;")
    monkeypatch.setattr(migrations, "SCRIPTS", [*migrations.SCRIPTS, broken])
    with pytest.raises(topicloom.TopicloomError, match="nowhere"):
        topicloom.open(store_path)
    assert list(store.db.iterdump()) == before


def test_a_store_from_a_newer_release_is_refused_untouched(store_path):
    with topicloom.open(store_path) as store:
        store.db.run(
            "INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('topicloom', '999')"
        )
    before = store_path.read_bytes()
    with pytest.raises(topicloom.TopicloomError, match="newer topicloom"):
        topicloom.open(store_path)
    assert store_path.read_bytes() == before


def test_other_files_are_refused_untouched(store_path, cli):
    with closing(sqlite3.connect(store_path)) as db:
        db.execute("CREATE TABLE recipes (name)")
    before = store_path.read_bytes()
    assert "another program" in cli("tick", code=1).err
    assert store_path.read_bytes() == before
    store_path.write_text("a shopping list, long enough to be mistaken for a header " * 9)
    assert "not a database" in cli("status", code=1).err


def test_processes_may_create_one_store_at_once(store_path):
    program = "import sys, topicloom; topicloom.open(sys.argv[1])"
    racers = [subprocess.Popen([sys.executable, "-c", program, store_path]) for _ in range(3)]
    assert [racer.wait() for racer in racers] == [0, 0, 0]


def test_a_reader_in_a_read_only_folder_is_told_about_the_log(store_path, tmp_path, unprivileged):
    with topicloom.open(store_path) as store:
        store.backup(tmp_path / "copy.db")
    tmp_path.chmod(0o555)
    assert "write-ahead log" in unprivileged("status", "--db", store_path).stderr
    assert "reviews: 0" in unprivileged("status", "--db", tmp_path / "copy.db").stdout
