"""Slices are half-open spans of whole UTC days, counted from 1970-01-01."""

from datetime import date, timedelta

from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Database

EPOCH = date(1970, 1, 1)
DEFAULT_SLICE_DAYS = 10


def slice_days(db: Database) -> int:
    return int(db.fact("slice_days", DEFAULT_SLICE_DAYS))


def slice_span(day: date, days: int) -> tuple[date, date]:
    starts = day - timedelta((day - EPOCH).days % days)
    return starts, starts + timedelta(days)


def ensure_slice(db: Database, day: date) -> str:
    """The start of the slice that holds this day, creating the slice if it is new."""
    starts, ends = map(date.isoformat, slice_span(day, slice_days(db)))
    db.run("INSERT OR IGNORE INTO slices (starts, ends) VALUES (?, ?)", starts, ends)
    return starts


def find_slice(db: Database, day: date) -> str:
    sql = "SELECT starts FROM slices WHERE starts <= :day AND :day < ends"
    if starts := db.value(sql, day=day.isoformat()):
        return str(starts)
    raise NotFoundError(f"No slice holds {day}. `topicloom slices` lists them.")


def reslice(db: Database, days: int) -> None:
    """Cut the articles into slices of another length. The old slices' fits must be gone."""
    db.set_fact("slice_days", days)
    db.run("PRAGMA defer_foreign_keys = ON")
    db.run("DELETE FROM slices")
    for day in db.column("SELECT DISTINCT substr(published, 1, 10) FROM articles"):
        ensure_slice(db, date.fromisoformat(day))
    db.run(
        "UPDATE articles SET slice ="
        " (SELECT max(starts) FROM slices WHERE starts <= articles.published)"
    )
    db.run(
        """UPDATE slices SET (n_articles, changes, arrived_at, waiting_since) = (
            SELECT count(*), count(*), max(arrived_at), min(arrived_at)
            FROM articles WHERE slice = starts)"""
    )
