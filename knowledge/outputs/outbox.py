"""What waits to be sent, and how each destination fares."""

import json
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database
from topicloom.knowledge.outputs import changes

KAFKA = "kafka"  # the identity of the results topic, whatever its name

Kind = Literal["article", "event", "chain", "review", "fit", "alert"]


class Destination(NamedTuple):
    id: int
    name: str
    prefix: str


class Thing(NamedTuple):
    kind: Kind
    domain: str  # a review's; else empty
    subject: str


class Waiting(NamedTuple):
    id: int  # it rises with each change
    thing: Thing
    queued_at: float


class Backlog(TypedDict):
    destination: str
    waiting: int
    oldest_seconds: float | None
    sent: int
    dropped: int  # alerts that waited longer than alerts.max_age_days
    error: str | None


def adopt(db: Database, names: Mapping[str, str]) -> tuple[dict[str, Destination], dict[str, int]]:
    """Make these the destinations, each an identity with its name.

    Returns them by identity, and by name how many messages went with those that were removed.
    """
    listed = json.dumps(list(names))
    others = "identity NOT IN (SELECT value FROM json_each(?))"
    sql = f"""SELECT name, count(*) FROM destinations
        CROSS JOIN outbox ON destination = destinations.id WHERE {others} GROUP BY name"""
    abandoned = dict(db.execute(sql, [listed]))
    if db.value("SELECT name FROM destinations WHERE identity = ?", KAFKA) != names.get(KAFKA):
        db.run("DELETE FROM sent_results")
    db.run(f"DELETE FROM destinations WHERE {others}", listed)
    db.executemany(
        """INSERT INTO destinations (identity, name) VALUES (?1, ?2)
        ON CONFLICT DO UPDATE SET name = ?2""",
        names.items(),
    )
    changes.follow(db, wanted=KAFKA in names)
    rows = db.execute("SELECT identity, id, name, prefix FROM destinations")
    return {identity: Destination(*rest) for identity, *rest in rows}, abandoned


def waiting(db: Database, destination: int, most: int, later_by: float) -> list[Waiting]:
    """The next to send. A row that can wait is held until it was queued by that time."""
    rows = db.execute(
        """SELECT id, kind, domain, subject, queued_at FROM (
            SELECT * FROM outbox WHERE destination = ? ORDER BY later, id LIMIT ?
        ) WHERE NOT later OR queued_at <= ? ORDER BY later, id""",
        (destination, most, later_by),
    )
    return [Waiting(row[0], Thing(*row[1:4]), row[4]) for row in rows]


def settle(
    db: Database, destination: int, ids: Sequence[int], *, sent: int = 0, dropped: int = 0
) -> None:
    """Take these rows out. A thing that has changed since has another row, which stays."""
    db.run("DELETE FROM outbox WHERE id IN (SELECT value FROM json_each(?))", json.dumps(ids))
    db.run(
        """UPDATE destinations SET n_sent = n_sent + :sent, n_dropped = n_dropped + :dropped,
            failing_since = iif(:sent, NULL, failing_since), error = iif(:sent, NULL, error)
        WHERE id = :id""",
        id=destination,
        sent=sent,
        dropped=dropped,
    )


def put_back(db: Database, id_: int) -> None:
    """Behind the others, which it would otherwise hold up."""
    db.run("UPDATE outbox SET later = later + 1 WHERE id = ?", id_)


def note_failure(db: Database, destination: int, error: str, now: float) -> None:
    sql = "UPDATE destinations SET error = ?, failing_since = ifnull(failing_since, ?) WHERE id = ?"
    db.run(sql, error, now, destination)


def digest_sent(db: Database, things: Sequence[Thing]) -> dict[Thing, int]:
    rows = db.execute(
        """SELECT kind, domain, subject, digest FROM json_each(?) CROSS JOIN sent_results
        ON kind = json_extract(value, '$[0]') AND domain = json_extract(value, '$[1]')
            AND subject = json_extract(value, '$[2]')""",
        [json.dumps(things)],
    )
    return {Thing(*row[:3]): row[3] for row in rows}


def note_digests(db: Database, digests: Mapping[Thing, int | None]) -> None:
    """None if the topic has nothing of it, or if what it has is not known."""
    rows = json.dumps([(*thing, digest) for thing, digest in digests.items()])
    columns = ", ".join(f"json_extract(value, '$[{i}]')" for i in range(3))
    digest = "json_extract(value, '$[3]')"
    db.run(
        f"""DELETE FROM sent_results WHERE (kind, domain, subject)
        IN (SELECT {columns} FROM json_each(?) WHERE {digest} ISNULL)""",
        rows,
    )
    db.run(
        f"""INSERT OR REPLACE INTO sent_results
        SELECT {columns}, {digest} FROM json_each(?) WHERE {digest} NOTNULL""",
        rows,
    )


def doubt_digests(db: Database) -> None:
    """After a stop, anything that waits may have been sent in a state that was never noted."""
    db.run(
        """DELETE FROM sent_results
        WHERE (kind, domain, subject) IN (SELECT kind, domain, subject FROM outbox)"""
    )


def backlogs(db: Database, now: float) -> list[Backlog]:
    return db.rows_of(
        Backlog,
        """SELECT name AS destination, waiting,
            (SELECT round(max(? - queued_at, 0), 1) FROM outbox WHERE id = first) AS oldest_seconds,
            n_sent AS sent, n_dropped AS dropped, error
        FROM (SELECT destinations.*, count(outbox.id) AS waiting, min(outbox.id) AS first
            FROM destinations LEFT JOIN outbox ON destination = destinations.id
            GROUP BY destinations.id)
        ORDER BY name""",
        now,
    )


def problems(db: Database) -> list[str]:
    return db.column(
        """SELECT printf('nothing has reached %s since %s: %s', name,
            strftime('%Y-%m-%dT%H:%M:%SZ', failing_since, 'unixepoch'), error)
        FROM destinations WHERE error NOTNULL ORDER BY name"""
    )
