"""Intake's rate on Apache Kafka, beside a bare KafkaConsumer loop, and from files.

Both take the same messages with the same fetch sizes, and are timed until the last is read or
committed. It needs Apache Kafka, as `streams.py` says.
"""

import statistics
import tempfile
import threading
import time
from itertools import cycle, islice
from pathlib import Path

from datasets import arguments, print_table, read
from kafka import KafkaConsumer, TopicPartition
from processes import write_lines
from streams import apache_kafka, send

import topicloom
from topicloom.daemon.intake.entries import BATCH_BYTES, BATCH_RECORDS
from topicloom.daemon.intake.kafka.reader import KafkaReader
from topicloom.daemon.settings import Settings
from topicloom.knowledge import offsets

PARTITIONS = 2
CONSUMER_OPTIONS = {  # as intake fetches
    "isolation_level": "read_committed",
    "metrics_enabled": False,
    "max_poll_records": BATCH_RECORDS,
    "max_partition_fetch_bytes": BATCH_BYTES // 2,
    "fetch_max_bytes": BATCH_BYTES * 2,
    "receive_message_max_bytes": 256 << 20,
}
LOADS = {  # kind, data set, fields, messages
    "headlines": ("news", "news-guardian/headlines", "published title text source", 100_000),
    "full articles": ("news", "news-guardian/fulltext", "published title text source", 16_000),
    "reviews": ("reviews", "reviews-amazon24/reviews", "domain text rating", 50_000),
}


def repeated(records, fields, count):
    """The data set, again and again under new ids."""
    for number, record in enumerate(islice(cycle(records), count)):
        kept = {name: record[name] for name in fields.split() if name in record}
        yield {"id": f"{number // len(records)}-{record['id']}"} | kept


def rate(progress, total):
    """Records a second, and a CPU second."""
    began, cpu = time.perf_counter(), time.process_time()
    while progress() < total:
        assert time.perf_counter() < began + 300, "the messages did not come"
    return total / (time.perf_counter() - began), total / (time.process_time() - cpu)


def bare_loop(broker, topic, total):
    with KafkaConsumer(**broker.client_options, **CONSUMER_OPTIONS) as consumer:
        partitions = [TopicPartition(topic, number) for number in range(PARTITIONS)]
        consumer.assign(partitions)
        for partition in partitions:
            consumer.seek(partition, 0)
        seen = 0

        def poll():
            nonlocal seen
            values = [message.value for batch in consumer.poll(200).values() for message in batch]
            seen += len(values)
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
            time.sleep(0.02)
            return sum(row["next_offset"] for row in offsets.lag(store.db))

        try:
            return rate(stored, total)
        finally:
            stop.set()
            reader.join()
            assert store.status()["rejections"] < total / 100, store.rejections(limit=1)


def from_file(kind, records):
    with tempfile.TemporaryDirectory() as folder, topicloom.open(f"{folder}/store.db") as store:
        file = write_lines(Path(folder, "records.jsonl"), records)
        began = time.perf_counter()
        return store.ingest(kind, [file])["stored"] / (time.perf_counter() - began)


def measure(broker, data, load, scale=1, runs=3):
    kind, name, fields, count = LOADS[load]
    records = list(repeated(read(name, data), fields, count := int(count * scale)))
    size = send(broker, topic := broker.create(partitions=PARTITIONS), records)
    tried = [
        (*bare_loop(broker, topic, count), *intake(broker, topic, kind, count)) for _ in range(runs)
    ]
    bare, _, ours, by_cpu = map(statistics.median, zip(*tried, strict=True))
    return {
        "records": load,
        "bytes each": size // count,
        "bare loop, a second": bare,
        "intake, a second": ours,
        "share of the bare loop": ours / bare,
        "intake, a CPU second": by_cpu,
        "from a file, a second": from_file(kind, records),
    }


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--loads", nargs="+", choices=LOADS, default=list(LOADS))
    parser.add_argument("--scale", type=float, default=1, help="times as many messages")
    parser.add_argument("--runs", type=int, default=3, help="the median of these is shown")
    given = parser.parse_args()
    with apache_kafka() as kafka:
        print_table(
            [measure(kafka, given.data, load, given.scale, given.runs) for load in given.loads]
        )
