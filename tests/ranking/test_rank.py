import json
import random

import pytest

from topicloom.daemon.jobs.ranking import STAGES
from topicloom.daemon.jobs.runner import Runner
from topicloom.errors import NotFoundError, UsageError

WEIGHTS = {"handle": 0.1, "filter": 0.3, "heater": 0.6}


def kettles(count, *, rated=True, first=0):
    """The handle is mentioned most and matters least."""
    rng = random.Random(first)
    for number in range(first, first + count):
        felt = {aspect: rng.choice([-1, 1]) for aspect in WEIGHTS}
        said = [
            f"The {aspect} is {'excellent' if felt[aspect] > 0 else 'terrible'}."
            for aspect, chance in zip(WEIGHTS, (1, 0.7, 0.5), strict=True)
            if rng.random() < chance
        ]
        stars = int(3 + 2 * sum(WEIGHTS[a] * felt[a] for a in WEIGHTS) + rng.uniform(0.01, 0.99))
        review = {"id": str(number), "domain": "kettle", "item": f"k{number % 2}"}
        yield review | {"text": " ".join(said)} | ({"rating": stars} if rated else {})


@pytest.fixture
def learn(store, cli, tmp_path):
    (seeds := tmp_path / "seeds.json").write_text(json.dumps({name: [name] for name in WEIGHTS}))
    cli("seeds", "set", "kettle", seeds)

    def add(reviews):
        store.add("reviews", list(reviews))
        store.tick(flush=True)
        return store

    return add


def order(ranked):
    return [row["aspect"] for row in ranked["aspects"]]


def test_a_fit_ranks_the_domain_and_its_items(learn):
    store = learn(kettles(300))
    for options in ({}, {"item": "k1"}):
        ranked = store.rank("Kettle", **options)
        assert (order(ranked), ranked["basis"]) == (["heater", "filter", "handle"], "ratings")
        assert ranked["reviews"] == (150 if "item" in options else 300)
    stored = dict(store.db.execute("SELECT aspect, importance FROM aspect_ranks"))
    assert stored == pytest.approx(WEIGHTS, abs=0.07)
    assert store.db.column("SELECT DISTINCT item FROM item_aspect_ranks") == ["k0", "k1"]
    with pytest.raises(NotFoundError, match="no reviews of 'k9'"):
        store.rank("kettle", item="k9")


def test_without_ratings_it_says_so_until_some_arrive(learn, cli):
    learn(kettles(60, rated=False))
    assert "by text alone" in cli("rank", "kettle").out
    ranked = learn(kettles(100, first=60)).rank("kettle")
    assert (ranked["note"], ranked["reviews"]) == (None, 160)


def test_ranks_go_when_the_opinions_under_them_do(learn):
    store = learn(kettles(40))
    store.db.run("UPDATE fits SET current = 0 WHERE kind = 'opinions'")
    Runner(store.db, store.configured, STAGES).tick()
    assert store.db.rows("SELECT * FROM aspect_ranks") == []
    with pytest.raises(NotFoundError, match="No opinions are fitted"):
        store.rank("kettle")


def test_models_are_scored_on_a_users_grades_and_terms(learn, tmp_path):
    store = learn(kettles(300))
    (grades := tmp_path / "grades.csv").write_text("Aspect,Grade\nHeater,3\nfilter,2\nhandle,1\n")
    (terms := tmp_path / "terms.csv").write_text("term\nHeaters\nfilter\nhandle\nspout\n")
    scores = store.evaluate_ranking("kettle", grades=grades, terms=terms)
    ndcg = {row["model"]: row["ndcg@5"] for row in scores["ranking"]}
    assert ndcg["regression"] == 1 > ndcg["frequency"]
    default = scores["identification"][0]
    assert (default["precision"], default["recall"]) == (1, 0.75)
    for rows, cause in (
        ("heatr,3", "try heater"),
        ("heater,high", "not a number"),
        (",", "no row"),
    ):
        grades.write_text(f"aspect,grade\n{rows}\n")
        with pytest.raises(UsageError, match=cause):
            store.evaluate_ranking("kettle", grades=grades)


def test_the_thing_itself_is_not_one_of_its_aspects(learn):
    def with_verdict(review):
        mood = "wonderful" if review["rating"] > 3 else "awful"
        return review | {"text": f"{review['text']} The kettle is {mood}. This kettle is {mood}."}

    ranked = learn(map(with_verdict, kettles(200))).rank("kettle")
    assert order(ranked) == ["heater", "filter", "handle"]


def test_any_cut_is_ranked_from_the_counts_that_aspects_shows(learn):
    store = learn(
        review | {"colour": "red" if int(review["id"]) < 100 else "blue"} for review in kettles(300)
    )
    store.add("reviews", list(kettles(3, first=300)))
    store.tick()
    for cut in ({}, {"item": "k1"}, {"stars": "1-2"}, {"where": ["colour=red"]}):
        ranked, shown = store.rank("kettle", **cut), store.aspects("kettle", **cut)
        assert ranked["reviews"] == shown["reviews"]
        assert {row["aspect"]: row["satisfaction"] for row in ranked["aspects"]} == pytest.approx(
            {row["aspect"]: 2 * row["share_positive"] - 1 for row in shown["aspects"]}
        )
    for by, cuts in (("colour", {"where": ["colour=red"]}), ("item", {"item": "k1"})):
        group = store.rank("kettle", by=by)["groups"][1]
        assert group["aspects"] == store.rank("kettle", **cuts)["aspects"]


def test_the_sql_views_hold_what_the_command_says(learn):
    store = learn(kettles(100))
    for item, view in ((None, "aspect_ranks"), ("k0", "item_aspect_ranks WHERE item = 'k0'")):
        lines = store.rank("kettle", item=item)["aspects"]
        columns = ", ".join(name for name in lines[0] if name != "theme")
        stored = store.db.rows(f"SELECT {columns} FROM {view} ORDER BY rank")
        assert [row | {"theme": None} for row in stored] == [row | {"theme": None} for row in lines]


def test_a_few_reviews_get_no_advice(learn):
    store = learn(kettles(8))
    ranked, shown = store.rank("kettle"), store.aspects("kettle")
    assert ranked["note"] == shown["note"] == store.summary("kettle")["statements"][0]["text"]
    assert "Too few reviews" in ranked["note"]
    assert (ranked["fix_first"], shown["best"], shown["worst"]) == (None, None, None)
    assert {row["advice"] for row in ranked["aspects"]} == {""}
