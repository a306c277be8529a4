"""One partition: where reading stands, what to ask for next, and what an answer means.

A saved offset is trusted only while the log is the one that it was read from. The topic's id tells
a recreated topic, and the leader epoch a log that was cut back. Where no id is known, one message,
the landmark, is read again from time to time.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from kafka.errors import OffsetOutOfRangeError
from xxhash import xxh3_64_digest

from topicloom.daemon.intake.kafka.batches import Sent, Stretch, stretches
from topicloom.daemon.intake.kafka.cluster import NO_LEADER, Leadership, PartitionFetch, check
from topicloom.knowledge.offsets import (
    CUT_BACK,
    EXPIRED,
    NO_EPOCH,
    RECREATED,
    Cursor,
    Gap,
    Partition,
)

FIRST_PAUSE, LONGEST_PAUSE = 0.1, 5.0  # seconds after a failure; it doubles with each


class Progress:
    def __init__(self, partition: Partition, saved: Cursor | None, skips: bool) -> None:
        """With nothing `saved`, it starts at the partition's start or, if it `skips`, its end."""
        self.partition, self.cursor, self.skips = partition, saved, skips and saved is None
        self.leadership = Leadership()
        self.gaps: list[Gap] = []  # to be stored with the cursor
        self.end: int | None = None  # of what is committed, at the last fetch
        self.read_through = 0.0  # all that the partition held at this time has been read
        self.fault, self.failing_since, self.retry_at = "", 0.0, 0.0
        self._pause = FIRST_PAUSE
        self._goal: tuple[float, int] | None = None  # a time, and the end then
        self._lost_at: int | None = None  # an offset that the log does not hold
        self._replaced = False
        self._last_read: tuple[int, bytes] | None = None
        self._doubted = True

    def follow(self, leadership: Leadership) -> None:
        if leadership != self.leadership:
            self.leadership, self.retry_at = leadership, 0.0
        if leadership.leader == NO_LEADER:
            self.fail("no leader")

    def doubt(self) -> None:
        """Have the landmark checked before more is read."""
        self._doubted = True

    def fail(self, fault: str) -> None:
        now = time.monotonic()
        self.failing_since = self.failing_since if self.fault else now
        self.fault, self.retry_at, self._doubted = fault, now + self._pause, True
        self._pause = min(2 * self._pause, LONGEST_PAUSE)

    @property
    def is_ready(self) -> bool:
        return self.leadership.leader != NO_LEADER and time.monotonic() >= self.retry_at

    @property
    def needs_start(self) -> bool:
        """Whether it must be told where the log starts before it can fetch."""
        lost = self._replaced or self._lost_at is not None
        return self.cursor is None or lost or self._is_another_topic()

    def wanted(self) -> PartitionFetch:
        cursor = self.cursor
        assert cursor
        if self._doubted and cursor.topic_id is None and cursor.landmark is not None:
            return PartitionFetch(self.partition, self.leadership, cursor.landmark, NO_EPOCH)
        return PartitionFetch(
            self.partition, self.leadership, cursor.next_offset, cursor.leader_epoch
        )

    def still_wants(self, wanted: PartitionFetch) -> bool:
        """Not if another leader has taken over since it was asked for."""
        if self.needs_start or not self.cursor or wanted.leadership != self.leadership:
            return False
        return wanted.offset in (self.cursor.next_offset, self.cursor.landmark)

    def _is_another_topic(self) -> bool:
        ids = self.cursor and self.cursor.topic_id, self.leadership.topic_id
        return all(ids) and ids[0] != ids[1]

    def start_at(self, edge: Any) -> None:
        """Take the answer to where the log starts."""
        check(edge.error_code)
        cursor, lost_at = self.cursor, self._lost_at
        expired = lost_at is not None and lost_at < edge.offset and not self._is_another_topic()
        if cursor and expired and cursor.next_offset >= edge.offset:  # only the landmark has gone
            self.cursor = replace(cursor, landmark=None, landmark_digest=None)
        else:
            fresh = Cursor(edge.offset, topic_id=self.leadership.topic_id)
            self._resume(fresh, EXPIRED if expired else RECREATED)
        self._lost_at, self._replaced, self.skips = None, False, False

    def _resume(self, cursor: Cursor, cause: str) -> None:
        if self.cursor:
            self.gaps.append(
                Gap(*self.partition, self.cursor.next_offset, cursor.next_offset, cause)
            )
        self.cursor, self._goal, self._last_read = cursor, None, None

    def read(self, wanted: PartitionFetch, fetched: Any, asked_at: float) -> Iterator[Stretch]:
        """Take the answer to a fetch. `advance` past each stretch once it has been taken."""
        assert self.cursor
        if fetched.error_code == OffsetOutOfRangeError.errno:
            self._lost_at = wanted.offset
            return
        check(fetched.error_code)
        if (parting := fetched.diverging_epoch) and parting.end_offset >= 0:
            # If this leader never saw the epoch that was read, the logs may part anywhere.
            self._replaced = parting.epoch != wanted.epoch
            if not self._replaced:
                self._resume(
                    Cursor(parting.end_offset, parting.epoch, self.cursor.topic_id), CUT_BACK
                )
            return
        stable = fetched.last_stable_offset
        self.end = end = stable if stable >= 0 else fetched.high_watermark
        if wanted.offset != self.cursor.next_offset:
            self._check_landmark(fetched, wanted.offset, end)
            return
        self.cursor = replace(self.cursor, topic_id=wanted.leadership.topic_id)
        yield from stretches(fetched, wanted.offset)
        self.fault, self._pause = "", FIRST_PAUSE
        for at, goal in (self._goal or (asked_at, end), (asked_at, end)):
            if self.cursor.next_offset < goal:
                self._goal = at, goal
                break
            self.read_through, self._goal = at, None

    def advance(self, stretch: Stretch) -> None:
        assert self.cursor
        self.cursor = replace(
            self.cursor, next_offset=stretch.next_offset, leader_epoch=stretch.epoch
        )
        if stretch.messages and self.cursor.topic_id is None:
            self._last_read = _landmark(stretch.messages[-1])
            if self.cursor.landmark is None:
                self._move_landmark()

    def _check_landmark(self, fetched: Any, offset: int, end: int) -> None:
        assert self.cursor
        stretch = next(stretches(fetched, offset), None)
        self._doubted = stretch is None and offset < end  # other partitions filled the answer
        if stretch and stretch.messages:
            found, digest = _landmark(stretch.messages[0])
            self._replaced = found == offset and digest != self.cursor.landmark_digest
            self._move_landmark()  # only now has the old one vouched for all read since

    def _move_landmark(self) -> None:
        if self.cursor and self._last_read:
            offset, digest = self._last_read
            self.cursor = replace(self.cursor, landmark=offset, landmark_digest=digest)


def _landmark(message: Sent) -> tuple[int, bytes]:
    offset, timestamp, key, value, _ = message
    return offset, xxh3_64_digest(repr((timestamp, key, value)).encode())
