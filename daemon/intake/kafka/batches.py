"""The committed messages in a fetched part of a partition's log."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from kafka.record import MemoryRecords
from kafka.record.util import decode_varint

from topicloom.daemon.intake.entries import BATCH_BYTES, BATCH_RECORDS
from topicloom.daemon.intake.kafka.services import UnavailableError
from topicloom.knowledge.offsets import NO_EPOCH

_NULL = 1  # a length of -1, as a varint

Headers = Sequence[tuple[str, bytes | None]]
# Its offset, timestamp, key, value and headers. A named tuple would take a fifth longer to read.
Sent = tuple[int, int | None, bytes | None, bytes | None, Headers]


class Stretch(NamedTuple):
    messages: list[Sent]
    next_offset: int  # also past markers, aborted messages and what compaction removed
    epoch: int  # of the leader that wrote the last batch


def stretches(fetched: Any, offset: int) -> Iterator[Stretch]:
    """From `offset` on, each of a size to be stored at once.

    All before a damaged batch is given. It is not skipped: another replica may hold it whole.
    """
    messages: list[Sent] = []
    size, reached = 0, None
    try:
        for batch in _committed_batches(fetched, offset):
            messages += batch.messages
            size += sum([len(value or b"") for _, _, _, value, _ in batch.messages])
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
            messages: list[Sent] = [(m.offset, m.timestamp, m.key, m.value, ()) for m in batch]
            end, epoch = messages[-1][0] + 1, NO_EPOCH
        else:
            end, epoch = batch.next_offset, batch.leader_epoch
            while aborts and aborts[-1][0] < end:
                aborting.add(aborts.pop()[1])
            if batch.is_control_batch and any(marker.abort for marker in batch):
                aborting.discard(batch.producer_id)
            aborted = batch.is_transactional and batch.producer_id in aborting
            messages = [] if aborted or batch.is_control_batch else unpacked(batch)
        if end > offset:
            if messages and messages[0][0] < offset:
                messages = [message for message in messages if message[0] >= offset]
            yield Stretch(messages, end, epoch)


def unpacked(batch: Any) -> list[Sent]:
    """What iterating over one of kafka-python's batches gives, in a third of the time.

    The layout is that of kafka.apache.org/documentation/#record.
    """
    iter(batch)  # which decompresses it
    data, at = bytes(batch._buffer), batch._pos
    first_offset, first_time = batch.base_offset, batch.first_timestamp
    appended = batch.max_timestamp if batch.timestamp_type == batch.LOG_APPEND_TIME else None
    messages: list[Sent] = []
    for _ in range(batch.records_count):
        size, start = decode_varint(data, at)
        later, at = decode_varint(data, start + 1)  # after a byte of unused attributes
        further, at = decode_varint(data, at)
        key, at = (None, at + 1) if data[at] == _NULL else _sized(data, at)
        value, at = _sized(data, at)
        headers, at = _headers(data, at) if data[at] else ((), at + 1)
        if at != start + size:
            raise ValueError("a message is not as long as it says")
        sent = first_time + later if appended is None else appended
        messages.append((first_offset + further, sent, key, value, headers))
    if at != len(data):
        raise ValueError("it holds more than its messages")
    return messages


def _sized(data: bytes, at: int) -> tuple[bytes | None, int]:
    size, at = decode_varint(data, at)
    return (None, at) if size < 0 else (data[at : at + size], at + size)


def _headers(data: bytes, at: int) -> tuple[Headers, int]:
    count, at = decode_varint(data, at)
    headers = []
    for _ in range(count):
        name, at = _sized(data, at)
        value, at = _sized(data, at)
        headers.append(((name or b"").decode("utf-8", "replace"), value))
    return headers, at
