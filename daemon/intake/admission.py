"""The one path into the store, for Kafka, files, HTTP and Python alike."""

import json
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from itertools import groupby

from xxhash import xxh3_128_digest

from topicloom.daemon.intake.entries import Entry, batches, payload_of
from topicloom.daemon.intake.records import Rules, Validator, key_as_id
from topicloom.daemon.intake.reports import REASONS_SHOWN, IntakeTally
from topicloom.daemon.settings import Settings
from topicloom.knowledge import records, rejections
from topicloom.knowledge.database import Database, Row

log = logging.getLogger(__name__)

DIFFERS = "a record with this id is stored with other content; give --replace to correct it"

Checked = list[tuple[Entry, Row | str | None]]  # a record, why it is none, or None for a deletion


class Intake:
    """Admits one source's records. `check` needs no store, so it can run beside `store`."""

    def __init__(
        self,
        kind: str,
        source: str,
        rules: Rules,
        settings: Settings,
        *,
        replace: bool = True,
        tally: IntakeTally | None = None,
    ) -> None:
        language = (settings.news if kind == "news" else settings.reviews).language
        self.validator = Validator(kind, rules, language)
        self.kind, self.source, self.replace, self.tally = (
            kind,
            source,
            replace,
            tally or IntakeTally(),
        )
        self._context = {"rules": asdict(rules), "replace": replace}
        self._warned: set[str] = set()

    def admit(self, db: Database, entries: Iterable[Entry]) -> None:
        for batch in batches(entries):
            self.store(db, self.check(batch), time.time())

    def check(self, entries: Iterable[Entry]) -> Checked:
        checked: Checked = []
        for entry in entries:
            try:
                checked.append((entry, None if entry.deletes else self.validator.validate(entry)))
            except ValueError as error:
                checked.append((entry, str(error).encode("utf-8", "backslashreplace").decode()))
        if len(self._warned) < REASONS_SHOWN:
            for column in sorted(self.validator.left_out - self._warned)[:REASONS_SHOWN]:
                self._warned.add(column)
                log.warning(
                    "%s: %r holds long text, but is only kept as metadata. To analyse it, "
                    "map it to a field.",
                    *(self.source, column[:80]),
                )
        else:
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
            for deleting, group in groupby(checked, lambda pair: pair[1] is None):
                run = list(group)
                faults = (
                    self._delete(db, [entry for entry, _ in run], counts)
                    if deleting
                    else self._save(db, run, now, may_replace, counts)
                )
                if noting and faults:
                    rejections.add_rejections(db, [self._rejection(*f, now) for f in faults])
                refused += faults
        self.tally.counts += counts
        for entry, reason in refused:
            self.tally.reject(entry.origin, reason)
        return refused

    def clear_rejections(self, db: Database, checked: Checked) -> None:
        """Before entries are stored that may have been rejected once."""
        valid = (entry for entry, result in checked if isinstance(result, dict))
        rejections.drop_rejections(db, [self._digest(e, payload_of(e)) for e in valid])

    def _save(
        self,
        db: Database,
        run: Checked,
        now: float,
        may_replace: Callable[[Entry, float], bool] | None,
        counts: Counter[str],
    ) -> list[tuple[Entry, str]]:
        valid = [(entry, result) for entry, result in run if isinstance(result, dict)]
        outcomes = records.save_records(
            db,
            self.kind,
            [record for _, record in valid],
            now,
            lambda index, at: may_replace(valid[index][0], at) if may_replace else self.replace,
        )
        counts.update(outcomes)
        faults = [(entry, result) for entry, result in run if isinstance(result, str)]
        if "refused" in outcomes:
            paired = zip(valid, outcomes, strict=True)
            faults += [(entry, DIFFERS) for (entry, _), outcome in paired if outcome == "refused"]
        return faults

    def _delete(
        self, db: Database, entries: Sequence[Entry], counts: Counter[str]
    ) -> list[tuple[Entry, str]]:
        faults = []
        for entry in entries:
            try:
                id_, domain = key_as_id(entry.key or b""), self.validator.rules.domain
                if self.kind == "reviews" and domain is None:
                    domain, *others = records.domains_holding(db, id_) or [""]
                    if others:
                        raise ValueError(
                            "a tombstone names no domain, and several hold a review with this id"
                        )
                counts["deleted"] += records.delete_record(db, self.kind, id_, domain)
            except ValueError as error:
                faults.append((entry, str(error)))
        return faults

    def _digest(self, entry: Entry, payload: str | bytes | None) -> bytes:
        return xxh3_128_digest(ascii((self.kind, entry.origin, payload)).encode())

    def _rejection(self, entry: Entry, reason: str, now: float) -> rejections.Rejection:
        payload = payload_of(entry)
        message = {"key": entry.key and entry.key.hex(), "timestamp": entry.timestamp}
        context = self._context | message | {"fault": entry.fault, "deletes": entry.deletes}
        return rejections.Rejection(
            self.kind,
            self.source,
            entry.origin,
            reason,
            now,
            *self.validator.identify(entry),
            self._digest(entry, payload),
            json.dumps(context),
            payload,
        )
