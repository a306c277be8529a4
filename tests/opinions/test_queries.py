import csv
import json
import subprocess
import sys

import pytest

from topicloom.errors import NotFoundError, UsageError


def by_aspect(result):
    return {row["aspect"]: row for row in result["aspects"]}


def test_aspects_agree_with_the_mentions_view_and_show_the_trend(watches):
    shown = by_aspect(watches.aspects("WATCH"))
    counted = watches.db.execute(
        """SELECT aspect, count(*), sum(polarity >= 0.3) FROM mentions
        WHERE domain = 'watch' GROUP BY aspect"""
    )
    assert {(a, row["mentions"], row["positive"]) for a, row in shown.items()} == set(counted)
    assert (shown["strap"]["lately"], shown["battery"]["lately"]) == ("falling", None)
    assert shown["strap"]["trend"][0] > shown["strap"]["trend"][-1]
    assert by_aspect(watches.aspects("watch", item="a"))["battery"]["share_positive"] > 0.7


def test_quotations_are_different_spans_of_the_reviews_that_they_name(watches, watch_reviews):
    reviews = {review["id"]: review for review in watch_reviews()}
    quotes = watches.quotes("watch", "Screen", item="a", side="negative", count=500)
    assert len({quote["text"] for quote in quotes}) == len(quotes) > 20
    for quote in quotes:
        review = reviews[quote["review_id"]]
        assert quote["text"] in review["text"]
        assert (review["item"], quote["polarity"] < 0) == ("a", True)


def test_items_and_their_comparison_show_the_planted_contrast(watches):
    items = [(row["item"], row["reviews"], row["worst"]) for row in watches.items("watch")]
    assert items == [("a", 120, "screen"), ("b", 120, "battery")]
    assert [row["item"] for row in watches.items("watch", limit=1, offset=1)] == ["b"]
    compared = by_aspect(watches.compare("watch", "a", "b"))
    better = {aspect: row["better"] for aspect, row in compared.items()}
    assert better == {"battery": "a", "screen": "b", "strap": None}
    assert [quote["side"] for quote in compared["screen"]["b"]["quotes"]] == [
        "positive",
        "negative",
    ]


def test_trends_transitions_and_one_review(watches, watch_reviews):
    quarters = [row for row in watches.trends("watch", by="quarter") if row["aspect"] is None]
    assert [(row["period"], row["mentions"]) for row in quarters] == [
        (f"2025-Q{quarter}", 60) for quarter in (1, 2, 3, 4)
    ]
    assert len(watches.trends("watch", aspect="strap", item="a")) == 12
    turns = watches.transitions("watch")
    assert (len(turns), sum(turn["count"] for turn in turns)) == (6, 240)
    assert sum(turn["share"] for turn in turns) == pytest.approx(3)
    first = watch_reviews()[0]
    clauses = watches.review("watch", first["id"])["clauses"]
    assert " ".join(clause["text"] for clause in clauses) == first["text"]
    assert [clause["aspect"] for clause in clauses] == [aspect for aspect, _ in first["gold"]]


def test_any_text_is_labelled_without_being_stored(watches):
    clauses = watches.label("watch", "Zorby buckle but the pixels are glomp")["clauses"]
    assert [(c["aspect"], c["side"]) for c in clauses] == [
        ("strap", "positive"),
        ("screen", "negative"),
    ]
    assert watches.label("watch", "")["clauses"] == []
    with pytest.raises(UsageError, match="Japanese"):
        watches.label("watch", "これはとてもいいです")


def test_what_is_not_there_is_named(watches):
    for ask, named in (
        (lambda: watches.aspects("wach"), "Did you mean 'watch'"),
        (lambda: watches.aspects("watch", item="c"), "no reviews of 'c'"),
        (lambda: watches.compare("watch", "a", ""), "no reviews of ''"),
        (lambda: watches.quotes("watch", "lid"), "It has 'battery', 'screen', 'strap'"),
        (lambda: watches.review("watch", "none"), "no review 'none'"),
    ):
        with pytest.raises(NotFoundError, match=named):
            ask()


def test_each_format_prints_and_a_query_loads_no_numpy(watches, cli, store_path):
    assert "Quotations" in cli("aspects", "watch").out
    assert "a: a, 120 reviews" in cli("compare", "watch", "a", "b").out
    rows = list(csv.DictReader(cli("compare", "watch", "a", "b", "--csv").out.splitlines()))
    assert {row["aspect"]: row["better"] for row in rows}["battery"] == "a"
    assert json.loads(cli("aspects", "watch", "--json").out) == watches.aspects("watch")
    probe = """import sys, topicloom
store = topicloom.open(sys.argv[1])
for ask in store.aspects, store.themes, store.rank, store.summary, store.items, store.trends:
    ask("watch", stars="1-3")
print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", probe, store_path], text=True)
    assert "numpy" not in loaded.split()


def test_many_texts_are_labelled_as_each_would_be(watches, cli, tmp_path):
    texts = ["The battery is awful.", "", "A lovely screen."]
    each = [watches.label("watch", text) for text in texts]
    assert watches.label("watch", texts=texts) == watches.label("watch", texts) == each
    (file := tmp_path / "texts.txt").write_text("\n".join(texts))
    assert json.loads(cli("label", "watch", "--lines", file, "--json").out) == each
    assert watches.label("watch", texts=[]) == []
    for wrong in ({}, {"text": "a", "texts": ["b"]}, {"texts": ["a", None]}):
        with pytest.raises(UsageError):
            watches.label("watch", **wrong)
