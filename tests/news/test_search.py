import random
import re
import sqlite3

import pytest

from topicloom.daemon.demo import sample
from topicloom.errors import NotFoundError, UsageError

TEXTS = {
    "october": "The attack of 7 October changed Gaza.",
    "apart": "In October, 7 hostages left Gaza for Israel.",
    "towers": "A memorial for 9/11 opened in New York.",
    "score": "They won 11 games and lost 9.",
    "b737": "A Boeing 737 was grounded. Trump's adviser said little.",
    "b787": "The Boeing 787 crashed, and children were hurt.",
    "agency": "The WHO warned of flu in the U.S. this year.",
    "pronoun": "Nobody knows who warned us of flu.",
    "cafe": '<p>The Café Zürich sells a 55" screen</p><script>hidden()</script>',
    "talks": "Hamas met mediators. Israel waited for O’Neill, who takes notes.",
}
FOUND = {
    "7 October": "october apart",
    '"7 October"': "october",
    "“7 october”": "october",
    "9/11": "towers",
    "Boeing 737": "b737",
    "boeing -737": "b787",
    "boeing -#737": "b787",
    "boeing -$737": "b787",
    "boeing->737": "b737",
    "boeing NOT 737": "b787",
    "boeing AND 737": "b737",
    'gaza -"7 october"': "apart",
    "737 OR 787": "b737 b787",
    "737 or 787": "",
    "gaza attack OR hostage": "october apart",
    "(boeing crash) OR (gaza israel)": "b787 apart",
    "boeing -(crash child)": "b737",
    "child crashes": "b787",
    '"child"': "",
    "trump says": "b737",
    "Trump's": "b737",
    "took note": "talks",
    "WHO": "agency",
    "who flu": "agency pronoun",
    "US": "agency",
    "u.s.": "agency pronoun",
    "Israel-Hamas": "talks",
    "o'neill": "talks",
    'cafe zurich 55"': "cafe",
    "(zürich": "cafe",
    "hidden OR script": "",
    "gaza - attack": "october",
}


def ids(found, listed="articles"):
    return {row["id"] for row in found[listed]}


def test_the_query_language(room, wire):
    room.learn([{"id": id_, "published": wire.day(0), "text": text} for id_, text in TEXTS.items()])
    found = {query: ids(room.store.search(query)) for query in FOUND}
    assert found == {query: set(wanted.split()) for query, wanted in FOUND.items()}


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("?", "at least one word"),
        ("-rain", "besides those to leave out"),
        ("rain OR", "between two"),
        ("OR rain", "between two"),
        ("rain OR -snow", "between two"),
        ("(" * 11 + "rain", "brackets"),
        ("rain " * 200, "at most 500"),
        ("これは日本語です", "segmented"),
    ],
)
def test_a_query_that_cannot_be_meant_is_refused(store, query, named):
    with pytest.raises(UsageError, match=named):
        store.search(query)


def test_any_text_is_searched_for_or_refused_in_plain_words(room, wire):
    room.learn([{"id": "a", "published": wire.day(0), "text": "rain"}])
    rng = random.Random(5)
    pieces = [*"\"'()-*:^{}+,.\0\ue000 _é", " OR ", " NOT ", "NEAR", "rain", "text:", "7", "\ud800"]
    answered = 0
    for _ in range(400):
        try:
            answered += room.store.search("".join(rng.choices(pieces, k=6)))["n_matches"] in (0, 1)
        except UsageError:
            continue
    assert answered > 100
    assert room.store.search("(-a b " * 10 + "rain" + ")" * 10)["n_matches"] == 0


def test_counts_cover_every_match(room, wire):
    articles = wire.story("flood", 0, 30, "Ada Quill") + wire.story("vote", 0, 10, "Ada Quill")
    articles += wire.story("chess", 0, 10)
    room.learn([a | {"source": "AB"[i % 2], "desk": "xy"[i < 8]} for i, a in enumerate(articles)])
    found = room.store.search("quill", by="desk", limit=3, offset=2)
    assert found["n_matches"] == 40
    assert [(chain["id"], chain["n_matches"]) for chain in found["chains"]] == [
        (room.chain_of("flood"), 30),
        (room.chain_of("vote"), 10),
    ]
    assert found["days"] == [{"value": wire.day(0, i), "n_matches": 4} for i in range(10)]
    assert found["groups"] == [{"value": "x", "n_matches": 32}, {"value": "y", "n_matches": 8}]
    assert [row["published"][:10] for row in found["articles"]] == [
        wire.day(0, d) for d in (9, 9, 8)
    ]
    assert all("Ada Quill" in row["excerpt"] for row in found["articles"])
    for narrower, n in [
        ({"source": ["a"]}, 20),
        ({"where": ["desk=y"]}, 8),
        ({"since": wire.day(0, 3), "until": wire.day(0, 4)}, 8),
        ({"chain": room.chain_of("vote")}, 10),
    ]:
        assert room.store.search("quill", **narrower)["n_matches"] == n


@pytest.mark.parametrize(
    ("query", "written"), [("zurich", "Zürich"), ("Zürich", "Zurich"), ("US", "U.S.")]
)
def test_an_excerpt_shows_a_match_that_is_written_otherwise(room, wire, query, written):
    text = "The talks went on. " * 20 + f"Then the {written} envoy left."
    room.learn([{"id": "a", "published": wire.day(0), "text": text}])
    (found,) = room.store.search(query)["articles"]
    assert written in found["excerpt"]


def test_a_chain_is_found_by_its_label(room, wire):
    room.learn(wire.slices("flood chess"))
    flood = room.chain_of("flood")
    room.store.label_chain(flood, "Überflutung im März")
    for query, wanted in [("überflutung", [flood]), ('"im märz"', [flood]), ("märz -im", [])]:
        assert [chain["id"] for chain in room.store.search(query)["chains"]] == wanted
    assert [chain["id"] for chain in room.store.search("marz")["chains"]] == [flood]


def indexed_words(db, table):
    db.run(
        f"CREATE VIRTUAL TABLE IF NOT EXISTS temp.{table}_words USING fts5vocab(main, {table}, row)"
    )
    return {word for word in db.column(f"SELECT term FROM {table}_words") if word.isalpha()}


def test_an_article_leaves_the_index_when_forgotten_corrected_or_pruned(room, wire):
    texts = ["okapis", "<i>tapirs</i>", "llamas", "zebra"]
    articles = [
        {"id": f"a{i}", "published": wire.day(i), "text": f"zebra {text}"}
        for i, text in enumerate(texts)
    ]
    room.learn(articles)
    room.store.prune(before=wire.day(1))
    room.store.forget_article("a1")
    room.store.add("news", [articles[2] | {"text": "<b>giraffes</b>"}])
    room.store.tick(flush=True)
    assert ids(room.store.search("zebra")) == {"a3"}
    assert room.store.search("giraffe")["articles"][0]["title"] == "giraffes"
    assert indexed_words(room.db, "article_index") == {"giraffes", "zebra"}
    assert room.store.search("okapi OR tapir")["spellings"] == ["okapi", "tapir"]
    room.db.run("INSERT INTO article_index (article_index) VALUES ('integrity-check')")


def test_the_store_can_be_read_by_plain_sqlite(room, wire):
    room.learn([{"id": "a", "published": wire.day(0), "text": "rain"}])
    plain = sqlite3.connect(room.store.path)
    assert plain.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    plain.close()


def test_chinese_and_given_tokens_are_searched_by_word(room, wire):
    pytest.importorskip("rjieba")
    room.learn(
        [
            {"id": "zh", "published": wire.day(0), "text": "昨天的洪水冲毁了村庄旁边的桥梁。"},
            {
                "id": "own",
                "published": wire.day(0),
                "title": "Tolls",
                "tokens": [["Harbour", "toll_road"]],
            },
        ]
    )
    for query, wanted in [("桥梁洪水", {"zh"}), ('"村庄旁边"', {"zh"}), ('"旁边村庄"', set())]:
        assert ids(room.store.search(query)) == wanted
    assert ids(room.store.search("harbour toll_road")) == {"own"}


def test_reviews_are_searched_alike(store, cli):
    def review(id_, text, item, rating, **more):
        return {"id": id_, "domain": "tablets", "text": text, "item": item, "rating": rating} | more

    store.add(
        "reviews",
        [
            review("a", "The hinge broke in a week.", "x", 1, published="2025-01-02"),
            review("b", "Both hinges are fine. It does NOT creak.", "y", 5, published="2025-02-02"),
            review("c", "Fast.", "x", 4, cons="Stiff hinge"),
            review("d", "The door hinge squeaks.", "inn", 2, domain="hotels"),
        ],
    )
    assert store.search("hinge", domain="tablets")["n_waiting"] == 4
    store.tick()
    found = store.search("hinge", domain="Tablets", by="stars")
    assert [row["id"] for row in found["reviews"]] == ["b", "a", "c"]
    assert found["items"] == [{"value": "x", "n_matches": 2}, {"value": "y", "n_matches": 1}]
    assert {row["value"] for row in found["groups"]} == {"1", "4", "5"}
    for query, options, wanted in [
        ("hinges weeks", {}, "a"),
        ('"NOT creak" OR stiff', {}, "b c"),
        ('"fast stiff" OR "hinge fast"', {}, ""),
        ("hinge", {"stars": "4-5", "item": "x"}, "c"),
        ("hinge", {"since": "2025-02-01"}, "b"),
    ]:
        assert ids(store.search(query, domain="tablets", **options), "reviews") == set(
            wanted.split()
        )
    assert "hinge broke" in cli("search", "broke", "--domain", "tablets").out
    assert "hinge broke" in cli("search", "broke", "--domain", "tablets", "--csv").out
    with pytest.raises(NotFoundError, match="tablets"):
        store.search("hinge", domain="tablet")
    with pytest.raises(UsageError, match="reviews"):
        store.search("hinge", stars="1")
    store.forget_domain("hotels")
    assert "squeaks" not in indexed_words(store.db, "review_index")
    assert "squeaks" in store.db.column("SELECT inflection FROM review_words")
    store.tick()
    assert "squeaks" not in store.db.column("SELECT inflection FROM review_words")


def test_a_common_word_is_counted_alike_in_reviews_that_are_labelled_and_not_yet(store):
    reviews = [review for review in sample.reviews() if review["domain"] == "phone"]
    reviews = [r | {"published": None} if n % 7 == 0 else r for n, r in enumerate(reviews)]
    store.add("reviews", reviews)
    store.tick(flush=True)
    cuts = [{"by": "stars"}, {"by": "month", "stars": "1-3"}, {"since": "2025-02-01"}]

    def answers():
        return [store.search("the", domain="phone", limit=400, **cut) for cut in cuts]

    from_opinions = answers()
    holding = [r for r in reviews if re.search(r"\bthe\b", r["text"], re.I)]
    assert from_opinions[0]["n_matches"] == len(holding) > len(reviews) / 2
    for gone in ("review % 3 = 0", "1"):
        store.db.run(f"DELETE FROM review_opinions WHERE {gone}")
        assert answers() == from_opinions
