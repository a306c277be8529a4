import json

import pytest

from topicloom.errors import UsageError


@pytest.mark.parametrize(
    "text",
    [
        '{"Battery life": ["battery", " battery  life "], "écran": ["screen"]}',
        '# mine\r\n"Battery life" = ["battery", "battery life"]\r\n"écran" = ["screen"]\r\n',
    ],
)
def test_json_and_toml_set_seeds_before_there_are_reviews(cli, tmp_path, text):
    file = tmp_path / "seeds"
    file.write_text(text, "utf-8-sig")
    cli("seeds", "set", "Watch", file)
    shown = json.loads(cli("seeds", "show", "watch", "--json").out)
    assert {row["name"]: row["words"] for row in shown} == {
        "Battery life": ["battery", "battery life"],
        "écran": ["screen"],
    }
    assert "No opinions are fitted" in cli("aspects", "watch", code=1).err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('a = ["lid"]\nb = ["lid"]', "'lid' is in both 'a' and 'b'"),
        ('a = ["battery"]\nb = ["Batteries"]', r"in both 'a' and 'b' \(as 'Batteries'\)"),
        ('{"a": ["x"], "A": ["y"]}', "twice"),
        ('{"a": ["x"], "a": ["y"]}', "twice"),
        ('a = "lid"', "not a list of words"),
        ('[aspects]\na = ["lid"]', "not a list of words"),
        ('{"a": ["\\ud800"]}', "not a list of words"),
        ('a = ["lid"]\nb = []', "'b' has no seeds"),
        ('a = ["?!"]', "not a word or phrase"),
        ('{" ": ["lid"]}', "name"),
        ("", "holds no seeds"),
        ('{"a": ["lid",]}', "not valid JSON"),
        ("a: [lid]", "not valid TOML"),
        (json.dumps({"a": [f"w{i}" for i in range(2001)]}), "at most"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_seeds_are_refused_with_the_cause(store, text, cause):
    with pytest.raises(UsageError, match=cause):
        store.seeds_set("watch", text)
    assert store.db.column("SELECT name FROM domains") == []


def test_sentiment_seeds_are_positive_or_negative_and_not_both(store):
    with pytest.raises(UsageError, match="positive"):
        store.seeds_set("watch", 'good = ["fine"]', sentiment=True)
    with pytest.raises(UsageError, match="in both"):
        store.seeds_set("watch", 'positive = ["sick"]\nnegative = ["sick"]', sentiment=True)


def test_new_seeds_refit_at_the_next_tick_and_absent_ones_are_named(watches):
    watches.seeds_set("watch", 'power = ["battery", "solar panel"]\ncase = ["bezel"]')
    watches.seeds_set("watch", 'negative = ["lovely"]', sentiment=True)
    watches.tick()
    summary = watches.aspects("watch")
    mentions = {row["aspect"]: row["mentions"] for row in summary["aspects"]}
    assert summary["absent_seeds"] == ["solar panel", "bezel"]
    assert (mentions["case"], set(mentions)) == (0, {"power", "case", "screen", "strap"})
    assert watches.db.value("SELECT max(polarity) FROM opinions WHERE text LIKE '%lovely%'") < 0
    assert [row["absent"] for row in watches.seeds_show("watch")] == [
        ["solar panel"],
        ["bezel"],
        [],
    ]

    watches.seeds_set("watch", 'negative = ["lovely"]', sentiment=True)
    assert watches.tick() == []
    watches.seeds_clear("watch")
    watches.tick()
    assert not any(row["seeded"] for row in watches.aspects("watch")["aspects"])
