"""A Kafka topic's records. Its mapping is found from its messages, and kept so that it holds."""

import logging
from collections.abc import Iterable
from dataclasses import asdict, replace
from itertools import filterfalse

from topicloom.daemon.intake.admission import Intake
from topicloom.daemon.intake.entries import Entry
from topicloom.daemon.intake.judging import Judge
from topicloom.daemon.intake.records import Validator
from topicloom.daemon.intake.reports import IntakeTally
from topicloom.daemon.intake.rules import Source, Surveyed, topic_rules
from topicloom.daemon.intake.sheets import Sheet
from topicloom.daemon.settings import Settings
from topicloom.knowledge import mappings, rejections
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.records import has_objects

log = logging.getLogger(__name__)

MAX_KEYS = 500  # after so many different ones, new keys of a topic's messages are only metadata


class TopicIntake(Intake):
    """Messages are surveyed whenever they bring a key that no earlier one had. That may give a
    field its first column, and never gives it another, until the topic's settings change."""

    def __init__(self, db: Database, topic: str, settings: Settings) -> None:
        kind, rules = settings.kafka.topics[topic], topic_rules(settings.kafka, topic)
        self._asked = {"kind": kind, **asdict(replace(rules, shares_ids_with=()))}
        kept = mappings.kept_mapping(db, topic, self._asked)
        self._state = kept or {"found": {}, "keys": [], "columns": {}}
        self._keys = set(self._state["keys"])
        self._find_items = not has_objects(db) and "objects" not in settings.kafka.topics.values()
        super().__init__(
            kind, Source.of_topic(topic), rules, Surveyed(**self._state["found"]), settings
        )

    def check(self, entries: Iterable[Entry]) -> Sheet:
        entries = list(entries)
        contents = [entry.content for entry in entries if isinstance(entry.content, dict)]
        unseen = filterfalse(self._keys.issuperset, contents)
        keys = {key for content in unseen for key in content if content[key] not in (None, "")}
        if len(self._keys) < MAX_KEYS and not keys <= self._keys:
            self._survey(entries, contents, keys)
        sheet = super().check(entries)
        for reason in self.tally.unread.values():
            if reason["reason"].partition(":")[0] not in self._warned:
                self._warned.add(reason["reason"].partition(":")[0])
                log.warning(
                    "%(first)s is stored without a field, as others may be: %(reason)s", reason
                )
        return sheet

    def _before_storing(self, db: Database, sheet: Sheet) -> None:
        mappings.keep_mapping(db, str(self.source.topic), self._asked, self._state)
        if rejections.has_rejections(db, self.source.name):
            self.clear_mended(db, sheet, rejections.newest_rejection(db))

    def _survey(self, entries: list[Entry], contents: list[Row], keys: set[str]) -> None:
        known, notes = self.validator.found, IntakeTally()
        judge = Judge(self.kind, self.rules, self.source.name, notes, self._find_items)
        found = judge.judge(entries, (), known)
        if settled := self._state["columns"]:
            # Only a field that has no column yet takes one, and only from a new key.
            new = {
                field: path
                for field, path in found.paths.items()
                if field not in settled and path and path[0] not in self._keys
            }
            found = replace(found, paths={**new, **known.paths})
            found = replace(found, outranked=sorted({*found.outranked} - {*settled.values()}))
            if "rating" in settled:
                found = replace(
                    found, rating_scale=known.rating_scale, scale_doubt=known.scale_doubt
                )
        for note in notes.notes if found != known else ():
            log.info("%s: %s", self.source.name, self.source.worded(note))
        self.validator = Validator(self.kind, self.rules, found, self._language, self.tally)
        columns: dict[str, str] = {}
        for content in reversed(contents):
            columns |= self.validator.columns_of(self.validator.plan(content)[0])
        self._keys |= keys
        kept = sorted(self._keys)[:MAX_KEYS]
        self._state = {"found": asdict(found), "keys": kept, "columns": columns | settled}
