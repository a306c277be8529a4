"""The demo's cameras get three more weeks of reviews, which no fit sees."""

from datetime import timedelta
from itertools import cycle

import pytest

from topicloom.daemon.demo import sample
from topicloom.daemon.jobs import signals
from topicloom.daemon.jobs.opinions.labelling import LabelReviews
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.jobs.tokenise import TokeniseReviews
from topicloom.daemon.settings import Settings

FOGGING = [
    "The lens fogs up from the inside.",
    "There is condensation trapped behind the glass.",
    "Moisture got into the lens and misted it over.",
    "The front glass steams up and will not clear.",
]


def arrivals(n, **fields):
    drawn = [review for review in sample.reviews(seed=1) if review["domain"] == "camera"][:n]
    days = cycle((sample.FIRST_DAY + timedelta(day)).date().isoformat() for day in range(1, 22))
    return [r | {"id": f"new-{r['id']}", "published": next(days)} | fields for r in drawn]


def saying(reviews, lines):
    for review, line in zip(reviews, cycle(lines)):
        review["text"] += f" {line}"
    return {review["id"] for review in reviews}


def learn(store, reviews, **settings):
    store.add("reviews", reviews)
    store.db.run("UPDATE signal_looks SET looked_at = 0")
    stages = [TokeniseReviews(), LabelReviews(), *signals.STAGES]
    Runner(store.db, Settings(**settings), stages).tick()
    assert store.db.column("SELECT error FROM jobs WHERE error NOTNULL") == []
    return store.signals(domain="camera")


def test_the_demo_catches_its_planted_fault_and_nothing_else(demo_store, demo_folder):
    domains = sample.REVIEWS["domains"]
    (signal,) = (s for name in domains for s in demo_store.signals(domain=name, history=True))
    assert (signal["kind"], signal["item"]) == ("new complaint", "corvid-air")
    assert signal["label"] in sample.DEFECT["lines"]
    assert signal["label"] in (demo_folder / "output.txt").read_text()


@pytest.mark.parametrize("n_planted", [12, 80])
def test_a_fault_in_several_wordings_is_one_signal(demo_store, n_planted):
    reviews = arrivals(40 + n_planted)
    planted = saying(reviews[:n_planted], FOGGING)
    (signal,) = learn(demo_store, reviews)
    assert (signal["kind"], signal["item"]) == ("new complaint", None)
    assert set(signal["record_ids"]) == planted
    assert demo_store.signals(domain="camera", until="2025-03-03") == []


def test_shared_words_are_enough_without_the_encoder(demo_store):
    reviews = arrivals(50)
    planted = saying(reviews[:12], ["The strap is flimsy and it broke.", "My strap broke."])
    (signal,) = learn(demo_store, reviews, encoder={"enabled": False})
    assert set(signal["record_ids"]) == planted


def test_a_rise_in_volume_raises_nothing(demo_store):
    assert learn(demo_store, arrivals(400)) == []


def test_new_praise_is_no_complaint(demo_store):
    reviews = arrivals(50)
    saying(reviews[:20], ["The new leather strap is beautiful, and I love it."])
    assert learn(demo_store, reviews) == []


def test_one_review_posted_many_times_raises_nothing(demo_store):
    first, *others = arrivals(40)
    saying([first], FOGGING)
    assert learn(demo_store, [*others, *(first | {"id": f"copy{i}"} for i in range(20))]) == []


def test_a_launch_raises_nothing_unless_it_goes_badly(demo_store):
    launched = arrivals(60, item="vela-9")
    saying(launched[:15], ["The swivel grip is awkward."])
    assert learn(demo_store, launched) == []
    returned = [review | {"id": f"back-{review['id']}", "rating": 1} for review in launched[15:]]
    planted = saying(returned, FOGGING)
    found = learn(demo_store, returned)[0]
    assert (found["item"], set(found["record_ids"])) == ("vela-9", planted)


def test_falling_praise_on_one_item_is_in_the_brief(demo_store, cli):
    reviews = arrivals(40, item="optica-z5", pros=None, cons=None, title=None)
    for review, line in zip(reviews, cycle(sample.REVIEWS["aspects"]["pictures"]["bad"])):
        review["text"] = sample._sentence(sample._fill(sample.Random(review["id"]), line))
    found = learn(demo_store, reviews)
    assert {(signal["item"], signal["aspect"]) for signal in found} == {("optica-z5", "pictures")}
    brief = demo_store.brief(domain="camera")
    assert brief["signals"] == found
    assert brief["moved"][0]["aspect"] == "pictures"
    assert brief["moved"][0]["share_positive"] < 0.3 < 0.6 < brief["moved"][0]["share_before"]
    assert "## What moved" in cli("brief", "--domain", "camera", "--markdown").out


def test_a_refit_keeps_the_id_and_raises_nothing_more(demo_store):
    before = demo_store.signals(domain="laptop", history=True)
    demo_store.refit("domain", "laptop")
    demo_store.add("reviews", [arrivals(1, domain="laptop", published="2025-03-02")[0]])
    demo_store.tick(flush=True)
    after = demo_store.signals(domain="laptop", history=True)
    assert [(s["id"], s["state"]) for s in after] == [(before[0]["id"], "open")]


def test_a_forgotten_review_leaves_its_signal(demo_store, store_path):
    (signal,) = demo_store.signals(domain="laptop")
    demo_store.forget_review("laptop", signal["quoted_id"])
    demo_store.tick(flush=True)
    left = demo_store.signal(signal["id"])
    assert signal["quoted_id"] not in left["record_ids"]
    assert left["n"] == signal["n"] - 1
    assert signal["label"].encode() not in store_path.read_bytes()


def test_a_pruned_domain_keeps_its_signals_without_their_words(demo_store, store_path):
    (signal,) = demo_store.signals(domain="laptop")
    demo_store.prune(domain="laptop")
    demo_store.tick(flush=True)
    (kept,) = demo_store.signals(domain="laptop", days=30)
    assert (kept["id"], kept["state"], kept["n"]) == (signal["id"], "closed", signal["n"])
    assert signal["label"].encode() not in store_path.read_bytes()


def test_reviews_with_no_words_or_no_dates_are_no_trouble(store):
    days = [f"2025-0{1 + i % 6}-15" for i in range(60)]
    bare = [
        {"id": f"{i}", "domain": "bare", "text": "it is", "published": days[i]} for i in range(60)
    ]
    undated = [{"id": str(i), "domain": "undated", "text": "The lid broke."} for i in range(9)]
    store.add("reviews", bare + undated)
    store.tick(flush=True)
    assert store.db.column("SELECT error FROM jobs WHERE error NOTNULL") == []
    for domain in ("bare", "undated"):
        assert store.signals(domain=domain, days=30) == store.brief(domain=domain)["signals"] == []
