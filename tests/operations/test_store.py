import ast
import re
import resource
import sqlite3
import subprocess
import sys
import zlib
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import pytest

import topicloom
from topicloom.knowledge import database, migrations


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
    before = store.db.serialize()
    broken = tmp_path / "900_broken.sql"
    broken.write_text("CREATE TABLE half (a); SELECT * FROM nowhere;")
    monkeypatch.setattr(migrations, "SCRIPTS", [*migrations.SCRIPTS, broken])
    with pytest.raises(topicloom.TopicloomError, match="nowhere"):
        topicloom.open(store_path)
    assert store.db.serialize() == before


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


def test_an_old_sqlite_is_refused_with_the_remedy(store_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    database._check_sqlite.cache_clear()
    with pytest.raises(topicloom.TopicloomError, match=r"SQLite 3\.37 or later.*conda-forge"):
        topicloom.open(store_path)
    assert not store_path.exists()


NEWER_SQL = re.compile(
    r"""->>|->\ ?'|\b(RIGHT|FULL)\ (OUTER\ )?JOIN|IS\ (NOT\ )?DISTINCT\ FROM|contentless_delete
    |secure-delete|(group_array|group_concat)\([^()]*ORDER\ BY
    |(?<![.\w{])(unixepoch|format|concat|concat_ws|string_agg|octet_length|timediff|unhex|jsonb\w*|if
    |ln|log|log2|log10|exp|pow|power|sqrt|floor|ceil|ceiling|mod|trunc)\(""",
    re.VERBOSE,
)


def test_no_sql_needs_more_than_the_oldest_sqlite():
    """Functions of mathematics are left out of some builds; the others came after 3.37."""
    folder = Path(migrations.__file__).parent
    texts = [(script.name, re.sub("--.*", "", script.read_text())) for script in migrations.SCRIPTS]
    for source in folder.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(source.read_text())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        strings = [n for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
        texts += [(source.name, n.value) for n in strings if isinstance(n.value, str)]
    assert [(name, found[0]) for name, text in texts if (found := NEWER_SQL.search(text))] == []


def test_the_log_is_copied_only_while_no_one_can_write_and_stays_small(store, monkeypatch):
    monkeypatch.setattr(database, "LOG_BYTES", 2**18)
    assert store.db.value("PRAGMA wal_autocheckpoint") == 0
    store.db.run(f"PRAGMA journal_size_limit = {2**18}")
    could_write = []

    def watch(statement):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(store.path, 0)) as other:
                could_write.append(False)
                with suppress(sqlite3.OperationalError):
                    other.execute("BEGIN IMMEDIATE")
                    could_write[-1] = True

    store.db.set_trace_callback(watch)
    for n in range(30):
        store.db.set_fact(f"padding {n}", "x" * 100_000)
    assert set(could_write) == {False}
    assert Path(f"{store.path}-wal").stat().st_size < 2**19


def test_queries_are_answered_on_a_full_disk_and_writes_say_why_not(store_path):
    """A limit on file size fails writes as a full disk does, and needs no root."""
    with topicloom.open(store_path) as store:
        store.add("reviews", [{"domain": "pots", "text": "fine"}])

    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "topicloom.daemon", *arguments, "--db", store_path],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
            capture_output=True,
            text=True,
        )

    assert "reviews: 1" in run("status").stdout
    assert "fine" in run("sql", "SELECT text FROM reviews WHERE text LIKE 'f%'").stdout
    assert "disk is full" in run("forget", "domain", "pots").stderr


def test_no_two_groups_of_commands_use_one_name(store):
    names = Counter(name for group in type(store).__mro__ for name in vars(group))
    assert [name for name, n in names.items() if n > 1 and not name.startswith("__")] == []
