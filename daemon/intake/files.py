"""Files, request bodies and Python's records: each is judged whole, then takes the one path."""

import io
import json
import math
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, cast

from xxhash import xxh32_hexdigest

from topicloom.daemon.fields import FIELDS, check_fields
from topicloom.daemon.intake.admission import Intake
from topicloom.daemon.intake.columns import NO_PLAN, known_names
from topicloom.daemon.intake.entries import MAX_BODY_BYTES, MEGABYTE, Entry, Lookout, batches
from topicloom.daemon.intake.folders import files_in, read_documents
from topicloom.daemon.intake.frames import rows_of
from topicloom.daemon.intake.judging import Judge
from topicloom.daemon.intake.reports import IntakeTally, SourceReport
from topicloom.daemon.intake.rules import Rules, Source, Surveyed
from topicloom.daemon.intake.sheets import Sheet
from topicloom.daemon.intake.tables import Table, open_source, read_table
from topicloom.daemon.intake.writer import Writer
from topicloom.daemon.progress import progress_bar
from topicloom.daemon.settings import Settings
from topicloom.errors import TopicloomError, UsageError
from topicloom.knowledge import records, rejections
from topicloom.knowledge.arrivals import record_at, tune_for_inserts
from topicloom.knowledge.database import Database, Row

COLUMNS_SHOWN = 50
RECORDS_SHOWN = 5
_REPLAYED_BYTES = 32 * MEGABYTE  # if judging a file reads more, storing it reads it anew


@dataclass
class Ingestion:
    """One command, request or call, which may read several files."""

    db: Database
    settings: Settings
    kind: str
    rules: Rules
    replace: bool
    dry_run: bool = False

    def __post_init__(self) -> None:
        check_fields(self.kind, self.rules.fields)
        self._tally = IntakeTally()
        self._lookout = Lookout(known_names(self.kind, self.rules.fields), note=self._tally.note)
        self._mapping: dict[str, dict[str, None]] = {}
        self._unused: dict[str, None] = {}
        self._first_records: list[Row] = []
        self._found_for: dict[tuple[object, ...], Surveyed] = {}  # by a file's columns
        self._earlier_rejections = rejections.newest_rejection(self.db)

    def read_files(self, paths: Sequence[Path], encoding: str | None) -> SourceReport:
        """All are judged before any is stored."""
        lookout = replace(self._lookout, encoding=encoding)
        files: list[Path] = []
        folders: list[tuple[Path, list[Path]]] = []
        for path in paths:
            if path != Path("-") and not path.exists():
                raise TopicloomError(f"there is no file {path}")
            tables, documents = files_in(path, self._tally.note) if path.is_dir() else ([path], [])
            files += tables
            folders += [(path, documents)] if documents else []
        with ExitStack() as still_open:
            stores = [
                self._judge_file(path, lookout, still_open, len(files) == 1) for path in files
            ]
            for folder, documents in folders:
                source = Source.of_file(str(folder).encode("utf-8", "replace").decode())
                entries = read_documents(folder, documents, encoding)
                stores.append(partial(self._store, source, self.rules, Surveyed(), entries))
            for store in stores:
                store()
        return self._report()

    def read_body(self, body: bytes, encoding: str | None, file: str | None) -> SourceReport:
        """The same request again has the same origin, and so adds no rejections."""
        if len(body) > MAX_BODY_BYTES:
            raise UsageError(f"the request is larger than {MAX_BODY_BYTES // MEGABYTE} MB")
        mark = xxh32_hexdigest(body + ascii(self.rules).encode())
        source = Source(f"file {file}") if file else Source.of_request(mark)
        lookout = replace(self._lookout, encoding=encoding, limit=MAX_BODY_BYTES)
        try:
            return self._read_once(source, read_table(io.BytesIO(body), source.name, lookout), True)
        except TopicloomError as error:
            raise UsageError(source.worded(str(error))) from None

    def read_records(self, given: object) -> SourceReport:
        """Dictionaries, or a data frame."""
        source = Source.of_call(secrets.token_hex(4))
        rows = enumerate(rows_of(given), 1)
        entries = (Entry(f"{source.name}, item {number}", row) for number, row in rows)
        return self._read_once(source, Table(entries, has_header=False), is_saved=False)

    def _read_once(self, source: Source, table: Table, is_saved: bool) -> SourceReport:
        replay = _Replay(table.entries, math.inf)
        rules, found = self._judge(source, table._replace(entries=iter(replay)), is_saved)
        self._store(source, rules, found, replay.again() or ())
        report = self._report()
        if "notes" in report:
            report["notes"] = list(map(source.worded, report["notes"]))
        if report["rejected"] and not self.dry_run:
            report["origin"] = source.name
        return report

    def _judge_file(
        self, path: Path, lookout: Lookout, still_open: ExitStack, alone: bool
    ) -> Callable[[], None]:
        """Returns what stores it. One file among many is closed meanwhile, unless it is a pipe."""
        opening: Callable[[], AbstractContextManager[tuple[str, IO[bytes]]]]
        opening = partial(open_source, path)
        if alone or not path.is_file():
            opened = still_open.enter_context(opening())
            opening = lambda: nullcontext(opened)  # noqa: E731
        with opening() as (name, file):
            source, size = Source.of_file(name), file.seek(0, io.SEEK_END)
            table = read_table(file, name, lookout)
            replay = _Replay(table.entries, math.inf if table.in_memory else _REPLAYED_BYTES)
            rules, found = self._judge(source, table._replace(entries=iter(replay)), True)
        kept = replay.again() if alone else None

        def store() -> None:
            with opening() as (name, file), progress_bar(name, size) as advance:
                entries = kept or read_table(file, name, lookout).entries
                self._store(source, rules, found, entries, _following(file, advance))

        return store

    def _judge(self, source: Source, table: Table, is_saved: bool) -> tuple[Rules, Surveyed]:
        """Files with the same columns, such as the parts of one export, get the same mapping."""
        rules, rest = replace(self.rules, from_cells=table.has_header), batches(table.entries)
        sample = next(rest, [])
        shape = next((tuple(e.content) for e in sample if isinstance(e.content, dict)), ())
        find_items = not records.has_objects(self.db)
        judge = Judge(
            self.kind, rules, source.name, self._tally, find_items, source.is_file, is_saved
        )
        earlier = self._found_for.get(shape, Surveyed())
        judge.earlier_scale = earlier.rating_scale
        self._found_for[shape] = judge.judge(sample, rest, Surveyed(earlier.paths))
        return rules, self._found_for[shape]

    def _store(
        self,
        source: Source,
        rules: Rules,
        found: Surveyed,
        entries: Iterable[Entry],
        progress: Callable[[], None] = lambda: None,
    ) -> None:
        intake = Intake(
            self.kind, source, rules, found, self.settings, replace=self.replace, tally=self._tally
        )
        tune_for_inserts(self.db)
        write = partial(self._show if self.dry_run else self._write, intake)
        try:
            with Writer() as writer:
                for batch in batches(entries):
                    writer.submit(partial(write, sheet := intake.check(batch)))
                    if not source.is_file:  # a caller's generator may itself use the connection
                        writer.wait()
                    self._note_columns(intake, sheet)
                    progress()
        except TopicloomError as error:
            if stored := self._tally.counts["stored"]:
                raise TopicloomError(
                    f"{error}. {stored} records were stored before this."
                ) from None
            raise

    def _write(self, intake: Intake, sheet: Sheet) -> None:
        with self.db.transaction():
            if self._earlier_rejections:
                intake.clear_mended(self.db, sheet, self._earlier_rejections)
            intake.store(self.db, sheet, time.time())

    def _show(self, intake: Intake, sheet: Sheet) -> None:
        for row, entry in enumerate(sheet.entries):
            if error := sheet.faults.get(row):
                self._tally.reject(entry.origin, intake.reason(error))
                continue
            self._tally.counts["usable"] += 1
            if len(self._first_records) < RECORDS_SHOWN:
                self._first_records.append(_as_shown(self.kind, record_at(sheet.columns, row)))

    def _note_columns(self, intake: Intake, sheet: Sheet) -> None:
        for plan, content in dict(zip(sheet.plans, sheet.contents, strict=True)).items():
            if plan is NO_PLAN:
                continue
            mapped = intake.validator.columns_of(plan)
            for field, column in mapped.items():
                self._mapping.setdefault(field, {})[column] = None
            heads = [path[0] for path in intake.validator.found.paths.values() if path]
            unused = dict.fromkeys(sorted(content.keys() - {*heads, *mapped.values()}))
            if self.kind == "objects" and intake.rules.from_cells and "attributes" not in mapped:
                self._mapping["attributes"] = unused
            elif len(self._unused) < COLUMNS_SHOWN:
                self._unused |= unused

    def _report(self) -> SourceReport:
        used = [f"{field}={c}" for field in FIELDS[self.kind] for c in self._mapping.get(field, ())]
        unused = list(self._unused)[:COLUMNS_SHOWN]
        report = cast(
            SourceReport, self._tally.report() | {"mapping": used, "unused_columns": unused}
        )
        if self.dry_run:
            report["usable"] = self._tally.counts["usable"]
            report["first_records"] = self._first_records
        return report


class _Replay:
    """Entries that can be read a second time, unless the first reading went past a size."""

    def __init__(self, entries: Iterator[Entry], room: float) -> None:
        self._entries, self._room = entries, room
        self._read: list[Entry] = []

    def __iter__(self) -> Iterator[Entry]:
        for entry in self._entries:
            self._room -= entry.size
            if self._room > 0:
                self._read.append(entry)
            else:
                self._read.clear()
            yield entry

    def again(self) -> Iterator[Entry] | None:
        return chain(self._read, self._entries) if self._room > 0 else None


def _as_shown(kind: str, record: Row) -> Row:
    nested = ("attributes", "tokens")
    return {
        field: json.loads(record[field]) if field in nested else record[field]
        for field in FIELDS[kind]
        if field in record
    }


def _following(file: IO[bytes], advance: Callable[[float], None]) -> Callable[[], None]:
    shown = 0

    def progress() -> None:
        nonlocal shown
        advance(file.tell() - shown)
        shown = file.tell()

    return progress
