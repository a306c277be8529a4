"""Which fit of each slice or domain is current, and how it was made."""

from dataclasses import dataclass
from typing import Literal, cast

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database, Row

Subject = Literal["slice", "domain", "store"]

WHOLE_STORE = "all"  # the one target of a stage whose subject is the store
_TABLES = {"slice": ("slices", "starts", "n_articles"), "domain": ("domains", "name", "n_reviews")}


@dataclass(frozen=True)
class Standing:
    """A slice or domain, beside its current fit of one kind."""

    target: str
    n_records: int
    arrived_at: float
    waiting_since: float
    fit: int | None
    n_fitted: int  # records that the fit saw
    n_changes: int  # records added or removed since


class Undone(TypedDict):
    """A fit that was rolled back."""

    kind: str
    target: str
    job_undone: int
    back_to_job: int | None
    model: str | None


def standings(db: Database, subject: Subject, kind: str) -> list[Standing]:
    """Each slice or domain that has changed since its fit of this kind, or has none."""
    table, name, size = _TABLES[subject]
    rows = db.execute(
        f"""SELECT {name}, {size}, ifnull(arrived_at, 0), coalesce(waiting_since, arrived_at, 0),
            fits.id, ifnull(fits.n_records, 0), {table}.changes - ifnull(fits.changes, 0) AS pending
        FROM {table} LEFT JOIN fits ON current AND kind = ? AND target = {name}
        WHERE NOT frozen AND pending > 0 ORDER BY {name}""",
        [kind],
    )
    return [Standing(*row) for row in rows]


def behind(db: Database, kind: str, upstream: str) -> list[str]:
    """The domains whose fit of one kind is missing, or older than their fit of another."""
    return db.column(
        """SELECT name FROM domains
        JOIN fits AS first ON first.current AND first.kind = ? AND first.target = name
        LEFT JOIN fits AS second ON second.current AND second.kind = ? AND second.target = name
        WHERE NOT frozen AND first.id > ifnull(second.id, 0) ORDER BY name""",
        upstream,
        kind,
    )


def outdated(db: Database, kind: str, version: int) -> list[str]:
    """The targets whose fit is by an older default model, and can be made again."""
    return db.column(
        """SELECT target FROM fits WHERE current AND kind = ? AND version < ? AND NOT chosen
        AND target NOT IN frozen_targets ORDER BY target""",
        kind,
        version,
    )


def targets(db: Database, subject: Subject) -> dict[str, bool]:
    """Every target that has records, and whether it is frozen."""
    if subject == "store":
        return {WHOLE_STORE: False}
    table, name, size = _TABLES[subject]
    return dict(db.execute(f"SELECT {name}, frozen FROM {table} WHERE {size} OR frozen ORDER BY 1"))


def changes(db: Database, subject: Subject, target: str) -> int | None:
    """The target's change number; None if it was forgotten or frozen, and cannot be fitted."""
    if subject == "store":
        return 0
    table, name, _ = _TABLES[subject]
    live = f"{name} = ? AND NOT frozen"
    return cast(int | None, db.value(f"SELECT changes FROM {table} WHERE {live}", target))


def size(db: Database, target: str) -> float:
    """The records of a slice or domain; infinite for any other target."""
    sql = """SELECT n_articles FROM slices WHERE starts = ?1
        UNION ALL SELECT n_reviews FROM domains WHERE name = ?1"""
    return float(max(db.column(sql, target), default="inf"))


def stop_waiting(db: Database, subject: Subject, target: str) -> None:
    if subject != "store":
        table, name, _ = _TABLES[subject]
        db.run(f"UPDATE {table} SET waiting_since = NULL WHERE {name} = ?", target)


def current_fit(db: Database, kind: str, target: str) -> int | None:
    sql = "SELECT id FROM fits WHERE current AND kind = ? AND target = ?"
    return cast(int | None, db.value(sql, kind, target))


def describe_fit(db: Database, fit: int) -> Row:
    return db.rows("SELECT * FROM fits WHERE id = ?", fit)[0]


def add_fit(db: Database, **columns: object) -> int:
    """Record a fit that is not yet current."""
    names = ", ".join(columns)
    places = ", ".join(f":{name}" for name in columns)
    return int(db.value(f"INSERT INTO fits ({names}) VALUES ({places}) RETURNING id", **columns))


def make_current(db: Database, kind: str, target: str, fit: int | None) -> None:
    db.run("UPDATE fits SET current = 0 WHERE current AND kind = ? AND target = ?", kind, target)
    db.run("UPDATE fits SET current = 1 WHERE id = ?", fit)


def drop_fits(db: Database, kind: str, target: str, *, keep: int | None = None) -> None:
    """Delete a target's other fits than the current one, and with them their results."""
    sql = "DELETE FROM fits WHERE kind = ? AND target = ? AND NOT current AND id IS NOT ?"
    db.run(sql, kind, target, keep)


def fitted_targets(db: Database, kind: str) -> list[str]:
    return db.column("SELECT DISTINCT target FROM fits WHERE kind = ?", kind)


def fits_since(db: Database, kind: str, target: str, tick: int) -> tuple[Row | None, Row | None]:
    """The current fit if it is from this tick or later, and the last fit from before the tick."""
    sql = "SELECT * FROM fits WHERE kind = ? AND target = ? AND {} ORDER BY id DESC LIMIT 1"
    return (
        db.row(sql.format("current AND tick >= ?"), kind, target, tick),
        db.row(sql.format("tick < ?"), kind, target, tick),
    )


def fits_of_job(db: Database, job: int, *, whole_tick: bool) -> list[Row]:
    """The job's fit, or every fit of its tick, if they are still current."""
    sql = """SELECT * FROM fits WHERE current AND (job = ?1 OR ?2)
        AND tick = (SELECT tick FROM fits WHERE current AND job = ?1) ORDER BY id"""
    return db.rows(sql, job, whole_tick)


def withdraw(db: Database, fit: Row, restored: int | None) -> None:
    """Delete a rolled-back fit. The same changes must not make its successor due at once."""
    db.run("UPDATE fits SET changes = ? WHERE id = ?", fit["changes"], restored)
    db.run("UPDATE jobs SET state = 'rolled back' WHERE id = ?", fit["job"])
    db.run("DELETE FROM fits WHERE id = ?", fit["id"])
