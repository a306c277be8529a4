"""What intake refused, kept so that it can be tried again."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar, cast

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database
from topicloom.knowledge.paging import Page

# The value at fault is in the middle of a reason, so its two ends tell the cause.
_CAUSE = "kind, source, substr(reason, 1, instr(reason || ':', ':')), substr(reason, -15)"
_LISTED = """id, strftime('%Y-%m-%dT%H:%M:%SZ', rejected_at, 'unixepoch') AS rejected_at,
    kind, origin, reason, payload"""
_WANTED = f"""instr(origin, :origin) AND id = ifnull(:id, id)
    AND (:like IS NULL OR ({_CAUSE}) = (SELECT {_CAUSE} FROM rejections WHERE id = :like))"""


class RejectionFilter(NamedTuple):
    """Which rejections."""

    origin: str = ""  # text that it holds
    id: int | None = None
    like: int | None = None  # the id of one with the same source and cause


class Rejected(TypedDict):
    id: int
    rejected_at: str
    kind: str
    origin: str
    reason: str
    payload: str | None


_Row = TypeVar("_Row", bound=Rejected)


class Cause(Rejected):
    """The newest of one source's rejections for one cause."""

    source: str
    count: int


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
    text_digest: bytes | None
    language: str | None


def add_rejections(db: Database, rejections: Iterable[Rejection]) -> None:
    db.executemany(
        f"""INSERT INTO rejections ({", ".join(Rejection._fields)})
        VALUES ({", ".join("?" * len(Rejection._fields))})
        ON CONFLICT (digest) DO UPDATE SET reason = excluded.reason, context = excluded.context,
            record_id = excluded.record_id, record_domain = excluded.record_domain,
            text_digest = excluded.text_digest, language = excluded.language""",
        rejections,
    )


def has_rejections(db: Database, source: str) -> bool:
    return bool(db.value("SELECT 1 FROM rejections WHERE source = ? LIMIT 1", source))


def newest_rejection(db: Database) -> int:
    return int(db.value("SELECT ifnull(max(id), 0) FROM rejections"))


def drop_rejections(db: Database, digests: Iterable[bytes]) -> None:
    db.executemany("DELETE FROM rejections WHERE digest = ?", zip(digests))


def rejected_among(
    db: Database, ids: Sequence[str], text_digests: Sequence[bytes | None]
) -> set[str | bytes | None]:
    """Those of the records' ids and text digests that some rejection has too."""
    found: set[str | bytes | None] = set()
    for column, values in (("record_id", ids), ("text_digest", list(filter(None, text_digests)))):
        for start in range(0, len(values), 1024):
            some = values[start : start + 1024]
            sql = (
                f"SELECT {column} FROM rejections WHERE {column} IN ({', '.join('?' * len(some))})"
            )
            found.update(db.column(sql, *some))
    return found


def drop_mended(
    db: Database,
    kind: str,
    sources: str,
    up_to: int,
    mended: Iterable[tuple[str | None, str | None, bytes | None]],
    but_for: str,
) -> None:
    """Drop the rejected versions of records that have been stored now, up to a rejection's id.

    Each is given by its own id, its folded domain and its text digest. Ids alone are trusted
    only among the sources that match the pattern, since two exports may both count from 1.
    A rejection whose reason starts with `but_for` had no fault to mend, and stays.
    """
    db.executemany(
        """DELETE FROM rejections WHERE id <= ?3 AND kind = ?1 AND instr(reason, ?7) != 1 AND (
            record_id = ?4 AND record_domain IS ?5 AND source GLOB ?2
            OR text_digest = ?6 AND record_id IS ?4 AND ifnull(record_domain, ?5) IS ?5)""",
        [(kind, sources, up_to, *each, but_for) for each in mended],
    )


def rejection_ids(db: Database, wanted: RejectionFilter) -> list[int]:
    """Oldest first."""
    return db.column(f"SELECT id FROM rejections WHERE {_WANTED} ORDER BY id", **wanted._asdict())


def dismiss(db: Database, ids: Sequence[int]) -> None:
    db.executemany("DELETE FROM rejections WHERE id = ?", zip(ids))


def load_rejections(db: Database, ids: Sequence[int]) -> list[Rejection]:
    rows = db.execute(
        f"""SELECT {", ".join(Rejection._fields)} FROM rejections
        WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id""",
        [json.dumps(ids)],
    )
    return [Rejection(*row) for row in rows]


def reword(db: Database, reasons: Mapping[bytes, str]) -> None:
    db.executemany("UPDATE rejections SET reason = ?2 WHERE digest = ?1", reasons.items())


def list_rejections(db: Database, wanted: RejectionFilter, page: Page) -> list[Rejected]:
    sql = f"""SELECT {_LISTED} FROM rejections WHERE {_WANTED}
        ORDER BY id DESC LIMIT :limit OFFSET :offset"""
    return _decoded(db.rows_of(Rejected, sql, **wanted._asdict(), **page._asdict()))


def list_causes(db: Database, origin: str, page: Page) -> list[Cause]:
    sql = f"""SELECT {_LISTED}, source, count FROM rejections JOIN (
            SELECT max(id) AS id, count(*) AS count FROM rejections WHERE instr(origin, ?)
            GROUP BY {_CAUSE} ORDER BY count DESC, id DESC LIMIT ? OFFSET ?
        ) USING (id) ORDER BY count DESC, id DESC"""
    return _decoded(db.rows_of(Cause, sql, origin, *page))


def _decoded(rows: list[_Row]) -> list[_Row]:
    for row in rows:
        if isinstance(payload := cast(object, row["payload"]), bytes):
            row["payload"] = payload.decode("utf-8", "backslashreplace")
    return rows
