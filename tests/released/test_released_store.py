"""A store written by release 0.1.0 opens whole, answers, and carries on."""

import gzip
import json
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

import topicloom

HERE = Path(__file__).parent
PUBLIC = json.loads((HERE / "public.json").read_text())  # the columns of each name in docs/sql.md
LATER = json.loads(gzip.decompress((HERE / "later.json.gz").read_bytes()))
PRUNED_SLICE, PRUNED_DOMAIN, LABEL = "2025-03-03", "headphones", "Our own label"

# What no later record or fit may change.
LASTING = [
    *(f"SELECT {PUBLIC[name]} FROM {name}" for name in ("articles", "reviews", "objects")),
    *(f"SELECT {PUBLIC[name]} FROM {name}" for name in ("link_rules", "seeds", "rejections")),
    *(f"SELECT {PUBLIC[name]} FROM {name}" for name in ("record_versions", "kafka_offsets")),
    "SELECT name FROM domains WHERE state = 'imported' OR frozen",
    f"SELECT id FROM chains WHERE label = '{LABEL}'",
    f"SELECT topic, rank, word FROM slice_topic_words WHERE starts = '{PRUNED_SLICE}'",
    f"SELECT article_id, topic FROM article_chains WHERE starts = '{PRUNED_SLICE}'",
    f"SELECT topic, rank, word FROM domain_topic_words WHERE domain = '{PRUNED_DOMAIN}'",
    f"SELECT review_id, clause, aspect, polarity FROM opinions WHERE domain = '{PRUNED_DOMAIN}'",
]


def rows(db, query):
    return Counter(db.execute(query))


@pytest.fixture
def released():
    """The store as the release left it, in plain SQLite."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(gzip.decompress((HERE / "store.sql.gz").read_bytes()).decode())
        yield db


@pytest.fixture
def upgraded(released, store_path):
    with closing(sqlite3.connect(store_path)) as file:
        released.backup(file)
    with topicloom.open(store_path) as store:
        yield store


def test_every_public_row_is_found(released, upgraded):
    assert upgraded.db.column("PRAGMA integrity_check") == ["ok"]
    assert not upgraded.db.column("PRAGMA foreign_key_check")
    with closing(sqlite3.connect(upgraded.path)) as plain:
        for name, columns in PUBLIC.items():
            query = f"SELECT {columns} FROM {name}"
            assert not rows(released, query) - rows(plain, query), name


def assert_answers(store):
    (chain,) = (chain for chain in store.chains() if chain["label"] == LABEL)
    assert store.chain(chain["id"])["label"] == LABEL
    assert store.slice(PRUNED_SLICE)
    assert "A corrected headline" in json.dumps(store.search("corrected headline"))
    for domain in ("camera", PRUNED_DOMAIN):
        assert store.topics(domain)["topics"]
        assert any(aspect["mentions"] for aspect in store.aspects(domain)["aspects"])
        assert store.rank(domain)["aspects"]
        assert store.items(domain)
    assert "battery" in json.dumps(store.label("camera", "The battery is poor."))
    assert "lumo-x1" in json.dumps(store.match("We chose the Lumo X1."))
    assert len(store.link_rules()) == 4
    assert len(store.rejections()) == 2


def test_it_answers_before_any_tick(upgraded):
    assert_answers(upgraded)


def test_its_knowledge_export_is_imported(store):
    store.import_knowledge(HERE / "knowledge.json.gz")
    imported = store.db.column("SELECT name FROM domains WHERE state = 'imported' ORDER BY name")
    assert imported == ["camera", "headphones", "laptop", "phone"]
    assert store.links()


def test_its_records_are_known_when_sent_again(released, upgraded):
    columns = "id, published, source, title, text"
    query = f"SELECT {columns} FROM articles WHERE id GLOB 'story0-2-*'"
    news = [dict(zip(columns.split(", "), row, strict=True)) for row in released.execute(query)]
    report = upgraded.add("news", [article | {"desk": "world"} for article in news])
    assert report["unchanged"] == len(news) > 0
    idless = {"domain": "camera", "text": "A review with no id. The lens is sharp."}
    assert upgraded.add("reviews", [idless])["unchanged"] == 1


def test_it_carries_on(released, upgraded):
    for kind, records in LATER.items():
        assert upgraded.add(kind, records)["stored"] == len(records)
    upgraded.tick(flush=True)
    upgraded.refit("all")
    assert not upgraded.db.column("SELECT error FROM jobs WHERE state NOT IN ('done', 'cancelled')")
    for query in LASTING:
        assert (before := rows(released, query)), query
        assert not before - rows(upgraded.db, query), query
    ids = upgraded.db.column("SELECT id FROM chains UNION SELECT id FROM chain_redirects")
    assert {id for (id,) in released.execute("SELECT id FROM chains")} <= set(ids)
    newest = "SELECT max(last_slice) FROM chains"
    assert upgraded.db.value(newest) > released.execute(newest).fetchone()[0]
    read = "SELECT count(DISTINCT review_id) FROM opinions WHERE domain = 'camera'"
    assert upgraded.db.value(read) == released.execute(read).fetchone()[0] + len(LATER["reviews"])
    assert_answers(upgraded)
