import json
import math
import sqlite3
import threading
import time
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pytest
from brokers import articles, count, wait_until
from hypothesis import given
from hypothesis import strategies as st
from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from kafka.record import MemoryRecords, MemoryRecordsBuilder

import topicloom
from topicloom import TopicloomError, UsageError
from topicloom.daemon.intake.kafka import cluster, reader
from topicloom.daemon.intake.kafka.batches import stretches, unpacked
from topicloom.daemon.jobs.locks import lock_for
from topicloom.daemon.settings import Settings, load_settings
from topicloom.knowledge import offsets


def test_all_three_kinds_from_several_topics(store, broker, read_kafka, caught_up):
    wire, local, reviews, objects = (broker.create() for _ in range(4))
    broker.produce(wire, articles(0, 30))
    broker.produce(local, [{"doc": {"head": "No date"}}], timestamp_ms=1_741_080_600_000)
    broker.produce(reviews, [{"id": 1, "said": "Sharp lens", "rating": 10}])
    broker.produce(objects, [{"id": "x1", "name": "Lumo X1"}])
    read_kafka(
        broker,
        news_topic=[wire, local],
        reviews_topic=reviews,
        objects_topic=objects,
        fields={local: {"title": "doc.head"}, reviews: {"text": "said"}},
        domains={reviews: "camera"},
        rating_scales={reviews: "1-10"},
    )
    for kind in ("news", "reviews", "objects"):
        caught_up(kind)
    assert (count(store), count(store, "objects"), count(store, "rejections")) == (31, 1, 0)
    stamped = store.db.value("SELECT published FROM articles WHERE title = 'No date'")
    assert stamped == "2025-03-04T09:30:00Z"
    assert store.db.rows("SELECT domain, id, text, rating FROM reviews") == [
        {"domain": "camera", "id": "1", "text": "Sharp lens", "rating": 5}
    ]
    assert offsets.problems(store.db) == []


def test_four_codecs(store, broker, read_kafka, caught_up):
    topic = broker.create()
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        broker.produce(topic, articles(0, 20, codec), compression_type=codec, linger_ms=50)
    read_kafka(broker, news_topic=topic)
    caught_up()
    assert count(store) == 80


def test_bad_messages_are_rejected_with_their_place(store, broker, read_kafka, caught_up):
    topic = broker.create()
    bad = [b"\xff\xfe not JSON", b"", b"[1]", b"\0\0\0\0\x01avro", b"[" * 5000]
    broker.produce(topic, [*articles(0, 1), *bad, *articles(1, 9)], partition=1)
    read_kafka(broker, news_topic=topic)
    caught_up()
    rows = store.db.rows("SELECT origin, reason, payload FROM rejections ORDER BY id")
    assert count(store) == 9
    assert [row["origin"] for row in rows] == [
        f"topic {topic}, partition 1, offset {offset}" for offset in range(1, 6)
    ]
    assert rows[0]["payload"] == bad[0]
    for row, cause in zip(rows, ["not JSON", "not JSON", "object", "Avro", "nested"], strict=True):
        assert cause in row["reason"]


def test_restarts_change_nothing_and_offsets_are_committed(store, broker, read_kafka, caught_up):
    topic = broker.create()
    broker.produce(topic, [*articles(0, 5), b"?", articles(0, 1)[0] | {"text": "new"}], partition=0)
    states = []
    for _ in range(2):
        read_kafka(broker, news_topic=topic, group=topic)
        caught_up()
        read_kafka.stop()
        tables = ("articles", "rejections", "record_versions", "kafka_gaps", "slices")
        states.append([store.db.rows(f"SELECT * FROM {table}") for table in tables])
    assert states[0] == states[1]
    assert [len(rows) for rows in states[0]] == [5, 1, 1, 0, 1]
    with KafkaConsumer(**broker.client_options, group_id=topic) as monitor:
        assert monitor.committed(TopicPartition(topic, 0)) == 7


@pytest.mark.parametrize("key_is_id", [False, True])
def test_tombstones_delete_only_where_the_key_is_the_id(
    store, full_broker, read_kafka, caught_up, key_is_id
):
    topic = full_broker.create()
    values = [{"title": "One"}, {"title": "Two"}, {"title": "Three"}, b"?", None, None]
    full_broker.produce(topic, values, keys="abaaaz", partition=0)
    read_kafka(full_broker, news_topic=topic, key_is_id=key_is_id)
    caught_up()
    titles = store.db.column("SELECT title FROM articles ORDER BY key")
    assert titles == (["Two"] if key_is_id else ["One", "Two", "Three"])
    assert count(store, "record_versions") == 0
    assert count(store, "rejections") == (0 if key_is_id else 1)
    assert [row["lag"] for row in offsets.lag(store.db)] == [0, 0]


def test_a_tombstone_does_not_guess_among_domains(store, full_broker, read_kafka, caught_up):
    places = [("a", "1"), ("b", "1"), ("a", "2")]
    store.add("reviews", [{"domain": d, "id": id_, "text": "Fine"} for d, id_ in places])
    topic = full_broker.create()
    full_broker.produce(topic, [None, None], keys="12")
    read_kafka(full_broker, reviews_topic=topic, key_is_id=True)
    caught_up("reviews")
    assert store.db.column("SELECT id FROM reviews") == ["1", "1"]
    assert "several" in store.rejections()[0]["reason"]


def test_aborted_transactions_and_markers_leave_no_lag(store, full_broker, read_kafka):
    topic = full_broker.create(partitions=1)
    with closing(KafkaProducer(**full_broker.client_options, transactional_id=topic)) as producer:
        producer.init_transactions()
        ends = (producer.commit_transaction, producer.abort_transaction)
        for article, end in zip(articles(0, 2), ends, strict=True):
            producer.begin_transaction()
            producer.send(topic, json.dumps(article).encode()).get()
            end()
    read_kafka(full_broker, news_topic=topic)
    wait_until(lambda: store.db.value("SELECT next_offset FROM kafka_offsets") == 4)
    assert store.db.column("SELECT id FROM articles") == ["Story-0"]
    assert [(row["next_offset"], row["lag"]) for row in offsets.lag(store.db)] == [(4, 0)]


def test_start_at_latest_still_reads_all_that_comes_later(store, own_broker, read_kafka, caught_up):
    own_broker.produce(own_broker.create("old", partitions=1), articles(0, 5))
    read_kafka(own_broker, news_topic="old,new", start="latest")
    caught_up()
    read_kafka.stop()
    own_broker.produce(own_broker.create("new"), articles(5, 7))
    read_kafka(own_broker, news_topic="old,new", start="latest")
    caught_up()
    with own_broker.admin() as admin:
        admin.create_partitions({"old": 2})
    wait_until(lambda: len(own_broker.partitions("old")) == 2)
    own_broker.produce("old", articles(7, 8), partition=1)
    caught_up()
    assert sorted(store.db.column("SELECT id FROM articles")) == ["Story-5", "Story-6", "Story-7"]


def test_expired_offsets_are_recorded_as_a_gap(store, full_broker, read_kafka, caught_up):
    topic = full_broker.create(partitions=1)
    full_broker.produce(topic, articles(0, 3))
    read_kafka(full_broker, news_topic=topic)
    caught_up()
    read_kafka.stop()
    full_broker.produce(topic, articles(3, 7))
    full_broker.produce(topic, articles(7, 9))
    with full_broker.admin() as admin:
        admin.delete_records({TopicPartition(topic, 0): 7})
    read_kafka(full_broker, news_topic=topic)
    caught_up()
    (gap,) = offsets.gaps(store.db)
    assert (gap["expected"], gap["resumed"], gap["cause"]) == (3, 7, offsets.EXPIRED)
    assert count(store) == 5


@pytest.mark.parametrize(("regrown", "running"), [(2, False), (9, False), (5, True), (9, True)])
def test_a_recreated_topic_is_read_from_its_start(
    store, own_broker, read_kafka, caught_up, regrown, running
):
    own_broker.produce(own_broker.create("news", partitions=1), articles(0, 5))
    read_kafka(own_broker)
    caught_up()
    if not running:
        read_kafka.stop()
    own_broker.delete("news")
    own_broker.create("news", 1)
    own_broker.produce("news", articles(0, regrown, "Other"))
    if not running:
        read_kafka(own_broker)
    wait_until(lambda: count(store) == 5 + regrown)
    assert [(gap["resumed"], gap["cause"]) for gap in offsets.gaps(store.db)] == [
        (0, offsets.RECREATED)
    ]


def test_a_missing_default_topic_is_no_problem_and_blocks_nothing(
    store, own_broker, read_kafka, caught_up
):
    own_broker.produce(own_broker.create("reviews"), [{"domain": "camera", "text": "Sharp"}])
    read_kafka(own_broker)
    caught_up("news")
    caught_up("reviews")
    assert (count(store, "reviews"), offsets.problems(store.db)) == (1, [])


def test_a_wrong_topic_name_is_shown_and_creates_nothing(store, own_broker, read_kafka, problem):
    own_broker.create("newswire")
    own_broker.create("reviews")
    read_kafka(own_broker, news_topic="newswrie")
    assert "newswrie does not exist" in problem("is it newswire?")
    assert len(offsets.problems(store.db)) == 1
    with own_broker.admin() as admin:
        assert "newswrie" not in admin.list_topics()


def test_a_dead_broker_is_shown_and_outlived(store, own_broker, read_kafka, caught_up):
    own_broker.produce(own_broker.create("news"), articles(0, 5))
    threads = threading.active_count()
    read_kafka(own_broker)
    caught_up()
    own_broker.stop()
    wait_until(lambda: "cannot read Kafka at" in str(offsets.problems(store.db)))
    died = time.time()
    assert [row["lag"] for row in offsets.lag(store.db)] == [None, None]
    wait_until(lambda: "no broker listens there" in str(offsets.problems(store.db)))
    wait_until(lambda: store.db.fact("kafka_report")["at"] > died)
    assert offsets.read_through(store.db, "news") < died
    own_broker.start()
    own_broker.produce("news", articles(5, 9))
    caught_up()
    assert (count(store), offsets.problems(store.db), offsets.gaps(store.db)) == (9, [], [])
    own_broker.stop()
    read_kafka.stop()
    wait_until(lambda: threading.active_count() <= threads)
    assert "has not been read" in offsets.problems(store.db, time.time() + 600)[0]


@pytest.mark.parametrize("fault", ["locked", "full"])
def test_a_store_that_refuses_writes_loses_nothing(
    store, store_path, own_broker, read_kafka, caught_up, caplog, monkeypatch, fault
):
    connections, connect = [], reader.connect
    monkeypatch.setattr(
        reader, "connect", lambda p: connections.append(connect(p)) or connections[-1]
    )
    own_broker.create("news")
    read_kafka(own_broker)
    caught_up()
    with closing(sqlite3.connect(store_path, 60, isolation_level=None)) as other:
        if fault == "locked":
            other.execute("BEGIN IMMEDIATE")
        else:
            connections[-1].execute("PRAGMA max_page_count = 1")
        own_broker.produce(
            "news", [article | {"text": "word " * 900} for article in articles(0, 50)]
        )
        wait_until(lambda: fault in caplog.text)
        assert count(store) < 50
    connections[-1].execute("PRAGMA max_page_count = 1000000")
    caught_up()
    assert (count(store), count(store, "record_versions")) == (50, 0)


def test_intake_goes_on_during_a_fit(store_path, broker, read_kafka, caught_up, store):
    topic = broker.create()
    read_kafka(broker, news_topic=topic)
    with lock_for(store_path, "runner"), topicloom.open(store_path) as fit, fit.db.snapshot():
        assert count(fit) == 0
        broker.produce(topic, articles(0, 5))
        caught_up()
        assert (count(store), count(fit)) == (5, 0)


def test_offsets_left_empty_by_compaction_leave_no_lag(
    store, own_broker, read_kafka, caught_up, wait_until
):
    compacted = {"cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0"}
    topic = own_broker.create(None, 1, compacted)
    for number, key in enumerate("baaac"):
        sent = 1_741_080_600_000 + 1000 * number  # a later message starts a new segment
        own_broker.produce(topic, [{"title": f"Version {number}"}], keys=key, timestamp_ms=sent)

    def offsets_left():
        options = {"auto_offset_reset": "earliest", "consumer_timeout_ms": 500}
        with KafkaConsumer(topic, **own_broker.client_options, **options) as consumer:
            return [message.offset for message in consumer]

    wait_until(lambda: offsets_left() == [0, 3, 4])
    read_kafka(own_broker, news_topic=topic, key_is_id=True)
    caught_up()
    assert (count(store), count(store, "record_versions"), offsets.gaps(store.db)) == (3, 0, [])
    assert [row["lag"] for row in offsets.lag(store.db)] == [0]


def test_a_fetch_that_keeps_failing_is_shown(own_broker, read_kafka, problem, monkeypatch):
    monkeypatch.setitem(cluster.CONNECTION_OPTIONS, "receive_message_max_bytes", 50_000)
    own_broker.produce(own_broker.create("news", 1), [{"text": "word " * 50_000}])
    read_kafka(own_broker)
    assert "InvalidReceive" in problem("cannot read topic news, partition 0")


def test_a_fixed_mapping_recovers_rejected_messages_in_order(
    store, own_broker, read_kafka, caught_up
):
    versions = [("a", "Draft"), ("b", "Outdated"), ("a", "Final"), ("c", "Third")]
    own_broker.produce(
        own_broker.create("news"), [{"id": i, "kop": t} for i, t in versions], partition=0
    )
    read_kafka(own_broker)
    caught_up()
    (problem,) = offsets.problems(store.db)
    assert "100% of recent messages in topic news" in problem
    assert "'kop'" in problem
    read_kafka(own_broker, fields={"news": {"title": "kop"}})
    own_broker.produce("news", [{"id": "b", "kop": "Newer"}])
    caught_up()
    report = store.rejections_retry()
    assert (report["stored"], report["corrected"], report["rejected"]) == (2, 1, 0)
    titles = store.db.column("SELECT title FROM articles ORDER BY id")
    assert titles == ["Final", "Newer", "Third"]
    assert offsets.problems(store.db) == []


def test_without_servers_nothing_waits_for_kafka(store, store_path, own_broker, read_kafka):
    own_broker.stop()
    read_kafka(own_broker)
    assert offsets.read_through(store.db, "news") == 0
    read_kafka(own_broker, servers="")
    assert offsets.read_through(store.db, "news") == math.inf
    assert offsets.problems(store.db) == []


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('servers = "me:hunter2@host:9092"', "no scheme, user or password"),
        ('password = "hunter2"', "needs security_protocol"),
        ('security_protocol = "SASL_SSL"\npassword = "hunter2"', "needs a username"),
        ('schema_registry = "https://me:hunter2@host"', "no user or password"),
        ('schema_registry_password = "hunter2"', "both a username and a password"),
        ('sasl_mechanism = "OAUTHBEARER"', "oauth_token_url or oauth_token_file"),
        ('sasl_mechanism = "AWS_MSK_IAM"\nsecurity_protocol = "SASL_SSL"', "aws_region"),
        ('shared_ids = ["news", "wire"]', "the topics are news, reviews"),
        ('ca_file = "ca.pem"', "need security_protocol"),
        ('news_topic = "a"\nreviews_topic = "a"', "cannot hold both"),
        ('news_topic = "a b"', "cannot be the name"),
        ('fields.nwes.title = "x"', "the topics are news, reviews"),
        ('fields.news.rating = "x"', "not a field of news"),
        ('rating_scales.reviews = "ten"', "not a rating scale"),
    ],
)
def test_wrong_settings_are_named_without_their_secrets(write, toml, cause):
    with pytest.raises(UsageError, match=cause) as raised:
        load_settings(write("settings.toml", f"[kafka]\n{toml}"))
    assert "hunter2" not in str(raised.value)


def test_a_missing_certificate_stops_the_start(store_path, tmp_path):
    settings = Settings(kafka={"security_protocol": "SSL", "ca_file": tmp_path / "absent.pem"})
    with pytest.raises(TopicloomError, match="ca_file"):
        reader.KafkaReader(store_path, settings, threading.Event())


def test_the_region_of_msk_is_read_from_its_address():
    kafka = {"servers": "b-1.shop.x1.c2.kafka.eu-west-1.amazonaws.com:9098"}
    assert Settings(kafka=kafka).kafka.msk_region == "eu-west-1"


def test_two_topics_keep_their_own_ids_unless_they_share_them(
    store, own_broker, read_kafka, caught_up
):
    for number, topic in enumerate(("wire", "local", "fixes")):
        sent = [article | {"text": f"From {topic}"} for article in articles(0, 10)]
        own_broker.produce(own_broker.create(topic), sent, timestamp_ms=1000 * (number + 1))
    read_kafka(own_broker, news_topic="wire,local,fixes", shared_ids="wire,fixes")
    caught_up()
    texts = store.db.execute("SELECT text, count(*) FROM articles GROUP BY 1").fetchall()
    assert texts == [("From fixes", 10), ("From local", 10)]


@pytest.mark.parametrize("later", [0, 1])
def test_the_later_message_wins_across_partitions(store, full_broker, read_kafka, caught_up, later):
    topic, drafts = full_broker.create(), [{"title": "Draft"}] * 2
    full_broker.produce(topic, drafts, keys="ab", partition=1 - later, timestamp_ms=5000)
    full_broker.produce(
        topic, [{"title": "Final"}, None], keys="ab", partition=later, timestamp_ms=5001
    )
    read_kafka(full_broker, news_topic=topic, key_is_id=True)
    caught_up()
    assert store.db.rows("SELECT id, title FROM articles") == [{"id": "a", "title": "Final"}]


def read_from_the_start(store, read_kafka, broker, **settings):
    read_kafka.stop()
    store.db.run("DELETE FROM kafka_offsets")
    read_kafka(broker, **settings)


def test_equal_messages_sent_at_different_times_are_different_records(
    store, full_broker, read_kafka, caught_up
):
    topic = full_broker.create()
    for sent in (1_741_080_600_000, 1_741_080_600_001, 1_741_080_700_000):
        full_broker.produce(topic, [{"domain": "camera", "text": "Great"}], timestamp_ms=sent)
    for _ in range(2):
        read_from_the_start(store, read_kafka, full_broker, reviews_topic=topic)
        caught_up("reviews")
        assert (count(store, "reviews"), count(store, "record_versions")) == (3, 0)


def test_reading_again_brings_no_forgotten_record_back(store, full_broker, read_kafka, caught_up):
    topic, (kept, private) = full_broker.create(partitions=1), articles(0, 2)
    full_broker.produce(topic, [kept, private, private | {"text": "More"}, {"id": private["id"]}])
    read_kafka(full_broker, news_topic=topic)
    caught_up()
    store.forget_article(private["id"])
    read_from_the_start(store, read_kafka, full_broker, news_topic=topic)
    caught_up()
    assert store.db.column("SELECT id FROM articles") == [kept["id"]]
    assert (count(store, "record_versions"), count(store, "rejections")) == (0, 0)


@pytest.mark.parametrize("regrown", [3, 9])
def test_offsets_saved_with_no_topic_id_are_checked_by_their_landmark(
    store, own_broker, read_kafka, caught_up, monkeypatch, regrown
):
    """As on brokers before Kafka 2.8, and in stores of the first release."""
    own_broker.produce(own_broker.create("news", 1), articles(0, 5))
    with monkeypatch.context() as old_broker:
        old_broker.setattr(cluster, "MetadataRequest", without_topic_ids())
        for _ in range(2):
            read_kafka(own_broker)
            caught_up()
        read_kafka.stop()
    assert offsets.cursors(store.db)["news", 0].topic_id is None
    assert offsets.gaps(store.db) == []
    own_broker.delete("news")
    own_broker.produce(own_broker.create("news", 1), articles(0, regrown, "Other"))
    read_kafka(own_broker)
    caught_up()
    assert (count(store), len(offsets.gaps(store.db))) == (5 + regrown, 1)


def without_topic_ids():
    older = partial(cluster.MetadataRequest, max_version=9)
    older.MetadataRequestTopic = cluster.MetadataRequest.MetadataRequestTopic
    return older


def test_batches_from_before_kafka_0_11_are_read():
    builder = MemoryRecordsBuilder(magic=1, compression_type=0, batch_size=1000)
    for value in (b"first", b"second"):
        builder.append(1000, None, value)
    builder.close()
    (stretch,) = stretches(SimpleNamespace(records=builder.buffer(), aborted_transactions=None), 1)
    assert (stretch.messages, stretch.next_offset) == ([(1, 1000, None, b"second", ())], 2)


BYTES = st.none() | st.binary(max_size=300)
HEADERS = st.lists(st.tuples(st.text(max_size=5), BYTES), max_size=3)


@given(
    sent=st.lists(st.tuples(st.integers(0, 2**45), BYTES, BYTES, HEADERS), min_size=1, max_size=5),
    compression=st.integers(0, 4),
    stamped_by_broker=st.booleans(),
)
def test_a_batch_is_unpacked_as_the_library_reads_it(sent, compression, stamped_by_broker):
    builder = MemoryRecordsBuilder(magic=2, compression_type=compression, batch_size=1 << 20)
    for message in sent:
        builder.append(*message)
    builder.close()
    data = bytearray(builder.buffer())
    data[22] |= 8 * stamped_by_broker  # the low byte of the batch's attributes
    (ours,), (theirs,) = MemoryRecords(data), MemoryRecords(data)
    expected = [(m.offset, m.timestamp, m.key, m.value, m.headers or ()) for m in theirs]
    assert unpacked(ours) == expected
