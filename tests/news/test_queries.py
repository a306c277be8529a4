import json

import pytest

from topicloom.errors import NotFoundError, TopicloomError, UsageError
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.news import counts


@pytest.fixture
def fitted(room, wire):
    """Chess always, a flood for four slices, a vote that swells, and an opera at the end."""
    articles = wire.slices(*["chess wheat"] * 6, "chess opera")
    for slice_, name in enumerate(["Ada Quill", "Ada Quill", "Boris Venn", "Boris Venn"]):
        articles += wire.story("flood", slice_, name=f"mayor {name}")
    room.learn(articles + wire.story("vote", 5, 6) + wire.story("vote", 6, 30))
    return room


def test_chains_have_kinds_trends_and_labels(fitted):
    chains = {chain["id"]: chain for chain in fitted.store.chains()}
    found = {s: chains[fitted.chain_of(s)] for s in ("chess", "wheat", "flood", "vote", "opera")}
    assert {story: (chain["kind"], chain["trend"]) for story, chain in found.items()} == {
        "chess": ("perennial subject", None),
        "wheat": ("perennial subject", "fading"),
        "flood": ("long-running issue", None),
        "vote": ("short event", "rising"),
        "opera": ("short event", "new"),
    }
    titles = " ".join(fitted.db.column("SELECT title FROM articles WHERE id LIKE 'chess%'")).lower()
    assert all(
        word.lower() in titles for word in found["chess"]["label"].replace(" and ", " ").split()
    )
    assert fitted.store.chains(trend="rising") == [found["vote"]]
    assert fitted.store.chains(kind="long") == [found["flood"]]
    assert fitted.store.chains(limit=2, offset=1) == list(chains.values())[1:3]


def test_a_chain_shows_its_volume_shifts_and_articles(fitted, wire):
    chain = fitted.store.chain(fitted.chain_of("flood"), limit=100)
    assert [(row["starts"], row["n_articles"]) for row in chain["timeline"]] == [
        (wire.day(i), 8) for i in range(4)
    ]
    shift = chain["shifts"][1]
    assert (shift["earlier_starts"], shift["names"]) == (wire.day(1), ["Boris Venn"])
    assert shift["headlines"][0]["id"].startswith("flood-2-")
    ids = [article["id"] for article in chain["articles"]]
    assert len(set(ids)) == len(ids) == 32
    assert fitted.store.chain(chain["id"], limit=5, offset=6)["articles"] == chain["articles"][6:11]
    part = fitted.store.chain(chain["id"], since=wire.day(1, 7), until=wire.day(2), links=True)
    assert len(part["timeline"]) == len(part["topics"]) == len(part["shifts"]) == 2
    json.dumps(chain, allow_nan=False)


def test_the_timeline_gives_a_period_in_one_call(fitted, wire):
    timeline = fitted.store.timeline(since=wire.day(5, 3), limit=2)
    assert [row["starts"] for row in timeline["slices"]] == [wire.day(5), wire.day(6)]
    vote, chess = timeline["chains"]
    assert [volume["n_articles"] for volume in vote["volumes"]] == [3, 30]
    assert (chess["n_in_range"], chess["n_articles"]) == (13, 56)
    chosen = fitted.store.timeline(since=wire.day(5), chain=[fitted.chain_of("flood"), vote["id"]])
    assert [chain["n_in_range"] for chain in chosen["chains"]] == [0, 36]


def test_both_experiments_run_on_the_store(fitted):
    measures = fitted.store.evaluate_similarity()
    assert len(measures) == 6 and {row["slice_pairs"] for row in measures} == {6}
    assert all(row["rise_per_token"] > 0 for row in measures)
    windows = fitted.store.evaluate_window(similarity="js")
    assert [row["window"] for row in windows] == [1, 2, 3, 4, 5, 6]
    assert windows[-1]["long_chains"] == 3


def test_every_command_prints_in_every_form(fitted, cli, wire):
    assert "label: Mine" in cli("chain", 1, "--label", " Mine\n").out
    for command in (["slices"], ["slice", wire.day(0)], ["chains"], ["timeline"], ["chain", 1]):
        assert cli(*command).out and cli(*command, "--csv").out
        assert json.loads(cli(*command, "--json").out)
    assert "flood-3-" in cli("search", "venn", "--csv").out
    assert "at most 200" in cli("chain", 1, "--label", "x" * 201, code=2).err


def test_mistakes_are_named(store, cli):
    assert "othing is fitted yet" in cli("chains").err
    assert "othing is fitted yet" in cli("timeline").out + cli("search", "rain").out
    with pytest.raises(NotFoundError, match="Nothing is fitted yet"):
        store.chain(10**30)
    with pytest.raises(TopicloomError, match="two fitted slices"):
        store.evaluate_similarity()
    for options in (
        {"kind": "x"},
        {"since": "June"},
        {"since": "2025-02-01", "until": "2025-01-01"},
    ):
        with pytest.raises(UsageError):
            store.chains(**options)


def test_stories_are_found_by_part_of_their_names_and_by_their_articles_words(fitted):
    store, flood = fitted.store, fitted.chain_of("flood")
    store.label_chain(flood, "Crue à Évry: 100% *wet*")
    for typed in ("cRU évr", "100%", "*WET* À"):
        assert [chain["id"] for chain in store.chains(named=typed)] == [flood]
    assert store.chains(named="crue chess") == store.chains(named="1_0") == []
    assert store.chains(named="crue", trend="rising") == []
    event = store.events(chain=flood)[0]
    assert event in store.events(named=event["title"].upper()[1:-1])
    assert store.events(named="nothing") == []

    n_matches = store.search("Venn")["n_matches"]
    events = store.events(words="Venn")
    assert store.sources(words="Venn")["n_articles"] == n_matches == 16
    assert sum(event["n_articles"] for event in events) == n_matches
    assert store.search("Venn", event=events[0]["id"])["n_matches"] == events[0]["n_articles"]


def test_a_large_scope_is_sampled_without_being_listed(fitted):
    db, everything = fitted.db, counts.Scope()
    drawn = counts.sample(db, everything, 5)
    assert len(set(drawn)) == 5
    assert set(drawn) <= set(counts._draws(db, 5))
    rare = counts.Scope(Filter(where=(("source", "none such"),)))
    assert counts.sample(db, rare, 5) == []
