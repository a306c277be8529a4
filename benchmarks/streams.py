"""Apache Kafka, and a steady stream of real headlines and reviews into it, dated today.

Set TOPICLOOM_TEST_KAFKA_JARS to the folder that `make test-kafka` filled.
"""

import json
import sys
import tempfile
import threading
import time
import uuid
from collections import deque
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count, cycle
from pathlib import Path

from confluent_kafka import Producer
from datasets import read

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from apache_kafka.server import Kafka, running
from brokers import JARS, free_port


@contextmanager
def apache_kafka(*topics):
    if not JARS:
        sys.exit(__doc__.splitlines()[-1])
    with tempfile.TemporaryDirectory() as folder:
        broker = Kafka(Path(folder), 1, free_port())
        with running(broker):
            for topic in topics:
                broker.create(topic)
            yield broker


def send(broker, topic, records):
    """Returns their size in bytes."""
    room = {"queue.buffering.max.messages": 0, "batch.size": 1 << 18, "linger.ms": 100}
    producer, size = Producer({"bootstrap.servers": broker.servers, **room}), 0
    for record in records:
        producer.produce(topic, value := json.dumps(record).encode())
        size += len(value)
    assert not producer.flush(300), "the broker took too long"
    return size


def arriving(records, n_ids=None):
    """The records over and over, each dated when taken. Past `n_ids` they are corrections."""
    run = uuid.uuid4().hex[:8]
    for number, record in enumerate(cycle(records)):
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        yield record | {"id": f"{run}-{number % n_ids if n_ids else number}", "published": now}


def headlines(data):
    kept = ("title", "text", "source")
    return [{name: a[name] for name in kept} for a in read("news-guardian/headlines", data)]


@contextmanager
def streaming(broker, by_topic, per_second, n_ids=None):
    """So many of each topic's records a second. Gives each one's topic, content and time sent."""
    producer = Producer({"bootstrap.servers": broker.servers, "linger.ms": 0})
    sent, stop = deque(), threading.Event()
    sources = {topic: arriving(records, n_ids) for topic, records in by_topic.items()}

    def produce():
        began = time.monotonic()
        for number in count():
            if stop.wait(max(began + number / per_second - time.monotonic(), 0)):
                break
            for topic, source in sources.items():
                producer.produce(topic, json.dumps(record := next(source)))
                sent.append((topic, record, time.monotonic()))
            producer.poll(0)
        producer.flush(30)

    thread = threading.Thread(target=produce)
    thread.start()
    try:
        yield sent
    finally:
        stop.set()
        thread.join()
