"""Brokers on loopback, and a reader for them.

`broker` is noida-db and librdkafka's mock in turn. It is Apache Kafka where
TOPICLOOM_TEST_KAFKA_JARS names a folder of its jars, as `make test-kafka` does, and one of your
own with TOPICLOOM_TEST_KAFKA=host:port.
"""

import json
import os
import random
import socket
import subprocess
import threading
import time
import uuid
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

import pytest
from kafka import KafkaAdminClient, KafkaProducer
from kafka.errors import KafkaError

YOURS, JARS = os.environ.get("TOPICLOOM_TEST_KAFKA"), os.environ.get("TOPICLOOM_TEST_KAFKA_JARS")
PATIENCE = float(os.environ.get("TOPICLOOM_TEST_PATIENCE", 300))

_ports = random.Random().sample(range(20000, 32000), 12000)


def free_port():
    """Below the range of outgoing connections, so that it is still free after a restart."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", _ports.pop())) as server:
            return server.getsockname()[1]


def articles(first, last, word="Story"):
    return [
        {"id": f"{word}-{n}", "published": "2025-03-04", "title": f"{word} {n}"}
        for n in range(first, last)
    ]


def count(store, table="articles"):
    return store.db.value(f"SELECT count(*) FROM {table}")


def wait_until(condition, seconds=PATIENCE, pause=0.05):
    """The condition's first true value. The limit only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return value


class Broker:
    def __init__(self, servers, api_version=None):
        self.servers = servers
        self.client_options = {"bootstrap_servers": servers, "api_version": api_version}
        self.producer_options = {"enable_idempotence": False}
        # For the `spawn` fixture: spawn("run", **broker.settings)
        self.settings = {"kafka__servers": servers}
        if api_version:
            self.settings["kafka__api_version"] = ".".join(map(str, api_version))

    def admin(self):
        return KafkaAdminClient(**self.client_options)

    def create(self, topic=None, partitions=2, configs=None, replicas=None):
        """Create a topic, by default under a name that no other test has, and return the name.

        `replicas` lists the brokers of each partition, its leader first. Take the default name for
        a topic with `configs`: after a restart, Kafka 4.4 may give them to a later namesake.
        """
        topic = topic or f"topicloom-test-{uuid.uuid4().hex[:12]}"
        placed = {"num_partitions": partitions, "replication_factor": 1}
        if replicas:
            placed = {"assignments": dict(enumerate(replicas))}
        with self.admin() as admin:
            admin.create_topics({topic: placed | {"configs": configs or {}}})
        wait_until(
            lambda: (found := self.partitions(topic)) and min(p["leader_id"] for p in found) >= 0
        )
        return topic

    def delete(self, *topics):
        with self.admin() as admin:
            admin.delete_topics(list(topics))
            wait_until(lambda: not {*topics} & {*admin.list_topics()})

    def partitions(self, topic):
        """What a broker says of each, or nothing if the one that was asked is going down."""
        with suppress(KafkaError), self.admin() as admin:
            found = admin.describe_topics([topic])[0]["partitions"]
            return sorted(found, key=lambda partition: partition["partition_index"])
        return []

    def producer(self, **options):
        return KafkaProducer(**self.client_options | self.producer_options | options)

    def produce(
        self,
        topic,
        values,
        *,
        keys=None,
        partition=None,
        timestamp_ms=None,
        headers=None,
        **options,
    ):
        """Send dictionaries as JSON, bytes as they are, and None as a tombstone."""
        with closing(self.producer(**options)) as producer:
            sent = [
                producer.send(
                    topic,
                    json.dumps(value).encode() if isinstance(value, dict) else value,
                    key.encode() if isinstance(key, str) else key,
                    headers,
                    partition,
                    timestamp_ms,
                )
                for key, value in zip(keys or [None] * len(values), values, strict=True)
            ]
            producer.flush(PATIENCE)
            for future in sent:
                future.get()


class Noida(Broker):
    """A re-implementation of Kafka. `stop` and `start` keep its port and its data.

    It ignores a fetch's size limits, so keep a backlog under 256 MB.
    """

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        super().__init__(f"127.0.0.1:{self.port}")
        self.start()

    def start(self):
        program = next(path for path in files("noida_db").rglob("noida-db*") if path.is_file())
        options = ["--host", "127.0.0.1", "--kafka-port", str(self.port), "--data-dir", self.folder]
        command = [program, "start", "--only", "kafka", *options]
        self.process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        wait_until(self._listens)

    def stop(self):
        """Gently: it does not keep its last writes through SIGKILL."""
        self.process.terminate()
        self.process.wait()

    def _listens(self):
        assert self.process.poll() is None, "the broker ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Librdkafka(Broker):
    """The cluster that librdkafka tests itself against. It holds 5 MiB a partition."""

    def __init__(self):
        from confluent_kafka import Producer

        self._owner = Producer({"test.mock.num.brokers": 1, "log_level": 0})
        (node,) = self._owner.list_topics(timeout=30).brokers.values()
        super().__init__(f"{node.host}:{node.port}", api_version=(2, 3))

    def create(self, topic=None, partitions=None):
        """It has no admin calls, and gives four partitions to any topic that is asked for."""
        topic = topic or f"topicloom-test-{uuid.uuid4().hex[:12]}"
        self._owner.list_topics(topic, timeout=30)
        return topic


@pytest.fixture(scope="session")
def shared_kafka(tmp_path_factory):
    if not JARS:
        pytest.skip("needs Apache Kafka: run `make test-kafka`")
    from apache_kafka.server import guarded_kafka

    with guarded_kafka(tmp_path_factory.mktemp("kafka")) as started:
        yield started


@pytest.fixture
def apache(shared_kafka):
    """Apache Kafka with no topics. The test may stop it."""
    yield shared_kafka
    shared_kafka.start()
    with shared_kafka.admin() as admin:
        topics = [topic for topic in admin.list_topics() if not topic.startswith("__")]
    if topics:
        shared_kafka.delete(*topics)


@pytest.fixture
def own_broker(request, tmp_path):
    """One with no topics, which the test may stop and start."""
    if JARS:
        yield request.getfixturevalue("apache")
    else:
        started = Noida(tmp_path / "broker")
        yield started
        started.stop()


@pytest.fixture
def full_broker(request):
    """One with admin calls and transactions. It may be shared: take topics from `create()`."""
    return Broker(YOURS) if YOURS else request.getfixturevalue("own_broker")


@pytest.fixture(params=["yours"] if YOURS else ["apache"] if JARS else ["noida", "rdkafka"])
def broker(request):
    """Each kind of broker in turn."""
    return Librdkafka() if request.param == "rdkafka" else request.getfixturevalue("full_broker")


@pytest.fixture
def read_kafka(store_path, monkeypatch):
    """Starts a reader on the test's store, in place of any earlier one. `.stop()` ends it."""
    from topicloom.daemon.intake.kafka import reader
    from topicloom.daemon.settings import Settings

    monkeypatch.setattr(reader, "RETRY_SECONDS", 0.2)
    monkeypatch.setattr(reader, "GRACE_SECONDS", 0.5)
    running = []

    def stop():
        while running:
            event, thread = running.pop()
            event.set()
            thread.join(PATIENCE)
            assert not thread.is_alive()

    def start(broker, **settings):
        stop()
        own = {name.removeprefix("kafka__"): value for name, value in broker.settings.items()}
        event = threading.Event()
        configured = Settings(kafka={"check_seconds": 0.1} | own | settings)
        thread = threading.Thread(target=reader.KafkaReader(store_path, configured, event).run)
        thread.start()
        running.append((event, thread))

    start.stop = stop
    yield start
    stop()


@pytest.fixture
def caught_up(store):
    """Waits until all that was produced before the call is in the store."""
    from topicloom.knowledge import offsets

    def wait(kind="news"):
        now = time.time()
        wait_until(lambda: offsets.read_through(store.db, kind) >= now)

    return wait


@pytest.fixture
def problem(store):
    """Waits until `status` names a problem that holds these words, and returns it."""

    def wait(words):
        return wait_until(lambda: next((p for p in store.status()["problems"] if words in p), None))

    return wait


@pytest.fixture
def web_server():
    """Serves `answer(request) -> (status, JSON)` on loopback, and returns its address."""
    servers = []

    def serve(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, content = answer(self)
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(content).encode())

            do_POST = do_GET  # noqa: N815

            def log_message(self, *_):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=[0.05]).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(name="wait_until")
def wait_until_fixture():
    return wait_until
