"""Real brokers on loopback. `TOPICLOOM_TEST_KAFKA=host:port` aims `broker` at one of your own."""

import json
import os
import socket
import subprocess
import time
import uuid
from importlib.resources import files

import pytest
from kafka import KafkaAdminClient, KafkaProducer


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=90):
    """The condition's first true value. The limit only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


class Broker:
    def __init__(self, servers, api_version=None):
        self.servers = servers
        self.client_options = {"bootstrap_servers": servers, "api_version": api_version}
        # For the `spawn` fixture: spawn("run", **broker.settings)
        self.settings = {"kafka__servers": servers}
        if api_version:
            self.settings["kafka__api_version"] = ".".join(map(str, api_version))

    def admin(self):
        return KafkaAdminClient(**self.client_options)

    def create(self, topic=None, partitions=2):
        """Create a topic, by default under a name that no other test has, and return the name."""
        topic = topic or f"topicloom-test-{uuid.uuid4().hex[:12]}"
        with self.admin() as admin:
            admin.create_topics({topic: {"num_partitions": partitions, "replication_factor": 1}})
        return topic

    def produce(self, topic, values, *, keys=None, partition=None, timestamp_ms=None, **options):
        """Send dictionaries as JSON, bytes as they are, and None as a tombstone."""
        producer = KafkaProducer(**self.client_options, enable_idempotence=False, **options)
        try:
            sent = [
                producer.send(
                    topic,
                    json.dumps(value).encode() if isinstance(value, dict) else value,
                    keys[index].encode() if keys else None,
                    partition=partition,
                    timestamp_ms=timestamp_ms,
                )
                for index, value in enumerate(values)
            ]
            producer.flush()
            for future in sent:
                future.get()
        finally:
            producer.close()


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


@pytest.fixture
def noida(tmp_path):
    """A broker of this test's own, which it may stop and start."""
    started = Noida(tmp_path / "broker")
    yield started
    started.stop()


@pytest.fixture
def full_broker(request):
    """One with admin calls and transactions. It may be shared: take topics from `create()`."""
    servers = os.environ.get("TOPICLOOM_TEST_KAFKA")
    return Broker(servers) if servers else request.getfixturevalue("noida")


@pytest.fixture(
    params=["yours"] if os.environ.get("TOPICLOOM_TEST_KAFKA") else ["noida", "rdkafka"]
)
def broker(request):
    """Each kind of broker in turn."""
    return Librdkafka() if request.param == "rdkafka" else request.getfixturevalue("full_broker")


@pytest.fixture(name="wait_until")
def wait_until_fixture():
    return wait_until
