"""Rejected records take the one path again, under rules that may have been corrected since."""

import json
import time
from dataclasses import replace
from itertools import groupby

from topicloom.daemon.fields import FIELDS
from topicloom.daemon.intake.admission import Intake
from topicloom.daemon.intake.entries import TOO_LARGE, Entry, from_text
from topicloom.daemon.intake.records import Rules, topic_rules
from topicloom.daemon.intake.reports import IntakeReport, IntakeTally
from topicloom.daemon.progress import progress_bar
from topicloom.daemon.settings import Settings
from topicloom.errors import UsageError
from topicloom.knowledge import offsets, rejections
from topicloom.knowledge.database import Database
from topicloom.knowledge.rejections import Rejection

ROWS_AT_ONCE = 500


def retry(
    db: Database, settings: Settings, origin: str, changes: Rules, *, force: bool
) -> IntakeReport:
    """`changes` go over the rules that each record came with, or over its topic's present ones."""
    if unknown := changes.fields.keys() - set().union(*FIELDS.values()):
        raise UsageError(f"{min(unknown)!r} is not a field of any kind of record")
    tally, ids = IntakeTally(), rejections.rejection_ids(db, origin)
    own_times: set[float] = set()
    with progress_bar("rejections", len(ids)) as advance:
        for start in range(0, len(ids), ROWS_AT_ONCE):
            with db.transaction():
                rows = rejections.load_rejections(db, ids[start : start + ROWS_AT_ONCE])
                for _, alike in groupby(rows, _way_in):
                    group = list(alike)
                    rules, corrects = _rules(db, settings, group[0], changes)
                    kind, source = group[0].kind, group[0].source
                    intake = Intake(kind, source, rules, settings, replace=corrects, tally=tally)
                    _admit(db, intake, group, own_times, force=force)
            advance(len(ids[start : start + ROWS_AT_ONCE]))
    return tally.report()


def _way_in(row: Rejection) -> tuple[object, ...]:
    context = json.loads(row.context)
    return row.kind, row.source, context["rules"], context["replace"]


def _rules(db: Database, settings: Settings, row: Rejection, changes: Rules) -> tuple[Rules, bool]:
    context = json.loads(row.context)
    rules, topic = Rules(**context["rules"]), row.source.removeprefix("topic ")
    if topic != row.source:
        if topic in settings.kafka.topics and topic_rules(settings.kafka, topic) != Rules():
            rules = topic_rules(settings.kafka, topic)
        elif followed := offsets.followed(db).get(topic):  # the daemon's, which may be newer
            rules = Rules(**followed["rules"])
    fields = {field: name for field, name in changes.fields.items() if field in FIELDS[row.kind]}
    changed = replace(
        rules,
        fields={**rules.fields, **fields},
        domain=None if row.kind == "news" else changes.domain or rules.domain,
        date_order=changes.date_order or rules.date_order,
        rating_scale=changes.rating_scale or rules.rating_scale,
    )
    return changed, context["replace"]


def _admit(
    db: Database, intake: Intake, rows: list[Rejection], own_times: set[float], *, force: bool
) -> None:
    entries = [_entry(row) for row in rows]
    rejected_at = {id(entry): row.rejected_at for entry, row in zip(entries, rows, strict=True)}

    def may_replace(entry: Entry, arrived_at: float) -> bool:
        """An old message must not undo a correction that came after it."""
        older = arrived_at < rejected_at[id(entry)] or arrived_at in own_times
        return force or (intake.replace and older)

    own_times.add(now := time.time())
    checked = intake.check(entries)
    refused = intake.store(db, checked, now, may_replace, noting=False)
    reasons = {id(entry): reason for entry, reason in refused}
    paired = list(zip(entries, rows, strict=True))
    rejections.drop_rejections(db, [row.digest for e, row in paired if id(e) not in reasons])
    rejections.reword(db, {row.digest: reasons[id(e)] for e, row in paired if id(e) in reasons})
    offsets.count_recovered(db, intake.source.removeprefix("topic "), len(rows) - len(refused))


def _entry(row: Rejection) -> Entry:
    context = json.loads(row.context)
    if context["fault"] or context["deletes"] or row.payload is None or row.reason == TOO_LARGE:
        return Entry(row.origin, fault=row.reason)  # no rule can make these readable
    entry = from_text(row.origin, row.payload)
    entry.key, entry.timestamp = bytes.fromhex(context["key"] or ""), context["timestamp"]
    return entry
