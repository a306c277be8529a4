"""A storm of faults must end where a calm run ends. `make faults` runs it at full length."""

import json
import os
import random
import resource
import sqlite3
import time
from collections import Counter
from contextlib import closing, suppress
from functools import partial

import psutil
import pytest
from brokers import PATIENCE, wait_until
from forked import fork_daemon

import topicloom
from topicloom.daemon.demo import sample
from topicloom.knowledge import offsets

KILLS = int(os.environ.get("TOPICLOOM_TEST_KILLS", 7))
EAGER = {
    "schedule__quiet_seconds": 0,
    "schedule__tick_seconds": 0.1,
    "schedule__retry_seconds": 0.05,
    "schedule__workers": 1,
    "reviews__refit_share": 0.01,
    "kafka__check_seconds": 0.2,
}
RESULTS = [
    "SELECT id, published, title, text FROM articles ORDER BY id",
    "SELECT domain, id, rating, text FROM reviews ORDER BY domain, id",
    "SELECT starts, state, n_articles FROM slices ORDER BY starts",
    "SELECT starts, topic, rank, word, weight FROM slice_topic_words ORDER BY 1, 2, 3",
    "SELECT domain, topic, rank, word, weight FROM domain_topic_words ORDER BY 1, 2, 3",
    # The links of topics: a domain's aspects are carried from fit to fit, so they have a history.
    "SELECT kind, word_a, word_b, support FROM link_totals ORDER BY 1, 2, 3",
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
    """Each fault takes a daemon that was just started. `send` sends this turn's messages."""

    def __init__(self, store, broker, log, rng):
        self.store, self.broker, self.log, self.rng = store, broker, log, rng

    def linger(self):
        time.sleep(self.rng.uniform(0.2, 1.0))

    def nothing_more(self, daemon, send):
        send()
        time.sleep(self.rng.uniform(0, 1) ** 3 * 2.5)

    def catch_it_reading(self, daemon, send):
        """The kill falls in the few milliseconds in which the messages are fetched and stored."""
        began = time.time()
        wait_until(lambda: offsets.read_through(self.store.db, "news") > began)
        before = self.n_read()
        send(wait=False)
        if self.rng.random() < 0.5:
            time.sleep(self.rng.uniform(0, 0.03))
        else:  # on a machine of any speed, straight after a batch
            wait_until(lambda: self.n_read() > before, pause=0.001)

    def catch_it_fitting(self, daemon, send):
        send()
        self.wait_for_log("serving")
        self.store.refit("all")
        wait_until(self.fitting)

    def kill_its_workers(self, daemon, send):
        self.catch_it_fitting(daemon, send)
        for child in psutil.Process(daemon.pid).children():
            with suppress(psutil.NoSuchProcess):
                if "LokyProcess" in " ".join(child.cmdline()):
                    child.kill()
        self.linger()

    def restart_the_broker(self, daemon, send):
        send()
        self.wait_for_log("serving")
        self.broker.stop()
        self.linger()
        self.broker.start()
        self.linger()

    def fill_the_disk(self, daemon, send):
        """A limit on file size fails its writes as a full disk does, and needs no root."""
        self.catch_it_fitting(daemon, send)
        unlimited = resource.RLIM_INFINITY
        resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (16384, unlimited))
        self.wait_for_log("disk I/O error")
        resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        self.linger()

    def lock_the_store(self, daemon, send):
        send()
        self.wait_for_log("serving")
        with closing(sqlite3.connect(self.store.path, timeout=60, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            time.sleep(self.rng.uniform(0.5, 3))

    def n_read(self):
        return self.store.db.value("SELECT total(next_offset) FROM kafka_offsets")

    def wait_for_log(self, words):
        wait_until(lambda: words in self.log.read_text())

    def fitting(self):
        running = {job["kind"] for job in self.store.jobs(state="running")}
        return bool(running & {"slice", "evidence", "topics", "opinions"})


# Each in turn, and then by these weights. The rare ones take seconds.
FAULTS = {
    Storm.catch_it_reading: 60,
    Storm.catch_it_fitting: 4,
    Storm.kill_its_workers: 2,
    Storm.restart_the_broker: 1,
    Storm.fill_the_disk: 2,
    Storm.lock_the_store: 2,
    Storm.nothing_more: 29,
}


def messages_of(records, turn):
    """Each record follows a draft of it, so a message that is read twice shows as a version."""
    for record in records[turn::KILLS]:
        for version in (record | {"text": f"Draft. {record['text']}"}, record):
            yield record["id"].encode(), json.dumps(version).encode()
    yield None, f"not JSON {turn}".encode()


@pytest.fixture
def start_daemon(own_broker, store, tmp_path):
    started = []

    def start():
        started[:] = [fork_daemon(store.path, tmp_path / "log", **own_broker.settings, **EAGER)]
        return started[0]

    yield start
    for daemon in started:
        daemon.kill()
        daemon.join()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_nothing_is_lost_repeated_or_half_published(own_broker, start_daemon, store, tmp_path):
    rng = random.Random(int(os.environ.get("TOPICLOOM_TEST_SEED", 0)))
    records = {"news": list(sample.articles()), "reviews": list(sample.reviews())}
    for kind, listed in records.items():
        own_broker.create(kind, partitions=3)
        rng.shuffle(listed)
    storm, counts, sent = Storm(store, own_broker, tmp_path / "log", rng), Counter(), []
    faults = [*FAULTS, *rng.choices(list(FAULTS), FAULTS.values(), k=KILLS)][:KILLS]

    def send(turn, wait=True):
        for kind, listed in records.items():
            sent.extend(producer.send(kind, value, key) for key, value in messages_of(listed, turn))
        if wait:
            producer.flush(PATIENCE)

    producer = own_broker.producer()
    for turn, fault in enumerate(faults):
        daemon = start_daemon()
        fault(storm, daemon, partial(send, turn))
        assert daemon.is_alive(), storm.log.read_text()
        daemon.kill()
        daemon.join()
        producer.flush(PATIENCE)
        unread = len(sent) > storm.n_read()
        counts.update(
            {fault.__name__: 1, "during a fit": storm.fitting(), "with messages unread": unread}
        )
        assert store.db.rows(HALF_PUBLISHED) == []
    producer.close()
    assert all(future.succeeded() for future in sent)

    start_daemon()
    wait_until(lambda: storm.n_read() == len(sent))
    expected = (len(records["news"]), len(records["reviews"]), 2 * KILLS)
    assert tuple(map(store.status().get, ("articles", "reviews", "rejections"))) == expected
    # With more kills than records the last messages are all bad, which is rightly a problem.
    wait_until(lambda: all("were rejected" in problem for problem in store.status()["problems"]))
    store.tick(flush=True)
    store.refit("all", wait=True)
    versions = store.db.column("SELECT count(*) FROM record_versions GROUP BY kind, domain, id")
    assert versions == [1] * sum(expected[:2])
    assert offsets.gaps(store.db) == []
    assert store.db.value("PRAGMA integrity_check") == "ok"
    assert store.db.rows("PRAGMA foreign_key_check") == []

    with topicloom.open(tmp_path / "calm.db") as calm:
        calm.add("news", sample.articles())
        calm.add("reviews", sample.reviews())
        calm.tick(flush=True)
        for query in RESULTS:
            assert store.db.rows(query) == calm.db.rows(query) != [], query
    print(f"\n{KILLS} kills, {expected} articles, reviews and rejections: {dict(counts)}")
