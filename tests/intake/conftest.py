import threading

import pytest

from topicloom.daemon.intake import cluster, kafka
from topicloom.daemon.settings import Settings


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def read_kafka(store_path, monkeypatch):
    """Starts a reader on the test's store, in place of any earlier one. `.stop()` ends it."""
    monkeypatch.setattr(kafka, "RETRY_SECONDS", 0.1)
    running = []

    def stop():
        while running:
            event, thread = running.pop()
            event.set()
            thread.join(60)
            assert not thread.is_alive()

    def start(broker, patience=None, **settings):
        stop()
        if patience:
            monkeypatch.setattr(cluster, "ANSWER_SECONDS", patience)
        own = {name.removeprefix("kafka__"): value for name, value in broker.settings.items()}
        event = threading.Event()
        configured = Settings(kafka={"check_seconds": 0.1} | own | settings)
        thread = threading.Thread(target=kafka.KafkaReader(store_path, configured, event).run)
        thread.start()
        running.append((event, thread))

    start.stop = stop
    yield start
    stop()
