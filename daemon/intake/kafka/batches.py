"""The committed messages in a fetched part of a partition's log."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from kafka.record import MemoryRecords

from topicloom.daemon.intake.entries import BATCH_BYTES, BATCH_RECORDS
from topicloom.daemon.intake.kafka.services import UnavailableError
from topicloom.knowledge.offsets import NO_EPOCH


class Stretch(NamedTuple):
    messages: list[Any]  # each with an offset, timestamp, key, value and headers
    next_offset: int  # also past markers, aborted messages and what compaction removed
    epoch: int  # of the leader that wrote the last batch


def stretches(fetched: Any, offset: int) -> Iterator[Stretch]:
    """From `offset` on, each of a size to be stored at once.

    All before a damaged batch is given. It is not skipped: another replica may hold it whole.
    """
    messages: list[Any] = []
    size, reached = 0, None
    try:
        for batch in _committed_batches(fetched, offset):
            messages += batch.messages
            size += sum([len(message.value or b"") for message in batch.messages])
            offset, reached = batch.next_offset, batch
            if len(messages) >= BATCH_RECORDS or size >= BATCH_BYTES:
                yield reached._replace(messages=messages)
                messages, size, reached = [], 0, None
        damage = None
    except Exception as error:  # each codec has errors of its own
        damage = UnavailableError(f"the batch at offset {offset} is damaged: {error}")
    if reached:
        yield reached._replace(messages=messages)
    if damage:
        raise damage


def _committed_batches(fetched: Any, offset: int) -> Iterator[Stretch]:
    """A producer's batches are dropped from the start of an aborted transaction to its marker."""
    aborts = sorted((t.first_offset, t.producer_id) for t in fetched.aborted_transactions or ())
    aborts.reverse()
    aborting = set()
    for batch in MemoryRecords(fetched.records or b""):
        if not batch.validate_crc():
            raise ValueError("its checksum is wrong")
        if batch.magic < 2:  # written before Kafka 0.11, so in no transaction and no epoch
            messages = list(batch)
            end, epoch = messages[-1].offset + 1, NO_EPOCH
        else:
            end, epoch = batch.next_offset, batch.leader_epoch
            while aborts and aborts[-1][0] < end:
                aborting.add(aborts.pop()[1])
            if batch.is_control_batch and any(marker.abort for marker in batch):
                aborting.discard(batch.producer_id)
            aborted = batch.is_transactional and batch.producer_id in aborting
            messages = [] if aborted or batch.is_control_batch else list(batch)
        if end > offset:
            if messages and messages[0].offset < offset:
                messages = [message for message in messages if message.offset >= offset]
            yield Stretch(messages, end, epoch)
