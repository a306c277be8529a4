"""Dropping what is old or unwanted."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database
from topicloom.knowledge.domains import fold

# A slice or domain keeps its text until it has been fitted.
_STATE = """iif(frozen OR EXISTS (SELECT 1 FROM fits WHERE current AND target = {name})
    AND state != 'open', 'would be pruned', 'kept: run `tick --flush` first') AS state"""


class Prunable(TypedDict):
    kind: str
    target: str
    records: int
    state: str


def expire(db: Database, now: float, rejection_seconds: float, job_seconds: float) -> None:
    db.set_fact("expired_at", now)
    db.run("DELETE FROM rejections WHERE rejected_at < ?", now - rejection_seconds)
    ended = "state IN ('done', 'cancelled', 'rolled back')"
    db.run(f"DELETE FROM jobs WHERE {ended} AND finished_at < ?", now - job_seconds)
    db.run(
        """DELETE FROM fits WHERE NOT current AND (kind, target) IN (
            SELECT kind, target FROM fits WHERE current AND fitted_at < ?)""",
        now - job_seconds,
    )


def old_slices(db: Database, before: date) -> list[Prunable]:
    """The slices that ended by this day and still hold text."""
    return db.rows_of(
        Prunable,
        f"""SELECT 'slice' AS kind, starts AS target, n_articles AS records,
            {_STATE.format(name="starts")}
        FROM slices WHERE ends <= ? AND EXISTS (
            SELECT 1 FROM articles WHERE slice = starts AND (text NOTNULL OR tokens NOTNULL
                OR key IN (SELECT article FROM article_tokens)))
        ORDER BY starts""",
        before.isoformat(),
    )


def idle_domains(db: Database, before: date | None, name: str | None) -> list[Prunable]:
    """The named domain, or those where nothing has arrived since this day, if they hold text."""
    return db.rows_of(
        Prunable,
        f"""SELECT 'domain' AS kind, name AS target, n_reviews AS records,
            {_STATE.format(name="name")}
        FROM domains WHERE (name = ? OR date(arrived_at, 'unixepoch') < ?) AND EXISTS (
            SELECT 1 FROM reviews WHERE domain = name
                AND coalesce(title, text, pros, cons, tokens) NOTNULL)
        ORDER BY name""",
        name,
        before and before.isoformat(),
    )


def prune_slice(db: Database, starts: str) -> None:
    """Headlines stay, so that chains can still be read."""
    keys = "(SELECT key FROM articles WHERE slice = :starts)"
    db.run("UPDATE slices SET frozen = 1 WHERE starts = :starts", starts=starts)
    db.run(
        """DELETE FROM record_versions WHERE kind = 'news'
        AND id IN (SELECT id FROM articles WHERE slice = ?)""",
        starts,
    )
    db.run(f"DELETE FROM untokenised_articles WHERE key IN {keys}", starts=starts)
    db.run(f"DELETE FROM article_tokens WHERE article IN {keys}", starts=starts)
    db.run(
        "UPDATE articles SET text = NULL, tokens = NULL, metadata = NULL WHERE slice = ?", starts
    )


def prune_domain(db: Database, name: str) -> None:
    keys = "(SELECT key FROM reviews WHERE domain = :name)"
    db.run("UPDATE domains SET frozen = 1 WHERE name = :name", name=name)
    db.run("DELETE FROM record_versions WHERE domain = ?", name)
    db.run(f"DELETE FROM untokenised_reviews WHERE key IN {keys}", name=name)
    db.run(f"DELETE FROM review_tokens WHERE review IN {keys}", name=name)
    db.run(
        """UPDATE reviews SET title = NULL, text = NULL, pros = NULL, cons = NULL, tokens = NULL,
            metadata = NULL WHERE domain = ?""",
        name,
    )


def delete_domain(db: Database, name: str) -> None:
    db.run("DELETE FROM rejections WHERE record_domain = ?", fold(name))
    db.run("DELETE FROM domains WHERE name = ?", name)


@contextmanager
def erasing(db: Database) -> Iterator[None]:
    """A transaction whose deletions are overwritten in the file, not just marked as free."""
    db.run("PRAGMA secure_delete = ON")
    with db.transaction():
        yield
    db.run("PRAGMA wal_checkpoint(PASSIVE)")
