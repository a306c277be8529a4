import json
import time

import pytest

import topicloom
from topicloom.daemon.jobs.layout import adopt_layout
from topicloom.daemon.jobs.matching import STAGES
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.jobs.tokenise import TokeniseReviews
from topicloom.knowledge import fits


def tick(store, later=10_000):
    """Only the stages that matching needs."""
    adopt_layout(store.db, store.configured)
    Runner(store.db, store.configured, [TokeniseReviews(), *STAGES]).tick(time.time() + later)
    assert not store.db.column("SELECT error FROM jobs WHERE error NOT NULL")


def unattributed(**texts):
    return [{"id": name, "domain": "restaurant", "text": text} for name, text in texts.items()]


def matched(store):
    return dict(store.db.execute("SELECT review_id, object_id FROM review_matches WHERE sure"))


def fit(store):
    return fits.current_fit(store.db, "matcher", fits.WHOLE_STORE)


@pytest.fixture
def filled(store, places):
    store.add("objects", places.objects)
    store.add("reviews", places.known)
    store.add(
        "reviews",
        unattributed(clear=places.review(3, True, True), vague="We liked the grill."),
    )
    tick(store)
    return store


def test_only_a_sure_match_counts_towards_an_item(filled):
    guesses = filled.db.rows("SELECT review_id, sure FROM review_matches ORDER BY 1")
    assert guesses == [{"review_id": "clear", "sure": 1}, {"review_id": "vague", "sure": 0}]
    assert filled.db.column("SELECT item FROM sure_matches") == ["place-03"]


def test_a_review_is_matched_on_arrival_without_a_new_fit(filled, places):
    before = fit(filled)
    filled.add("reviews", unattributed(late=places.review(5, True, True)))
    tick(filled, later=0)
    assert (matched(filled)["late"], fit(filled)) == ("place-05", before)


def test_a_changed_catalogue_matches_again_once_it_is_quiet(filled):
    filled.add("reviews", unattributed(early="We loved Quixote Tapas Bar in Elmwick."))
    filled.add(
        "objects", [{"id": "q", "name": "Quixote Tapas Bar", "attributes": {"in": "Elmwick"}}]
    )
    best = "SELECT object_id FROM review_matches WHERE review_id = 'early'"
    tick(filled, later=0)
    assert filled.db.value(best) != "q"
    tick(filled)
    assert filled.db.value(best) == "q"


def test_more_attributed_reviews_bring_a_new_fit(filled, places):
    before = fit(filled)
    tick(filled)
    assert fit(filled) == before
    filled.add("reviews", [r | {"id": f"more-{r['id']}"} for r in places.known[:100]])
    tick(filled)
    assert fit(filled) > before


def test_a_removed_object_takes_its_matches_with_it(filled):
    filled.db.run("DELETE FROM objects WHERE id = 'place-03'")
    assert "place-03" not in matched(filled).values()
    tick(filled)
    assert not filled.db.column("SELECT item FROM sure_matches")
    filled.db.run("DELETE FROM objects")
    tick(filled)
    assert fit(filled) is None
    assert not filled.db.column("SELECT review FROM matches")


def test_a_pruned_review_keeps_its_match(filled):
    filled.db.run("DELETE FROM review_tokens")
    filled.add("objects", [{"id": "q", "name": "Quixote"}])
    tick(filled)
    assert matched(filled) == {"clear": "place-03"}


def test_without_objects_nothing_is_queued_or_fitted(store, places):
    store.add("reviews", unattributed(one="Good soup."))
    tick(store)
    assert not store.db.column("SELECT id FROM jobs UNION SELECT key FROM unmatched_reviews")
    assert store.match("Good soup.") == []


def test_the_order_of_arrival_changes_nothing(filled, places, tmp_path):
    with topicloom.open(tmp_path / "other.db") as other:
        reviews = filled.db.rows("SELECT id, domain, text FROM reviews WHERE item IS NULL")
        other.add("reviews", [*reviews, *places.known][::-1])
        other.add("objects", places.objects[::-1])
        tick(other)
        assert other.match("the grill in Ashby") == filled.match("the grill in Ashby") != []


def test_the_commands(filled, places, cli):
    best, *_ = json.loads(cli("match", places.review(7, True, True), "--json").out)
    assert (best["object_id"], best["sure"]) == ("place-07", True)
    assert "empty" in cli("match", " ", code=2).err
    assert "No object matches" in cli("match", "xyzzy").err
    assert "tfidf+" in cli("evaluate", "matching").out


def test_evaluating_needs_attributed_reviews(cli):
    assert "whose `item` is an object's id" in cli("evaluate", "matching", code=1).err


def test_a_rollback_restores_the_earlier_matches_and_stands(filled):
    before = fit(filled)
    twin = filled.db.row("SELECT 'twin' AS id, name FROM objects WHERE id = 'place-03'")
    filled.add("objects", [twin])
    matches = "SELECT review_id, object_id, confidence FROM review_matches ORDER BY 1"
    earlier = filled.db.rows(matches)
    tick(filled)
    assert filled.db.rows(matches) != earlier
    filled.roll_back_job(filled.db.value("SELECT job FROM fits WHERE id = ?", fit(filled)))
    tick(filled)
    assert (fit(filled), filled.db.rows(matches)) == (before, earlier)


def test_a_whole_name_is_found_though_the_objects_own_reviews_never_give_it(demo_store):
    for text, item in (
        ("My Optica Z5 stopped working last week", "optica-z5"),
        ("We took the Lumo X1 on holiday, and the battery died by noon", "lumo-x1"),
    ):
        assert demo_store.match(text)[0]["object_id"] == item
