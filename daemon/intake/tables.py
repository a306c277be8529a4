"""Files as people and programs save them. The name's ending, or else the content, tells which."""

import gzip
import io
import json
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count, islice, repeat
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from pydantic_core import from_json

from topicloom.daemon.intake.entries import (
    ENCODING_HINT,
    MAX_DOCUMENT_BYTES,
    MAX_RECORD_BYTES,
    MEGABYTE,
    TOO_DEEP,
    TOO_LARGE,
    Entry,
    Lookout,
    fold_name,
    from_text,
)
from topicloom.daemon.intake.feeds import read_feed
from topicloom.daemon.intake.frames import read_arrow
from topicloom.daemon.intake.grids import read_delimited
from topicloom.daemon.intake.responses import records_in
from topicloom.daemon.intake.workbooks import read_workbook
from topicloom.errors import TopicloomError, UsageError
from topicloom.knowledge.database import Row

_OTHER_FORMATS = (b"\xd0\xcf\x11\xe0", b"Obj\x01", b"%PDF", b"SQLite format")  # xls, Avro
_XML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:\?xml|rss|feed|rdf:)")
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_LINES_SEEN = 5  # to tell JSON lines by


class Table(NamedTuple):
    entries: Iterator[Entry]
    has_header: bool  # so every entry has the same columns
    in_memory: bool = False  # so keeping its entries costs less than reading it again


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
        for entry in read_table(file, name, Lookout(spelled, encoding)).entries:
            if entry.fault or not isinstance(entry.content, dict):
                raise TopicloomError(f"{entry.origin}: {entry.fault or 'not a JSON object'}")
            rows.append({spelled.get(fold_name(k), str(k)): v for k, v in entry.content.items()})
    return rows


@contextmanager
def open_source(source: Path | bytes) -> Iterator[tuple[str, IO[bytes]]]:
    """Its name, and a file that can be read more than once: a pipe is copied first."""
    if isinstance(source, bytes):
        yield "the input", io.BytesIO(source)
    elif source == Path("-"):
        with _copy_of(sys.stdin.buffer) as copy:
            yield "standard input", copy
    else:
        with source.open("rb") as file, file if file.seekable() else _copy_of(file) as copy:
            yield str(source).encode("utf-8", "replace").decode(), copy


@contextmanager
def _copy_of(pipe: IO[bytes]) -> Iterator[IO[bytes]]:
    with tempfile.SpooledTemporaryFile(64 * MEGABYTE) as copy:
        shutil.copyfileobj(pipe, copy, MEGABYTE)
        yield copy


def read_table(file: IO[bytes], name: str, lookout: Lookout) -> Table:
    """From the start of the file."""
    stream, packed = _unpacked(file, name, lookout.limit)
    start, suffix = stream.peek(100), Path(name.lower().removesuffix(".gz")).suffix
    if start.startswith((b"PAR1", b"ARROW1")):
        whole = io.BytesIO(_whole(stream, name)) if packed else file
        return Table(read_arrow(whole, name, lookout), has_header=True)
    if start.startswith(b"PK\x03\x04"):
        return Table(read_workbook(_whole(stream, name), name, lookout), True, in_memory=True)
    if _XML.match(start) or (start and suffix in (".xml", ".rss", ".atom")):
        return Table(read_feed(_whole(stream, name), name, lookout), False, in_memory=True)
    if start.startswith(_OTHER_FORMATS):
        raise TopicloomError(f"{name} is in a format that is not read: save it as xlsx or CSV")
    text = _as_text(stream, lookout)
    line, blank = _read_line(text, name).removeprefix("\ufeff"), 0
    while line.isspace():
        line, blank = _read_line(text, name), blank + 1
    if ("\0" in line[:100] and suffix not in (".jsonl", ".ndjson")) or line[:1] == "\udcff":
        raise _not_text(name, text)
    lines = _lines([line], text, name)
    head = list(islice(lines, _LINES_SEEN))
    lines = chain(repeat("\n", blank), head, lines)
    layout = _layout(head, suffix)
    if layout == "cells":
        return Table(read_delimited(_decoded(lines, name, text), name, lookout), has_header=True)
    if layout == "lines":
        entries: Iterator[Entry] = (
            from_text(f"{name}, line {number}", line.lstrip("\ufeff").rstrip("\n"))
            for number, line in enumerate(lines, 1)
            if not line.isspace()
        )
    else:
        entries = _json_document(file, name, lookout)
    return Table(records_in(entries, lookout.known), has_header=False)


def _layout(head: list[str], suffix: str) -> str:
    """Whether text that starts so is `cells`, JSON `lines`, or other JSON: a `document`."""
    first, *later = [line.strip() for line in head] or [""]
    is_json = suffix in (".json", ".jsonl", ".ndjson")
    if suffix in (".csv", ".tsv"):
        return "cells"
    whole_objects = [line for line in head[1:] if line[:1] + line.rstrip()[-1:] == "{}"]
    if suffix in (".jsonl", ".ndjson") and first not in ("[", "{"):
        return "lines"
    if 2 * len(whole_objects) >= sum(map(bool, later)) > 0 and not first.endswith(("{", "[")):
        return "lines"  # whatever the first line is
    if first.startswith("[") or (
        first.startswith("{") and len(first) > MAX_RECORD_BYTES and not any(later)
    ):
        return "document"
    if first.endswith(("{", "[", ",")) and (is_json or first.startswith("{")):
        return "document"
    return "lines" if is_json or first.startswith("{") else "cells"


def _unpacked(file: IO[bytes], name: str, limit: float) -> tuple[io.BufferedReader, bool]:
    """Also whether it was gzipped."""
    file.seek(0)
    stream = _buffered(file, name, limit)
    if not stream.peek(2).startswith(b"\x1f\x8b"):
        return stream, False
    return _buffered(cast(IO[bytes], gzip.GzipFile(fileobj=stream)), name, limit), True


def _whole(stream: io.BufferedReader, name: str) -> bytes:
    if len(content := stream.read(MAX_DOCUMENT_BYTES + 1)) > MAX_DOCUMENT_BYTES:
        raise TopicloomError(
            f"{name} is larger than {MAX_DOCUMENT_BYTES // MEGABYTE} MB, the limit for its "
            "format: split it, or save it as CSV or JSON lines"
        )
    return content


def _as_text(stream: io.BufferedReader, lookout: Lookout) -> io.TextIOWrapper:
    try:
        return io.TextIOWrapper(stream, lookout.encoding or "utf-8", "surrogateescape")
    except LookupError:
        raise UsageError(f"{lookout.encoding!r} is not an encoding: {ENCODING_HINT}") from None


class _Source(io.RawIOBase):
    """Names the file when it is damaged, and leaves closing it to whoever opened it."""

    def __init__(self, file: IO[bytes], name: str, limit: float) -> None:
        self._file, self._name, self._limit, self._read = file, name, limit, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            chunk = self._file.read(min(len(buffer), MEGABYTE))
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


def _read(text: io.TextIOWrapper, name: str, characters: int) -> str:
    try:
        return text.read(characters)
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


def _json_document(file: IO[bytes], name: str, lookout: Lookout) -> Iterator[Entry]:
    """The items of an array, or values one after another, without holding the whole file."""
    text = _as_text(_unpacked(file, name, lookout.limit)[0], lookout)
    buffer = _read(text, name, MEGABYTE).removeprefix("\ufeff").lstrip()
    in_array = buffer.startswith("[")
    position, decoder = int(in_array), json.JSONDecoder()
    for number in count(1):
        origin = f"{name}, item {number}"
        while True:
            position = cast(re.Match[str], _BETWEEN_VALUES.match(buffer, position)).end()
            if buffer.startswith("]" if in_array else "[", position):
                in_array, position = not in_array, position + 1
                continue
            try:
                value, end = decoder.raw_decode(buffer, position)
                break
            except RecursionError:
                raise TopicloomError(f"{origin}: {TOO_DEEP}") from None
            except ValueError as error:
                if len(buffer) - position > MAX_RECORD_BYTES:
                    if number == 1 and not in_array:  # a response or a data frame
                        whole = buffer + _read(text, name, MAX_DOCUMENT_BYTES - len(buffer))
                        with suppress(ValueError, TypeError):
                            yield Entry(origin, from_json(whole), size=len(whole))
                            return
                    raise TopicloomError(f"{origin} is not JSON, or {TOO_LARGE}") from None
                if more := _read(text, name, max(MEGABYTE, len(buffer) - position)):
                    buffer, position = buffer[position:] + more, 0
                elif position == len(buffer) and not in_array:
                    return
                else:
                    cause = getattr(error, "msg", error)
                    near = buffer[getattr(error, "pos", position) :][:40]
                    where = f"at {near!r}" if near else "where the file ends"
                    raise TopicloomError(f"{origin} is not JSON: {cause} {where}") from None
        raw = buffer[position:end]
        whole_response = number == 1 and not in_array and len(raw) > MAX_RECORD_BYTES
        yield Entry(origin, value, size=len(raw)) if whole_response else from_text(origin, raw)
        position = end
