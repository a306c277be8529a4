"""How far intake has read in Kafka, and what stands in its way."""

import math
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from topicloom.knowledge.database import Database, Row

RECENT_MESSAGES = 200  # "mostly rejected" looks back about this far
SILENCE_SECONDS = 120  # a running reader reports every few seconds

EXPIRED = "the broker deleted messages before they were read"
RECREATED = "the topic was recreated or cut back, so it is read again from its start"

Partition = tuple[str, int]


class Landmark(NamedTuple):
    offset: int
    digest: bytes


def read_through(db: Database, kind: str) -> float:
    """The latest time by which intake had stored all that this stream's partitions held.

    Infinite for a stream that does not come from Kafka.
    """
    return float(db.fact("kafka_read_through", {}).get(kind, math.inf))


def lag(db: Database) -> list[Row]:
    """For each partition being read, how many offsets it held beyond the store at the last look."""
    topics = db.fact("kafka_topics", {})
    rows = db.rows(
        """SELECT topic, partition, next_offset, max(end_offset, next_offset) AS end_offset,
            max(end_offset - next_offset, 0) AS lag
        FROM kafka_offsets ORDER BY topic, partition"""
    )
    return [{"kind": topics[row["topic"]]["kind"]} | row for row in rows if row["topic"] in topics]


def gaps(db: Database) -> list[Row]:
    """Each time that reading could not go on from the saved offset, newest first."""
    return db.rows(
        """SELECT strftime('%Y-%m-%dT%H:%M:%SZ', found_at, 'unixepoch') AS found_at,
            topic, partition, expected, resumed, cause
        FROM kafka_gaps ORDER BY id DESC"""
    )


def problems(db: Database, now: float | None = None) -> list[str]:
    """What is wrong with intake from Kafka now, in words."""
    topics = db.fact("kafka_topics", {})
    if not topics:
        return []
    report = db.fact("kafka_report")
    found: list[str] = report["problems"]
    if (silence := (now or time.time()) - report["at"]) > SILENCE_SECONDS:
        found = [
            f"Kafka has not been read for {silence / 60:.0f} minutes: "
            "the daemon is not running, or cannot write to the store"
        ]
    for row in db.rows(
        """SELECT topic, recent_rejections / recent_messages AS share,
            (SELECT reason FROM rejections WHERE source = 'topic ' || topic
             ORDER BY id DESC LIMIT 1) AS reason
        FROM kafka_topics WHERE recent_rejections > max(2.5, recent_messages / 2)"""
    ):
        if row["topic"] in topics and row["reason"]:
            found.append(
                "{share:.0%} of recent messages in topic {topic} were rejected, the last with "
                '"{reason}". Fix its settings, then run `topicloom rejections retry`'.format_map(
                    row
                )
            )
    return found


def follow(db: Database, topics: Mapping[str, Row], now: float) -> None:
    """Note the topics that are read from now on, each with its `kind` and `rules`."""
    known = db.fact("kafka_read_through", {})
    kinds = {topic["kind"] for topic in topics.values()}
    db.set_fact("kafka_topics", topics)
    db.set_fact("kafka_read_through", {kind: known.get(kind, 0.0) for kind in kinds})
    report(db, ["Kafka has not answered yet"], now)


def followed(db: Database) -> dict[str, Row]:
    return dict(db.fact("kafka_topics", {}))


def report(db: Database, problems: list[str], now: float) -> None:
    db.set_fact("kafka_report", {"problems": problems, "at": now})


def note_read_through(db: Database, times: Mapping[str, float]) -> None:
    if times:
        db.set_fact("kafka_read_through", db.fact("kafka_read_through", {}) | times)


def tune_for_reader(db: Database) -> None:
    # The reader tries again by itself, and must notice a request to stop in between.
    db.run("PRAGMA busy_timeout = 2000")
    # A power cut may undo the last batches, but their offsets too, so they are read again.
    db.run("PRAGMA synchronous = NORMAL")
    # Index pages that several batches change are then copied to the main file once.
    db.run("PRAGMA wal_autocheckpoint = 10000")


def topics_looked_for(db: Database) -> list[str]:
    return db.column("SELECT topic FROM kafka_topics")


def next_offsets(db: Database) -> dict[Partition, int]:
    rows = db.execute("SELECT topic, partition, next_offset FROM kafka_offsets")
    return {(topic, number): offset for topic, number, offset in rows}


def note_partitions(
    db: Database,
    topics: Iterable[str],
    positions: Mapping[Partition, int],
    ends: Mapping[Partition, int],
) -> None:
    """A partition that is gone keeps its offset, in case it comes back, and has no lag."""
    db.executemany("INSERT OR IGNORE INTO kafka_topics (topic) VALUES (?)", zip(topics))
    db.run("UPDATE kafka_offsets SET end_offset = next_offset")
    db.executemany(
        """INSERT INTO kafka_offsets (topic, partition, next_offset, end_offset) VALUES (?, ?, ?, ?)
        ON CONFLICT DO UPDATE
        SET next_offset = excluded.next_offset, end_offset = excluded.end_offset""",
        [(*partition, offset, ends[partition]) for partition, offset in positions.items()],
    )


def advance(db: Database, positions: Mapping[Partition, int]) -> None:
    db.executemany(
        "UPDATE kafka_offsets SET next_offset = ? WHERE topic = ? AND partition = ?",
        [(offset, *partition) for partition, offset in positions.items()],
    )


def landmarks(db: Database) -> dict[Partition, Landmark]:
    rows = db.execute(
        """SELECT topic, partition, landmark, landmark_digest FROM kafka_offsets
        WHERE landmark IS NOT NULL"""
    )
    return {(topic, number): Landmark(*landmark) for topic, number, *landmark in rows}


def set_landmarks(db: Database, marks: Mapping[Partition, Landmark], *, replace: bool) -> None:
    db.executemany(
        """UPDATE kafka_offsets SET landmark = ?, landmark_digest = ?
        WHERE topic = ? AND partition = ? AND (? OR landmark IS NULL)""",
        [(*landmark, *partition, replace) for partition, landmark in marks.items()],
    )


def add_gap(db: Database, partition: Partition, expected: int, cause: str, now: float) -> None:
    """Once the partition's offset is where reading resumes."""
    resumed = db.value(
        """UPDATE kafka_offsets SET landmark = NULL, landmark_digest = NULL
        WHERE topic = ? AND partition = ? RETURNING next_offset""",
        *partition,
    )
    sql = "INSERT INTO kafka_gaps VALUES (NULL, ?, ?, ?, ?, ?, ?)"
    db.run(sql, *partition, expected, resumed, cause, now)


def count_messages(db: Database, topic: str, messages: int, rejected: int) -> None:
    db.run(
        """UPDATE kafka_topics SET recent_messages = recent_messages * :kept + :messages,
            recent_rejections = recent_rejections * :kept + :rejected
        WHERE topic = :topic""",
        kept=math.exp(-messages / RECENT_MESSAGES),
        topic=topic,
        messages=messages,
        rejected=rejected,
    )


def count_recovered(db: Database, topic: str, recovered: int) -> None:
    sql = (
        "UPDATE kafka_topics SET recent_rejections = max(recent_rejections - ?, 0) WHERE topic = ?"
    )
    db.run(sql, recovered, topic)
