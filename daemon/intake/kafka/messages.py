"""From a message's bytes to an entry, whichever producer wrote it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from pydantic_core import from_json, to_json

from topicloom.daemon.intake.columns import plan_for
from topicloom.daemon.intake.entries import Entry, from_text
from topicloom.daemon.intake.kafka import connect
from topicloom.daemon.intake.kafka.batches import Sent
from topicloom.daemon.intake.kafka.registry import MAGIC_BYTES, SchemaRegistry
from topicloom.daemon.intake.rules import Rules
from topicloom.knowledge.offsets import Partition

TRUNCATED = "the source's table was truncated; its records stay until they are forgotten"
INCOMPLETE = (
    "the database left an unchanged long value out of this update, so the stored record was kept; "
    "set REPLICA IDENTITY FULL on the table"
)

_OF_TOMBSTONE = "a tombstone's key: "
_WITHHELD = "__debezium_unavailable_value"
_DAY_NUMBERS = range(3000, 80_000)  # from 1978 on; a smaller number may be a year
_SIGNS = {"payload", "op", "__deleted"}  # one of these keys is in whatever needs unwrapping
_ABSENT = object()


class MessageReader:
    """For one topic. Once it `holds_changes` to a table, its keys are the rows' ids."""

    def __init__(
        self,
        kind: str,
        rules: Rules,
        registry: SchemaRegistry,
        key_is_id: bool,
        holds_changes: bool = False,
    ) -> None:
        self.holds_changes, self._key_is_id = holds_changes, key_is_id
        self._registry, self._mapping = registry, rules.fields
        self._plan = lru_cache(partial(plan_for, kind, mapping=rules.fields))

    def entries(self, partition: Partition, messages: Sequence[Sent]) -> list[Entry]:
        """Raises UnavailableError if the schema registry is needed and does not answer."""
        topic, number = partition
        entries, place = [], f"topic {topic}, partition {number}, offset "
        for offset, sent, key, value, headers in messages:
            for name, label in headers:  # newer serialisers name the schema here
                if name == "__value_schema_id" and label and value is not None:
                    value = label + value
                elif name == "__key_schema_id" and label and key is not None:
                    key = label + key
            if entry := self.entry(f"{place}{offset}", key, value):
                entry.partition = number
                if sent is not None and sent >= 0:
                    entry.timestamp = sent / 1000
                entries.append(entry)
        return entries

    def entry(self, origin: str, key: bytes | None, value: bytes | None) -> Entry | None:
        """None for a message that says nothing about a record."""
        part = ""
        try:
            entry = self._tombstone(origin) if value is None else self._read(origin, value)
            if entry and key and self._keys_are_ids:
                part = _OF_TOMBSTONE if value is None else "the key: "
                entry.key = self._id_in(key)
        except ValueError as error:
            entry = Entry(origin, raw=value, fault=f"{part}{error}", size=len(value or b""))
            if key and (self._keys_are_ids or key[:1] in MAGIC_BYTES):
                entry.key = key  # so that a retry can read both, once the registry is set
        return entry

    def again(self, rejected: Entry, payload: bytes) -> Entry:
        """A rejected message read anew. Reading has gone on, so a deletion goes by its time."""
        value = None if str(rejected.fault).startswith(_OF_TOMBSTONE) else payload
        entry = self.entry(rejected.origin, rejected.key, value) or rejected
        if not entry.key and rejected.key and rejected.key[:1] not in MAGIC_BYTES:
            entry.key = rejected.key  # it was kept because it is the id
        entry.timestamp = rejected.timestamp
        entry.partition = None if entry.deletes else rejected.partition
        return entry

    @property
    def _keys_are_ids(self) -> bool:
        return self._key_is_id or (self.holds_changes and "id" not in self._mapping)

    def _tombstone(self, origin: str) -> Entry | None:
        return Entry(origin, deletes=True) if self._keys_are_ids else None

    def _read(self, origin: str, value: bytes) -> Entry | None:
        entry = from_text(
            origin, self._registry.as_json(value) if value[:1] in MAGIC_BYTES else value
        )
        is_plain = type(entry.content) is not dict or _SIGNS.isdisjoint(entry.content)
        return entry if is_plain else self._unwrap(entry)

    def _unwrap(self, entry: Entry) -> Entry | None:
        whole = row = entry.content
        if connect.is_envelope(whole):
            row = connect.typed(whole["payload"], whole["schema"])
            whole = {"payload": row}
            if row is None:
                return self._tombstone(entry.origin)
        if isinstance(row, dict) and connect.is_change(row):
            change, happened = row, row["op"]
            if happened == "m":  # a note that an application left in the database's log
                return None
            if happened == "t":
                raise ValueError(TRUNCATED)
            deletes, row = (
                happened == "d",
                change.get("before" if happened == "d" else "after") or {},
            )
        elif isinstance(row, dict) and str(row.get("__deleted")).lower() in ("true", "false"):
            deletes = str(row["__deleted"]).lower() == "true"  # after ExtractNewRecordState
            row = {name: value for name, value in row.items() if not name.startswith("__")}
        elif row is entry.content:
            return entry
        else:
            return from_text(entry.origin, to_json(self._with_mapped(row, whole)))
        self.holds_changes = True
        return self._change(entry.origin, self._with_mapped(row, whole), deletes)

    def _with_mapped(self, row: Any, whole: dict[str, Any]) -> Any:
        """A mapping may name a field by its whole path, such as `payload.after.body`."""
        for path in self._mapping.values() if isinstance(row, dict) else ():
            parent, _, name = path.rpartition(".")
            if parent and _at(row, path) is _ABSENT and (value := _at(whole, path)) is not _ABSENT:
                moved = parent in ("payload", "after", "before", "payload.after", "payload.before")
                row = {key: own for key, own in row.items() if not (moved and key == name)}
                row[path] = value
        return row

    def _change(self, origin: str, row: Any, deletes: bool) -> Entry:
        """Without its schema, a change still has Debezium's forms for dates and decimals."""
        if not isinstance(row, dict):
            raise ValueError("the change holds no row")
        row = {name: connect.number(value) for name, value in row.items()}
        if deletes:  # a database may send blanks for all but the primary key
            return Entry(origin, {n: v for n, v in row.items() if v != ""}, deletes=True)
        if _WITHHELD in row.values():
            raise ValueError(INCOMPLETE)
        dated = self._plan(tuple(row)).fields.get("published", "")
        if type(days := row.get(dated)) is int and days in _DAY_NUMBERS:
            row[dated] = connect.day(days)
        return from_text(origin, to_json(row))

    def _id_in(self, key: bytes) -> bytes:
        """A plain key as it is. Of a structured one, its values, with slashes between."""
        if key[:1] in MAGIC_BYTES and len(key) > 5:
            content = from_json(self._registry.as_json(key, is_key=True))
        elif key[:1] == b"{":
            content = key
            with suppress(ValueError):
                content = from_json(key)
        else:
            return key
        if connect.is_envelope(content):
            content = connect.typed(content["payload"], content["schema"])
        if content is key or content is None:
            return key if content else b""
        parts = content.values() if isinstance(content, dict) else [content]
        return "/".join(str(connect.number(part)) for part in parts).encode()


def _at(content: Any, path: str) -> Any:
    for name in path.split("."):
        content = content.get(name, _ABSENT) if isinstance(content, dict) else _ABSENT
    return content
