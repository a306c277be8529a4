"""Rejected records take the one path again, under rules that may have been corrected since."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from topicloom.daemon.fields import FIELDS
from topicloom.daemon.intake.admission import Intake
from topicloom.daemon.intake.entries import TOO_LARGE, Entry, from_text
from topicloom.daemon.intake.judging import Judge
from topicloom.daemon.intake.kafka.messages import MessageReader
from topicloom.daemon.intake.kafka.registry import SchemaRegistry
from topicloom.daemon.intake.reports import IntakeReport, IntakeTally
from topicloom.daemon.intake.rules import Rules, Source, Surveyed, topic_rules
from topicloom.daemon.progress import progress_bar
from topicloom.daemon.settings import Settings
from topicloom.errors import UsageError
from topicloom.knowledge import offsets, rejections
from topicloom.knowledge.database import Database
from topicloom.knowledge.records import has_objects
from topicloom.knowledge.rejections import Rejection

ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Mending:
    """What a person changes before records are tried again."""

    rules: Rules  # over those that each record came with, or over its topic's present ones
    values: Mapping[str, str]  # by field
    record: str | None  # in place of the whole

    def of_entry(self, entry: Entry, kind: str) -> Entry:
        if self.record is not None:
            read = from_text(entry.origin, self.record)
            entry = replace(entry, content=read.content, raw=read.raw, fault=read.fault)
        if self.values and isinstance(entry.content, dict):
            own = {field: value for field, value in self.values.items() if field in FIELDS[kind]}
            entry = replace(entry, content=entry.content | own)
        return entry


def retry(
    db: Database, settings: Settings, ids: list[int], mending: Mending, *, force: bool
) -> IntakeReport:
    columns = {**mending.rules.fields, **{field: field for field in mending.values}}
    changes = replace(mending.rules, fields=columns)
    rewording = not mending.values and mending.record is None  # a reason is about what is kept
    if unknown := changes.fields.keys() - set().union(*FIELDS.values()):
        raise UsageError(f"{min(unknown)!r} is not a field of any kind of record")
    tally, registry = IntakeTally(), SchemaRegistry(settings.kafka)
    own_times: set[float] = set()
    repeats: dict[str, Counter[bytes]] = defaultdict(Counter)
    with progress_bar("rejections", len(ids)) as advance:
        for start in range(0, len(ids), ROWS_AT_ONCE):
            with db.transaction():
                rows = rejections.load_rejections(db, ids[start : start + ROWS_AT_ONCE])
                for _, alike in groupby(rows, _way_in):
                    group = list(alike)
                    rules = _rules(db, settings, group[0], changes)
                    reader = MessageReader(group[0].kind, rules, registry, settings.kafka.key_is_id)
                    entries = [mending.of_entry(_entry(row, reader), row.kind) for row in group]
                    intake = _intake(db, settings, group[0], entries, rules, tally)
                    intake.validator.repeats = repeats[intake.source.name]
                    reasons = _admit(db, intake, group, entries, own_times, force=force)
                    rejections.reword(db, reasons if rewording else {})
            advance(len(ids[start : start + ROWS_AT_ONCE]))
    return tally.report()


def _way_in(row: Rejection) -> tuple[object, ...]:
    context = json.loads(row.context)
    return row.kind, row.source, context["rules"], context.get("found"), context["replace"]


def _rules(db: Database, settings: Settings, row: Rejection, changes: Rules) -> Rules:
    context, source = json.loads(row.context), Source(row.source)
    rules = Rules(**context["rules"])
    if topic := source.topic:
        if topic in settings.kafka.topics and topic_rules(settings.kafka, topic) != Rules():
            rules = topic_rules(settings.kafka, topic)
        elif followed := offsets.followed(db).get(topic):  # the daemon's, which may be newer
            rules = Rules(**followed["rules"])
    fields = {field: name for field, name in changes.fields.items() if field in FIELDS[row.kind]}
    return replace(
        rules,
        fields={**rules.fields, **fields},
        domain=None if row.kind == "news" else changes.domain or rules.domain,
        date_order=changes.date_order or rules.date_order,
        rating_scale=changes.rating_scale or rules.rating_scale,
    )


def _intake(
    db: Database,
    settings: Settings,
    row: Rejection,
    entries: list[Entry],
    rules: Rules,
    tally: IntakeTally,
) -> Intake:
    context, source = json.loads(row.context), Source(row.source)
    if "found" in context:
        found = Surveyed(**context["found"])
        paths = {field: path for field, path in found.paths.items() if field not in rules.fields}
        found = replace(found, paths=paths)
    else:  # it was rejected before mappings were found from what records hold
        judge = Judge(row.kind, rules, source.name, tally, find_items=not has_objects(db))
        found = judge.judge(entries, (), Surveyed())
    return Intake(row.kind, source, rules, found, settings, replace=context["replace"], tally=tally)


def _admit(
    db: Database,
    intake: Intake,
    rows: list[Rejection],
    entries: list[Entry],
    own_times: set[float],
    *,
    force: bool,
) -> dict[bytes, str]:
    """Returns the reasons of those that are refused again, by their digests."""
    paired = list(zip(entries, rows, strict=True))
    rejected_at = {id(entry): row.rejected_at for entry, row in paired}

    def may_replace(entry: Entry, arrived_at: float) -> bool:
        """An old message must not undo a correction that came after it."""
        older = arrived_at < rejected_at[id(entry)] or arrived_at in own_times
        return force or (intake.replace and older)

    own_times.add(now := time.time())
    refused = intake.store(db, intake.check(entries), now, may_replace, noting=False)
    reasons = {id(entry): reason for entry, reason in refused}
    rejections.drop_rejections(db, [row.digest for e, row in paired if id(e) not in reasons])
    offsets.count_recovered(db, intake.source.topic or "", len(rows) - len(refused))
    return {row.digest: reasons[id(e)] for e, row in paired if id(e) in reasons}


def _entry(row: Rejection, reader: MessageReader) -> Entry:
    context = json.loads(row.context)
    kept = {name: context.get(name) for name in ("timestamp", "partition", "within")}
    entry = Entry(row.origin, fault=row.reason, key=bytes.fromhex(context["key"] or ""), **kept)
    if context["deletes"] or row.payload is None or row.reason == TOO_LARGE:
        return entry  # no rule can make these readable
    if Source(row.source).topic:
        payload = row.payload.encode() if isinstance(row.payload, str) else row.payload
        return reader.again(entry, payload)
    return (
        entry
        if context["fault"]
        else replace(from_text(row.origin, row.payload), key=entry.key, **kept)
    )
