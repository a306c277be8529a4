"""No one record holds up others, in any stage."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicloom.daemon.jobs.blame import records_at_fault
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.jobs.stage import Fitting, Stage, Work
from topicloom.daemon.jobs.tokenise import TokeniseReviews
from topicloom.daemon.settings import Settings
from topicloom.knowledge import backlog, tokens


def choking(compute, texts, how):
    def run():
        if how == "always" or any("poison" in text for text in texts):
            if how == "crash":
                os._exit(1)
            if how != "publish":
                raise ValueError("cannot read it")
        return compute()

    return run


class Tokenising(TokeniseReviews):
    how = "raise"

    def gather(self, tick, job):
        work = super().gather(tick, job)
        texts = [row["text"] for row in tokens.untokenised(tick.db, 0).values()]

        def publish(result):
            work.publish(result)
            if self.how == "publish" and any("poison" in text for text in texts):
                raise ValueError("cannot read it")

        return Work(choking(work.compute, texts, self.how), publish)


class Modelling(Stage):
    kind, subject, how = "model", "domain", "raise"

    def due(self, tick):
        return tick.domains_due(self.kind)

    def gather(self, tick, job):
        texts = tick.db.column(
            "SELECT review_texts.plain FROM review_texts JOIN review_tokens USING (review)"
        )
        compute = choking(int, texts, self.how) if len(texts) >= 10 else int
        return Fitting(compute, lambda fit, result: None, "model", len(texts))


def ticking(store, *stages):
    settings = Settings(schedule={"retry_seconds": 0, "quiet_seconds": 0, "workers": 1})
    return Runner(store.db, settings, stages).tick


def add(store, numbers, bad=()):
    text = {n: "The lid is poison." if n in bad else "The lid fits." for n in numbers}
    store.add("reviews", [{"domain": "pots", "id": f"r{n}", "text": text[n]} for n in numbers])


def left_out(store):
    return [row["id"] for row in store.sql("SELECT id FROM failed_records ORDER BY id")]


def n_tokenised(store):
    return store.db.value("SELECT count(*) FROM review_tokens")


@pytest.mark.parametrize("how", ["raise", "publish"])
def test_records_that_fail_a_batch_are_named_and_the_rest_go_on(store, how):
    stage = Tokenising()
    stage.how = how
    add(store, range(31), bad=[3, 27])
    ticking(store, stage)()
    assert (n_tokenised(store), left_out(store)) == (29, ["r27", "r3"])
    assert store.jobs() == []
    problem = store.status()["problems"][1]
    assert "review r3 of pots" in problem
    assert "cannot read it" in problem

    add(store, [3])  # mended
    ticking(store, stage)()
    assert (n_tokenised(store), left_out(store)) == (30, ["r27"])


def test_a_record_that_kills_its_worker_is_found_at_the_second_try(store):
    stage = Tokenising()
    stage.how = "crash"
    add(store, range(2), bad=[1])
    tick = ticking(store, stage)
    tick()
    assert left_out(store) == []
    tick()
    assert (n_tokenised(store), left_out(store)) == (1, ["r1"])


def test_a_bad_record_that_came_alone_does_not_hold_up_later_ones(store):
    add(store, [0], bad=[0])
    tick = ticking(store, Tokenising())
    for _ in range(4):
        tick()
    assert "review r0 of pots" in store.jobs(state="parked")[0]["error"]
    add(store, [1])
    tick()
    assert (n_tokenised(store), left_out(store), store.jobs(state="parked")) == (1, ["r0"], [])


def test_a_record_that_fails_a_fit_is_left_out_until_it_is_tried_again(store):
    add(store, range(40), bad=[5])
    ticking(store, TokeniseReviews(), Modelling())()
    assert left_out(store) == ["r5"]
    assert store.db.column("SELECT n_records FROM fits") == [39]
    backlog.try_again(store.db, "pots")
    ticking(store, TokeniseReviews())()
    assert (n_tokenised(store), left_out(store)) == (40, [])


@pytest.mark.parametrize("failing", [Tokenising, Modelling])
def test_a_fault_of_the_jobs_own_blames_no_record(store, failing):
    stage = failing()
    stage.how = "always"
    add(store, range(40))
    ticking(store, *[TokeniseReviews()] * (failing is Modelling), stage)()
    assert left_out(store) == []
    assert [job["failures"] for job in store.jobs(state="queued")] == [1]


@given(st.integers(2, 600), st.sets(st.integers(0, 599), max_size=3), st.integers(0, 700))
def test_only_records_that_fail_by_themselves_are_ever_blamed(n, bad, too_many):
    def trial(keys):
        return "bad" if bad & {*keys} else None

    found = records_at_fault(range(n), trial, 10)
    assert set(found) == {key for key in bad if key < n} or len(bad) * 2 >= n
    by_size = records_at_fault(range(n), lambda keys: "big" if len(keys) > too_many else None, 10)
    assert by_size == {}
