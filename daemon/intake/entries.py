"""What a reader hands on: one would-be record, and where it came from."""

import json
import logging
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

from pydantic_core import from_json

log = logging.getLogger(__name__)

MEGABYTE = 1 << 20
MAX_RECORD_BYTES = 16 * MEGABYTE
MAX_BODY_BYTES = 64 * MEGABYTE
MAX_DOCUMENT_BYTES = 256 * MEGABYTE  # of a format that must be held whole to be read
MAX_DEPTH = 64
MAX_COLUMNS = 2000

BATCH_RECORDS = 4096
BATCH_BYTES = 8 * MEGABYTE

TOO_LARGE = f"the record is larger than the limit of {MAX_RECORD_BYTES // MEGABYTE} MB"
TOO_DEEP = f"the record is nested deeper than the limit of {MAX_DEPTH} levels"
ENCODING_HINT = "name the encoding with --encoding, such as cp1252 or utf-16"

_PUNCTUATION = re.compile(r"[^\w.]|_")


@dataclass(slots=True)
class Entry:
    KEPT: ClassVar = ("fault", "deletes", "timestamp", "partition", "within")  # with a rejection

    origin: str
    content: Any = None
    raw: str | bytes | None = None  # as it was sent, if it was sent as JSON
    fault: str | None = None  # why it could not be read
    size: int = 0
    key: bytes | None = None  # the Kafka key, where it is the id
    timestamp: float | None = None  # Kafka's, in seconds
    deletes: bool = False
    partition: int | None = None
    within: str | None = None  # the name of the product or feed that a response listed it under


class UnsettledError(ValueError):
    """A value that an option would make readable, so its record waits among the rejections."""


@dataclass(frozen=True)
class Lookout:
    """What a reader is asked to look for, and where it leaves its remarks."""

    known: Collection[str]  # folded column names
    encoding: str | None = None
    limit: float = math.inf  # bytes, also once unpacked
    note: Callable[[str], None] = log.warning


def from_text(origin: str, raw: str | bytes) -> Entry:
    """The entry for one JSON value."""
    if len(raw) > MAX_RECORD_BYTES:
        return Entry(origin, raw=raw[:1000], fault=TOO_LARGE)
    try:
        return Entry(origin, from_json(raw, cache_strings="keys"), raw, None, len(raw))
    except (ValueError, TypeError) as error:
        return Entry(origin, raw=raw, fault=_why_not_json(raw, error), size=len(raw))


def _why_not_json(raw: str | bytes, error: Exception) -> str:
    if isinstance(error, TypeError):  # text with bytes in it that could not be decoded
        return f"not text in the expected encoding: {ENCODING_HINT}"
    if raw[:1] == b"\0":
        return "not JSON: it starts like Avro or Protobuf with a schema id, as only Kafka sends"
    return TOO_DEEP if "recursion limit" in str(error) else f"not JSON: {error}"


def payload_of(entry: Entry) -> str | bytes | None:
    """The entry as a rejection keeps it: text if it is text, and else the bytes."""
    raw = entry.raw
    if raw is None and not entry.deletes:
        try:
            raw = json.dumps(entry.content, ensure_ascii=False, default=str, skipkeys=True)
        except (ValueError, RecursionError):
            return None
    if raw and len(raw) > MAX_RECORD_BYTES:
        raw = raw[:1000]
    if isinstance(raw, str):
        raw = raw.encode("utf-8", "backslashreplace")
    try:
        return raw if raw is None or b"\0" in raw else raw.decode()
    except UnicodeDecodeError:
        return raw


def batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Few and small enough for one short transaction."""
    batch, size = [], 0
    for entry in entries:
        batch.append(entry)
        size += entry.size
        if len(batch) == BATCH_RECORDS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@lru_cache(4096)
def fold_name(column: str) -> str:
    """`Review Text`, `review_text` and `reviewText` are one name."""
    return _PUNCTUATION.sub("", column).casefold()
