"""Dropping what is old or unwanted."""

from datetime import date
from typing import Literal

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database
from topicloom.knowledge.domains import fold
from topicloom.knowledge.migrations import UPGRADED


class Prunable(TypedDict):
    kind: Literal["slice", "domain"]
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


def may_compact(db: Database) -> bool:
    """Whether the store was upgraded, and what it then held has since been read and fitted anew."""
    last_keys = db.fact(UPGRADED)
    if last_keys is None or db.value("SELECT 1 FROM jobs WHERE state = 'queued' LIMIT 1"):
        return False
    return not any(
        db.value(f"SELECT 1 FROM {waiting} WHERE key <= ? LIMIT 1", last_keys.get(table, 0))
        for table in ("articles", "reviews")
        for waiting in (f"untokenised_{table}", f"unindexed_{table}")
    )


def compact(db: Database) -> None:
    """Have the store swept and its file rewritten, as after an erasure."""
    db.run("DELETE FROM facts WHERE name = ?", UPGRADED)
    db.run("UPDATE erasure SET step = 'sweep'")


def old_slices(db: Database, before: date) -> list[Prunable]:
    """The slices that ended by this day and still hold text."""
    return db.rows_of(
        Prunable,
        """SELECT 'slice' AS kind, starts AS target, n_articles AS records, state
        FROM slices WHERE ends <= ? AND EXISTS (
            SELECT 1 FROM articles WHERE slice = starts
            AND key NOT IN (SELECT key FROM failed_articles)
            AND (text NOTNULL OR tokens NOTNULL OR key IN (SELECT article FROM article_tokens)))
        ORDER BY starts""",
        before.isoformat(),
    )


def idle_domains(db: Database, before: date | None, name: str | None) -> list[Prunable]:
    """The named domain, or those where nothing has arrived since this day, if they hold text."""
    return db.rows_of(
        Prunable,
        """SELECT 'domain' AS kind, name AS target, n_reviews AS records, state
        FROM domains WHERE (name = ? OR date(arrived_at, 'unixepoch') < ?) AND EXISTS (
            SELECT 1 FROM reviews WHERE domain = name
            AND key NOT IN (SELECT key FROM failed_reviews)
            AND coalesce(title, text, pros, cons, tokens) NOTNULL)
        ORDER BY name""",
        name,
        before and before.isoformat(),
    )


def is_settled(db: Database, target: str) -> bool:
    """Whether it is frozen, or else fitted, closed and without a job to come."""
    return bool(
        db.value(
            """SELECT ?1 IN frozen_targets
            OR EXISTS (SELECT 1 FROM fits WHERE current AND target = ?1)
            AND ?1 NOT IN (SELECT starts FROM slices WHERE state = 'open')
            AND ?1 NOT IN (SELECT target FROM jobs WHERE state IN ('queued', 'running'))""",
            target,
        )
    )


def prune_slice(db: Database, starts: str) -> None:
    """Headlines stay, so that chains can still be read. So does text that could not be analysed."""
    keys = "(SELECT key FROM articles WHERE slice = ? EXCEPT SELECT key FROM failed_articles)"
    db.run("UPDATE slices SET frozen = 1 WHERE starts = ?", starts)
    db.run(
        """DELETE FROM record_versions WHERE kind = 'news'
        AND id IN (SELECT id FROM articles WHERE slice = ?)""",
        starts,
    )
    db.run(f"DELETE FROM article_tokens WHERE article IN {keys}", starts)
    db.run(
        f"UPDATE articles SET text = NULL, tokens = NULL, metadata = NULL WHERE key IN {keys}",
        starts,
    )


def prune_domain(db: Database, name: str) -> None:
    keys = "(SELECT key FROM reviews WHERE domain = ? EXCEPT SELECT key FROM failed_reviews)"
    db.run("UPDATE domains SET frozen = 1 WHERE name = ?", name)
    db.run("DELETE FROM record_versions WHERE domain = ?", name)
    db.run(f"DELETE FROM review_tokens WHERE review IN {keys}", name)
    db.run(
        f"""UPDATE reviews SET title = NULL, text = NULL, pros = NULL, cons = NULL, tokens = NULL,
            metadata = NULL WHERE key IN {keys}""",
        name,
    )


def delete_domain(db: Database, name: str) -> None:
    db.run("DELETE FROM rejections WHERE record_domain = ?", fold(name))
    db.run("DELETE FROM domains WHERE name = ?", name)
    db.run("DELETE FROM jobs WHERE target = ? AND state != 'running'", name)
