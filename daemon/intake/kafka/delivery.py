"""Messages become records, which are stored together with the offsets that they lead to."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from topicloom.daemon.intake.entries import BATCH_BYTES, BATCH_RECORDS, Entry
from topicloom.daemon.intake.kafka.batches import Sent
from topicloom.daemon.intake.kafka.messages import MessageReader
from topicloom.daemon.intake.kafka.progress import Progress
from topicloom.daemon.intake.kafka.registry import SchemaRegistry
from topicloom.daemon.intake.rules import topic_rules
from topicloom.daemon.intake.sheets import Sheet
from topicloom.daemon.intake.topics import TopicIntake
from topicloom.daemon.intake.writer import Writer
from topicloom.daemon.settings import Settings
from topicloom.knowledge import offsets
from topicloom.knowledge.database import Database
from topicloom.knowledge.offsets import Cursor, Gap, Partition

log = logging.getLogger(__name__)

Change = Callable[[], None]


@dataclass
class _Batch:
    entries: dict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    cursors: dict[Partition, Cursor] = field(default_factory=dict)
    ends: dict[Partition, int | None] = field(default_factory=dict)
    gaps: list[Gap] = field(default_factory=list)
    topics_of_changes: set[str] = field(default_factory=set)
    n_entries: int = 0
    n_bytes: int = 0


class Delivery:
    """`write` does a change in one transaction. After construction, only the writer uses `db`."""

    def __init__(
        self, db: Database, settings: Settings, writer: Writer, write: Callable[[Change], None]
    ) -> None:
        self.writer, self._db, self._write = writer, db, write
        kafka, of_changes = settings.kafka, offsets.topics_of_changes(db)
        registry = SchemaRegistry(kafka)
        self._intakes = {topic: TopicIntake(db, topic, settings) for topic in kafka.topics}
        self._readers = {
            topic: MessageReader(
                kind, topic_rules(kafka, topic), registry, kafka.key_is_id, topic in of_changes
            )
            for topic, kind in kafka.topics.items()
        }
        self._noted: dict[Partition, tuple[Cursor, int | None]] = {}
        self._batch = _Batch()

    def add(self, partition: Partition, messages: list[Sent]) -> None:
        """All of them or, if the registry is unavailable, none. Then `note` the progress."""
        topic = partition[0]
        entries = self._readers[topic].entries(partition, messages)
        self._batch.entries[topic] += entries
        self._batch.n_entries += len(entries)
        self._batch.n_bytes += sum([entry.size for entry in entries])
        if self._readers[topic].holds_changes:
            self._batch.topics_of_changes.add(topic)

    def note(self, progress: Progress) -> None:
        """Where the partition's reading stands, after all that was added."""
        batch, partition, cursor = self._batch, progress.partition, progress.cursor
        if cursor and (progress.gaps or (cursor, progress.end) != self._noted.get(partition)):
            self._noted[partition] = cursor, progress.end
            batch.cursors[partition], batch.ends[partition] = cursor, progress.end
        while progress.gaps:
            batch.gaps.append(gap := progress.gaps.pop(0))
            log.warning("topic %s, partition %d: expected offset %d, resuming at %d: %s", *gap)
        if batch.n_bytes >= BATCH_BYTES or batch.n_entries >= BATCH_RECORDS:
            self.send({})

    def send(self, read_through: Mapping[str, float], also: Change | None = None) -> None:
        """Hand all that was added and noted to the writer, if there is anything."""
        if self._batch.cursors or also:
            batch, self._batch = self._batch, _Batch()
            sheets = {
                topic: self._intakes[topic].check(own) for topic, own in batch.entries.items()
            }
            store = partial(self._store, batch, sheets, read_through, also)
            self.writer.submit(partial(self._write, store))

    def _store(
        self,
        batch: _Batch,
        sheets: Mapping[str, Sheet],
        read_through: Mapping[str, float],
        also: Change | None,
    ) -> None:
        db, now = self._db, time.time()
        offsets.advance(db, batch.cursors, batch.gaps, now)
        offsets.note_ends(db, batch.ends)
        offsets.note_changes(db, batch.topics_of_changes)
        for topic, sheet in sheets.items():
            refused = self._intakes[topic].store(db, sheet, now)
            offsets.count_messages(db, topic, len(sheet.rows), len(refused))
        offsets.note_read_through(db, read_through)
        if also:
            also()

    def log_rejections(self) -> None:
        """Call it while the writer is idle."""
        for intake in self._intakes.values():
            for reason in intake.tally.reasons.values():
                log.warning("rejected %(count)d like %(first)s: %(reason)s", reason)
            intake.tally.reasons.clear()
