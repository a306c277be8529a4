"""Which records are one record, and which version of it stands."""

import gc
import json
import random
import sys
import threading
import time

import pytest

from topicloom.daemon.intake.entries import Entry
from topicloom.daemon.intake.topics import TopicIntake
from topicloom.daemon.intake.writer import Writer
from topicloom.daemon.settings import Settings

SETTINGS = Settings(kafka={"news_topic": "wire,desk", "reviews_topic": "shop"})
MARCH = 1_741_000_000


def article(title, id="1"):
    return {"id": id, "published": "2025-03-04", "title": title}


def send(store, topic, *messages, settings=SETTINGS):
    """Each message is a record, or the id to delete, then its partition and its second."""
    intake = TopicIntake(store.db, topic, settings)
    entries = [
        Entry(f"topic {topic}, offset {n}", partition=partition, timestamp=MARCH + second)
        for n, (_, partition, second) in enumerate(messages)
    ]
    for entry, (value, _, _) in zip(entries, messages, strict=True):
        if isinstance(value, str):
            entry.deletes, entry.key = True, value.encode()
        else:
            entry.content = value
    intake.store(store.db, intake.check(entries), time.time())
    return intake.tally.counts


def titles(store):
    return dict(store.db.execute("SELECT id, title FROM articles"))


def count(store, table="reviews"):
    return store.db.value(f"SELECT count(*) FROM {table}")


def test_equal_rows_without_ids_are_as_many_records_and_stay_so(store, write):
    file = write("a.csv", "text,rating\n" + "Great!,5\n" * 3)
    assert store.ingest("reviews", [file], domain="x")["stored"] == 3
    assert store.ingest("reviews", [file, file], domain="x")["unchanged"] == 6
    longer = write("b.csv", "text,rating\n" + "Great!,5\n" * 4)
    assert store.ingest("reviews", [longer], domain="x")["stored"] == 1
    assert store.add("reviews", [{"text": "Great!", "rating": 5}] * 4, domain="x")["stored"] == 0


def test_a_date_whose_offset_was_once_dropped_corrects_its_record(store):
    store.add("news", [{"published": "2025-03-04 09:30", "title": "Storm"}])
    report = store.add("news", [{"published": "2025-03-04 09:30 UTC -5", "title": "Storm"}])
    assert report["corrected"] == 1
    assert store.db.column("SELECT published FROM articles") == ["2025-03-04T14:30:00Z"]


def test_one_mapping_may_be_given_as_a_string(store):
    store.add("reviews", [{"a": "Bright", "b": "Dim"}], domain="lamp", map="text=b")
    assert store.db.column("SELECT text FROM reviews") == ["Dim"]


def test_equal_rows_that_were_rejected_come_back_as_many(store):
    store.add("reviews", [{"text": "Great!"}] * 3)
    assert store.rejections_retry(domain="x")["stored"] == 3


def test_equal_messages_are_told_apart_by_their_times(store):
    messages = [({"domain": "x", "text": "Great!"}, 0, second) for second in (1, 1.001, 9, 9)]
    assert send(store, "shop", *messages)["stored"] == 3
    assert send(store, "shop", *reversed(messages))["unchanged"] == 4


def test_a_record_that_tells_its_own_moment_is_one_however_often_it_is_sent(store):
    polled = {"title": "Rain", "published": "2025-03-04T09:30:00Z"}
    assert send(store, "wire", (polled, 0, 1), (polled, 0, 300))["stored"] == 1


def test_a_topic_replaces_and_deletes_only_its_own_records(store):
    send(store, "wire", (article("Rain"), 0, 1))
    send(store, "desk", (article("Snow"), 0, 2), (article("More snow"), 0, 3))
    assert titles(store) == {"1": "Rain", "desk:1": "More snow"}
    send(store, "wire", ("1", 0, 4))
    send(store, "desk", (article("Thaw"), 0, 5))
    assert titles(store) == {"desk:1": "Thaw"}
    send(store, "desk", ("1", 0, 6))
    assert titles(store) == {}


def test_a_correction_by_hand_leaves_a_record_with_its_topic(store):
    send(store, "wire", (article("Rain"), 0, 1))
    store.add("news", [article("Heavy rain")])
    send(store, "desk", (article("Snow"), 0, 2))
    assert titles(store) == {"1": "Heavy rain", "desk:1": "Snow"}


def test_topics_that_share_ids_correct_each_other(store):
    sharing = Settings(kafka={"news_topic": "wire,desk", "shared_ids": "wire,desk"})
    send(store, "wire", (article("Rain"), 0, 1), settings=sharing)
    send(store, "desk", (article("Snow"), 0, 2), settings=sharing)
    assert titles(store) == {"1": "Snow"}


@pytest.mark.parametrize("seed", range(10))
def test_the_latest_message_wins_however_partitions_interleave(new_store, seed):
    rng = random.Random(seed)
    sent = [
        (rng.choice([id_, *(article(t, id_) for t in ("Rain", "Snow"))]), rng.randrange(3), second)
        for second, id_ in enumerate(rng.choices("abcd", k=30))
    ]
    last = {value if isinstance(value, str) else value["id"]: value for value, _, _ in sent}
    partitions = [[message for message in sent if message[1] == p] for p in range(3)]
    with new_store() as store:
        for _ in range(2):  # and the same after reading it all again
            left = [list(messages) for messages in partitions]
            while left := [messages for messages in left if messages]:
                messages, n = rng.choice(left), rng.randint(1, 6)
                send(store, "wire", *messages[:n])
                del messages[:n]
            assert titles(store) == {i: v["title"] for i, v in last.items() if v != i}


def test_within_a_partition_the_order_counts_and_not_the_clock(store):
    send(store, "wire", (article("Rain"), 0, 9), (article("Snow"), 0, 1))
    assert titles(store) == {"1": "Snow"}


def test_a_version_that_lost_to_a_later_message_is_kept(store):
    send(store, "wire", (article("Snow"), 0, 9), (article("Rain"), 1, 1))
    assert json.loads(store.db.value("SELECT record FROM record_versions"))["title"] == "Rain"


def test_a_forgotten_record_comes_back_only_when_a_person_sends_it(store, write):
    history = [(article("Ada Quill fined"), 0, 1), (article("Ada Quill cleared"), 0, 2)]
    send(store, "wire", *history)
    store.forget_article("1")
    broken = article("Ada Quill appeals") | {"published": "soon"}
    assert send(store, "wire", *history, (broken, 0, 3))["forgotten"] == 3
    assert send(store, "desk", history[1])["forgotten"] == 1
    file = write("a.jsonl", json.dumps(history[0][0]))
    assert store.ingest("news", [file])["forgotten"] == 1
    assert [count(store, t) for t in ("articles", "rejections", "record_versions")] == [0, 0, 0]
    assert send(store, "desk", (article("Snow"), 0, 4))["stored"] == 1
    assert store.ingest("news", [file], replace=True)["stored"] == 1


def test_a_forgotten_domain_is_not_read_again_but_may_start_anew(store, write):
    review = {"id": "r", "domain": "Lamps", "text": "Bright"}
    send(store, "shop", (review, 0, 1))
    store.forget_domain("lamps")
    send(store, "shop", (review, 0, 1))
    assert count(store) == count(store, "domains") == 0
    assert store.ingest("reviews", [write("a.jsonl", json.dumps(review))])["stored"] == 1


def test_a_topics_mapping_does_not_shift(store):
    first = {"id": 1, "domain": "x", "text": "Fine", "stars": 4, "score": 2, "posted": "2025-03-04"}
    send(store, "shop", (first, 0, 1))
    second = {"id": 2, "domain": "x", "text": "Fine", "score": 2, "published_on": "2020-01-01"}
    send(store, "shop", (second | {"posted": "2025-03-05", "game": "Chess"}, 0, 2))
    assert store.db.rows("SELECT rating, substr(published, 1, 10) AS day, item FROM reviews") == [
        {"rating": 4, "day": "2025-03-04", "item": None},
        {"rating": None, "day": "2025-03-05", "item": "Chess"},
    ]
    assert {"topic": "shop", "field": "published", "key": "posted"} in store.mappings()


def test_a_topic_on_another_scale_waits_whole_for_its_setting(store):
    reviews = [{"domain": "x", "text": f"No. {n}", "rating": n} for n in (9, 10, 8, 4, 2)]
    send(store, "shop", *[(review, 0, 1) for review in reviews[:4]])
    send(store, "shop", (reviews[4], 0, 2))
    assert count(store) == 0
    assert "kafka.rating_scales.shop = 1-10" in store.rejections()[0]["reason"]
    assert store.rejections_retry(rating_scale="0-10")["stored"] == 5


def test_a_mended_message_clears_its_own_topics_rejection_only(store):
    for topic in ("wire", "desk"):
        send(store, topic, (article(""), 0, 1))
    send(store, "wire", (article("Rain"), 0, 2))
    assert [row["origin"] for row in store.rejections()] == ["topic desk, offset 0"]


def test_overlapping_writers_leave_the_interpreter_as_it_was():
    before = sys.getswitchinterval(), gc.get_threshold()
    first, second = Writer().__enter__(), Writer().__enter__()
    first.__exit__()
    second.__exit__()
    assert (sys.getswitchinterval(), gc.get_threshold()) == before


def test_no_write_is_done_after_one_that_failed():
    done, all_queued = [], threading.Event()

    def fail():
        all_queued.wait()
        raise OSError("the disk is full")

    with pytest.raises(OSError, match="full"), Writer() as writer:
        writer.submit(fail)
        writer.submit(lambda: done.append("second"))
        all_queued.set()
        writer.submit(lambda: done.append("third"))
    assert done == []
