"""The one path into the store, for Kafka, files, HTTP and Python alike."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from itertools import groupby

from xxhash import xxh3_128_digest

from topicloom.daemon.intake.digests import text_digest
from topicloom.daemon.intake.entries import Entry, payload_of
from topicloom.daemon.intake.languages import UnreadableLanguageError
from topicloom.daemon.intake.records import Validator
from topicloom.daemon.intake.reports import REASONS_SHOWN, IntakeTally
from topicloom.daemon.intake.rules import Rules, Source, Surveyed
from topicloom.daemon.intake.schema import key_as_id
from topicloom.daemon.intake.sheets import Sheet
from topicloom.daemon.settings import Settings
from topicloom.knowledge import records, rejections
from topicloom.knowledge.arrivals import record_at, taken
from topicloom.knowledge.database import Database
from topicloom.knowledge.identities import Message, held_under

log = logging.getLogger(__name__)

DIFFERS = "a record with this id is stored with other content; give --replace to correct it"

Refused = list[tuple[Entry, ValueError]]


class Intake:
    """Admits one source's records. `check` needs no store, so it can run beside `store`."""

    def __init__(
        self,
        kind: str,
        source: Source,
        rules: Rules,
        found: Surveyed,
        settings: Settings,
        *,
        replace: bool = True,
        tally: IntakeTally | None = None,
    ) -> None:
        self.kind, self.source, self.rules, self.replace = kind, source, rules, replace
        self.tally = tally or IntakeTally()
        self._language = (settings.news if kind == "news" else settings.reviews).language
        self.validator = Validator(kind, rules, found, self._language, self.tally)
        self._warned: set[str] = set()

    def check(self, entries: Iterable[Entry]) -> Sheet:
        sheet = self.validator.validate(entries)
        room = REASONS_SHOWN - len(self._warned)
        for column in sorted(self.validator.left_out - self._warned)[:room]:
            self._warned.add(column)
            log.warning(
                "%s: %r holds long text, but is only kept as metadata. To analyse it, "
                "map it to a field.",
                *(self.source.name, column[:80]),
            )
        self.validator.left_out.clear()
        return sheet

    def store(
        self,
        db: Database,
        sheet: Sheet,
        now: float,
        may_replace: Callable[[Entry, float], bool] | None = None,
        *,
        noting: bool = True,
    ) -> list[tuple[Entry, str]]:
        """Store each entry in order, in one transaction. Returns those refused, and why."""
        counts: Counter[str] = Counter()
        refused: list[tuple[Entry, str]] = []
        with db.transaction():
            self._before_storing(db, sheet)
            deletions = [entry.deletes for entry in sheet.entries]
            for deleting, group in groupby(sheet.rows, deletions.__getitem__):
                run = list(group)
                faults = (
                    self._delete(db, [sheet.entries[row] for row in run], counts)
                    if deleting
                    else self._save(db, sheet, run, now, may_replace, counts)
                )
                rows = self._rejections(db, faults, now, counts)
                if noting:
                    rejections.add_rejections(db, [row for _, row in rows])
                refused += [(entry, row.reason) for entry, row in rows]
        self.tally.counts += counts
        for entry, reason in refused:
            self.tally.reject(entry.origin, reason)
        return refused

    def reason(self, error: ValueError) -> str:
        return self.source.worded(str(error).encode("utf-8", "backslashreplace").decode())

    def clear_mended(self, db: Database, sheet: Sheet, up_to: int) -> None:
        """Drop the rejections, up to an id, of which these are the versions that pass."""
        valid = sheet.sound(sheet.rows)
        entries, ids = [sheet.entries[r] for r in valid], [sheet.columns["id"][r] for r in valid]
        texts: list[bytes | None] = [None] * len(valid)
        if not self.source.topic:  # in a topic, equal texts are different records
            texts = [text_digest(record_at(sheet.columns, row)) for row in valid]
            if rejections.has_rejections(db, self.source.name):
                rejections.drop_rejections(db, [self._digest(e, payload_of(e)) for e in entries])
        suspects = rejections.rejected_among(db, ids, texts)
        mended = [
            (*self.validator.identify(entry)[:2], text)
            for entry, id_, text in zip(entries, ids, texts, strict=True)
            if id_ in suspects or text in suspects
        ]
        rejections.drop_mended(db, self.kind, self.source.kin, up_to, mended, DIFFERS[:40])

    def _before_storing(self, db: Database, sheet: Sheet) -> None:
        """In the same transaction."""

    def _save(
        self,
        db: Database,
        sheet: Sheet,
        run: list[int],
        now: float,
        may_replace: Callable[[Entry, float], bool] | None,
        counts: Counter[str],
    ) -> Refused:
        columns, entries, faults = dict(sheet.columns), sheet.entries, []
        if sheet.faults:
            valid = sheet.sound(run)
            columns, entries = taken(columns, valid), [entries[row] for row in valid]
            faults = [(sheet.entries[r], error) for r in run if (error := sheet.faults.get(r))]
        if topic := self.source.topic:
            columns["kafka_topic"] = [topic] * len(entries)
            columns["kafka_partition"] = [entry.partition for entry in entries]
            columns["kafka_time"] = [entry.timestamp for entry in entries]
        outcomes = records.save_records(
            db,
            self.kind,
            columns,
            now,
            lambda index, at: may_replace(entries[index], at) if may_replace else self.replace,
            self.rules.shares_ids_with,
        )
        counts.update(outcomes)
        if "refused" in outcomes:
            paired = zip(entries, outcomes, strict=True)
            faults += [(e, ValueError(DIFFERS)) for e, outcome in paired if outcome == "refused"]
        return faults

    def _delete(self, db: Database, entries: Sequence[Entry], counts: Counter[str]) -> Refused:
        """The key names the record, or else the fields that it had."""
        faults = []
        for entry in entries:
            try:
                id_, domain, _ = self.validator.identify(entry)
                counts["deleted"] += records.delete_by_message(
                    db,
                    self.kind,
                    id_ or key_as_id(entry.key or b""),
                    domain,
                    Message(self.source.topic, entry.partition, entry.timestamp),
                    self.rules.shares_ids_with,
                )
            except ValueError as error:
                faults.append((entry, error))
        return faults

    def _digest(self, entry: Entry, payload: str | bytes | None) -> bytes:
        return xxh3_128_digest(ascii((self.kind, entry.origin, payload)).encode())

    def _rejections(
        self, db: Database, faults: Refused, now: float, counts: Counter[str]
    ) -> list[tuple[Entry, rejections.Rejection]]:
        """A faulty version of a forgotten record is not kept either."""
        if not faults:
            return []
        marks = [self.validator.identify(entry) for entry, _ in faults]
        held = held_under(db, self.kind, [(domain, id_) for id_, domain, _ in marks if id_])
        way_in = {
            "rules": asdict(self.rules),
            "found": asdict(self.validator.found),
            "replace": self.replace,
        }
        rows = []
        for (entry, error), (id_, domain, text) in zip(faults, marks, strict=True):
            was = held.get((domain, id_ or "")) if self.source.topic or not self.replace else None
            if was and was.state == "forgotten" and was.message.topic in (None, self.source.topic):
                counts["forgotten"] += 1
                continue
            own = {name: getattr(entry, name) for name in Entry.KEPT}
            context = way_in | own | {"key": entry.key.hex() if entry.key else None}
            payload = payload_of(entry)
            language = error.language if isinstance(error, UnreadableLanguageError) else None
            row = rejections.Rejection(
                kind=self.kind,
                source=self.source.name,
                origin=entry.origin,
                reason=self.reason(error),
                rejected_at=now,
                record_id=id_,
                record_domain=domain,
                digest=self._digest(entry, payload),
                context=json.dumps(context),
                payload=payload,
                text_digest=text,
                language=language,
            )
            rows.append((entry, row))
        return rows
