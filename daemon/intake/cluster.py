"""The connections to Kafka. No call here outlasts its time limit or a request to stop."""

import logging
import ssl
import threading
import time
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from kafka import KafkaAdminClient, KafkaConsumer, OffsetAndMetadata, TopicPartition, errors
from kafka.net.compat import KafkaNetClient
from xxhash import xxh3_64_digest

from topicloom.daemon.intake.entries import BATCH_BYTES, BATCH_RECORDS, MEGABYTE
from topicloom.daemon.settings.kafka import KafkaSettings
from topicloom.errors import TopicloomError
from topicloom.knowledge.offsets import Landmark, Partition

log = logging.getLogger(__name__)

ANSWER_SECONDS = 10.0

CONSUMER_OPTIONS = {
    "enable_auto_commit": False,
    "auto_offset_reset": "none",  # the other policies skip records in silence
    "isolation_level": "read_committed",
    "allow_auto_create_topics": False,
    "metrics_enabled": False,
    "max_poll_records": BATCH_RECORDS,
    "max_partition_fetch_bytes": BATCH_BYTES // 2,
    "fetch_max_bytes": BATCH_BYTES * 2,
    "fetch_max_wait_ms": 200,
    "receive_message_max_bytes": 256 * MEGABYTE,  # some brokers send more than they are asked for
}
# A topic that this user may not see is refused whether or not it exists.
_ABSENT = (errors.UnknownTopicOrPartitionError, errors.TopicAuthorizationFailedError)

Result = TypeVar("Result")


class _LastComplaint(logging.Handler):
    """kafka-python raises a bare timeout, and only logs why it could not connect."""

    text = ""

    def emit(self, record: logging.LogRecord) -> None:
        if "not ready" not in record.msg and "Bootstrap failed" not in record.msg:
            self.text = record.getMessage().partition(" (backoff")[0]


_complaints = _LastComplaint()


def client_options(settings: KafkaSettings) -> dict[str, Any]:
    options: dict[str, Any] = {
        "bootstrap_servers": settings.addresses,
        "client_id": "topicloom",
        "security_protocol": settings.security_protocol,
    }
    if settings.api_version:
        options["api_version"] = tuple(map(int, settings.api_version.split(".")))
    if settings.username and settings.password:
        options["sasl_mechanism"] = settings.sasl_mechanism
        options["sasl_plain_username"] = settings.username.get_secret_value()
        options["sasl_plain_password"] = settings.password.get_secret_value()
    if "SSL" in settings.security_protocol:
        try:
            options["ssl_context"] = context = ssl.create_default_context(cafile=settings.ca_file)
            if settings.cert_file:  # with no password at all, OpenSSL would ask on the terminal
                password = settings.key_password.get_secret_value() if settings.key_password else ""
                context.load_cert_chain(settings.cert_file, settings.key_file, password)
        except OSError as error:
            raise TopicloomError(
                f"kafka.ca_file, cert_file, key_file or key_password is wrong: {error}"
            ) from None
    return options


def landmark_of(message: Any) -> Landmark:
    content = repr((message.timestamp, message.key, message.value))
    return Landmark(message.offset, xxh3_64_digest(content.encode()))


class Cluster:
    def __init__(self, settings: KafkaSettings, stop: threading.Event) -> None:
        self._settings, self._stop = settings, stop
        # A client whose constructor fails is never closed by its owner, and keeps its thread.
        self._clients: list[Any] = []
        self._options = client_options(settings) | {"kafka_client": self._new_client}
        self._assigned: set[Partition] = set()
        self._commit_failed = self._idle = False
        library = logging.getLogger("kafka")
        library.setLevel(logging.WARNING)  # below this it logs its settings, password and all
        library.addHandler(_complaints)
        library.propagate = False

    def connect(self) -> None:
        _complaints.text = ""
        self._admin = self._ask(lambda: KafkaAdminClient(**self._options))
        options = self._options | CONSUMER_OPTIONS | {"group_id": self._settings.group or None}
        self._consumer = self._ask(lambda: KafkaConsumer(**options))

    def close(self) -> None:
        while self._clients:
            self._clients.pop().close()

    def partitions(self, topics: Collection[str]) -> list[Partition]:
        """Of those topics that exist. Asking the consumer would create a mistyped one."""
        found = []
        for topic in self._ask(lambda: self._admin.describe_topics(list(topics))):
            error = errors.for_code(topic["error_code"])
            if error is not errors.NoError and error not in _ABSENT:
                raise error(topic["name"])
            found += [
                TopicPartition(topic["name"], p["partition_index"]) for p in topic["partitions"]
            ]
        return sorted(found)

    def topic_names(self) -> list[str]:
        return [name for name in self._ask(self._admin.list_topics) if not name.startswith("__")]

    def bounds(self, partitions: list[Partition]) -> dict[Partition, range]:
        """The offsets that each holds. An open transaction's are not among them yet."""
        if not partitions:
            return {}
        first = self._ask(lambda: self._consumer.beginning_offsets(partitions))
        ends = self._ask(lambda: self._consumer.end_offsets(partitions))
        return {partition: range(first[partition], ends[partition]) for partition in partitions}

    def messages_at(self, offsets: Mapping[Partition, int]) -> dict[Partition, Landmark]:
        """What is at or after each offset now, by a new consumer that has nothing fetched ahead."""

        def fetch() -> dict[Partition, Landmark]:
            options = CONSUMER_OPTIONS | {"max_partition_fetch_bytes": 1 << 16}
            found = {}
            with KafkaConsumer(**self._options | options) as probe:
                probe.assign(list(offsets))
                for partition, offset in offsets.items():
                    probe.seek(partition, offset)
                while waiting := offsets.keys() - probe.paused():
                    for partition, messages in probe.poll(100).items():
                        found[partition] = landmark_of(messages[0])
                    probe.pause(*(p for p in waiting if probe.position(p) > offsets[p]))
            return found

        if not offsets:
            return {}
        found = self._ask(fetch)
        self._clients.pop()
        return found

    def read_from(self, offsets: Mapping[Partition, int]) -> None:
        self._assigned = set(offsets)
        self._consumer.assign(list(offsets))
        for partition, offset in offsets.items():
            self._consumer.seek(partition, offset)

    def poll(self) -> dict[Partition, list[Any]]:
        """Messages as bytes: a deserializer that raises makes later polls spin for ever."""
        if self._idle:  # some brokers answer an empty fetch at once, and polling then takes a core
            self._stop.wait(0.2)
        polled = dict(self._consumer.poll(10 if self._idle else 200)) if self._assigned else {}
        self._idle = not polled
        return polled

    def last_complaint(self) -> str:
        return _complaints.text or "the client gives no reason"

    def position(self, partition: Partition) -> int:
        """The next offset, also past transaction markers and gaps left by compaction."""
        return int(self._consumer.position(partition, 1000))

    def commit(self, offsets: Mapping[Partition, int]) -> None:
        """Only for lag monitors, so a failure is logged once and stops nothing."""
        if not (self._settings.group and offsets):
            return
        marks = {partition: OffsetAndMetadata(n, "", -1) for partition, n in offsets.items()}
        try:
            self._consumer.commit(marks, timeout_ms=1000)
        except errors.KafkaError as error:
            if not self._commit_failed:
                log.warning("offsets were not committed for lag monitors: %s", error)
            self._commit_failed = True

    def _new_client(self, **options: Any) -> Any:
        self._clients.append(KafkaNetClient(**options))
        return self._clients[-1]

    def _ask(self, question: Callable[[], Result]) -> Result:
        """Several of kafka-python's calls wait for ever on a dead broker; closing ends them."""
        answer: Future[Result] = Future()

        def ask() -> None:
            try:
                answer.set_result(question())
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=ask, name="kafka question", daemon=True).start()
        deadline = time.monotonic() + ANSWER_SECONDS
        while not wait([answer], 0.1).done:
            if self._stop.is_set() or time.monotonic() > deadline:
                raise TopicloomError(
                    f"no answer in {ANSWER_SECONDS:.0f} s ({self.last_complaint()})"
                )
        return answer.result()
