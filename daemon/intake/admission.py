"""The one path into the store, for Kafka, files, HTTP and Python alike."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from itertools import groupby

from xxhash import xxh3_128_digest

from topicloom.daemon.intake.entries import Entry, payload_of
from topicloom.daemon.intake.languages import UnreadableLanguageError
from topicloom.daemon.intake.records import Validator, text_digest
from topicloom.daemon.intake.reports import REASONS_SHOWN, IntakeTally
from topicloom.daemon.intake.rules import Rules, Source, Surveyed
from topicloom.daemon.intake.schema import key_as_id
from topicloom.daemon.settings import Settings
from topicloom.knowledge import records, rejections
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.identities import Message, held_under

log = logging.getLogger(__name__)

DIFFERS = "a record with this id is stored with other content; give --replace to correct it"

# A record, why it is none, or None for a deletion.
Checked = list[tuple[Entry, Row | ValueError | None]]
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

    def check(self, entries: Iterable[Entry]) -> Checked:
        checked: Checked = []
        for entry in entries:
            try:
                checked.append((entry, None if entry.deletes else self.validator.validate(entry)))
            except ValueError as error:
                checked.append((entry, error.with_traceback(None)))
        room = REASONS_SHOWN - len(self._warned)
        for column in sorted(self.validator.left_out - self._warned)[:room]:
            self._warned.add(column)
            log.warning(
                "%s: %r holds long text, but is only kept as metadata. To analyse it, "
                "map it to a field.",
                *(self.source.name, column[:80]),
            )
        self.validator.left_out.clear()
        return checked

    def store(
        self,
        db: Database,
        checked: Checked,
        now: float,
        may_replace: Callable[[Entry, float], bool] | None = None,
        *,
        noting: bool = True,
    ) -> list[tuple[Entry, str]]:
        """Store each entry in order, in one transaction. Returns those refused, and why."""
        counts: Counter[str] = Counter()
        refused: list[tuple[Entry, str]] = []
        with db.transaction():
            self._before_storing(db, checked)
            for deleting, group in groupby(checked, lambda pair: pair[1] is None):
                run = list(group)
                faults = (
                    self._delete(db, [entry for entry, _ in run], counts)
                    if deleting
                    else self._save(db, run, now, may_replace, counts)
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

    def clear_mended(self, db: Database, checked: Checked, up_to: int) -> None:
        """Drop the rejections, up to an id, of which these are the versions that pass."""
        valid = [(entry, result) for entry, result in checked if isinstance(result, dict)]
        if not self.source.topic and rejections.has_rejections(db, self.source.name):
            rejections.drop_rejections(db, [self._digest(e, payload_of(e)) for e, _ in valid])
        # In a topic, equal texts are different records.
        texts = [None if self.source.topic else text_digest(record) for _, record in valid]
        suspects = rejections.rejected_among(db, [record["id"] for _, record in valid], texts)
        mended = [
            (*self.validator.identify(entry)[:2], text)
            for (entry, record), text in zip(valid, texts, strict=True)
            if record["id"] in suspects or text in suspects
        ]
        rejections.drop_mended(db, self.kind, self.source.kin, up_to, mended, DIFFERS[:40])

    def _before_storing(self, db: Database, checked: Checked) -> None:
        """In the same transaction."""

    def _save(
        self,
        db: Database,
        run: Checked,
        now: float,
        may_replace: Callable[[Entry, float], bool] | None,
        counts: Counter[str],
    ) -> Refused:
        valid = [(entry, result) for entry, result in run if isinstance(result, dict)]
        if topic := self.source.topic:
            for entry, record in valid:
                record["kafka_topic"] = topic
                record["kafka_partition"], record["kafka_time"] = entry.partition, entry.timestamp
        outcomes = records.save_records(
            db,
            self.kind,
            [record for _, record in valid],
            now,
            lambda index, at: may_replace(valid[index][0], at) if may_replace else self.replace,
            self.rules.shares_ids_with,
        )
        counts.update(outcomes)
        faults = [(entry, result) for entry, result in run if isinstance(result, ValueError)]
        if "refused" in outcomes:
            paired = zip(valid, outcomes, strict=True)
            faults += [
                (e, ValueError(DIFFERS)) for (e, _), outcome in paired if outcome == "refused"
            ]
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
