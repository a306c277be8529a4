"""How long a record takes from its Kafka topic to the results topic, and what watches cost.

The daemon has its default settings, a month of news and a fitted domain. librdkafka produces the
records and reads the results. Set TOPICLOOM_TEST_KAFKA_JARS as for `make test-kafka`.
"""

import re
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, nullcontext
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import processes
from confluent_kafka import Consumer, TopicPartition
from datasets import arguments, print_table, read
from streams import apache_kafka, headlines, streaming

import topicloom
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.jobs.signals.watches import CheckMatches
from topicloom.daemon.settings import Settings
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.signals import watches

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from brokers import Broker

RATE, WARMING_RATE, PATIENCE = 500, 40, 12  # records a second, twice; seconds
KNOWN = 1500  # records of each kind that the store has at the start
DOMAIN = "tablet"
LOADS = {  # the records of the topics `news` and `reviews`, and the number of watches
    "mixed": ("headlines", "reviews", 0),
    "mixed, watched": ("headlines", "reviews", 100),
    "headlines": ("headlines", None, 0),
    "reviews": (None, "reviews", 0),
    "articles": ("articles", None, 0),
}


def sources(data):
    def kept(name, *fields):
        return [{f: record[f] for f in fields if f in record} for record in read(name, data)]

    return {
        "headlines": headlines(data),
        "articles": kept("news-guardian/fulltext", "title", "text", "source"),
        "reviews": kept("reviews-amazon-tablets/reviews", "domain", "text", "rating", "item"),
    }


def prepare(store, records):
    now, step = datetime.now(UTC), timedelta(30) / KNOWN
    for kind, own in (("news", records["headlines"]), ("reviews", records["reviews"])):
        dates = ({"id": f"known-{i}", "published": str(now - i * step)} for i in range(KNOWN))
        processes.learn(store, kind, (a | b for a, b in zip(own, dates, strict=False)))


def add_watches(store, n, records):
    """Half on each kind. Each is for a word that about one record in a hundred has."""
    for domain, own in ((None, records["headlines"]), (DOMAIN, records["reviews"])):
        words = (set(re.findall(r"\b[a-z]{5,}\b", r.get("text") or "")) for r in own[:KNOWN])
        counts = Counter(word for each in words for word in sorted(each))
        usual = sorted(word for word, holders in counts.items() if 8 <= holders <= 24)
        for i in range(n // 2):
            wanted = watches.WatchTarget(usual[i % len(usual)], domain, False, None, Filter())
            watches.add(store.db, f"{domain} {i}", wanted, time.time())


def delays(broker, consumer, by_topic, rate, seconds):
    """Of each record, from its being produced to its message's being read."""
    seen = {}

    def listen(until, done=bool):
        while time.monotonic() < until and not done():
            for message in consumer.consume(1000, 0.02):
                seen.setdefault(message.key().decode().rpartition("/")[2], time.monotonic())

    with streaming(broker, by_topic, rate / len(by_topic)) as sent:
        listen(time.monotonic() + seconds)
    listen(time.monotonic() + PATIENCE, lambda: all(r["id"] in seen for _, r, _ in reversed(sent)))
    return np.array([seen.get(record["id"], np.inf) - at for _, record, at in sent])


def latency(store, broker, records, load, seconds):
    *kinds, n_watches = LOADS[load]
    with topicloom.open(store) as opened:
        add_watches(opened, n_watches, records)
    topics = {kind: broker.create() for kind in ("news", "reviews", "results")}
    settings = broker.settings | {f"kafka__{kind}_topic": name for kind, name in topics.items()}
    by_topic = {t: records[k][KNOWN:] for t, k in zip(topics.values(), kinds, strict=False) if k}
    client = {"bootstrap.servers": broker.servers, "group.id": "benchmark"}
    with closing(Consumer(client)) as consumer, processes.daemon(store, **settings):
        consumer.assign([TopicPartition(topics["results"], partition, 0) for partition in (0, 1)])
        for _ in range(2):  # until its workers have loaded all that they need
            delays(broker, consumer, by_topic, WARMING_RATE, 1)
        taken = delays(broker, consumer, by_topic, RATE, seconds)
    broker.delete(*topics.values())
    median, most = np.percentile(taken, [50, 95], method="higher")
    figures = {"median, s": median, "95%": most, "within 3 s": f"{np.mean(taken <= 3):.1%}"}
    return {"load": load, "watches": n_watches, "records": len(taken)} | figures


def check_time(store, records, n_watches):
    """The CPU time in which so many watches read one second's records."""
    with topicloom.open(store) as opened:
        add_watches(opened, n_watches, records)
        opened.db.run(f"UPDATE saved_watches SET checked_key = checked_key - {RATE // 2}")
        runner, began = Runner(opened.db, Settings(), [CheckMatches()]), time.process_time()
        runner.tick()
        return {"watches": n_watches, "CPU ms": 1000 * (time.process_time() - began)}


def main():
    parser = arguments(__doc__)
    parser.add_argument("--servers", help="a Kafka of your own, in which topics will be made")
    parser.add_argument("--seconds", type=int, default=15, help="of each run")
    parser.add_argument("--store", type=Path, help="keep the prepared store here, for the next run")
    parser.add_argument("--loads", nargs="*", choices=LOADS, default=list(LOADS))
    parser.add_argument("--watches", type=int, nargs="*", default=[10, 100, 1000])
    given = parser.parse_args()
    records = sources(given.data)
    with tempfile.TemporaryDirectory() as scratch:
        if not (prepared := given.store or Path(scratch, "prepared.db")).exists():
            prepare(prepared, records)

        def copy():
            return Path(shutil.copy(prepared, tempfile.mkdtemp(dir=scratch)))

        if given.watches:
            check_time(copy(), records, 2)  # loads the tokeniser
            print_table([check_time(copy(), records, n) for n in given.watches])
        if given.loads:
            with nullcontext(Broker(given.servers)) if given.servers else apache_kafka() as broker:
                print_table(
                    [latency(copy(), broker, records, load, given.seconds) for load in given.loads]
                )


if __name__ == "__main__":
    main()
