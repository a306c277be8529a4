"""Reads the topics. A batch's records and its offsets are stored in one transaction, and reading
always starts from the stored offsets, so whatever fails, nothing is lost or repeated."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from difflib import get_close_matches
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from kafka.errors import KafkaError, OffsetOutOfRangeError

from topicloom.daemon.intake.admission import Checked
from topicloom.daemon.intake.cluster import Cluster, client_options, landmark_of
from topicloom.daemon.intake.entries import Entry, from_text
from topicloom.daemon.intake.rules import topic_rules
from topicloom.daemon.intake.topics import TopicIntake
from topicloom.daemon.intake.writer import Writer
from topicloom.daemon.settings import Settings
from topicloom.errors import TopicloomError
from topicloom.knowledge import offsets, records
from topicloom.knowledge.database import Database, connect, store_is_unavailable
from topicloom.knowledge.offsets import Landmark, Partition

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0
STALLED_POLLS = 300  # about a minute
SURVEYS_PER_LANDMARK_CHECK = 6  # each check opens a connection


class KafkaReader:
    """Construct it before the first tick: slices wait for the streams that it notes."""

    def __init__(self, path: str | Path, settings: Settings, stop: threading.Event) -> None:
        self.path, self.settings, self.stop = path, settings, stop
        self._said: list[str] = []
        client_options(settings.kafka)  # an unreadable certificate should stop the start
        kinds = settings.kafka.topics if settings.kafka.servers else {}
        topics = {
            topic: {"kind": kind, "rules": asdict(topic_rules(settings.kafka, topic))}
            for topic, kind in kinds.items()
        }
        with closing(connect(path)) as db, db.transaction():
            offsets.follow(db, topics, time.time())

    def run(self) -> None:
        """Read until asked to stop. After any failure, start again from the stored offsets."""
        while self.settings.kafka.servers and not self.stop.is_set():
            try:
                with closing(connect(self.path)) as db:
                    offsets.tune_for_reader(db)
                    records.tune_for_inserts(db)
                    self._read(db)
            except (TopicloomError, sqlite3.Error) as error:
                self.say([f"intake cannot use the store: {error}"])
            self.stop.wait(RETRY_SECONDS)

    def say(self, problems: list[str]) -> None:
        """Log only what has changed."""
        for problem in problems:
            if problem not in self._said and not self.stop.is_set():
                log.warning("%s", problem)
        if self._said and not problems:
            log.info("intake is well again")
        self._said = problems

    def _read(self, db: Database) -> None:
        try:
            with closing(Cluster(self.settings.kafka, self.stop)) as cluster:
                cluster.connect()
                _Session(self, db, cluster).read()
        except OffsetOutOfRangeError:
            pass  # the next session's first survey records the gap
        except Exception as error:
            if self.stop.is_set():
                return
            expected = isinstance(error, TopicloomError | KafkaError | sqlite3.Error | OSError)
            cause = str(error) if expected else f"{type(error).__name__}: {error}"
            problem = f"cannot read Kafka at {self.settings.kafka.servers}: {cause}"
            if not expected and problem not in self._said:
                log.exception("intake failed, and starts again")
            self.say([problem])
            offsets.report(db, [problem], time.time())


class _Session:
    """One set of connections, from the stored offsets until something fails."""

    def __init__(self, reader: KafkaReader, db: Database, cluster: Cluster) -> None:
        self.reader, self.db, self.cluster = reader, db, cluster
        self.kafka, self.stop = reader.settings.kafka, reader.stop
        self.intakes = {
            topic: TopicIntake(db, topic, reader.settings) for topic in self.kafka.topics
        }
        self.positions: dict[Partition, int] = {}
        self.ends: dict[Partition, int] = {}
        self.latest: dict[Partition, Any] = {}  # the last message read from each
        # Per kind: a time, and the end offsets then, which reading has yet to reach.
        self.goals: dict[str, tuple[float, dict[Partition, int]]] = {}
        self.vain_polls = 0
        self.absent: dict[str, str] = {}

    def read(self) -> None:
        with Writer() as writer:
            for number in count():
                self._survey(check_landmarks=number % SURVEYS_PER_LANDMARK_CHECK == 0)
                next_survey = time.monotonic() + self.kafka.check_seconds
                self._poll(writer)
                while time.monotonic() < next_survey and not self.stop.is_set():
                    self._poll(writer)
                writer.wait()
                self.cluster.commit(self.positions)
                self._log_rejections()
                if self.stop.is_set():
                    return

    def _log_rejections(self) -> None:
        for intake in self.intakes.values():
            for reason in intake.tally.reasons.values():
                log.warning("rejected %(count)d like %(first)s: %(reason)s", reason)
            intake.tally.reasons.clear()

    def _poll(self, writer: Writer) -> None:
        polled = self.cluster.poll()
        moved = {
            partition: position
            for partition, known in self.positions.items()
            if (partition in polled or known < self.ends[partition])
            and (position := self.cluster.position(partition)) != known
        }
        behind = any(self.positions[partition] < end for partition, end in self.ends.items())
        self.vain_polls = self.vain_polls + 1 if behind and not moved else 0
        if not moved:
            return
        checked: dict[str, Checked] = {}
        for (topic, number), messages in polled.items():
            entries = self._entries(f"topic {topic}, partition {number}, offset ", messages)
            for entry in entries:
                entry.partition = number
            checked.setdefault(topic, []).extend(self.intakes[topic].check(entries))
        first = {
            p: landmark_of(messages[-1]) for p, messages in polled.items() if p not in self.latest
        }
        self.latest |= {partition: messages[-1] for partition, messages in polled.items()}
        self.positions |= moved
        writer.submit(
            partial(self._write, partial(self._store, checked, moved, first, self._reached()))
        )

    def _entries(self, place: str, messages: list[Any]) -> list[Entry]:
        entries, key_is_id = [], self.kafka.key_is_id
        for message in messages:
            origin = f"{place}{message.offset}"
            if message.value is not None:
                entry = from_text(origin, message.value)
            elif key_is_id:
                entry = Entry(origin, deletes=True)
            else:
                continue
            if key_is_id:
                entry.key = message.key
            if message.timestamp is not None and message.timestamp >= 0:
                entry.timestamp = message.timestamp / 1000
            entries.append(entry)
        return entries

    def _store(
        self,
        checked: dict[str, Checked],
        moved: dict[Partition, int],
        first_landmarks: dict[Partition, Landmark],
        reached: dict[str, float],
    ) -> None:
        now = time.time()
        for topic, results in checked.items():
            refused = self.intakes[topic].store(self.db, results, now)
            offsets.count_messages(self.db, topic, len(results), len(refused))
        offsets.advance(self.db, moved)
        offsets.set_landmarks(self.db, first_landmarks, replace=False)
        offsets.note_read_through(self.db, reached)

    def _write(self, change: Callable[[], None]) -> None:
        """Outwait a locked store or a full disk."""
        while True:
            try:
                with self.db.transaction():
                    return change()
            except sqlite3.Error as error:
                if not store_is_unavailable(error):
                    raise
                self.reader.say([f"intake is waiting for the store: {error}"])
                if self.stop.wait(RETRY_SECONDS):
                    raise

    def _reached(self) -> dict[str, float]:
        reached = {
            kind: at
            for kind, (at, ends) in self.goals.items()
            if all(self.positions.get(partition, end) >= end for partition, end in ends.items())
        }
        self.goals = {kind: goal for kind, goal in self.goals.items() if kind not in reached}
        return reached

    def _survey(self, *, check_landmarks: bool) -> None:
        """Compare what the broker holds with the stored offsets, and go on from the right ones."""
        now = time.time()
        held = self.cluster.bounds(self.cluster.partitions(self.intakes))
        saved, looked_for = offsets.next_offsets(self.db), offsets.topics_looked_for(self.db)
        check_landmarks |= held.keys() != self.positions.keys()
        replaced = self._replaced(held) if check_landmarks else set()
        positions, gaps = {}, {}
        for partition, bounds in held.items():
            skip = self.kafka.start == "latest" and partition[0] not in looked_for
            position = saved.get(partition, bounds.stop if skip else bounds.start)
            if partition in replaced or position > bounds.stop:
                gaps[partition] = offsets.RECREATED
            elif position < bounds.start:
                gaps[partition] = offsets.EXPIRED
            positions[partition] = bounds.start if partition in gaps else position
        for partition, cause in gaps.items():
            self.latest.pop(partition, None)
            log.warning(
                "topic %s, partition %d: expected offset %d, resuming at %d: %s",
                *(*partition, saved[partition], positions[partition], cause),
            )
        if gaps or positions != self.positions:
            self.goals.clear()
            self.cluster.read_from(positions)
        self.positions, self.ends = positions, {p: bounds.stop for p, bounds in held.items()}
        for kind in set(self.kafka.topics.values()):
            ends = {p: end for p, end in self.ends.items() if self.intakes[p[0]].kind == kind}
            self.goals.setdefault(kind, (now, ends))
        reached, problems = self._reached(), self._absent_topics({topic for topic, _ in held})
        if self.vain_polls >= STALLED_POLLS:  # kafka-python retries a failing fetch in silence
            problems.append(f"Kafka has messages but sends none: {self.cluster.last_complaint()}")
        # A landmark moves on only now, when the one before it has vouched for all read since.
        vouched = {p: landmark_of(m) for p, m in self.latest.items() if check_landmarks}

        def note() -> None:
            offsets.note_partitions(self.db, self.intakes, positions, self.ends)
            for partition, cause in gaps.items():
                offsets.add_gap(self.db, partition, saved[partition], cause, now)
            offsets.set_landmarks(self.db, vouched, replace=True)
            offsets.note_read_through(self.db, reached)
            offsets.report(self.db, problems, time.time())

        self._write(note)
        self.reader.say(problems)

    def _replaced(self, held: dict[Partition, range]) -> set[Partition]:
        """Where an offset that was read holds another message now: the topic was made anew."""
        known = {
            partition: landmark
            for partition, landmark in offsets.landmarks(self.db).items()
            if landmark.offset in held.get(partition, ())
        }
        found = self.cluster.messages_at({p: known[p].offset for p in held if p in known})
        return {p for p, now in found.items() if now.offset == known[p].offset and now != known[p]}

    def _absent_topics(self, present: set[str]) -> list[str]:
        """A default topic may be missing, as long as there is something else to read."""
        absent = [
            topic
            for topic in self.intakes
            if topic not in present and (self.kafka.is_named(topic) or not present)
        ]
        if new := [topic for topic in absent if topic not in self.absent]:
            names = self.cluster.topic_names()
            for topic in new:
                close = get_close_matches(topic, set(names) - present, 1)
                self.absent[topic] = (
                    f"the topic {topic} does not exist, or this user may not read it: check "
                    f"kafka.{self.intakes[topic].kind}_topic"
                    + "".join(f" (is it {c}?)" for c in close)
                )
        return [self.absent[topic] for topic in absent]
