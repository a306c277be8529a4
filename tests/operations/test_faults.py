"""A storm of faults must end where a calm run ends. `make faults` runs it at full length."""

import os
import random
import resource
import sqlite3
import time
from collections import Counter
from contextlib import closing, suppress

import psutil
import pytest

import topicloom
from topicloom.daemon.demo import sample

KILLS = int(os.environ.get("TOPICLOOM_TEST_KILLS", 6))
EAGER = {
    "schedule__quiet_seconds": 0,
    "schedule__tick_seconds": 0.1,
    "schedule__retry_seconds": 0.05,
    "reviews__refit_share": 0.01,
    "kafka__check_seconds": 0.2,
}
RESULTS = [
    "SELECT id, published, title, text FROM articles ORDER BY id",
    "SELECT domain, id, rating, text FROM reviews ORDER BY domain, id",
    "SELECT starts, state, n_articles FROM slices ORDER BY starts",
    "SELECT starts, topic, rank, word, weight FROM slice_topic_words ORDER BY 1, 2, 3",
    "SELECT domain, topic, rank, word, weight FROM domain_topic_words ORDER BY 1, 2, 3",
    "SELECT kind, word_a, word_b, support FROM links ORDER BY 1, 2, 3",
    "SELECT domain, review_id, polarity FROM review_sentiments ORDER BY 1, 2",
]
# A fit without its results, or results that count a record twice.
HALF_PUBLISHED = """
    SELECT kind, target FROM fits WHERE current AND (
        kind = 'topics' AND target NOT IN (SELECT domain FROM domain_topic_words)
        OR kind = 'opinions' AND target NOT IN (SELECT domain FROM review_sentiments)
        OR kind = 'slice' AND n_records > 50
            AND target NOT IN (SELECT starts FROM slice_topic_words)
        OR job IN (SELECT id FROM jobs WHERE state != 'done'))
    UNION SELECT 'count', name FROM domains
        WHERE n_reviews != (SELECT count(*) FROM reviews WHERE domain = name)
    UNION SELECT 'count', starts FROM slices
        WHERE n_articles != (SELECT count(*) FROM articles WHERE slice = starts)
    UNION SELECT 'twice', article_id FROM article_chains GROUP BY 2 HAVING count(*) > 1"""


class Storm:
    def __init__(self, store, broker, wait_until, rng):
        self.store, self.broker, self.wait_until, self.rng = store, broker, wait_until, rng

    def linger(self):
        time.sleep(self.rng.uniform(0.2, 1.0))

    def nothing_more(self, daemon):
        time.sleep(self.rng.uniform(0, 2.5))

    def catch_it_reading(self, daemon):
        def stored():
            return self.store.db.value("SELECT ifnull(max(key), 0) FROM articles")

        before = stored()
        with suppress(AssertionError):  # the last daemon's leftovers may have been all there was
            self.wait_until(lambda: stored() > before, 10)

    def catch_it_fitting(self, daemon):
        daemon.address()
        self.store.refit("all")
        self.wait_until(lambda: self.fitting())

    def kill_its_workers(self, daemon):
        self.catch_it_fitting(daemon)
        for child in psutil.Process(daemon.pid).children():
            with suppress(psutil.NoSuchProcess):
                if "LokyProcess" in " ".join(child.cmdline()):
                    child.kill()
        self.linger()

    def restart_the_broker(self, daemon):
        daemon.address()
        self.broker.stop()
        self.linger()
        self.broker.start()
        self.linger()

    def fill_the_disk(self, daemon):
        """A limit on file size fails its writes as a full disk does, and needs no root."""
        self.catch_it_fitting(daemon)
        unlimited = resource.RLIM_INFINITY
        resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (16384, unlimited))
        self.wait_until(lambda: "disk I/O error" in daemon.log.read_text())
        resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        self.linger()

    def lock_the_store(self, daemon):
        daemon.address()
        with closing(sqlite3.connect(self.store.path, timeout=60, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            time.sleep(self.rng.uniform(0.5, 3))

    def fitting(self):
        running = {job["kind"] for job in self.store.jobs(state="running")}
        return bool(running & {"slice", "evidence", "topics", "opinions"})


FAULTS = [
    Storm.catch_it_reading,
    Storm.catch_it_fitting,
    Storm.kill_its_workers,
    Storm.restart_the_broker,
    Storm.fill_the_disk,
    Storm.lock_the_store,
    Storm.nothing_more,
    Storm.nothing_more,
]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_nothing_is_lost_repeated_or_half_published(noida, spawn, store, tmp_path, wait_until):
    rng = random.Random(int(os.environ.get("TOPICLOOM_TEST_SEED", 0)))
    records = {"news": list(sample.articles()), "reviews": list(sample.reviews())}
    for kind, listed in records.items():
        noida.create(kind, partitions=3)
        rng.shuffle(listed)
    storm, counts = Storm(store, noida, wait_until, rng), Counter()

    for turn in range(KILLS):
        for kind, listed in records.items():
            noida.produce(kind, [*listed[turn::KILLS], f"not JSON {turn}".encode()])
        daemon, fault = spawn("run", **noida.settings, **EAGER), FAULTS[turn % len(FAULTS)]
        fault(storm, daemon)
        assert daemon.poll() is None, daemon.log.read_text()
        daemon.kill()
        daemon.wait()
        counts.update({fault.__name__: 1, "killed during a fit": storm.fitting()})
        assert store.db.rows(HALF_PUBLISHED) == []

    daemon = spawn("run", **noida.settings, **EAGER)
    expected = (len(records["news"]), len(records["reviews"]), 2 * KILLS)
    wait_until(
        lambda: tuple(map(store.status().get, ("articles", "reviews", "rejections"))) == expected
    )
    wait_until(lambda: store.status()["problems"] == [])
    store.tick(flush=True)
    store.refit("all", wait=True)
    assert store.db.value("SELECT count(*) FROM record_versions") == 0
    assert store.db.value("PRAGMA integrity_check") == "ok"
    assert store.db.rows("PRAGMA foreign_key_check") == []

    with topicloom.open(tmp_path / "calm.db") as calm:
        calm.add("news", sample.articles())
        calm.add("reviews", sample.reviews())
        calm.tick(flush=True)
        for query in RESULTS:
            assert store.db.rows(query) == calm.db.rows(query) != [], query
    print(f"\n{KILLS} kills, {expected} articles, reviews and rejections: {dict(counts)}")
