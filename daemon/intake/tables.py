"""Tables as people save them: CSV, TSV, xlsx, JSON lines or a JSON array, gzipped or not."""

import gzip
import io
import json
import math
import re
import sys
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, count, repeat
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from topicloom.daemon.intake.entries import (
    ENCODING_HINT,
    MAX_RECORD_BYTES,
    MEGABYTE,
    TOO_DEEP,
    TOO_LARGE,
    Entry,
    fold_name,
    from_text,
)
from topicloom.daemon.intake.grids import read_delimited, read_workbook
from topicloom.errors import TopicloomError, UsageError
from topicloom.knowledge.database import Row

_OTHER_FORMATS = (b"\xd0\xcf\x11\xe0", b"PAR1", b"Obj\x01", b"%PDF")  # xls, Parquet, Avro
_BETWEEN_VALUES = re.compile(r"[\s,]*")


class Table(NamedTuple):
    entries: Iterator[Entry]
    has_header: bool  # so every entry has the same columns, and every cell is text


def read_rows(
    source: Path | bytes, columns: Collection[str] = (), *, encoding: str | None = None
) -> list[Row]:
    """A whole small table; a row that cannot be read is an error. `-` is standard input.

    `columns` are the names that the caller looks for. They help to find the header, and come
    back spelled as given. Cells of CSV and xlsx are text, and "" when empty.
    """
    spelled = {fold_name(column): column for column in columns}
    rows: list[Row] = []
    with open_source(source) as (name, file):
        for entry in read_table(file, name, spelled, encoding).entries:
            if entry.fault or not isinstance(entry.content, dict):
                raise TopicloomError(f"{entry.origin}: {entry.fault or 'not a JSON object'}")
            rows.append({spelled.get(fold_name(k), str(k)): v for k, v in entry.content.items()})
    return rows


@contextmanager
def open_source(source: Path | bytes) -> Iterator[tuple[str, IO[bytes]]]:
    if isinstance(source, bytes):
        yield "the input", io.BytesIO(source)
    elif source == Path("-"):
        yield "standard input", sys.stdin.buffer
    else:
        with source.open("rb") as file:
            yield str(source).encode("utf-8", "replace").decode(), file


def read_table(
    file: IO[bytes],
    name: str,
    known: Collection[str],
    encoding: str | None = None,
    limit: float = math.inf,
) -> Table:
    """The name's ending, or else the content, tells the format.

    `known` are folded column names, and `limit` bounds the bytes, also once unpacked.
    """
    stream = _buffered(file, name, limit)
    if stream.peek(2).startswith(b"\x1f\x8b"):
        stream = _buffered(cast(IO[bytes], gzip.GzipFile(fileobj=stream)), name, limit)
    if stream.peek(4).startswith(b"PK\x03\x04"):
        return Table(read_workbook(io.BytesIO(stream.read()), name, known, limit), has_header=True)
    if stream.peek(4).startswith(_OTHER_FORMATS):
        raise TopicloomError(f"{name} is in a format that is not read: save it as xlsx or CSV")
    try:
        text = io.TextIOWrapper(stream, encoding or "utf-8", "surrogateescape")
    except LookupError:
        raise UsageError(f"{encoding!r} is not an encoding: {ENCODING_HINT}") from None
    line = _read_line(text, name).removeprefix("\ufeff")
    blank = 0
    while line.isspace():
        line, blank = _read_line(text, name), blank + 1
    first, head = line.strip(), chain(repeat("\n", blank), [line])
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if ("\0" in first[:100] and suffix not in (".jsonl", ".ndjson")) or first[:1] == "\udcff":
        raise _not_text(name, text)
    if suffix in (".csv", ".tsv") or (
        suffix not in (".json", ".jsonl", ".ndjson") and not first.startswith(("[", "{"))
    ):
        lines = _decoded(_lines(head, text, name), name, text)
        return Table(read_delimited(lines, name, known), has_header=True)
    one_a_line = suffix in (".jsonl", ".ndjson") and first not in ("[", "{")
    if not one_a_line and (first.startswith("[") or first.endswith(("{", "[", ","))):
        entries = _json_values(line.lstrip(), text, name)
    else:
        numbered = enumerate(_lines(head, text, name), 1)
        entries = (
            from_text(f"{name}, line {number}", line.lstrip("\ufeff").rstrip("\n"))
            for number, line in numbered
            if not line.isspace()
        )
    return Table(_unwrapped(entries, known), has_header=False)


class _Source(io.RawIOBase):
    """Names the file when it is damaged, and leaves closing it to whoever opened it."""

    def __init__(self, file: IO[bytes], name: str, limit: float) -> None:
        self._file, self._name, self._limit, self._read = file, name, limit, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            chunk = self._file.read(len(buffer))
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise TopicloomError(f"{self._name} is damaged or cut short: {error}") from None
        self._read += len(chunk)
        if self._read > self._limit:
            raise TopicloomError(f"{self._name} is larger than {self._limit / MEGABYTE:.0f} MB")
        buffer[: len(chunk)] = chunk
        return len(chunk)


def _buffered(file: IO[bytes], name: str, limit: float) -> io.BufferedReader:
    return io.BufferedReader(_Source(file, name, limit), MEGABYTE)


def _not_text(place: str, text: io.TextIOWrapper) -> TopicloomError:
    return TopicloomError(f"{place} is not {text.encoding} text: {ENCODING_HINT}")


def _read_line(text: io.TextIOWrapper, name: str) -> str:
    try:
        return text.readline(MAX_RECORD_BYTES + 2)
    except UnicodeError:
        raise _not_text(name, text) from None


def _lines(head: Iterable[str], text: io.TextIOWrapper, name: str) -> Iterator[str]:
    """A line past the limit is cut just beyond it, and its rest is passed over."""
    for line in chain(filter(None, head), iter(lambda: _read_line(text, name), "")):
        yield line
        while len(line) > MAX_RECORD_BYTES and not line.endswith("\n"):
            line = _read_line(text, name)


def _decoded(lines: Iterator[str], name: str, text: io.TextIOWrapper) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        try:
            line.encode()
        except UnicodeEncodeError:
            raise _not_text(f"{name}, line {number},", text) from None
        yield line


def _json_values(first: str, text: io.TextIOWrapper, name: str) -> Iterator[Entry]:
    """The items of an array, or values one after another, without holding the whole file."""
    in_array = first.startswith("[")
    buffer, position, decoder = first[in_array:], 0, json.JSONDecoder()
    for number in count(1):
        origin = f"{name}, item {number}"
        while True:
            position = cast(re.Match[str], _BETWEEN_VALUES.match(buffer, position)).end()
            if buffer.startswith("]" if in_array else "[", position):
                in_array, position = not in_array, position + 1
                continue
            try:
                _, end = decoder.raw_decode(buffer, position)
                break
            except RecursionError:
                raise TopicloomError(f"{origin}: {TOO_DEEP}") from None
            except ValueError as error:
                if len(buffer) - position > MAX_RECORD_BYTES:
                    raise TopicloomError(f"{origin} is not JSON, or {TOO_LARGE}") from None
                if more := text.read(MEGABYTE):
                    buffer, position = buffer[position:] + more, 0
                elif position == len(buffer) and not in_array:
                    return
                else:
                    cause = getattr(error, "msg", error)
                    near = buffer[getattr(error, "pos", position) :][:40]
                    where = f"at {near!r}" if near else "where the file ends"
                    raise TopicloomError(f"{origin} is not JSON: {cause} {where}") from None
        yield from_text(origin, buffer[position:end])
        position = end


def _unwrapped(entries: Iterator[Entry], known: Collection[str]) -> Iterator[Entry]:
    """An object such as `{"status": "ok", "articles": [...]}` stands for the records in it."""
    for entry in entries:
        if wrapped := isinstance(entry.content, dict) and _records_in(entry.content, known):
            for number, item in enumerate(wrapped, 1):
                yield Entry(
                    f"{entry.origin}, record {number}", item, size=entry.size // len(wrapped)
                )
        else:
            yield entry


def _records_in(content: Row, known: Collection[str]) -> list[Any]:
    lists = [v for v in content.values() if type(v) is list and v and type(v[0]) is dict]
    if len(lists) != 1 or any(
        v is not lists[0] and fold_name(k) in known for k, v in content.items()
    ):
        return []
    return lists[0] if sum(fold_name(name) in known for name in lists[0][0]) >= 2 else []
