"""Reads the topics. A batch's records and its offsets are stored in one transaction, and reading
always starts from the stored offsets, so whatever fails, nothing is lost or repeated."""

import logging
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager
from dataclasses import asdict
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from kafka.errors import KafkaError

from topicloom.daemon.intake.kafka.cluster import Answers, Cluster, Leadership, PartitionFetch
from topicloom.daemon.intake.kafka.delivery import Delivery
from topicloom.daemon.intake.kafka.progress import Progress
from topicloom.daemon.intake.kafka.security import client_options, explain
from topicloom.daemon.intake.kafka.services import UnavailableError
from topicloom.daemon.intake.rules import topic_rules
from topicloom.daemon.intake.writer import Writer
from topicloom.daemon.settings import Settings
from topicloom.errors import TopicloomError
from topicloom.knowledge import offsets
from topicloom.knowledge.arrivals import tune_for_inserts
from topicloom.knowledge.database import Database, connect, store_is_unavailable
from topicloom.knowledge.offsets import Partition

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0
GRACE_SECONDS = 10.0  # a partition's fault is shown once it has lasted longer than an election
FETCH_SECONDS = 0.5  # a broker with nothing new waits this long before it says so
LAST_COMMIT_SECONDS = 2.0
SURVEYS_PER_LANDMARK_CHECK = 6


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
        repeats = 0
        while self.settings.kafka.servers and not self.stop.is_set():
            said = self._said
            try:
                with closing(connect(self.path)) as db:
                    offsets.tune_for_reader(db)
                    tune_for_inserts(db)
                    self._read(db)
            except (TopicloomError, sqlite3.Error) as error:
                self.say([f"intake cannot use the store: {error}"])
            # Ever more slowly, so that a wrong password floods no broker or token provider.
            repeats = repeats + 1 if self._said == said else 0
            self.stop.wait(RETRY_SECONDS * min(1 + repeats, 10))

    def say(self, problems: list[str]) -> None:
        """Log only what has changed."""
        for problem in problems:
            if problem not in self._said and not self.stop.is_set():
                log.warning("%s", problem)
        if self._said and not problems:
            log.info("intake is well again")
        self._said = problems

    def write(self, db: Database, change: Callable[[], None]) -> None:
        """Outwait a locked store or a full disk."""
        while True:
            try:
                with db.transaction():
                    return change()
            except sqlite3.Error as error:
                if not store_is_unavailable(error):
                    raise
                self.say([f"intake is waiting for the store: {error}"])
                if self.stop.wait(RETRY_SECONDS):
                    raise

    def _read(self, db: Database) -> None:
        try:
            with closing(Cluster(self.settings.kafka)) as cluster, Writer() as writer:
                delivery = Delivery(db, self.settings, writer, partial(self.write, db))
                _Session(self, db, cluster, delivery).read()
        except Exception as error:
            if self.stop.is_set():
                return
            expected = isinstance(error, TopicloomError | KafkaError | sqlite3.Error | OSError)
            cause = str(error) if expected else f"{type(error).__name__}: {error}"
            place = (
                "" if isinstance(error, UnavailableError) else f"{self.settings.kafka.servers}: "
            )
            problem = f"cannot read Kafka at {place}{cause}"
            if not expected and problem not in self._said:
                log.exception("intake failed, and starts again")
            self.say([problem])
            offsets.report(db, [problem], None, time.time())


class _Session:
    """One set of connections, from the stored offsets until no broker answers.

    Each broker has at most one request open, and no request is waited for, so a broker or a
    partition in trouble holds up no other.
    """

    def __init__(
        self, reader: KafkaReader, db: Database, cluster: Cluster, delivery: Delivery
    ) -> None:
        self.reader, self.db, self.cluster, self.delivery = reader, db, cluster, delivery
        self.kafka, self.topics = reader.settings.kafka, reader.settings.kafka.topics
        self.saved, self.looked_for = offsets.cursors(db), set(offsets.topics_looked_for(db))
        self.partitions: dict[Partition, Progress] = {}  # those served longest ago come first
        self.open: dict[object, tuple[Future[Any], Callable[[Future[Any]], None]]] = {}
        self.idle_until: dict[int, float] = defaultdict(float)
        self.n_surveys, self.surveyed_at, self.next_survey = 0, 0.0, 0.0
        self.other_topics: set[str] | None = None
        self.commit_fault = ""

    def read(self) -> None:
        while not self.reader.stop.is_set():
            if "survey" not in self.open and time.monotonic() >= self.next_survey:
                in_doubt = any(progress.fault for progress in self.partitions.values())
                asked = self.cluster.describe(self.topics, ask_another=in_doubt)
                self.open["survey"] = asked, partial(self._surveyed, time.time())
            self._ask_leaders()
            if futures := [future for future, _ in self.open.values()]:
                wait(futures, 0.1, FIRST_COMPLETED)
            else:
                self.reader.stop.wait(0.05)
            for key in [key for key, (future, _) in self.open.items() if future.done()]:
                future, take = self.open.pop(key)
                take(future)
        self.delivery.writer.wait()
        if committing := self._commit():
            wait([committing], LAST_COMMIT_SECONDS)

    def _ask_leaders(self) -> None:
        ready = defaultdict(list)
        for progress in self.partitions.values():
            leader = progress.leadership.leader
            if leader not in self.open and progress.is_ready:
                ready[leader].append(progress)
        now, wait_seconds = time.time(), min(FETCH_SECONDS, self.kafka.check_seconds)
        for leader, served in ready.items():
            if unplaced := [progress for progress in served if progress.needs_start]:
                asked = self.cluster.edges(leader, {p.partition: p.skips for p in unplaced})
                self.open[leader] = (
                    asked,
                    partial(self._placed, {p: p.leadership for p in unplaced}),
                )
            elif time.monotonic() >= self.idle_until[leader]:
                wanted = {progress: progress.wanted() for progress in served}
                asked = self.cluster.fetch(leader, list(wanted.values()), wait_seconds)
                self.open[leader] = asked, partial(self._fetched, leader, wanted, now)
                # Some brokers answer an empty fetch at once, and asking on would take a core.
                self.idle_until[leader] = time.monotonic() + wait_seconds

    def _placed(self, asked: dict[Progress, Leadership], answer: Future[Answers]) -> None:
        for progress, leadership in asked.items():
            if progress.leadership == leadership:  # else the answer may be about another log
                with self._blaming(progress):
                    progress.start_at(answer.result()[progress.partition])
                    self.delivery.note(progress)
        self.delivery.send({})

    def _fetched(
        self, leader: int, asked: dict[Progress, PartitionFetch], at: float, answer: Future[Answers]
    ) -> None:
        for progress, wanted in asked.items():
            if not progress.still_wants(wanted):
                continue
            with self._blaming(progress):
                if (fetched := answer.result().get(wanted.partition)) is None:
                    continue  # a broker that throttles us answers for none
                for stretch in progress.read(wanted, fetched, at):
                    self.delivery.add(wanted.partition, stretch.messages)
                    progress.advance(stretch)
                    self.delivery.note(progress)
                if fetched.records:
                    self.idle_until[leader] = 0.0
                    self.partitions[wanted.partition] = self.partitions.pop(wanted.partition)
            self.delivery.note(progress)
        self.delivery.send(self._read_through())

    @contextmanager
    def _blaming(self, progress: Progress) -> Iterator[None]:
        """A failure in here pauses this partition alone, and has its leader looked up again."""
        try:
            yield
        except (KafkaError, UnavailableError) as error:
            progress.fail(explain(error) if isinstance(error, KafkaError) else str(error))
            self.next_survey = min(self.next_survey, progress.retry_at)

    def _read_through(self) -> dict[str, float]:
        """A missing topic counts as read."""
        times = dict.fromkeys(self.topics.values(), self.surveyed_at)
        for (topic, _), progress in self.partitions.items():
            times[self.topics[topic]] = min(times[self.topics[topic]], progress.read_through)
        return times

    def _surveyed(self, at: float, answer: Future[dict[Partition, Leadership]]) -> None:
        found = answer.result()
        self.n_surveys, self.surveyed_at = self.n_surveys + 1, at
        self.next_survey = time.monotonic() + self.kafka.check_seconds
        for partition in self.partitions.keys() - found.keys():
            gone = self.partitions.pop(partition)
            gone.follow(Leadership())
            if gone.cursor:
                self.saved[partition] = gone.cursor
        for partition, leadership in found.items():
            if partition not in self.partitions:
                skips = self.kafka.start == "latest" and partition[0] not in self.looked_for
                self.partitions[partition] = Progress(partition, self.saved.get(partition), skips)
            self.partitions[partition].follow(leadership)
            if self.n_surveys % SURVEYS_PER_LANDMARK_CHECK == 0:
                self.partitions[partition].doubt()
        self.looked_for |= self.topics.keys()
        self._report()
        if "commit" not in self.open and (committing := self._commit()):
            self.open["commit"] = committing, self._committed

    def _report(self) -> None:
        failing, ends = defaultdict(list), dict[Partition, int | None]()
        for (topic, number), progress in sorted(self.partitions.items()):
            stuck = progress.fault and time.monotonic() - progress.failing_since > GRACE_SECONDS
            ends[topic, number] = None if stuck else progress.end
            if stuck:
                failing[topic, progress.fault].append(str(number))
        problems = self._absent_topics() + [
            f"cannot read topic {topic}, partition{'s' * (len(numbers) > 1)} "
            f"{', '.join(numbers)}: {fault}"
            for (topic, fault), numbers in failing.items()
        ]
        missing = self.topics.keys() - {topic for topic, _ in self.partitions}

        def note() -> None:
            offsets.note_topics(self.db, missing)
            offsets.report(self.db, problems, ends, time.time())

        self.delivery.send(self._read_through(), also=note)
        self.delivery.writer.wait()
        self.delivery.log_rejections()
        self.reader.say(problems)

    def _absent_topics(self) -> list[str]:
        """A default topic that was never read may be missing, if there is another to read."""
        present, read = ({topic for topic, _ in known} for known in (self.partitions, self.saved))
        absent = [
            topic
            for topic in self.topics
            if topic not in present and (self.kafka.is_named(topic) or topic in read or not present)
        ]
        if absent and self.other_topics is None:
            self.other_topics = set()
            self.open["names"] = self.cluster.describe(None), self._named
        return [
            f"the topic {topic} does not exist, or this user may not read it: check "
            f"kafka.{self.topics[topic]}_topic"
            + "".join(
                f" (is it {n}?)" for n in get_close_matches(topic, self.other_topics or (), 1)
            )
            for topic in absent
        ]

    def _named(self, answer: Future[dict[Partition, Leadership]]) -> None:
        self.other_topics = {topic for topic, _ in answer.result()} - self.topics.keys()
        self.next_survey = 0.0

    def _commit(self) -> Future[None] | None:
        """Only for lag monitors. Call it when all that was read has been stored."""
        marks = {
            p: known.cursor.next_offset for p, known in self.partitions.items() if known.cursor
        }
        return self.cluster.commit(self.kafka.group, marks) if self.kafka.group and marks else None

    def _committed(self, answer: Future[None]) -> None:
        error = answer.exception()
        if error and not getattr(error, "retriable", False) and str(error) != self.commit_fault:
            log.warning("offsets were not committed for lag monitors: %s", error)
            self.commit_fault = str(error)
