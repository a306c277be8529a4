"""Intake's rate on Apache Kafka, beside a bare KafkaConsumer loop, and from files.

All readers take the same messages with the same fetch sizes, and are timed until the last is read
or committed. The raw insert is the bare loop with each message put, unread, into a table that has
no index: what keeping the bytes in SQLite costs by itself.

Set TOPICLOOM_TEST_KAFKA_JARS to the folder that `make test-kafka` filled, or give --servers.
"""

import json
import sqlite3
import statistics
import sys
import tempfile
import threading
import time
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

from datasets import arguments, print_table, read
from kafka import KafkaConsumer, TopicPartition

import topicloom
from topicloom.daemon.intake.entries import BATCH_BYTES, BATCH_RECORDS
from topicloom.daemon.intake.kafka.reader import KafkaReader
from topicloom.daemon.settings import Settings
from topicloom.knowledge import offsets

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from apache_kafka.server import Kafka, running
from brokers import Broker, free_port

clock = time.perf_counter if "--wall" in sys.argv else time.process_time

PARTITIONS = 2
CONSUMER_OPTIONS = {  # as intake fetches
    "isolation_level": "read_committed",
    "metrics_enabled": False,
    "max_poll_records": BATCH_RECORDS,
    "max_partition_fetch_bytes": BATCH_BYTES // 2,
    "fetch_max_bytes": BATCH_BYTES * 2,
    "receive_message_max_bytes": 256 << 20,
}
LOADS = [  # kind, data set, fields, messages
    ("news", "news-guardian/fulltext", "published title text source", 16_000),
    ("news", "news-guardian/headlines", "published title text source", 100_000),
    ("reviews", "reviews-amazon24/reviews", "domain text rating", 100_000),
]


def messages(records, fields, count):
    """The data set, repeated under new ids."""
    for number, record in enumerate(islice(cycle(records), count)):
        kept = {name: record[name] for name in fields.split() if name in record}
        yield json.dumps({"id": f"{number // len(records)}-{record['id']}"} | kept).encode()


def rate(progress, total):
    began, deadline = clock(), time.monotonic() + 300
    while progress() < total:
        assert time.monotonic() < deadline, "the messages did not come"
    return total / (clock() - began)


def bare_loop(broker, topic, total, keep=len):
    with KafkaConsumer(**broker.client_options, **CONSUMER_OPTIONS) as consumer:
        partitions = [TopicPartition(topic, number) for number in range(PARTITIONS)]
        consumer.assign(partitions)
        for partition in partitions:
            consumer.seek(partition, 0)
        seen = 0

        def poll():
            nonlocal seen
            values = [message.value for batch in consumer.poll(200).values() for message in batch]
            keep(values)
            seen += len(values)
            return seen

        return rate(poll, total)


def raw_insert(broker, topic, total):
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(sqlite3.connect(f"{folder}/raw.db")) as db,
    ):
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE raw (value)"
        )

        def keep(values):
            with db:
                db.executemany("INSERT INTO raw VALUES (?)", zip(values))

        return bare_loop(broker, topic, total, keep)


def intake(broker, topic, kind, total):
    stop = threading.Event()
    topics = {"news_topic": "", "reviews_topic": ""} | {f"{kind}_topic": topic}
    settings = Settings(kafka={"servers": broker.servers, **topics})
    with tempfile.TemporaryDirectory() as folder, topicloom.open(f"{folder}/store.db") as store:
        reader = threading.Thread(target=KafkaReader(store.path, settings, stop).run)
        reader.start()

        def stored():
            time.sleep(0.05)
            return sum(row["next_offset"] for row in offsets.lag(store.db))

        try:
            return rate(stored, total)
        finally:
            stop.set()
            reader.join()
            assert store.status()["rejections"] < total / 100, store.rejections(limit=1)


def from_file(kind, lines):
    with tempfile.TemporaryDirectory() as folder, topicloom.open(f"{folder}/store.db") as store:
        file = Path(folder, "records.jsonl")
        file.write_bytes(b"\n".join(lines))
        began = clock()
        return store.ingest(kind, [file])["stored"] / (clock() - began)


def measure(broker, options):
    for kind, name, fields, count in LOADS:
        lines = list(messages(read(name, options.data), fields, int(count * options.scale)))
        topic = broker.create(partitions=PARTITIONS)
        broker.produce(topic, lines, batch_size=1 << 18, linger_ms=100)
        runs = [
            (
                bare_loop(broker, topic, len(lines)),
                raw_insert(broker, topic, len(lines)),
                intake(broker, topic, kind, len(lines)),
            )
            for _ in range(options.runs)
        ]
        bare, raw, ours = map(statistics.median, zip(*runs, strict=True))
        yield {
            "records": name,
            "bytes each": sum(map(len, lines)) // len(lines),
            "bare loop, a second": bare,
            "raw insert, a second": raw,
            "intake, a second": ours,
            "share of the bare loop": ours / bare,
            "from a file, a second": from_file(kind, lines),
        }


def main():
    parser = arguments(__doc__)
    parser.add_argument("--servers", help="a broker of your own, on which topics are created")
    parser.add_argument("--scale", type=float, default=1, help="times as many messages")
    parser.add_argument("--runs", type=int, default=3, help="the median of these is shown")
    parser.add_argument("--wall", action="store_true", help="count seconds, not CPU seconds")
    options = parser.parse_args()
    if options.servers:
        print_table(list(measure(Broker(options.servers), options)))
        return
    with tempfile.TemporaryDirectory() as folder:
        broker = Kafka(Path(folder), 1, free_port())
        with running(broker):
            print_table(list(measure(broker, options)))


if __name__ == "__main__":
    main()
