"""What the store holds under a record's id, or held until it was deleted."""

import json
import time
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from xxhash import xxh3_128_digest

from topicloom.knowledge.database import Database
from topicloom.knowledge.domains import fold

TABLES = {"news": "articles", "reviews": "reviews", "objects": "objects"}
# A digest starts with a hash of the record as it was sent. If intake read more into it than the
# names of its fields say, a hash of that reading follows.
AS_SENT = slice(16)

Identity = tuple[str | None, str]  # a review's domain, and the id


class Message(NamedTuple):
    """Where in Kafka a record came from. All are None for a record that came another way."""

    topic: str | None = None
    partition: int | None = None
    time: float | None = None

    def precedes(self, other: "Message") -> bool:
        """A partition is read in order, whatever its clocks say. Between two, only times tell."""
        if self.time is None or other.time is None:
            return False
        return self.time < other.time and self[:2] != other[:2]


class Held(NamedTuple):
    """A deleted record comes back with a later message. A forgotten one needs a person."""

    state: Literal["stored", "deleted", "forgotten"]
    digest: bytes | None
    since: float
    message: Message


def held_under(db: Database, kind: str, identities: Collection[Identity]) -> dict[Identity, Held]:
    """Leaves out the identities that were never used."""
    wanted: dict[str, list[str]] = {}
    for domain, id_ in identities:
        wanted.setdefault(domain or "", []).append(id_)
    in_domain = "AND stored.domain = domains.key" if kind == "reviews" else ""
    rows = db.execute(
        f"""SELECT domains.key, stored.id, digest, arrived_at,
            kafka_topic, kafka_partition, kafka_time
        FROM json_each(?) AS domains CROSS JOIN json_each(domains.value) AS ids
        CROSS JOIN {TABLES[kind]} AS stored ON stored.id = ids.value {in_domain}""",
        [json.dumps(wanted, ensure_ascii=False)],
    )
    stored = {
        (domain or None, id_): Held("stored", digest, at, Message(*message))
        for domain, id_, digest, at, *message in rows
    }
    if not db.value("SELECT 1 FROM gone_records LIMIT 1"):
        return stored
    return _gone_under(db, kind, [each for each in identities if each not in stored]) | stored


def _gone_under(db: Database, kind: str, identities: Collection[Identity]) -> dict[Identity, Held]:
    # A tombstone may name no domain, and then stands for its id in any.
    asked = {(domain, id_) for own, id_ in identities for domain in (own, None)}
    marks = {_mark(kind, identity): identity for identity in asked}
    listed, found = list(marks), {}
    for start in range(0, len(listed), 1024):
        some = listed[start : start + 1024]
        sql = f"SELECT * FROM gone_records WHERE mark IN ({', '.join('?' * len(some))})"
        for mark, state, digest, at, *message in db.execute(sql, some):
            found[marks[mark]] = Held(state, digest, at, Message(*message))
    return {i: held for i in identities if (held := found.get(i) or found.get((None, i[1])))}


def mark_gone(db: Database, kind: str, gone: Iterable[tuple[Identity, Held]]) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO gone_records VALUES (?, ?, ?, ?, ?, ?, ?)",
        ((_mark(kind, identity), *held[:3], *held.message) for identity, held in gone),
    )


def mark_domain_gone(db: Database, domain: str) -> None:
    """Before its reviews are deleted. No message sent until now brings one of them back."""
    now = time.time()
    rows = db.execute("SELECT id, digest, kafka_topic FROM reviews WHERE domain = ?", [domain])
    gone = (
        ((domain, id_), Held("deleted", digest, now, Message(topic, None, now)))
        for id_, digest, topic in rows
    )
    mark_gone(db, "reviews", gone)


def _mark(kind: str, identity: Identity) -> bytes:
    return xxh3_128_digest(f"{kind}\0{fold(identity[0] or '')}\0{identity[1]}".encode())
