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
    for options in ({}, {"item": "k1"}, {"phrases": True}, {"phrases": True, "item": "k1"}):
        ranked = store.rank("Kettle", **options)
        assert (order(ranked), ranked["basis"]) == (["heater", "filter", "handle"], "ratings")
        assert ranked["reviews"] == (150 if "item" in options else 300)
    stored = dict(store.db.execute("SELECT aspect, importance FROM aspect_ranks"))
    assert stored == pytest.approx(WEIGHTS, abs=0.07)
    assert store.db.column("SELECT DISTINCT item FROM item_aspect_ranks") == ["k0", "k1"]
    with pytest.raises(NotFoundError, match="five reviews"):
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
    with pytest.raises(NotFoundError, match="not fitted"):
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
