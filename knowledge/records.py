"""Validated records are stored, corrected and deleted. Call these inside a transaction."""

import json
import time
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any, Literal

from topicloom.knowledge import erasure
from topicloom.knowledge.arrivals import Columns, insert_records, record_at, taken
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.domains import ensure_domain, fold
from topicloom.knowledge.identities import (
    AS_SENT,
    TABLES,
    Held,
    Identity,
    Message,
    held_under,
    mark_gone,
)

Outcome = Literal["stored", "unchanged", "corrected", "refused", "superseded", "forgotten"]

_MESSAGE_COLUMNS = ("kafka_topic", "kafka_partition", "kafka_time")
_CLASHING = "topics_with_clashing_ids"


def has_objects(db: Database) -> bool:
    return bool(db.value("SELECT EXISTS (SELECT 1 FROM objects)"))


def save_records(
    db: Database,
    kind: str,
    records: Columns,
    now: float,
    may_replace: Callable[[int, float], bool],
    peers: Collection[str] = (),
) -> list[Outcome]:
    """Store records in order. Each has an `id`, a `digest` and any of its table's columns.

    Those from Kafka have all the columns of their message, and a `spare_id` if their id may be
    that of an equal message. `peers` are the topics that share ids with its topic. `may_replace`
    takes a record's index and the time at which its stored version arrived.
    """
    nothing = [None] * len(records["id"])
    records = dict.fromkeys(("domain", "spare_id", *_MESSAGE_COLUMNS), nothing) | records
    records["domain"], new_domains = _spell_domains(db, records["domain"])
    spare_ids, clashing = records.pop("spare_id"), db.fact(_CLASHING, [])
    domains: list[Any] = records["domain"] if kind == "reviews" else nothing
    identities, spares = list(zip(domains, records["id"], strict=True)), []
    if clashing or any(spare_ids):
        sent = zip(identities, spare_ids, records["kafka_topic"], strict=True)
        spares = [
            (domain, spare_id or f"{topic}:{id_}")
            for (domain, id_), spare_id, topic in sent
            if spare_id or topic in clashing
        ]
    known = held_under(db, kind, identities + spares)
    if known or len({*identities, *spares}) < len(identities) + len(spares):
        named = zip(identities, spare_ids, strict=True)
        outcomes = _save_in_turn(db, kind, named, records, known, now, may_replace, peers)
    else:
        insert_records(db, kind, records, now)
        outcomes = ["stored"] * len(identities)
    if kind == "reviews":  # or messages that are read again would bring back a domain's name
        db.executemany("DELETE FROM domains WHERE name = ? AND n_reviews = 0", zip(new_domains))
    return outcomes


def _save_in_turn(
    db: Database,
    kind: str,
    named: Iterable[tuple[Identity, str | None]],
    records: Columns,
    known: dict[Identity, Held],
    now: float,
    may_replace: Callable[[int, float], bool],
    peers: Collection[str],
) -> list[Outcome]:
    """Where an id is `known` or repeated, what becomes of a record depends on those before it.

    `named` has each record's identity and spare id.
    """
    outcomes: list[Outcome] = []
    waiting: dict[Identity, int] = {}  # their rows
    vacated = set()
    messages = map(Message, *[records[name] for name in _MESSAGE_COLUMNS])

    def insert_waiting() -> None:
        some = taken(records, list(waiting.values())) | {"id": [id_ for _, id_ in waiting]}
        for place, name in enumerate(_MESSAGE_COLUMNS):
            some[name] = [known[identity].message[place] for identity in waiting]
        insert_records(db, kind, some, now)
        waiting.clear()

    for row, ((identity, spare_id), message) in enumerate(zip(named, messages, strict=True)):
        digest = records["digest"][row]
        if message.topic:
            identity = _own_identity(db, known, identity, digest, message, spare_id, peers)
        outcome: Outcome = "stored"
        if held := known.get(identity):
            if identity in waiting:
                insert_waiting()
            outcome = _outcome(held, digest, message, partial(may_replace, row))
            if outcome == "corrected":
                vacated.add(_retire(db, kind, identity, now))
                message = message if message.topic else held.message
            elif outcome == "superseded" and held.state == "stored":
                record = record_at(records, row) | {"id": identity[1]}
                _keep_version(db, kind, identity, record, now, now)
            elif outcome == "unchanged" and _is_later_copy(held, message, peers):
                _note_message(db, kind, identity, message)
                known[identity] = held._replace(message=message)
        outcomes.append(outcome)
        if outcome in ("stored", "corrected"):
            known[identity] = Held("stored", digest, now, message)
            waiting[identity] = row
    insert_waiting()
    _drop_empty_slices(db, vacated)
    return outcomes


def delete_record(db: Database, kind: str, id_: str, domain: str | None = None) -> bool:
    """Forget a record, its old versions and its rejected ones. A review needs its domain."""
    identity = _identity(db, kind, id_, domain)
    held = held_under(db, kind, [identity]).get(identity)
    if held and held.state == "stored":
        mark_gone(db, kind, [(identity, held._replace(state="forgotten", since=time.time()))])
    return _delete(db, kind, identity)


def delete_by_message(
    db: Database, kind: str, id_: str, domain: str | None, message: Message, peers: Collection[str]
) -> bool:
    """Act on a tombstone, unless a later message was stored. Raises ValueError in doubt."""
    spare_id = f"{message.topic}:{id_}"
    if kind == "reviews" and domain is None:
        domain, *others = db.column(
            """SELECT DISTINCT name FROM domains CROSS JOIN reviews ON domain = name
            WHERE id IN (?, ?) AND ifnull(kafka_topic, ?3) IN (SELECT value FROM json_each(?4))""",
            *(id_, spare_id, message.topic, json.dumps([message.topic, *peers])),
        ) or [None]
        if others:
            raise ValueError("a tombstone names no domain, and several hold a review with this id")
    identity = _identity(db, kind, id_, domain)
    known = held_under(db, kind, [identity, (identity[0], spare_id)])
    identity = _own_identity(db, known, identity, None, message, None, peers)
    held = known.get(identity)
    if held and (held.state == "forgotten" or message.precedes(held.message)):
        return False
    mark_gone(db, kind, [(identity, Held("deleted", None, time.time(), message))])
    return _delete(db, kind, identity)


def _own_identity(
    db: Database,
    known: dict[Identity, Held],
    identity: Identity,
    digest: bytes | None,
    message: Message,
    spare_id: str | None,
    peers: Collection[str],
) -> Identity:
    """A message takes a second id where its first belongs to another record."""
    spare = identity[0], spare_id or f"{message.topic}:{identity[1]}"
    held = known.get(identity)
    if spare in known or held is None:
        return spare if spare in known else identity
    if spare_id:
        sent_apart = held.state == "stored" and held.message.time not in (None, message.time)
        return spare if sent_apart else identity
    if _may_speak_for(message, held, peers) or _sent_alike(held.digest, digest):
        return identity
    if message.topic not in (clashing := db.fact(_CLASHING, [])):
        db.set_fact(_CLASHING, [*clashing, message.topic])
    return spare


def _outcome(
    held: Held, digest: bytes, message: Message, may_replace: Callable[[float], bool]
) -> Outcome:
    if held.state == "forgotten":
        return "stored" if not message.topic and may_replace(held.since) else "forgotten"
    if held.state == "stored" and held.digest == digest:
        return "unchanged"
    if message.precedes(held.message):
        return "superseded"
    if held.state == "deleted":
        return "stored"
    if may_replace(held.since):
        return "corrected"
    return "unchanged" if _sent_alike(held.digest, digest) else "refused"


def _sent_alike(first: bytes | None, second: bytes | None) -> bool:
    return bool(first and second and first[AS_SENT] == second[AS_SENT])


def _may_speak_for(message: Message, held: Held, peers: Collection[str]) -> bool:
    return held.message.topic in (None, message.topic, *peers)


def _is_later_copy(held: Held, message: Message, peers: Collection[str]) -> bool:
    """Its time must be noted, or a version sent between the two would replace it."""
    later = (message.time or 0) > (held.message.time or 0)
    return later and _may_speak_for(message, held, peers)


def _note_message(db: Database, kind: str, identity: Identity, message: Message) -> None:
    db.run(
        f"""UPDATE {TABLES[kind]} SET kafka_topic = :topic, kafka_partition = :partition,
        kafka_time = :time WHERE {_is_it(kind)}""",
        **message._asdict(),
        domain=identity[0],
        id=identity[1],
    )


def _identity(db: Database, kind: str, id_: str, domain: str | None) -> Identity:
    spelled = db.value("SELECT name FROM domains WHERE folded = ?", fold(domain or ""))
    return (spelled or domain if kind == "reviews" else None), id_


def _delete(db: Database, kind: str, identity: Identity) -> bool:
    db.run(
        """DELETE FROM rejections WHERE record_id = :id AND kind = :kind
        AND ifnull(record_domain, :domain) = :domain""",
        id=identity[1],
        kind=kind,
        domain=fold(identity[0] or ""),
    )
    db.run("DELETE FROM record_versions WHERE domain IS ? AND id = ? AND kind = ?", *identity, kind)
    old = _remove(db, kind, identity)
    _drop_empty_slices(db, {(old or {}).get("slice")})
    if old:
        erasure.request(db)
    return old is not None


def _spell_domains(db: Database, domains: list[Any]) -> tuple[list[Any], list[str]]:
    """Each in its first spelling, and the domains that this created."""
    if not (given := list(dict.fromkeys(filter(None, domains)))):
        return domains, []
    sql = "SELECT json_group_array({0}) FROM domains WHERE {0} IN (SELECT value FROM json_each(?))"
    exact = set(json.loads(db.value(sql.format("name"), json.dumps(given))))
    if not (others := [name for name in given if name not in exact]):
        return domains, []
    present = set(json.loads(db.value(sql.format("folded"), json.dumps(list(map(fold, others))))))
    spelled = {name: ensure_domain(db, name) for name in others}
    created = [name for name in spelled.values() if fold(name) not in present]
    return [spelled.get(name, name) for name in domains], created


def _is_it(kind: str) -> str:
    return "id = :id AND domain = :domain" if kind == "reviews" else "id = :id"


def _remove(db: Database, kind: str, identity: Identity) -> Row | None:
    sql = f"DELETE FROM {TABLES[kind]} WHERE {_is_it(kind)} RETURNING *"
    return db.row(sql, domain=identity[0], id=identity[1])


def _retire(db: Database, kind: str, identity: Identity, now: float) -> str | None:
    """Move a record to `record_versions`. Returns the slice that it left."""
    old = _remove(db, kind, identity) or {}
    _keep_version(db, kind, identity, old, old["arrived_at"], now)
    return old.get("slice")


def _keep_version(
    db: Database, kind: str, identity: Identity, record: Row, arrived_at: float, now: float
) -> None:
    fields = {
        name: json.loads(value) if name in ("metadata", "tokens", "attributes") else value
        for name, value in record.items()
        if value is not None and name not in ("key", "digest", "arrived_at", "slice")
        if name not in _MESSAGE_COLUMNS
    }
    db.run(
        "INSERT INTO record_versions VALUES (?, ?, ?, ?, ?, ?)",
        *(kind, *identity, arrived_at, now, json.dumps(fields, ensure_ascii=False)),
    )


def _drop_empty_slices(db: Database, slices: set[str | None]) -> None:
    """So that an article with a mistyped date leaves nothing behind once it is corrected."""
    db.executemany(
        """DELETE FROM slices WHERE starts = ? AND n_articles = 0
        AND NOT EXISTS (SELECT 1 FROM fits WHERE target = starts)""",
        [(starts,) for starts in slices if starts],
    )
