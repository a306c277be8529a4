"""Files and request bodies: what their first records say about the rest, then the one path."""

import io
import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from topicloom.daemon.fields import FIELDS, check_fields
from topicloom.daemon.intake import columns
from topicloom.daemon.intake.admission import Checked, Intake
from topicloom.daemon.intake.dates import is_ambiguous, possible_orders
from topicloom.daemon.intake.entries import MAX_BODY_BYTES, MEGABYTE, Entry, batches
from topicloom.daemon.intake.ratings import STARS, written_rating
from topicloom.daemon.intake.records import Rules, Validator, missing
from topicloom.daemon.intake.reports import FileReport, IntakeTally
from topicloom.daemon.intake.tables import open_source, read_table
from topicloom.daemon.intake.writer import Writer
from topicloom.daemon.progress import progress_bar
from topicloom.daemon.settings import Settings
from topicloom.errors import TopicloomError, UsageError
from topicloom.knowledge import records, rejections
from topicloom.knowledge.database import Database, Row

log = logging.getLogger(__name__)

COLUMNS_SHOWN = 50


class Ingestion:
    """One command or request, which may read several files."""

    def __init__(
        self, db: Database, settings: Settings, kind: str, rules: Rules, *, replace: bool
    ) -> None:
        check_fields(kind, rules.fields)
        self.db, self.settings, self.kind = db, settings, kind
        self.rules, self.replace = rules, replace
        self._tally = IntakeTally()
        self._mapping: dict[str, dict[str, None]] = {}
        self._unused: dict[str, None] = {}

    def report(self) -> FileReport:
        used = [
            f"{field}={column}"
            for field in FIELDS[self.kind]
            for column in self._mapping.get(field, ())
        ]
        unused = list(self._unused)[:COLUMNS_SHOWN]
        return {**self._tally.report(), "mapping": used, "unused_columns": unused}

    def read_files(self, paths: Sequence[Path], encoding: str | None) -> None:
        for path in paths:
            if path != Path("-") and (path.is_dir() or not path.exists()):
                raise TopicloomError(f"there is no file {path}")
        for path in paths:
            size = path.stat().st_size if path.is_file() else None
            with open_source(path) as (name, file), progress_bar(name, size) as advance:
                progress = _following(file, advance) if size else lambda: None
                self._read(file, name, encoding, progress)

    def read_body(self, body: bytes, encoding: str | None) -> None:
        if len(body) > MAX_BODY_BYTES:
            raise UsageError(f"the request is larger than {MAX_BODY_BYTES // MEGABYTE} MB")
        self._read(io.BytesIO(body), "HTTP request", encoding, lambda: None, MAX_BODY_BYTES)

    def _read(
        self,
        file: IO[bytes],
        name: str,
        encoding: str | None,
        progress: Callable[[], None],
        limit: float = math.inf,
    ) -> None:
        known = columns.known_names(self.kind, self.rules.fields)
        table = read_table(file, name, known, encoding, limit)
        rest = batches(table.entries)
        first = next(rest, [])
        rules = self._settle(replace(self.rules, from_cells=table.has_header), name, first)
        intake = Intake(
            self.kind, name, rules, self.settings, replace=self.replace, tally=self._tally
        )
        try:
            self._store(intake, chain([first], rest), progress)
        except TopicloomError as error:
            stored = self._tally.counts["stored"]
            raise TopicloomError(f"{error}. {stored} records were stored before this.") from None

    def _store(
        self, intake: Intake, unchecked: Iterator[list[Entry]], progress: Callable[[], None]
    ) -> None:
        records.tune_for_inserts(self.db)
        seen_before = rejections.has_rejections(self.db, intake.source)

        def write(checked: Checked) -> None:
            with self.db.transaction():
                if seen_before:
                    intake.clear_rejections(self.db, checked)
                intake.store(self.db, checked, time.time())

        with Writer() as writer:
            for batch in unchecked:
                writer.submit(partial(write, intake.check(batch)))
                self._note_columns(intake.validator, batch)
                progress()

    def _note_columns(self, validator: Validator, batch: list[Entry]) -> None:
        shapes = {tuple(e.content): e.content for e in batch if isinstance(e.content, dict)}
        for content in shapes.values():
            plan, _ = validator.plan(content)
            for field, column in plan.fields.items():
                self._mapping.setdefault(field, {})[column] = None
            if (
                self.kind == "objects"
                and validator.rules.from_cells
                and "attributes" not in plan.fields
            ):
                self._mapping["attributes"] = dict.fromkeys(plan.unused)
            elif len(self._unused) < COLUMNS_SHOWN:
                self._unused |= dict.fromkeys(plan.unused)

    def _settle(self, rules: Rules, name: str, sample: list[Entry]) -> Rules:
        """Decide what holds for the whole file, or stop before any of it is stored wrongly."""
        validator = Validator(self.kind, rules, "")
        planned = [
            (entry.origin, *validator.plan(entry.content))
            for entry in sample
            if isinstance(entry.content, dict)
        ]
        if not planned:
            return rules
        given = {field for _, plan, _ in planned for field in plan.fields}
        for field, column in rules.fields.items():
            if column and field not in given:
                absent = f"{name} has no column {column!r}; it has {list(planned[0][2])}"
                if rules.from_cells:
                    raise UsageError(absent)
                log.warning("%s", absent)  # in JSON, a later record may have it
        has_text = self.kind == "objects" or "text" in rules.fields or "text" in given
        if not has_text and (prose := _prose_column(name, planned)):
            rules = replace(rules, fields={**rules.fields, "text": prose})
            given.add("text")
        for group in columns.REQUIRED[self.kind] if rules.from_cells else ():
            if given.isdisjoint(group) and not (rules.domain and "domain" in group):
                reason = missing(group, planned[0][1])
                raise TopicloomError(f"{name} has {reason}, as in --map {group[0]}=COLUMN")

        def values(field: str) -> dict[str, object]:
            return {o: row[plan.fields[field]] for o, plan, row in planned if field in plan.fields}

        if rules.rating_scale is None:
            _check_scale(name, list(values("rating").values()))
        return rules if rules.date_order else _with_date_order(rules, values("published"))


def _following(file: IO[bytes], advance: Callable[[float], None]) -> Callable[[], None]:
    shown = 0

    def progress() -> None:
        nonlocal shown
        advance(file.tell() - shown)
        shown = file.tell()

    return progress


def _prose_column(name: str, planned: list[tuple[str, columns.Plan, Row]]) -> str | None:
    """The column that holds the text, where none has a known name."""
    found = [c for _, plan, row in planned for c in plan.unused if columns.is_prose(row[c])]
    candidates = [c for c in dict.fromkeys(found) if 10 * found.count(c) >= len(planned)]
    if len(candidates) > 1:
        raise TopicloomError(
            f"{name} has long text in {' and '.join(map(repr, candidates))}: "
            "choose with --map text=COLUMN"
        )
    return next(iter(candidates), None)


def _check_scale(name: str, ratings: list[object]) -> None:
    """On a scale of ten, rejecting the high ratings would still store the low ones wrongly."""
    numbers = []
    for rating in ratings:
        with suppress(ValueError):
            numbers.append(written_rating(rating)[0])
    above = sum(number > STARS[1] for number in numbers)
    if above >= 3 and 3 * above > len(numbers):
        raise TopicloomError(
            f"{name} has many ratings above 5: declare the scale, as in --rating-scale 1-10, "
            "or leave them out with --map rating="
        )


def _with_date_order(rules: Rules, dates: dict[str, object]) -> Rules:
    """One date such as 25/03/2025 settles the order for all."""
    texts = {text: origin for origin, text in reversed(dates.items()) if isinstance(text, str)}
    proven = {min(orders) for text in texts if len(orders := possible_orders(text)) == 1}
    if len(proven) == 1:
        return replace(rules, date_order=proven.pop())
    if text := next(filter(is_ambiguous, reversed(texts)), None):
        raise TopicloomError(
            f"{texts[text]}: {text!r} may have the day or the month first; "
            "give --date-order dmy or --date-order mdy"
        )
    return rules
