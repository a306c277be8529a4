import json

import pytest

from topicloom.errors import NotFoundError, TopicloomError, UsageError


@pytest.fixture
def fitted(room, wire):
    """Chess always, a flood for four slices, a vote that swells, and an opera at the end."""
    articles = wire.slices(*["chess wheat"] * 6, "chess opera")
    for slice_, name in enumerate(["Ada Quill", "Ada Quill", "Boris Venn", "Boris Venn"]):
        articles += wire.story("flood", slice_, name=name)
    room.learn(articles + wire.story("vote", 5, 4) + wire.story("vote", 6, 20))
    return room


def test_chains_have_kinds_trends_and_labels(fitted):
    chains = {chain["id"]: chain for chain in fitted.store.chains()}
    found = {s: chains[fitted.chain_of(s)] for s in ("chess", "wheat", "flood", "vote", "opera")}
    assert {story: (chain["kind"], chain["trend"]) for story, chain in found.items()} == {
        "chess": ("perennial subject", None),
        "wheat": ("perennial subject", "fading"),
        "flood": ("long-running issue", "fading"),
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
    part = fitted.store.chain(chain["id"], since=wire.day(1, 9), until=wire.day(2), links=True)
    assert len(part["timeline"]) == len(part["topics"]) == len(part["shifts"]) == 2
    json.dumps(chain, allow_nan=False)


def test_the_timeline_gives_a_period_in_one_call(fitted, wire):
    timeline = fitted.store.timeline(since=wire.day(5, 3), limit=2)
    assert [row["starts"] for row in timeline["slices"]] == [wire.day(5), wire.day(6)]
    vote, chess = timeline["chains"]
    assert [volume["n_articles"] for volume in vote["volumes"]] == [4, 20]
    assert (chess["n_in_range"], chess["n_articles"]) == (16, 56)
    chosen = fitted.store.timeline(since=wire.day(5), chain=[fitted.chain_of("flood"), vote["id"]])
    assert [chain["n_in_range"] for chain in chosen["chains"]] == [0, 24]


def test_search_finds_chains_and_articles_by_words_labels_and_dates(fitted, wire):
    store, flood = fitted.store, fitted.chain_of("flood")
    found = store.search("the boris VENN")
    assert [(chain["id"], chain["n_matches"]) for chain in found["chains"]] == [(flood, 16)]
    days = [article["published"] for article in found["articles"]]
    assert days == sorted(days, reverse=True)
    assert store.search("venn", since=wire.day(3, 1), until=wire.day(3, 2))["n_matches"] == 2
    assert store.search("rivers")["articles"] == store.search("river")["articles"] != []
    store.label_chain(flood, "Überflutung im März")
    assert [chain["id"] for chain in store.search("überflutung")["chains"]] == [flood]
    for words in ['venn" OR "chess', "NEAR(a b) venn*", "terms:venn", "u.s.-led o'neill a_b"]:
        assert store.search(words)["n_matches"] == 0


def test_an_article_leaves_the_index_when_forgotten_corrected_or_pruned(room, wire):
    articles = [{"id": f"a{i}", "published": wire.day(i), "text": "zebra"} for i in range(4)]
    room.learn(articles)
    room.store.prune(before=wire.day(1))
    room.store.forget_article("a1")
    room.store.add("news", [articles[2] | {"text": "<b>giraffes</b>"}])
    room.tick()
    assert [article["id"] for article in room.store.search("zebra")["articles"]] == ["a3"]
    assert room.store.search("giraffe")["articles"][0]["title"] == "giraffes"
    assert sorted(room.db.column("SELECT trim(terms) FROM article_index")) == ["giraffe", "zebra"]


def test_chinese_is_segmented_for_search(room, wire):
    pytest.importorskip("rjieba")
    room.learn([{"published": wire.day(0), "text": "昨天的洪水冲毁了村庄旁边的桥梁。"}])
    assert room.store.search("桥梁洪水")["n_matches"] == 1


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
    for words in ("?", "rain " * 200, "これは日本語です"):
        with pytest.raises(UsageError):
            store.search(words)
