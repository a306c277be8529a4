import re
from pathlib import Path

import pytest

import topicloom
from topicloom import TopicloomError, UsageError
from topicloom.daemon.settings import Settings, load_settings

EXAMPLE = Path(__file__).parents[2] / "deploy/topicloom.toml"


def test_the_environment_overrides_the_file_key_by_key(tmp_path, monkeypatch):
    config = tmp_path / "settings.toml"
    config.write_text("[http]\r\nport = 1\r\nhost = 'here'\r\n", "utf-8-sig")
    monkeypatch.setenv("TOPICLOOM_HTTP__PORT", "2")
    monkeypatch.setenv("TOPICLOOM_HTTP__ALLOWED_HOSTS", "a.example, b.example")
    http = load_settings(config).http
    assert (http.host, http.port, http.allowed_hosts) == ("here", 2, ("a.example", "b.example"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[news]\nslice_day = 7", "news.slice_day: no such setting"),
        ("[new]\nslice_days = 7", "new: no such setting"),
        ("[news]\nslice_days = 0", "news.slice_days"),
        ("[news", "cannot read"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, text, cause):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        load_settings(tmp_path / "settings.toml")


@pytest.mark.parametrize("variable", ["TOPICLOOM_NEWS__SLICE_DAY", "TOPICLOOM_NEW__SLICE_DAYS"])
def test_an_unknown_variable_is_an_error(monkeypatch, variable):
    monkeypatch.setenv(variable, "7")
    with pytest.raises(UsageError, match="no s"):
        load_settings()


def test_an_endless_tick_is_refused_by_name(cli, monkeypatch):
    monkeypatch.setenv("TOPICLOOM_SCHEDULE__TICK_SECONDS", "inf")
    assert "tick_seconds" in cli("tick", code=2).err


def test_help_is_given_after_a_shared_option(cli):
    assert "Commands:" in cli("--help").out


def test_a_mistyped_store_is_not_taken_for_an_empty_one(cli, store_path, tmp_path):
    export = "knowledge", "export", tmp_path / "out.json"
    for command in (("forget", "article", "a"), export):
        assert "no store" in cli(*command, code=1).err
    assert not store_path.exists()


def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(UsageError, match="No such file"):
        load_settings(tmp_path / "absent.toml")


def test_secrets_reach_neither_the_output_nor_the_store(cli, store, monkeypatch):
    monkeypatch.setenv("TOPICLOOM_HTTP__TOKEN", "open-sesame")
    cli("tick")
    assert "open-sesame" not in cli("settings", "--json").out + str(
        store.sql("SELECT * FROM facts")
    )


def test_the_example_loads_and_so_do_its_commented_lines(tmp_path):
    assert load_settings(EXAMPLE).kafka.servers
    uncommented = tmp_path / "all.toml"
    uncommented.write_text(re.sub(r"(?m)^# (?=\w+ = |\[)", "", EXAMPLE.read_text()))
    assert load_settings(uncommented).flat().keys() == Settings().flat().keys()


def test_a_changed_slice_length_is_refused_until_a_rebuild(cli, store, monkeypatch):
    days = ["2024-01-01", "2024-01-05", "2024-01-09"]
    store.add("news", [{"published": day, "title": f"Flood on {day}"} for day in days])
    store.add("reviews", [{"domain": "pots", "text": "A fine lid."}])
    cli("tick", "--flush")
    monkeypatch.setenv("TOPICLOOM_NEWS__SLICE_DAYS", "1")
    assert "refit all --rebuild" in cli("tick", code=1).err
    cli("refit", "all", "--rebuild")
    slices = store.sql("SELECT starts, n_articles FROM slices")
    assert slices == [{"starts": day, "n_articles": 1} for day in days]
    with pytest.raises(TopicloomError, match="slice_days is 10"):
        monkeypatch.delenv("TOPICLOOM_NEWS__SLICE_DAYS")
        store.tick()


def test_words_are_read_in_the_language_of_the_store_without_its_settings(
    store, store_path, monkeypatch
):
    monkeypatch.setenv("TOPICLOOM_REVIEWS__LANGUAGE", "de")
    store.tick()
    monkeypatch.delenv("TOPICLOOM_REVIEWS__LANGUAGE")
    with topicloom.open(store_path) as plain:
        assert plain.pin_link("Kinder", "Häuser")["words"] == ["haus", "kind"]
        assert plain.knowledge().language == "de"
