"""Messages written by Kafka Connect's own JsonConverter, with schemas and without."""

import subprocess
from collections import defaultdict

import pytest
from apache_kafka.server import compile_java, java
from brokers import count


@pytest.fixture(scope="module")
def converted(shared_kafka):
    compile_java(shared_kafka.folder, "ConnectMessages")
    printed = subprocess.run(
        java(shared_kafka.folder, "ConnectMessages"), capture_output=True, check=True
    )
    messages = defaultdict(list)
    for name, key, value in (line.split(b"\t") for line in printed.stdout.splitlines()):
        messages[name.decode()].append((key or None, value))
    return messages


@pytest.mark.parametrize("schemas", ["true", "false"])
@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        ("plain", [("7", "Sharp lens", 4.5, "2025-03-04T09:30:00Z")]),
        (
            "changes",
            [
                (pk, text, 4.5, "2025-03-04T00:00:00Z")
                for pk, text in (("1", "Corrected"), ("3", "Kept"))
            ],
        ),
    ],
)
def test_they_are_read_with_no_setting(
    store, apache, converted, read_kafka, caught_up, schemas, sample, expected
):
    keys, values = zip(*converted[f"{sample} {schemas}"], strict=True)
    apache.produce(apache.create("reviews", 3), values, keys=keys)
    read_kafka(apache, domains={"reviews": "camera"})
    caught_up("reviews")
    stored = store.db.execute("SELECT id, text, rating, published FROM reviews ORDER BY id")
    assert (stored.fetchall(), count(store, "rejections")) == (expected, 0)
