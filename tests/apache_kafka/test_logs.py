"""What Apache Kafka does to a topic while it is read."""

import json
from contextlib import closing, contextmanager, suppress

from brokers import articles, count, wait_until
from kafka import KafkaProducer
from kafka.record import MemoryRecords

from topicloom.knowledge import offsets

COMPACTED = {
    "cleanup.policy": "compact",
    "segment.ms": "1",
    "min.cleanable.dirty.ratio": "0",
    "delete.retention.ms": "1",
}


@contextmanager
def transactional(broker, name):
    with closing(KafkaProducer(**broker.client_options, transactional_id=name)) as producer:
        producer.init_transactions()
        yield producer


def begin(producer, article, topic="news"):
    producer.begin_transaction()
    producer.send(topic, json.dumps(article).encode(), b"key").get()


def segments(broker, topic):
    return sorted((broker.folder / "data" / f"{topic}-0").glob("*.log"))


def test_a_marker_emptied_by_compaction_is_passed(store, apache, read_kafka, caught_up):
    topic = apache.create(None, 1, COMPACTED)
    with transactional(apache, "compacted") as producer:
        begin(producer, {"id": "key", "title": "Outdated"}, topic)
        with transactional(apache, "compacted"):  # as after a crash: this aborts the other's work
            pass

    def holds_an_empty_marker():
        apache.produce(topic, [{"id": "key", "title": "Final"}], keys=["key"])
        with suppress(FileNotFoundError):  # the cleaner swaps files
            batches = [
                b for file in segments(apache, topic) for b in MemoryRecords(file.read_bytes())
            ]
            return any(batch.is_control_batch and not batch.records_count for batch in batches)

    wait_until(holds_an_empty_marker)
    read_kafka(apache, news_topic=topic)
    caught_up()
    assert store.db.column("SELECT title FROM articles") == ["Final"]
    assert (offsets.gaps(store.db), offsets.problems(store.db)) == ([], [])


def test_an_open_transaction_is_read_once_it_commits(store, apache, read_kafka, caught_up):
    apache.create("news", 1)
    first, aborted, committed, plain, last = articles(0, 5)
    apache.produce("news", [first])
    read_kafka(apache)
    with transactional(apache, "one") as one, transactional(apache, "other") as other:
        begin(one, aborted)
        begin(other, committed)
        apache.produce("news", [plain])
        one.abort_transaction()
        caught_up()
        assert count(store) == 1
        read_kafka(apache)  # it resumes between the aborted message and its marker
        other.commit_transaction()
        begin(one, last)
        one.commit_transaction()
    wait_until(lambda: "Story-4" in store.db.column("SELECT id FROM articles"))
    assert store.db.column("SELECT id FROM articles ORDER BY id") == [
        f"Story-{n}" for n in (0, 2, 3, 4)
    ]


def test_what_retention_deleted_unread_is_a_gap(store, apache, read_kafka, caught_up):
    topic = apache.create(None, 1, {"retention.ms": "3600000"})
    read_kafka(apache, news_topic=topic)
    caught_up()
    read_kafka.stop()
    apache.produce(topic, articles(0, 4), timestamp_ms=1_741_080_600_000)
    wait_until(lambda: [int(file.stem) for file in segments(apache, topic)] == [4])
    apache.produce(topic, articles(4, 6))
    read_kafka(apache, news_topic=topic)
    caught_up()
    (gap,) = offsets.gaps(store.db)
    assert (gap["expected"], gap["resumed"], gap["cause"]) == (0, 4, offsets.EXPIRED)
    assert count(store) == 2


def test_a_deleted_topic_is_not_created_again(store, apache, read_kafka, caught_up, problem):
    for topic in ("news", "reviews"):
        apache.create(topic)
    apache.produce("news", articles(0, 3))
    read_kafka(apache)
    caught_up()
    with apache.admin() as admin:
        admin.delete_topics(["news"])
        problem("the topic news does not exist")
        for _ in range(5):
            caught_up("reviews")
        assert "news" not in admin.list_topics()


def test_a_topic_made_again_alike_is_read_from_its_start(store, apache, read_kafka, caught_up):
    """Only the topic's id tells: the last message that was read is the same in both."""
    for word in ("Old", "New"):
        apache.create("news", 1)
        messages = [*articles(0, 3, word), *articles(0, 1)]
        apache.produce("news", messages, timestamp_ms=1_741_080_600_000)
        read_kafka(apache)
        caught_up()
        read_kafka.stop()
        apache.delete("news")
    assert count(store) == 7


def test_topics_and_partitions_are_added_without_a_fault(
    store, apache, read_kafka, caught_up, caplog
):
    apache.create("reviews")
    read_kafka(apache)
    caught_up()
    apache.create("news", 1)
    with apache.admin() as admin:
        for partitions in range(2, 6):
            admin.create_partitions({"news": partitions})
            wait_until(lambda: len(apache.partitions("news")) == partitions)  # noqa: B023
            apache.produce("news", articles(0, 1, str(partitions)), partition=partitions - 1)
    caught_up()
    assert (count(store), offsets.gaps(store.db)) == (4, [])
    assert "cannot read Kafka" not in caplog.text


def test_messages_of_several_megabytes(store, apache, read_kafka, caught_up):
    topic = apache.create(None, 2, {"max.message.bytes": str(32 << 20)})
    for number, megabytes in enumerate([3, 5, 20]):
        article = articles(number, number + 1)[0] | {"picture": "0f" * (megabytes << 19)}
        apache.produce(topic, [article], partition=number % 2, max_request_size=32 << 20)
    apache.produce(topic, articles(3, 9))
    read_kafka(apache, news_topic=topic)
    caught_up()
    assert count(store) == 8
    assert store.db.value("SELECT max(length(metadata)) FROM articles") > 5 << 20
    assert "larger than the limit" in store.rejections()[0]["reason"]


def test_a_damaged_batch_holds_up_its_partition_only(store, apache, read_kafka, caught_up, problem):
    apache.create("news", 2)
    apache.produce("news", articles(0, 1), partition=0)
    apache.produce("news", articles(1, 2), partition=0)
    (file,) = segments(apache, "news")
    whole = file.read_bytes()
    with file.open("r+b", buffering=0) as log:
        log.write(whole.replace(b"Story 1", b"Stray 1"))
        read_kafka(apache)
        assert "partition 0" in problem("offset 1 is damaged")
        apache.produce("news", articles(2, 5), partition=1)
        wait_until(lambda: count(store) == 4)
        log.seek(0)
        log.write(whole)
    caught_up()
    assert count(store) == 5
    wait_until(lambda: offsets.problems(store.db) == [])
