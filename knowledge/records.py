"""Validated records are stored, corrected and deleted. Call these inside a transaction."""

import json
from collections.abc import Callable, Sequence
from datetime import date
from itertools import chain
from typing import Literal

from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.domains import ensure_domain, fold
from topicloom.knowledge.slicing import ensure_slice, slice_days, slice_span

TABLES = {"news": "articles", "reviews": "reviews", "objects": "objects"}

Outcome = Literal["stored", "unchanged", "corrected", "refused"]
_Identity = tuple[str | None, str]  # a review's domain, and the id


def tune_for_inserts(db: Database) -> None:
    """An insert of many rows under a trigger stages them, by default in a temporary file."""
    db.run("PRAGMA temp_store = MEMORY")


def save_records(
    db: Database,
    kind: str,
    records: Sequence[Row],
    now: float,
    may_replace: Callable[[int, float], bool],
) -> list[Outcome]:
    """Store records in order. Each has an `id`, a `digest` and any of its table's columns.

    `may_replace` takes a record's index and the time at which its stored version arrived.
    """
    _spell_domains(db, records)
    identities = [(r["domain"] if kind == "reviews" else None, r["id"]) for r in records]
    known = _known(db, kind, identities)
    outcomes: list[Outcome] = []
    waiting: dict[_Identity, Row] = {}
    vacated = set()
    for index, (identity, record) in enumerate(zip(identities, records, strict=True)):
        if identity not in known:
            outcomes.append("stored")
        elif known[identity][0] == record["digest"]:
            outcomes.append("unchanged")
            continue
        elif may_replace(index, known[identity][1]):
            outcomes.append("corrected")
            if identity in waiting:
                _insert(db, kind, list(waiting.values()), now)
                waiting.clear()
            vacated.add(_retire(db, kind, identity, now))
        else:
            outcomes.append("refused")
            continue
        known[identity], waiting[identity] = (record["digest"], now), record
    _insert(db, kind, list(waiting.values()), now)
    _drop_empty_slices(db, vacated)
    return outcomes


def domains_holding(db: Database, id_: str) -> list[str]:
    sql = "SELECT name FROM domains CROSS JOIN reviews ON domain = name AND id = ?"
    return db.column(sql, id_)


def delete_record(db: Database, kind: str, id_: str, domain: str | None = None) -> bool:
    """Delete a record, its old versions and its rejected ones. A review needs its domain."""
    spelled = db.value("SELECT name FROM domains WHERE folded = ?", fold(domain or ""))
    identity = (spelled if kind == "reviews" else None, id_)
    db.run(
        """DELETE FROM rejections WHERE record_id = :id AND kind = :kind
        AND ifnull(record_domain, :domain) = :domain""",
        id=id_,
        kind=kind,
        domain=fold(domain or ""),
    )
    db.run("DELETE FROM record_versions WHERE domain IS ? AND id = ? AND kind = ?", *identity, kind)
    old = _remove(db, kind, identity)
    _drop_empty_slices(db, {(old or {}).get("slice")})
    return old is not None


def _spell_domains(db: Database, records: Sequence[Row]) -> None:
    given = dict.fromkeys(record["domain"] for record in records if "domain" in record)
    if not given:
        return
    sql = (
        "SELECT json_group_array(name) FROM domains WHERE name IN (SELECT value FROM json_each(?))"
    )
    exact = set(json.loads(db.value(sql, json.dumps(list(given)))))
    if spelled := {name: ensure_domain(db, name) for name in given if name not in exact}:
        for record in records:
            if record.get("domain") in spelled:
                record["domain"] = spelled[record["domain"]]


def _known(
    db: Database, kind: str, identities: list[_Identity]
) -> dict[_Identity, tuple[bytes, float]]:
    """The digest and time of arrival of those that are stored already."""
    wanted: dict[str, list[str]] = {}
    for domain, id_ in identities:
        wanted.setdefault(domain or "", []).append(id_)
    in_domain = "AND stored.domain = domains.key" if kind == "reviews" else ""
    rows = db.execute(
        f"""SELECT domains.key, stored.id, digest, arrived_at
        FROM json_each(?) AS domains CROSS JOIN json_each(domains.value) AS ids
        CROSS JOIN {TABLES[kind]} AS stored ON stored.id = ids.value {in_domain}""",
        [json.dumps(wanted, ensure_ascii=False)],
    )
    return {(domain or None, id_): (digest, at) for domain, id_, digest, at in rows}


def _place_in_slices(db: Database, records: list[Row]) -> None:
    length, days = slice_days(db), {record["published"][:10] for record in records}
    starts = {day: slice_span(date.fromisoformat(day), length)[0] for day in days}
    names = {start: ensure_slice(db, start) for start in set(starts.values())}
    for record in records:
        record["slice"] = names[starts[record["published"][:10]]]


def _insert(db: Database, kind: str, records: list[Row], now: float) -> None:
    if kind == "news":
        _place_in_slices(db, records)
    names = sorted(set().union(*records))
    # Many rows to a statement: Python takes its lock back after each one, which beside a busy
    # thread costs 5 ms. Sizes are powers of two, so that few statements are ever compiled.
    while records:
        size = min(1024, 1 << len(records).bit_length() - 1)
        rows, records = records[:size], records[size:]
        db.execute(
            f"INSERT INTO {TABLES[kind]} (arrived_at, {', '.join(names)}) VALUES "
            + ", ".join([f"(?1{', ?' * len(names)})"] * size),
            [now, *chain.from_iterable(map(row.get, names) for row in rows)],
        )


def _remove(db: Database, kind: str, identity: _Identity) -> Row | None:
    in_domain = "AND domain = :domain" if kind == "reviews" else ""
    sql = f"DELETE FROM {TABLES[kind]} WHERE id = :id {in_domain} RETURNING *"
    return db.row(sql, domain=identity[0], id=identity[1])


def _retire(db: Database, kind: str, identity: _Identity, now: float) -> str | None:
    """Move a record to `record_versions`. Returns the slice that it left."""
    old = _remove(db, kind, identity) or {}
    arrived_at, slice_ = old.pop("arrived_at"), old.pop("slice", None)
    fields = {
        name: json.loads(value) if name in ("metadata", "tokens", "attributes") else value
        for name, value in old.items()
        if value is not None and name not in ("key", "digest")
    }
    db.run(
        "INSERT INTO record_versions VALUES (?, ?, ?, ?, ?, ?)",
        *(kind, *identity, arrived_at, now, json.dumps(fields, ensure_ascii=False)),
    )
    return str(slice_) if slice_ else None


def _drop_empty_slices(db: Database, slices: set[str | None]) -> None:
    """So that an article with a mistyped date leaves nothing behind once it is corrected."""
    db.executemany(
        """DELETE FROM slices WHERE starts = ? AND n_articles = 0
        AND NOT EXISTS (SELECT 1 FROM fits WHERE target = starts)""",
        [(starts,) for starts in slices if starts],
    )
