import csv
import io
import json
import subprocess
import sys

import pytest

import topicloom
from topicloom.daemon.cli import build
from topicloom.daemon.cli.groups import group_for
from topicloom.daemon.store import Store


@pytest.mark.parametrize("command", ["status", "slices", "chains", "domains", "links", "jobs"])
def test_an_empty_store_says_that_nothing_is_fitted_yet(cli, store_path, command):
    missing = cli(command)
    assert not store_path.exists()
    topicloom.open(store_path).close()
    for said in (missing, cli(command)):
        assert "nothing is fitted yet" in (said.out + said.err).lower()


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("frobnicate", 2, "No such command"),
        ("forget", 2, "forget article"),
        ("refit everything", 2, "refit all"),
        ("refit slice soon", 2, "not a date"),
        ("refit slice 2020-01-01", 1, "No slice holds"),
        ("refit domain pods", 1, "Did you mean 'pots'"),
        ("refit domain pots --model magic", 2, "amc"),
        ("jobs cancel 7", 1, "no job 7"),
        ("jobs 99999999999999999999", 2, "too large"),
        ("jobs --limit -1", 2, "negative"),
        ("sql nonsense", 2, "syntax error"),
        ("status --json --csv", 2, "one of"),
        ("prune", 2, "--before"),
        ("backup nowhere/copy.db", 1, "there is no folder nowhere"),
        ("knowledge export nowhere/k.json", 1, "there is no folder nowhere"),
    ],
)
def test_mistakes_are_named(cli, store, arguments, code, cause):
    store.add("reviews", [{"domain": "pots", "text": "fine"}])
    assert cause in cli(*arguments.split(), code=code).err


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1"])
def test_text_stays_text_in_a_spreadsheet(cli, store, text):
    rows = list(csv.reader(io.StringIO(cli("sql", f"SELECT '{text}' AS a, -1 AS b", "--csv").out)))
    assert rows == [["a", "b"], [f"'{text}", "-1"]]


def test_text_stays_text_in_a_terminal(cli, store):
    shown = cli("sql", "SELECT char(27) || '[2J [bold]x[/bold] :smile:' AS a").out
    assert r"\x1b[2J [bold]x[/bold] :smile:" in shown


def test_json_is_strict_and_whole_where_a_table_is_cut(cli, store):
    query = """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 150)
        SELECT i, 1e999 AS huge, x'ff' AS raw FROM n"""
    rows = json.loads(cli("sql", query, "--json").out)
    assert rows[-1] == {"i": 150, "huge": None, "raw": r"\xff"}
    assert "first 100" in cli("sql", query).err


@pytest.mark.parametrize(
    "command", ["status", "chains", "domains", "links", "jobs", "search flood"]
)
def test_a_query_imports_no_models_and_no_web_stack(store, store_path, command):
    arguments = ["-m", "topicloom.daemon", *command.split(), "--db", store_path]
    done = subprocess.run(
        [sys.executable, "-Ximporttime", *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numba", "numpy", "scipy", "fastapi", "pydantic", "sqlite_utils"}


def test_a_command_is_found_without_the_whole_store():
    for command, method in Store.commands().items():
        group = group_for(command.name.split()[0])
        assert group.commands()[command] is method
        assert group is not Store or command.name == "report"


@pytest.mark.parametrize(
    "asked",
    [
        "brief --until 2001-01-01",
        "brief --domain camera",
        "chain 1 --limit 0",
        "event 1 --by source --limit 0",
        "subject 1 --limit 0",
        "sources --offset 100",
    ],
)
def test_csv_holds_no_other_table_when_the_first_is_empty(cli, demo_store, asked):
    assert cli(*asked.split(), "--csv").out == ""


def test_the_demo_is_served_under_the_settings_that_built_it(tmp_path, monkeypatch):
    config, served = tmp_path / "settings.toml", []
    config.write_text("[news]\nslice_days = 7\n[kafka]\nservers = 'localhost:1'")
    monkeypatch.setenv("TOPICLOOM_CONFIG", str(config))
    monkeypatch.setattr("topicloom.daemon.demo.tour.run_demo", lambda folder, run: folder)
    monkeypatch.setattr("topicloom.daemon.service.run_daemon", lambda _, its: served.append(its))
    build("demo")(["demo"], standalone_mode=False)
    assert [(its.news.slice_days, its.kafka.servers) for its in served] == [(7, "")]


@pytest.mark.parametrize("asked", ["domains --offset 1", "domains --limit 0"])
def test_an_empty_page_does_not_say_that_nothing_is_fitted(cli, store, asked):
    store.add("reviews", [{"domain": "pots", "text": "fine"}])
    assert cli(*asked.split()).err == "No row is within this --offset and --limit.\n"
