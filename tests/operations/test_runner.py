"""The runner's promises, shown with a stage whose fits are trivial."""

import os
import time
from concurrent.futures import Future
from functools import partial

import pytest

import topicloom
from topicloom.daemon.jobs.crew import Crew
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.jobs.stage import Fitting, Stage
from topicloom.daemon.jobs.tokenise import TokeniseReviews
from topicloom.daemon.jobs.workers import LoneWorker, Workers
from topicloom.daemon.settings import Settings
from topicloom.knowledge import fits, queue

LATER = 1000  # seconds: past the quiet period and any back-off


class Counting(Stage):
    kind, subject = "count", "domain"

    def __init__(self):
        self.computes, self.meanwhile, self.published = {}, lambda: None, []

    def due(self, tick):
        return tick.domains_due(self.kind)

    def gather(self, tick, job):
        size = tick.db.value("SELECT count(*) FROM reviews WHERE domain = ?", job.target)
        self.meanwhile()
        return Fitting(
            self.computes.get(job.target, partial(int, size)),
            lambda fit, result: self.publish(tick.db, job.target, result),
            "counter",
            size,
        )

    def publish(self, db, target, result):
        db.set_fact(f"count of {target}", result)
        if result == "half":
            raise RuntimeError("stopped half way")
        self.published.append((target, result))


class Unhurried:
    def submit(self, *job):
        return Future()


@pytest.fixture
def stage():
    return Counting()


@pytest.fixture
def tick(store, stage):
    settings = Settings(schedule={"attempts": 2, "workers": 2}, reviews={"min_reviews": 5})
    runner = Runner(store.db, settings, [TokeniseReviews(), stage])
    return lambda ahead=LATER: runner.tick(time.time() + ahead)


def add(store, domain, numbers):
    store.add("reviews", [{"domain": domain, "id": str(n), "text": "fine"} for n in numbers])


def test_a_domain_waits_for_size_and_quiet_then_for_a_share_of_growth(store, stage, tick):
    add(store, "pots", range(4))
    tick()
    add(store, "pots", range(4, 20))
    tick(ahead=1)
    assert stage.published == []
    tick()
    add(store, "pots", range(20, 23))
    tick()
    add(store, "pots", [23])
    tick()
    tick()
    assert stage.published == [("pots", 20), ("pots", 24)]


def test_a_domain_that_never_goes_quiet_is_fitted_in_the_end(store, stage, tick):
    add(store, "pots", range(9))
    store.db.run("UPDATE domains SET waiting_since = waiting_since - 3600")
    tick(ahead=1)
    assert stage.published == [("pots", 9)]


def test_a_failing_job_backs_off_then_parks_and_blocks_nothing(store, stage, tick):
    stage.computes["pans"] = partial(int, "no number")
    add(store, "pans", range(5))
    add(store, "pots", range(5))
    store.db.run("UPDATE domains SET arrived_at = 0")
    tick(ahead=0)
    tick(ahead=1)
    (job,) = store.jobs(state="queued")
    assert job["failures"] == 1
    assert stage.published == [("pots", 5)]
    tick()
    tick()
    assert [(j["id"], j["failures"]) for j in store.jobs(state="parked")] == [(job["id"], 2)]
    assert "no number" in store.status()["problems"][0]

    del stage.computes["pans"]
    add(store, "pans", [5])
    tick()
    assert stage.published[-1] == ("pans", 6)
    assert store.status()["problems"] == []


def test_a_dead_worker_is_replaced(store, stage, tick):
    stage.computes["pots"] = partial(os._exit, 1)
    add(store, "pots", range(5))
    tick()
    del stage.computes["pots"]
    tick()
    assert stage.published == [("pots", 5)]


def test_a_publish_that_fails_leaves_nothing(store, stage, tick):
    stage.computes["pots"] = partial(str, "half")
    add(store, "pots", range(5))
    tick()
    assert store.db.fact("count of pots") is None
    assert fits.current_fit(store.db, "count", "pots") is None


def test_work_stays_due_if_its_inputs_changed_during_the_fit(store, store_path, stage, tick):
    add(store, "pots", range(5))
    with topicloom.open(store_path) as other:
        stage.meanwhile = lambda: add(other, "pots", range(9))
        tick()
        tick()
    assert stage.published == [("pots", 5), ("pots", 9)]


@pytest.mark.parametrize("how", ["cancelled", "forgotten"])
def test_a_fit_that_is_no_longer_wanted_is_not_published(store, store_path, stage, tick, how):
    add(store, "pots", range(5))
    with topicloom.open(store_path) as other:
        stage.meanwhile = {
            "cancelled": lambda: other.cancel_job(other.jobs(state="running")[0]["id"]),
            "forgotten": lambda: other.forget_domain("pots"),
        }[how]
        tick()
        tick()
    assert stage.published == []
    assert store.jobs(state="queued") == store.jobs(state="running") == []


def test_a_job_left_running_by_a_crash_is_done_once(store, stage, tick):
    add(store, "pots", range(5))
    job = queue.request_job(store.db, "count", "pots", 0)
    store.db.run("UPDATE jobs SET state = 'running'")
    tick()
    assert stage.published == [("pots", 5)]
    assert [row["id"] for row in store.jobs(state="done")] == [job]


def test_one_superseded_fit_is_kept(store, tick):
    add(store, "pots", range(5))
    for _ in range(4):
        queue.request_job(store.db, "count", "pots", 0)
        tick()
    assert store.db.column("SELECT current FROM fits ORDER BY id") == [0, 1]


def test_new_records_are_tokenised_while_every_worker_fits(store, store_path, stage, tmp_path):
    """The fit ends only once a review that came during it has its tokens."""
    done = tmp_path / "done"

    def fit():
        while not done.exists():
            time.sleep(0.05)

    class Noticing(TokeniseReviews):
        def due(self, tick):
            if tick.db.value("SELECT count(*) FROM review_tokens") == 6:
                done.touch()
            return super().due(tick)

    stage.computes["pots"] = fit
    add(store, "pots", range(5))
    settings = Settings(schedule={"workers": 1}, reviews={"min_reviews": 5})
    runner = Runner(store.db, settings, [Noticing(), stage, Noticing()], live=True)
    with topicloom.open(store_path) as other:
        stage.meanwhile = lambda: add(other, "pans", [0])
        runner.tick(time.time() + LATER)
    runner.stop()
    assert stage.published == [("pots", None)]


def test_a_stream_that_never_stops_does_not_keep_later_stages_waiting(store, store_path, stage):
    class Followed(TokeniseReviews):
        rounds = 0

        def gather(self, tick, job):
            work, self.rounds = super().gather(tick, job), self.rounds + 1
            add(other, "pans", [self.rounds])
            return work

    add(store, "pots", range(5))
    settings, first = Settings(schedule={"workers": 2}, reviews={"min_reviews": 5}), Followed()
    with topicloom.open(store_path) as other:
        Runner(store.db, settings, [first, stage]).tick(time.time() + LATER)
    assert (first.rounds, stage.published) == (1, [("pots", 5)])


def test_a_filler_is_done_on_a_core_that_an_earlier_stage_leaves_idle(store, stage, tmp_path):
    """The earlier stage's one fit ends only once the filler's has run."""
    done, filler = tmp_path / "done", Counting()
    filler.kind, filler.filler = "fill", True

    def fit():
        while not done.exists():
            time.sleep(0.05)

    stage.computes["pots"], filler.computes["pots"] = fit, done.touch
    add(store, "pots", range(5))
    settings = Settings(schedule={"workers": 2}, reviews={"min_reviews": 5})
    Runner(store.db, settings, [TokeniseReviews(), stage, filler]).tick(time.time() + LATER)
    assert stage.published == filler.published == [("pots", None)]


def test_the_daemon_rests_a_stage_unless_a_person_waits(store, stage):
    stage.live_rest, settings = 3600, Settings(schedule={"workers": 2}, reviews={"min_reviews": 5})
    runner = Runner(store.db, settings, [TokeniseReviews(), stage], live=True)
    for size in (5, 9):
        add(store, "pots", range(size))
        runner.tick(time.time() + LATER)
    assert stage.published == [("pots", 5)]
    queue.request_tick(store.db, flush=False)
    runner.tick(time.time() + LATER)
    runner.stop()
    assert stage.published == [("pots", 5), ("pots", 9)]


@pytest.mark.parametrize(("size", "quiet", "helps"), [(600, 1, 1), (600, 0, 0), (9000, 1, 0)])
def test_the_resident_worker_helps_only_with_short_jobs_while_no_record_comes(
    monkeypatch, size, quiet, helps
):
    given = []
    monkeypatch.setattr(Workers, "_executor", lambda self: given.append(self) or Unhurried())
    monkeypatch.setattr(LoneWorker, "_executor", Workers._executor)
    crew = Crew(Settings(schedule={"workers": 2}).schedule, lambda: bool(quiet))
    workers = crew.for_fits([size] * 3)
    for _ in range(3):
        workers.submit(int)
    assert given.count(crew.resident) == helps
    assert len(set(given)) == workers.count() == (2 if quiet else 1)
