"""Intake's sustained rate beside a bare kafka-python read loop on the same broker, and from files.

Both readers take the same messages with the same client options, and are timed from their first
batch to their last. Intake's time ends when the last record is committed to the store.
"""

import json
import statistics
import sys
import tempfile
import threading
import time
from itertools import cycle, islice
from pathlib import Path

from datasets import arguments, print_table, read
from kafka import KafkaConsumer, TopicPartition

import topicloom
from topicloom.daemon.intake.cluster import CONSUMER_OPTIONS
from topicloom.daemon.intake.kafka import KafkaReader
from topicloom.daemon.settings import Settings
from topicloom.knowledge import offsets

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from brokers import Broker, Noida

PARTITIONS = 2
LOADS = [  # kind, data set, fields, messages
    ("news", "news-guardian/fulltext", "published title text source", 40_000),
    ("news", "news-guardian/headlines", "published title text source", 100_000),
    ("reviews", "reviews-amazon24/reviews", "domain text rating", 100_000),
]


def messages(records, fields, count):
    """The data set, repeated under new ids."""
    for number, record in enumerate(islice(cycle(records), count)):
        kept = {name: record[name] for name in fields.split() if name in record}
        yield json.dumps({"id": f"{number // len(records)}-{record['id']}"} | kept).encode()


def rate(progress, total):
    """Per second of wall time and of CPU time, from when `progress` first reports any."""
    while not (first := progress()):
        pass
    wall, cpu = time.perf_counter(), time.process_time()
    while progress() < total:
        pass
    return (total - first) / (time.perf_counter() - wall), (total - first) / (
        time.process_time() - cpu
    )


def bare_loop(broker, topic, total):
    with KafkaConsumer(**broker.client_options, **CONSUMER_OPTIONS) as consumer:
        partitions = [TopicPartition(topic, number) for number in range(PARTITIONS)]
        consumer.assign(partitions)
        for partition in partitions:
            consumer.seek(partition, 0)
        seen = 0

        def poll():
            nonlocal seen
            seen += sum(map(len, consumer.poll(200).values()))
            return seen

        return rate(poll, total)


def intake(broker, topic, kind, total):
    stop = threading.Event()
    topics = {"news_topic": "", "reviews_topic": ""} | {f"{kind}_topic": topic}
    settings = Settings(kafka={"servers": broker.servers, **topics})
    with tempfile.TemporaryDirectory() as folder, topicloom.open(f"{folder}/store.db") as store:
        reader = threading.Thread(target=KafkaReader(store.path, settings, stop).run)
        reader.start()

        def stored():
            time.sleep(0.01)
            return sum(row["next_offset"] for row in offsets.lag(store.db))

        try:
            return rate(stored, total)
        finally:
            stop.set()
            reader.join()
            assert not store.rejections(limit=1)


def from_file(kind, lines):
    with tempfile.TemporaryDirectory() as folder, topicloom.open(f"{folder}/store.db") as store:
        file = Path(folder, "records.jsonl")
        file.write_bytes(b"\n".join(lines))
        began = time.perf_counter()
        return store.ingest(kind, [file])["stored"] / (time.perf_counter() - began)


def measure(broker, options):
    for kind, name, fields, count in LOADS:
        lines = list(messages(read(name, options.data), fields, int(count * options.scale)))
        topic = broker.create(partitions=PARTITIONS)
        broker.produce(topic, lines, batch_size=1 << 18, linger_ms=100)
        runs = [
            (*bare_loop(broker, topic, len(lines)), *intake(broker, topic, kind, len(lines)))
            for _ in range(options.runs)
        ]
        bare, bare_cpu, ours, ours_cpu = map(statistics.median, zip(*runs, strict=True))
        yield {
            "records": name,
            "bytes each": sum(map(len, lines)) // len(lines),
            "bare loop, a second": bare,
            "intake, a second": ours,
            "share": ours / bare,
            "share by CPU time": ours_cpu / bare_cpu,
            "from a file, a second": from_file(kind, lines),
        }


def main():
    parser = arguments(__doc__)
    parser.add_argument("--servers", help="a broker of your own, on which topics are created")
    parser.add_argument("--scale", type=float, default=1, help="times as many messages")
    parser.add_argument("--runs", type=int, default=3, help="the median of these is shown")
    options = parser.parse_args()
    if options.servers:
        print_table(list(measure(Broker(options.servers), options)))
        return
    with tempfile.TemporaryDirectory() as folder:
        broker = Noida(Path(folder))
        try:
            print_table(list(measure(broker, options)))
        finally:
            broker.stop()


if __name__ == "__main__":
    main()
