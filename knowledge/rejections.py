"""What intake refused, kept so that it can be tried again."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, cast

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database
from topicloom.knowledge.paging import Page


class Rejected(TypedDict):
    id: int
    rejected_at: str
    kind: str
    origin: str
    reason: str
    payload: str | None


class Rejection(NamedTuple):
    kind: str
    source: str
    origin: str
    reason: str
    rejected_at: float
    record_id: str | None
    record_domain: str | None
    digest: bytes
    context: str
    payload: str | bytes | None


def add_rejections(db: Database, rejections: Iterable[Rejection]) -> None:
    db.executemany(
        f"""INSERT INTO rejections ({", ".join(Rejection._fields)})
        VALUES ({", ".join("?" * len(Rejection._fields))})
        ON CONFLICT (digest) DO UPDATE SET reason = excluded.reason, context = excluded.context,
            record_id = excluded.record_id, record_domain = excluded.record_domain""",
        rejections,
    )


def has_rejections(db: Database, source: str) -> bool:
    return bool(db.value("SELECT 1 FROM rejections WHERE source = ? LIMIT 1", source))


def drop_rejections(db: Database, digests: Iterable[bytes]) -> None:
    db.executemany("DELETE FROM rejections WHERE digest = ?", zip(digests))


def rejection_ids(db: Database, origin: str) -> list[int]:
    """Oldest first, those whose origin holds this text."""
    return db.column("SELECT id FROM rejections WHERE instr(origin, ?) ORDER BY id", origin)


def load_rejections(db: Database, ids: Sequence[int]) -> list[Rejection]:
    rows = db.execute(
        f"""SELECT {", ".join(Rejection._fields)} FROM rejections
        WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id""",
        [json.dumps(ids)],
    )
    return [Rejection(*row) for row in rows]


def reword(db: Database, reasons: Mapping[bytes, str]) -> None:
    db.executemany("UPDATE rejections SET reason = ?2 WHERE digest = ?1", reasons.items())


def list_rejections(db: Database, origin: str, page: Page) -> list[Rejected]:
    rows = db.rows_of(
        Rejected,
        """SELECT id, strftime('%Y-%m-%dT%H:%M:%SZ', rejected_at, 'unixepoch') AS rejected_at,
            kind, origin, reason, payload
        FROM rejections WHERE instr(origin, ?) ORDER BY id DESC LIMIT ? OFFSET ?""",
        *(origin, *page),
    )
    for row in rows:
        if isinstance(payload := cast(object, row["payload"]), bytes):
            row["payload"] = payload.decode("utf-8", "backslashreplace")
    return rows
