"""How long a record takes from its Kafka topic to the results topic, and what watches cost.

The daemon has its default settings, a fitted domain and a month of news. Half of the records are
full articles and half are reviews. librdkafka produces them and reads the results.

Set TOPICLOOM_TEST_KAFKA_JARS to the folder that `make test-kafka` filled, or give --servers.
"""

import json
import re
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path

import numpy as np
import processes
from confluent_kafka import Consumer, Producer, TopicPartition
from datasets import arguments, print_table, read

import topicloom
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.jobs.signals.watches import CheckMatches
from topicloom.daemon.settings import Settings
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.signals import watches

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from apache_kafka.server import Kafka, running
from brokers import Broker, free_port

RATE, WARM_UP, PATIENCE = 500, 4, 15  # records a second; seconds; seconds
KNOWN_ARTICLES, KNOWN_REVIEWS = 1500, 2000
NEWS, REVIEWS = (
    ("id", "title", "text", "source"),
    ("id", "domain", "title", "text", "rating", "item"),
)


def kept(records, fields):
    return [{field: record[field] for field in fields if field in record} for record in records]


def prepare(store, articles, reviews):
    def dated(records):
        step = timedelta(30) / len(records)
        times = (datetime.now(UTC) - i * step for i in range(len(records), 0, -1))
        return [r | {"published": t.isoformat()} for r, t in zip(records, times, strict=True)]

    processes.learn(store, "news", dated(articles[:KNOWN_ARTICLES]))
    processes.learn(store, "reviews", dated(reviews[:KNOWN_REVIEWS]))


def add_watches(store, n, articles, reviews):
    """Half on each kind, for words of middling frequency. Each matches a few records in 100."""
    for domain, records in ((None, articles), ("tablet", reviews)):
        words = (set(re.findall(r"\b[a-z]{5,}\b", r.get("text", ""))) for r in records[:1000])
        counts = Counter(word for own in words for word in sorted(own))
        usual = [word for word, holders in counts.most_common() if holders < 40]
        for word in usual[: n // 2]:
            wanted = watches.Wanted(word, domain, False, None, Filter())
            watches.add(store.db, f"{domain} {word}", wanted, time.time())


def latency(store, broker, articles, reviews, seconds):
    topics = {kind: broker.create() for kind in ("news", "reviews", "results")}
    settings = broker.settings | {f"kafka__{kind}_topic": name for kind, name in topics.items()}
    client = {"bootstrap.servers": broker.servers}
    producer, consumer = Producer(client), Consumer(client | {"group.id": "benchmark"})
    consumer.assign([TopicPartition(topics["results"], partition, 0) for partition in (0, 1)])
    streams = [
        ("news", "article/", cycle(articles[KNOWN_ARTICLES:])),
        ("reviews", "review/tablet/", cycle(reviews[KNOWN_REVIEWS:])),
    ]
    produced, seen = {}, {}

    def listen():
        for message in consumer.consume(1000, 0.01):
            seen.setdefault(message.key().decode(), time.time())

    def send(number):
        kind, prefix, records = streams[number % 2]
        record = next(records) | {"id": f"n{number}", "published": datetime.now(UTC).isoformat()}
        producer.produce(topics[kind], json.dumps(record))
        produced[f"{prefix}n{number}"] = time.time()

    def wait():
        deadline = time.time() + PATIENCE
        while produced.keys() - seen.keys() and time.time() < deadline:
            listen()

    with processes.daemon(store, **settings):
        send(-2), send(-1), wait()  # the workers start
        began, number = time.time(), 0
        while number < RATE * (WARM_UP + seconds):
            while number < RATE * (time.time() - began):
                send(number)
                number += 1
            listen()
        wait()
    consumer.close()
    broker.delete(*topics.values())
    counted = {key: at for key, at in produced.items() if at > began + WARM_UP}
    with topicloom.open(store) as opened:
        arrivals = opened.sql(
            """SELECT 'article/' || id AS key, arrived_at FROM articles
            UNION ALL SELECT 'review/tablet/' || id, arrived_at FROM reviews"""
        )
    stored = [row["arrived_at"] - counted[row["key"]] for row in arrivals if row["key"] in counted]
    delays = np.array([seen.get(key, np.inf) - at for key, at in counted.items()])
    return {
        "records": len(delays),
        "stored, 95%": float(np.percentile(stored, 95)),
        "result, median": float(np.median(delays)),
        "95%": float(np.percentile(delays, 95, method="higher")),
        "within 3 s": f"{np.mean(delays <= 3):.1%}",
    }


def check_seconds(store, articles, reviews, n_watches):
    """The CPU time in which so many watches read one second's records."""
    with topicloom.open(store) as opened:
        add_watches(opened, n_watches, articles, reviews)
        opened.db.run(f"UPDATE saved_watches SET checked_key = checked_key - {RATE // 2}")
        runner, began = Runner(opened.db, Settings(), [CheckMatches()]), time.process_time()
        runner.tick()
        return {"watches": n_watches, "CPU ms": 1000 * (time.process_time() - began)}


def main():
    parser = arguments(__doc__)
    parser.add_argument("--servers", help="a Kafka of your own, in which topics will be made")
    parser.add_argument("--seconds", type=int, default=20, help="of each run")
    parser.add_argument("--store", type=Path, help="keep the prepared store here, for the next run")
    parser.add_argument("--watches", type=int, nargs="*", default=[0, 100])
    given = parser.parse_args()
    articles = kept(read("news-guardian/fulltext", given.data), NEWS)
    reviews = kept(read("reviews-amazon-tablets/reviews", given.data), REVIEWS)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        prepared, copies = given.store or Path(scratch, "prepared.db"), iter(range(100))
        if not prepared.exists():
            prepare(prepared, articles, reviews)

        def copy():
            return Path(shutil.copy(prepared, Path(scratch, f"{next(copies)}.db")))

        costs = [check_seconds(copy(), articles, reviews, n) for n in (10, 10, 100, 1000)]
        print_table(costs[1:])  # the first loads the tokeniser
        broker = Broker(given.servers) if given.servers else Kafka(Path(scratch), 1, free_port())
        if not given.servers:
            stack.enter_context(running(broker))
        rows = []
        for n in given.watches:
            with topicloom.open(store := copy()) as opened:
                add_watches(opened, n, articles, reviews)
            rows.append({"watches": n} | latency(store, broker, articles, reviews, given.seconds))
        print_table(rows)


if __name__ == "__main__":
    main()
