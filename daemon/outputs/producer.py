"""Writes to one topic, on the connections that intake uses, so both log in and fail alike."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple

from kafka import errors
from kafka.partitioner.default import murmur2
from kafka.protocol.metadata import MetadataRequest
from kafka.protocol.producer import ProduceRequest
from kafka.record.memory_records import MemoryRecordsBuilder

from topicloom.daemon.intake.kafka.cluster import Cluster
from topicloom.daemon.intake.kafka.services import UnavailableError
from topicloom.daemon.settings.kafka import KafkaSettings

BATCH_BYTES = 256 * 1024  # for one partition, in one request
ACK_SECONDS = 20
LEADERS_KEPT_SECONDS = 60  # then new partitions are found
_ALL_REPLICAS = -1

_REMEDIES = {
    errors.TopicAuthorizationFailedError: "this user needs the Write ACL on the topic",
    errors.MessageSizeTooLargeError: "raise the topic's max.message.bytes",
}


class Record(NamedTuple):
    key: bytes
    value: bytes | None


class Producer(Cluster):
    """One request at a time goes to a partition, which keeps a key's messages in order."""

    def __init__(self, settings: KafkaSettings) -> None:
        super().__init__(settings)
        self._topic = settings.results_topic
        self._leaders: list[int] = []
        self._learnt_at = 0.0

    def produce(self, records: Sequence[Record]) -> None:
        """Returns when every replica has them. If it raises, some may have been written."""
        if not self._leaders or time.monotonic() - self._learnt_at > LEADERS_KEPT_SECONDS:
            self._learn_leaders()
        queues = defaultdict[int, list[Record]](list)
        for record in reversed(records):  # to the partition that Kafka's own producer would choose
            queues[(murmur2(record.key) & 0x7FFFFFFF) % len(self._leaders)].append(record)
        while any(queues.values()):
            batches = defaultdict[int, dict[int, bytes]](dict)
            for partition, queue in queues.items():
                if queue:
                    batches[self._leaders[partition]][partition] = _take_batch(queue)
            for answer in [self._write(leader, own) for leader, own in batches.items()]:
                for part in (p for t in answer.result().responses for p in t.partition_responses):
                    _check(part.error_code)

    def _learn_leaders(self) -> None:
        if not (found := self.describe([self._topic]).result()):
            named = [MetadataRequest.MetadataRequestTopic(name=self._topic)]
            request = MetadataRequest(topics=named, allow_auto_topic_creation=True)
            self._start(partial(self._send, self._informants[0], request)).result()
            raise UnavailableError(
                "the topic does not exist, or this user lacks the Write ACL on it; create it, "
                "unless the broker does so when asked"
            )
        self._leaders = [found[partition].leader for partition in sorted(found)]
        self._learnt_at = time.monotonic()

    def _write(self, leader: int, batches: Mapping[int, bytes]) -> Future[Any]:
        topic_type = ProduceRequest.TopicProduceData
        parts = [topic_type.PartitionProduceData(index=i, records=b) for i, b in batches.items()]
        request = ProduceRequest(
            transactional_id=None,
            acks=_ALL_REPLICAS,
            timeout_ms=1000 * ACK_SECONDS,
            topic_data=[topic_type(name=self._topic, partition_data=parts)],
            min_version=3,
            max_version=9,
        )
        return self._start(partial(self._send, leader, request))


def _take_batch(queue: list[Record]) -> bytes:
    """From the queue's end, and at least one."""
    batch = MemoryRecordsBuilder(magic=2, compression_type=0, batch_size=BATCH_BYTES)
    now = int(1000 * time.time())
    while queue and batch.append(now, *queue[-1]):
        queue.pop()
    batch.close()
    return bytes(batch.buffer())


def _check(error_code: int) -> None:
    if error_code:
        kind = errors.for_code(error_code)
        remedy = f" ({_REMEDIES[kind]})" if kind in _REMEDIES else ""
        raise UnavailableError(f"the broker answered {kind.__name__}{remedy}")
