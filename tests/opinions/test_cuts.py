import csv
import random
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.opinions.codes import FURTHER, OTHER, WHOLE_REVIEWS, count_codes
from topicloom.knowledge.opinions.labels import pack, unpack
from topicloom.knowledge.opinions.quotes import _any_of, _naming_first
from topicloom.models.opinions.types import ClauseLabels
from topicloom.models.text.review_text import CLAUSE


@pytest.fixture
def shop(store, learn, watch_reviews):
    """Each item has a brand, and each review a region."""
    store.seeds_set("watch", 'battery = ["battery"]\nscreen = ["screens"]\nstrap = ["strap"]')
    brands = {"a": "Aurel", "b": "Borel"}
    store.add("objects", [{"id": i, "name": i, "attributes": {"brand": brands[i]}} for i in brands])
    reviews = [
        review | {"region": "north" if i % 3 else "south", "text": f"{review['text']} I went home."}
        for i, review in enumerate(watch_reviews())
    ]
    learn(reviews)
    return SimpleNamespace(store=store, reviews=reviews)


def counted(store, ids):
    rows = store.db.rows("SELECT review_id, aspect, polarity FROM mentions")
    own = [row for row in rows if row["review_id"] in ids]
    return {
        aspect: (len(said), sum(p >= 0.3 for p in said), sum(p <= -0.3 for p in said))
        for aspect in {row["aspect"] for row in own}
        for said in [[row["polarity"] for row in own if row["aspect"] == aspect]]
    }


def tallies(rows):
    return {
        r["aspect"]: (r["mentions"], r["positive"], r["negative"]) for r in rows if r["mentions"]
    }


def test_every_cut_counts_exactly_its_reviews_mentions(shop):
    rng = random.Random(0)
    for _ in range(25):
        since, until = sorted(f"2025-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}" for _ in "ab")
        tests = [
            (
                {"since": since, "until": until},
                lambda r, a=since, b=until: a <= r["published"] <= b,
            ),
            ({"item": "a"}, lambda r: r["item"] == "a"),
            ({"stars": "1-3"}, lambda r: r["rating"] <= 3),
            ({"where": ["region=south"]}, lambda r: r["region"] == "south"),
        ]
        chosen = rng.sample(tests, rng.randint(0, 3))
        options = {name: value for cut, _ in chosen for name, value in cut.items()}
        ids = {r["id"] for r in shop.reviews if all(passes(r) for _, passes in chosen)}
        shown = shop.store.aspects("watch", **options)
        assert (shown["reviews"], tallies(shown["aspects"])) == (len(ids), counted(shop.store, ids))
        assert {q["review_id"] for row in shown["aspects"] for q in row["quotes"]} <= ids
        assert sum(row["reviews"] for row in shop.store.items("watch", **options)) == len(ids)
        months = shop.store.trends("watch", **options)
        assert sum(row["mentions"] for row in months if row["aspect"] is None) == len(ids)


def test_each_group_is_what_its_own_filter_gives(shop, cli):
    store = shop.store
    for by, value in (
        ("brand", "Borel"),
        ("region", "south"),
        ("quarter", "2025-Q2"),
        ("item", "a"),
    ):
        where = [f"{by}={value}"]
        own = store.aspects("watch", where=where)
        rows = [row for row in store.aspects("watch", by=by)["groups"] if row["group"] == value]
        assert tallies(rows[1:]) == tallies(own["aspects"])
        (listed,) = (row for row in store.items("watch", by=by) if row["item"] == value)
        assert [listed[k] for k in ("reviews", "best", "worst")] == [
            own[k] for k in ("reviews", "best", "worst")
        ]
        quotes = [q for q in store.quotes("watch", "strap", by=by) if q.pop("group") == value]
        assert quotes == store.quotes("watch", "strap", where=where)
    years = store.trends("watch", by="brand", period="year", aspect="battery")
    assert [(row["group"], row["share_positive"] > 0.5) for row in years] == [
        ("Aurel", True),
        ("Borel", False),
    ]
    assert "Aurel" in cli("aspects", "watch", "--by", "brand").out
    rows = csv.DictReader(cli("rank", "watch", "--by", "brand", "--csv").out.splitlines())
    first = {row["group"]: row["aspect"] for row in rows if row["advice"] == "fix first"}
    assert first == {"Aurel": "screen", "Borel": "battery"}


def test_two_brands_or_two_quarters_are_compared(shop):
    def better(*values, **options):
        compared = shop.store.compare("watch", *values, **options)
        return {row["aspect"]: row["better"] for row in compared["aspects"] if row["better"]}

    assert better("aurel", "Borel", by="brand") == {"battery": "aurel", "screen": "Borel"}
    assert better("2025-Q1", "2025-Q4", by="quarter") == {"strap": "2025-Q1"}
    assert better("a", "b", until="2025-01-10") == {}
    with pytest.raises(NotFoundError, match=r"'Corel' for its brand\. Some have 'Aurel', 'Borel'"):
        better("Aurel", "Corel", by="brand")
    with pytest.raises(UsageError, match="no record has the field 'colour'"):
        better("red", "blue", by="colour")


def test_what_mentions_no_aspect_is_counted_and_can_be_read(shop):
    shown = shop.store.aspects("watch")
    other, clauses = shop.store.db.execute(
        "SELECT sum(NOT mention), count(*) FROM opinions"
    ).fetchone()
    assert (shown["other"]["mentions"], shown["share_other"]) == (other, other / clauses)
    assert shop.store.aspects("watch", since="2000-01-01")["share_other"] == other / clauses
    quoted = shop.store.quotes("watch", "other", side="neutral")
    assert bool(quoted) == bool(other - shown["other"]["positive"] - shown["other"]["negative"])


clause = st.tuples(
    st.lists(st.integers(0, 40), max_size=3, unique=True), st.sampled_from([-1, 0, 1])
)


@given(st.lists(st.lists(clause, max_size=5), max_size=4))
def test_packing_keeps_every_mention_and_counts_each_review_once(reviews):
    clauses = [each for review in reviews for each in review]
    starts = np.cumsum([0, *map(len, reviews)])
    text = SimpleNamespace(
        clauses=np.zeros(len(clauses), CLAUSE), words=SimpleNamespace(document_starts=starts)
    )
    further = [(i, k) for i, (aspects, _) in enumerate(clauses) for k in aspects[1:]]
    labels = ClauseLabels(
        np.array([[*aspects, 0][0] for aspects, _ in clauses], int),
        np.array([float(bool(aspects)) for aspects, _ in clauses]),
        np.array([float(side) for _, side in clauses]),
        np.ones(len(reviews)),
        np.array(further, int).reshape(-1, 2),
    )
    packed = pack(text, labels)
    stored = unpack([review[2] for review in packed])
    assert [[k for k in row if k >= 0] for row in stored.aspects.tolist()] == [
        a for a, _ in clauses
    ]
    counts = count_codes(review[3] for review in packed)
    assert (counts[WHOLE_REVIEWS].positive, counts[FURTHER].mentions) == (
        len(reviews),
        len(further),
    )
    for k in (OTHER, *range(41)):
        said = [[side for aspects, side in r if k in (aspects or [OTHER])] for r in reviews]
        sides = [side for review in said for side in review]
        assert counts[k] == (
            *(len(sides), sides.count(1), sides.count(-1)),
            *(sum(map(bool, said)), sum(-1 in review for review in said)),
        )


def test_a_quotation_names_its_aspect_by_a_whole_word():
    quotes = [{"text": text} for text in ("It works", "A monkey", "Stiff keys", "Weak batteries")]
    ordered = [quote["text"] for quote in _naming_first(iter(quotes), _any_of(["key", "battery"]))]
    assert ordered == ["Stiff keys", "Weak batteries", "It works", "A monkey"]


def test_mentions_lists_exactly_what_each_figure_counts(shop):
    store = shop.store
    for options in ({}, {"item": "a", "since": "2025-02-10"}, {"where": ["region=SOUTH"]}):
        shown = store.aspects("watch", **options)
        for row in [*shown["aspects"], shown["other"] | {"aspect": "other"}]:
            for side, key in ((None, "mentions"), ("positive",) * 2, ("negative",) * 2):
                found = store.mentions("watch", row["aspect"], side=side, **options)
                listed = found["mentions"]
                assert found["n_mentions"] == len(listed) == row[key]
                assert found["n_reviews"] in (None, len({m["review_id"] for m in listed}))
                assert all(row["aspect"] in (m["aspects"] or ["other"]) for m in listed)
        assert len(store.mentions("watch", **options)["mentions"]) == shown["reviews"]
    whole = store.mentions("watch", "battery")["mentions"]
    pages = [store.mentions("watch", "battery", limit=7, offset=n) for n in range(0, 400, 7)]
    assert [mention for page in pages for mention in page["mentions"]] == whole
    assert [m["day"] for m in whole] == sorted((m["day"] for m in whole), reverse=True)
    for mention in whole[:5]:
        clause = store.review("watch", mention["review_id"])["clauses"][mention["clause"]]
        assert clause["text"] == mention["text"]


def test_groups_are_found_by_name_and_ignore_letter_case_as_the_filter_does(shop):
    store = shop.store
    store.add("objects", [{"id": "b", "name": "Éclair Two", "attributes": {"brand": "AUREL"}}])
    assert [row["item"] for row in store.items("watch", name="two écl")] == ["b"]
    assert [row["item"] for row in store.items("watch", by="region", name="SOU")] == ["south"]
    (brand,) = store.items("watch", by="brand")
    assert brand["reviews"] == len(shop.reviews)
    grouped = store.quotes("watch", "battery", by="brand")
    assert {quote.pop("group") for quote in grouped} == {brand["item"]}
    assert grouped == store.quotes("watch", "battery")
    for by, kept in (("region", {"north"}), ("quarter", {"2025-Q4"}), ("item", {"a"})):
        assert {row["group"] for row in store.aspects("watch", by=by, top=1)["groups"]} == kept
        assert {row["group"] for row in store.rank("watch", by=by, top=1)["groups"]} == kept


@pytest.mark.parametrize(
    ("command", "by"), [("rank", "item"), ("items", "item"), ("trends", "quarter")]
)
def test_the_letter_case_of_by_changes_nothing(demo_store, command, by):
    ask = getattr(demo_store, command)
    assert ask("camera", by=by.title()) == ask("camera", by=by)


@pytest.mark.parametrize("by", ["month", "quarter"])
def test_top_keeps_the_latest_periods_of_a_trend(demo_store, by):
    rows = demo_store.trends("camera", aspect="battery", by=by)
    assert demo_store.trends("camera", aspect="battery", by=by, top=2) == rows[-2:]
