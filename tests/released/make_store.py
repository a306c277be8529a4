"""Writes the files beside it from made-up data. It needs release 0.1.0 (commit 43a41bf):

    git worktree add /tmp/0.1.0 43a41bf && cd /tmp/0.1.0
    PYTHONPATH=.:tests python PATH/TO/tests/released/make_store.py

Users' stores do not change, so neither should these files. A later release gets files of its own.
"""

import gzip
import json
import re
import sqlite3
import tempfile
import threading
from itertools import islice
from pathlib import Path

from brokers import Noida, wait_until

import topicloom
from topicloom.daemon.demo import sample
from topicloom.daemon.intake.kafka import KafkaReader
from topicloom.daemon.settings import Settings

HERE = Path(__file__).parent
STORIES, SLICES = "0123", 4  # the slices after these are left for the test to carry on with
REVIEWS = {"camera": 90, "laptop": 50, "phone": 50, "headphones": 40}


def articles(slices):
    for article in sample.articles():
        story, index, _ = article["id"].removeprefix("story").split("-")
        if story in set(STORIES) and int(index) in slices:
            yield article | {"desk": "world"}


def reviews(domain, first, last):
    return list(islice((r for r in sample.reviews() if r["domain"] == domain), first, last))


def read_through_kafka(store, folder, messages):
    broker, stop = Noida(folder / "broker"), threading.Event()
    broker.produce(broker.create("news"), messages)
    reader = KafkaReader(store.path, Settings(kafka={"servers": broker.servers}), stop)
    thread = threading.Thread(target=reader.run)
    thread.start()
    try:
        read = "SELECT sum(next_offset) FROM kafka_offsets"
        wait_until(lambda: store.db.value(read) == len(messages))
    finally:
        stop.set()
        thread.join()
        broker.stop()
    KafkaReader(store.path, Settings(), stop)  # as a daemon without Kafka: slices wait no more


def fill(store, folder):
    news = list(articles(range(SLICES)))
    copy = news[-1] | {"id": "syndicated", "source": "Synthetic Post"}
    read_through_kafka(store, folder, [*news, copy, b"not JSON"])
    store.add("news", [news[20] | {"title": "A corrected headline"}])
    store.add("objects", [o for o in sample.objects() if o["domain"] in REVIEWS])
    store.seeds_set("camera", json.dumps(sample.seeds("camera")))
    store.seeds_set("laptop", '{"positive": ["great"], "negative": ["poor"]}', sentiment=True)
    for domain, n in REVIEWS.items():
        store.add("reviews", reviews(domain, 0, n))
    store.add("reviews", [reviews("camera", 0, 1)[0] | {"text": "The battery is excellent."}])
    store.add("reviews", [{"domain": "camera", "text": "A review with no id. The lens is sharp."}])
    store.add("reviews", [{"id": "eleven", "domain": "camera", "text": "Good.", "rating": 11}])
    store.tick(flush=True)
    store.pin_link("battery", "charge")
    store.pin_link("battery", "screen", kind="cannot", domain="camera")
    store.veto_link("price", "money")
    store.refit("domain", "camera")
    store.label_chain(store.chains()[0]["id"], "Our own label")
    store.export_knowledge(HERE / "knowledge.json.gz", replace=True)
    with topicloom.open(folder / "other.db") as other:
        other.add("reviews", reviews("hotel", 0, 30))
        other.tick(flush=True)
        other.export_knowledge(folder / "other.json")
    store.import_knowledge(folder / "other.json")
    store.tick(flush=True)
    pruned = store.prune(before="2025-03-13") + store.prune(domain="headphones")
    assert [row["state"] for row in pruned] == ["pruned", "pruned"], pruned
    store.tick(flush=True)
    store.add("reviews", reviews("tablet", 0, 5))  # not yet tokenised


def dump(db):
    """As `.dump` does, but making the search index by its own statement, and triggers last."""
    schema = db.execute("SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL")
    later = []
    for kind, name, sql in schema.fetchall():
        if kind != "table":
            later.append(f"{sql};")
            continue
        made_by_sqlite = name.startswith(("sqlite_", "article_index_"))
        yield f"DELETE FROM {name};" if made_by_sqlite else f"{sql};"
        if name != "article_index":
            columns = [row[1] for row in db.execute(f"PRAGMA table_info({name})")]
            values = " || ',' || ".join(f'quote("{column}")' for column in columns)
            rows = [
                f"INSERT INTO {name} VALUES({v});"
                for (v,) in db.execute(f"SELECT {values} FROM {name}")
            ]
            if name == "sqlite_sequence":
                later += ["DELETE FROM sqlite_sequence;", *rows]
            else:
                yield from rows
    yield from later


def public_names():
    rows = re.findall(r"^\| `(\w+)` \| (.*?) \|", Path("docs/sql.md").read_text(), re.MULTILINE)
    return {name: columns.replace("`", "") for name, columns in rows}


with tempfile.TemporaryDirectory() as temporary:
    folder = Path(temporary)
    with topicloom.open(folder / "store.db") as store:
        fill(store, folder)
    sql = "\n".join(["BEGIN;", *dump(sqlite3.connect(folder / "store.db")), "COMMIT;\n"])
later = {
    "news": list(articles([SLICES])),
    "reviews": reviews("camera", REVIEWS["camera"], REVIEWS["camera"] + 30),
}
(HERE / "store.sql.gz").write_bytes(gzip.compress(sql.encode(), mtime=0))
(HERE / "later.json.gz").write_bytes(gzip.compress(json.dumps(later).encode(), mtime=0))
(HERE / "public.json").write_text(json.dumps(public_names(), indent=2) + "\n")
