"""Requests to the brokers, on kafka-python's connections. Each returns a future at once.

Its KafkaConsumer is not used: that cannot resume from a stored leader epoch, hides why a fetch
fails, and lets one partition's trouble, or the group's, hold up all partitions.
"""

import logging
import socket
import ssl
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Coroutine, Iterable, Mapping
from concurrent.futures import Future
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

from kafka import errors
from kafka.net import KafkaConnectionManager, NetworkSelector
from kafka.protocol.consumer import (
    FetchRequest,
    IsolationLevel,
    ListOffsetsRequest,
    OffsetCommitRequest,
    OffsetSpec,
)
from kafka.protocol.metadata import CoordinatorType, FindCoordinatorRequest, MetadataRequest

from topicloom.daemon.intake.entries import BATCH_BYTES, MEGABYTE
from topicloom.daemon.intake.kafka.security import client_options, explain
from topicloom.daemon.intake.kafka.services import UnavailableError
from topicloom.daemon.settings.kafka import KafkaSettings
from topicloom.knowledge.offsets import NO_EPOCH, Partition

NO_LEADER = -1
CONNECTION_OPTIONS = {
    "request_timeout_ms": 30_000,
    "reconnect_backoff_ms": 0,  # the reader backs off, and so learns the cause of every failure
    "receive_message_max_bytes": 256 * MEGABYTE,  # some brokers send more than they are asked for
}
# A topic that this user may not see is refused whether or not it exists.
_ABSENT = (errors.UnknownTopicOrPartitionError.errno, errors.TopicAuthorizationFailedError.errno)

Result = TypeVar("Result")
Answers = dict[Partition, Any]  # each partition's part of a response, with its `error_code`


class Leadership(NamedTuple):
    """Who serves a partition. Brokers before Kafka 2.8 give topics no id."""

    leader: int = NO_LEADER
    epoch: int = NO_EPOCH
    topic_id: str | None = None


class PartitionFetch(NamedTuple):
    partition: Partition
    leadership: Leadership
    offset: int
    epoch: int  # of the message before `offset`: the broker says if its log differs there


def check(error_code: int) -> None:
    if error_code:
        raise errors.for_code(error_code)()


class _Connections(KafkaConnectionManager):  # type: ignore[misc]
    """Reads its sockets through `_Receiver`."""

    async def _build_transport(self, node: Any, timeout_at: float | None = None) -> Any:
        transport = await super()._build_transport(node, timeout_at)
        transport._sock_recv = _Receiver(transport._sock).receive
        return transport


class _Receiver:
    """In place of kafka-python's reading, which has two faults.

    It drops whatever it reads together with the end of the stream, such as why a broker refused a
    login before it hung up. And it reads 4 KB at a time, waiting for Python's lock after each.
    """

    def __init__(self, source: socket.socket) -> None:
        self._source = source
        self._ending: Exception | None = None

    def receive(self) -> tuple[bytes, Exception | None]:
        """All that has come, or else why no more will."""
        parts = []
        try:
            while not self._ending and (part := self._source.recv(MEGABYTE)):
                parts.append(part)
            self._ending = self._ending or errors.KafkaConnectionError("socket disconnected")
        except (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError):
            pass
        except OSError as error:
            self._ending = errors.KafkaConnectionError(error)
        return b"".join(parts), None if parts else self._ending


class Cluster:
    def __init__(self, settings: KafkaSettings) -> None:
        library = logging.getLogger("kafka")
        library.setLevel(logging.CRITICAL)  # it logs each failure that it raises, and passwords
        options = client_options(settings) | CONNECTION_OPTIONS
        self._loop = NetworkSelector(**options)
        self._connections = _Connections(self._loop, **options)
        self._known = self._connections.cluster
        self._informants = deque(broker.node_id for broker in self._known.bootstrap_brokers())
        self._loop.start()

    def close(self) -> None:
        self._loop.stop()
        self._connections.close()
        self._loop.close()

    def describe(
        self, topics: Collection[str] | None, *, ask_another: bool = False
    ) -> Future[dict[Partition, Leadership]]:
        """The partitions of those topics that exist, or of all. It creates none.

        It fails only if no broker answers. One that is cut off from the rest may answer with what
        is no longer true, so `ask_another` when in doubt.
        """
        named = (
            None
            if topics is None
            else [MetadataRequest.MetadataRequestTopic(name=t) for t in topics]
        )

        async def ask() -> dict[Partition, Leadership]:
            failures = []
            self._informants.rotate(-ask_another)
            for _ in range(len(self._informants)):
                request = MetadataRequest(topics=named, allow_auto_topic_creation=False)
                try:
                    return self._learn(await self._send(self._informants[0], request))
                except UnavailableError as error:
                    failures.append(str(error))
                    self._informants.rotate(-1)
            raise UnavailableError(
                min(failures)
            )  # the same one each time, so that it is logged once

        return self._start(ask)

    def _learn(self, response: Any) -> dict[Partition, Leadership]:
        if not response.brokers:
            raise UnavailableError("a broker that is still starting")
        self._known.update_metadata(response)
        kept = [node for node in self._informants if self._known.broker_metadata(node)]
        self._informants = deque(dict.fromkeys(kept + [b.node_id for b in response.brokers]))
        found = {}
        for topic in response.topics:
            if topic.error_code and topic.error_code not in _ABSENT:
                found[topic.name, 0] = Leadership()  # it exists, and cannot be read yet
            topic_id = str(topic.topic_id) if topic.topic_id else None
            for part in topic.partitions:
                epoch = part.leader_epoch if response.API_VERSION >= 9 else NO_EPOCH  # KIP-320
                found[topic.name, part.partition_index] = Leadership(
                    part.leader_id, epoch, topic_id
                )
        return found

    def edges(self, leader: int, latest: Mapping[Partition, bool]) -> Future[Answers]:
        """Each partition's first `offset`, or where asked the one after its last committed."""
        topic_type = ListOffsetsRequest.ListOffsetsTopic
        parts = {
            partition: topic_type.ListOffsetsPartition(
                partition_index=partition[1],
                timestamp=OffsetSpec.LATEST if end else OffsetSpec.EARLIEST,
            )
            for partition, end in latest.items()
        }
        request = ListOffsetsRequest(
            replica_id=-1,
            isolation_level=IsolationLevel.READ_COMMITTED,
            topics=[topic_type(name=name, partitions=own) for name, own in _by_topic(parts)],
            min_version=2,
        )

        async def ask() -> Answers:
            topics = (await self._send(leader, request)).topics
            return {(t.name, part.partition_index): part for t in topics for part in t.partitions}

        return self._start(ask)

    def fetch(
        self, leader: int, wanted: list[PartitionFetch], wait_seconds: float
    ) -> Future[Answers]:
        """Committed batches. Those first in `wanted` are served first, however large they are."""
        topic_type = FetchRequest.FetchTopic
        parts = {
            want.partition: topic_type.FetchPartition(
                partition=want.partition[1],
                current_leader_epoch=want.leadership.epoch,
                fetch_offset=want.offset,
                last_fetched_epoch=want.epoch,
                partition_max_bytes=BATCH_BYTES // 2,
            )
            for want in wanted
        }
        ids = {w.partition[0]: UUID(w.leadership.topic_id) for w in wanted if w.leadership.topic_id}
        names = {topic_id: name for name, topic_id in ids.items()}
        topics = [
            topic_type(topic=n, topic_id=ids.get(n), partitions=p) for n, p in _by_topic(parts)
        ]
        request = FetchRequest(
            max_wait_ms=int(1000 * wait_seconds),
            min_bytes=1,
            max_bytes=2 * BATCH_BYTES,
            isolation_level=IsolationLevel.READ_COMMITTED,
            topics=topics,
            min_version=4,
            max_version=13 if len(ids) == len(topics) else 12,  # 13 asks by id in place of name
        )

        async def ask() -> Answers:
            response = await self._send(leader, request)
            check(response.error_code)
            return {
                (topic.topic or names[topic.topic_id], part.partition_index): part
                for topic in response.responses
                for part in topic.partitions
            }

        return self._start(ask)

    def commit(self, group: str, offsets: Mapping[Partition, int]) -> Future[None]:
        """On a connection of its own, so that a slow coordinator delays no fetch."""
        topic_type = OffsetCommitRequest.OffsetCommitRequestTopic
        parts = {
            partition: topic_type.OffsetCommitRequestPartition(
                partition_index=partition[1], committed_offset=offset, committed_metadata=""
            )
            for partition, offset in offsets.items()
        }
        topics = [topic_type(name=name, partitions=own) for name, own in _by_topic(parts)]

        async def ask() -> None:
            question = FindCoordinatorRequest(key=group, max_version=3)
            found = await self._send(self._informants[0], question)
            coordinator = self._known.add_coordinator(found, CoordinatorType.GROUP, group)
            request = OffsetCommitRequest(group_id=group, topics=topics, max_version=8)
            for topic in (await self._send(coordinator, request)).topics:
                for part in topic.partitions:
                    check(part.error_code)

        return self._start(ask)

    async def _send(self, node: int | str, request: Any) -> Any:
        if (broker := self._known.broker_metadata(node)) is None:
            raise UnavailableError(f"broker {node} is not in the cluster now")
        try:
            connection = self._connections.get_connection(node, refresh_metadata_on_err=False)
            return await connection.send_request(request)
        except Exception as error:
            raise UnavailableError(f"{broker.host}:{broker.port}: {explain(error)}") from None

    def _start(self, ask: Callable[[], Coroutine[Any, Any, Result]]) -> Future[Result]:
        answer: Future[Result] = Future()

        async def settle() -> None:
            try:
                answer.set_result(await ask())
            except Exception as error:
                answer.set_exception(error)

        self._connections.call_soon(settle)
        return answer


def _by_topic(parts: Mapping[Partition, Any]) -> Iterable[tuple[str, list[Any]]]:
    grouped = defaultdict(list)
    for (topic, _), part in parts.items():
        grouped[topic].append(part)
    return grouped.items()
