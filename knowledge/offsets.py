"""How far intake has read in Kafka, and what stands in its way."""

import json
import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from typing import NamedTuple

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database, Row

RECENT_MESSAGES = 200  # "mostly rejected" looks back about this far
SILENCE_SECONDS = 120  # a running reader reports every few seconds

EXPIRED = "the broker deleted messages before they were read"
RECREATED = "the topic was recreated or cut back, so it is read again from its start"
CUT_BACK = "an unclean election cut the log back, so it is read again from where it was cut"

NO_EPOCH = -1
_CURSOR = "next_offset, leader_epoch, topic_id, landmark, landmark_digest"

Partition = tuple[str, int]


@dataclass(frozen=True)
class Cursor:
    """Where a partition's reading resumes, and what tells that its log is still the same."""

    next_offset: int
    leader_epoch: int = NO_EPOCH  # of the last batch that was read
    topic_id: str | None = None
    landmark: int | None = None  # the offset of a message that was read
    landmark_digest: bytes | None = None


class Gap(NamedTuple):
    topic: str
    partition: int
    expected: int
    resumed: int
    cause: str


class PartitionLag(TypedDict):
    kind: str
    topic: str
    partition: int
    next_offset: int
    end_offset: int
    lag: int | None


class FoundGap(TypedDict):
    found_at: str
    topic: str
    partition: int
    expected: int
    resumed: int
    cause: str


def read_through(db: Database, kind: str) -> float:
    """The latest time by which intake had stored all that this stream's partitions held.

    Infinite for a stream that does not come from Kafka.
    """
    return float(db.fact("kafka_read_through", {}).get(kind, math.inf))


def lag(db: Database) -> list[PartitionLag]:
    """For each partition being read, how many offsets it held beyond the store at the last look.

    The lag is None while the partition cannot be read, or nothing reads it.
    """
    return db.rows_of(
        PartitionLag,
        """SELECT json_extract(followed.value, '$.kind') AS kind, topic, partition, next_offset,
            max(end_offset, next_offset) AS end_offset,
            CASE WHEN end_is_known AND :lately THEN max(end_offset - next_offset, 0) END AS lag
        FROM kafka_offsets JOIN json_each(:topics) AS followed ON followed.key = topic
        ORDER BY topic, partition""",
        topics=json.dumps(followed(db)),
        lately=time.time() - db.fact("kafka_report", {"at": 0})["at"] <= SILENCE_SECONDS,
    )


def gaps(db: Database) -> list[FoundGap]:
    """Each time that reading could not go on from the saved offset, newest first."""
    return db.rows_of(
        FoundGap,
        """SELECT strftime('%Y-%m-%dT%H:%M:%SZ', found_at, 'unixepoch') AS found_at,
            topic, partition, expected, resumed, cause
        FROM kafka_gaps ORDER BY id DESC""",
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
    report(db, ["Kafka has not answered yet"], None, now)


def followed(db: Database) -> dict[str, Row]:
    return dict(db.fact("kafka_topics", {}))


def report(
    db: Database, problems: list[str], ends: Mapping[Partition, int | None] | None, now: float
) -> None:
    """`ends` holds each partition that exists, with its end if known; None if no broker answers.

    A partition that is gone keeps its offset, in case it comes back, and has no lag.
    """
    db.set_fact("kafka_report", {"problems": problems, "at": now})
    if ends is None:
        db.run("UPDATE kafka_offsets SET end_is_known = 0")
    else:
        note_ends(db, {p: ends.get(p, cursor.next_offset) for p, cursor in cursors(db).items()})


def note_ends(db: Database, ends: Mapping[Partition, int | None]) -> None:
    db.executemany(
        """UPDATE kafka_offsets SET end_offset = ifnull(?1, end_offset), end_is_known = ?1 NOTNULL
        WHERE topic = ?2 AND partition = ?3""",
        [(end, *partition) for partition, end in ends.items()],
    )


def note_read_through(db: Database, times: Mapping[str, float]) -> None:
    known = db.fact("kafka_read_through", {})
    if later := {kind: at for kind, at in times.items() if at > known.get(kind, 0)}:
        db.set_fact("kafka_read_through", known | later)


def tune_for_reader(db: Database) -> None:
    # The reader tries again by itself, and must notice a request to stop in between.
    db.run("PRAGMA busy_timeout = 2000")
    # A power cut may undo the last batches, but their offsets too, so they are read again.
    db.run("PRAGMA synchronous = NORMAL")


def topics_looked_for(db: Database) -> list[str]:
    return db.column("SELECT topic FROM kafka_topics")


def note_topics(db: Database, topics: Iterable[str]) -> None:
    """That they have been looked for."""
    db.executemany("INSERT OR IGNORE INTO kafka_topics (topic) VALUES (?)", zip(topics))


def topics_of_changes(db: Database) -> list[str]:
    return db.column("SELECT topic FROM kafka_topics WHERE holds_changes")


def note_changes(db: Database, topics: Iterable[str]) -> None:
    db.executemany("UPDATE kafka_topics SET holds_changes = 1 WHERE topic = ?", zip(topics))


def cursors(db: Database) -> dict[Partition, Cursor]:
    rows = db.execute(f"SELECT topic, partition, {_CURSOR} FROM kafka_offsets")
    return {(topic, number): Cursor(*cursor) for topic, number, *cursor in rows}


def advance(db: Database, moved: Mapping[Partition, Cursor], gaps: list[Gap], now: float) -> None:
    note_topics(db, {topic for topic, _ in moved})
    db.executemany(
        f"""INSERT INTO kafka_offsets (topic, partition, {_CURSOR}, end_offset, end_is_known)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?3, 0)
        ON CONFLICT DO UPDATE SET ({_CURSOR}) = (?3, ?4, ?5, ?6, ?7)""",
        [(*partition, *astuple(cursor)) for partition, cursor in moved.items()],
    )
    sql = "INSERT INTO kafka_gaps VALUES (NULL, ?, ?, ?, ?, ?, ?)"
    db.executemany(sql, [(*gap, now) for gap in gaps])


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
