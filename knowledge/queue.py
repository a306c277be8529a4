"""The queue of jobs, and requests for a tick."""

import json
from collections import Counter
from dataclasses import dataclass

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database, Row


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    target: str
    requested: bool  # by a person, as against found due
    model: str | None  # a person's choice, over the settings
    attempts: int


class JobsDone(TypedDict):
    kind: str
    jobs: int


def request_job(db: Database, kind: str, target: str, now: float, model: str | None = None) -> int:
    """Queue a job for a person. It takes the place of the same one if that is still waiting."""
    waiting = db.value(
        """UPDATE jobs SET requested = 1, model = ?, attempts = 0, not_before = 0, state = 'queued'
        WHERE state IN ('queued', 'parked') AND kind = ? AND target = ? RETURNING id""",
        model,
        kind,
        target,
    )
    return int(waiting or add_job(db, kind, target, now, model, requested=True))


def add_job(
    db: Database, kind: str, target: str, now: float, model: str | None, *, requested: bool
) -> int:
    db.run(  # whatever failed before, this job now stands for the target
        "UPDATE jobs SET state = 'cancelled' WHERE state = 'parked' AND kind = ? AND target = ?",
        kind,
        target,
    )
    sql = """INSERT INTO jobs (kind, target, queued_at, model, requested) VALUES (?, ?, ?, ?, ?)
        RETURNING id"""
    return int(db.value(sql, kind, target, now, model, requested))


def last_job(db: Database, kind: str, target: str) -> Row | None:
    sql = "SELECT * FROM jobs WHERE kind = ? AND target = ? ORDER BY id DESC LIMIT 1"
    return db.row(sql, kind, target)


def job_states(db: Database, ids: list[int | None]) -> dict[int | None, str]:
    sql = "SELECT id, state FROM jobs WHERE id IN (SELECT value FROM json_each(?))"
    return dict(db.execute(sql, [json.dumps(ids)]))


def ready_jobs(db: Database, kind: str, by: float) -> list[Job]:
    rows = db.execute(
        """SELECT id, kind, target, requested, model, attempts FROM jobs
        WHERE state = 'queued' AND kind = ? AND not_before <= ? ORDER BY id""",
        [kind, by],
    )
    return [Job(*row) for row in rows]


def start_job(db: Database, job: Job, now: float, changes: int) -> Job | None:
    """The job as it now stands, or None if it was cancelled meanwhile."""
    rows = db.execute(
        """UPDATE jobs SET state = 'running', started_at = ?, changes = ?
        WHERE id = ? AND state = 'queued' RETURNING id, kind, target, requested, model, attempts""",
        [now, changes, job.id],
    ).fetchall()
    return Job(*rows[0]) if rows else None


def finish_job(db: Database, job: Job, now: float) -> bool:
    """False if the job was cancelled while it ran."""
    sql = """UPDATE jobs SET state = 'done', finished_at = ?, error = NULL
        WHERE id = ? AND state = 'running'"""
    return bool(db.run(sql, now, job.id))


def fail_job(db: Database, job: Job, error: str, now: float, retry_at: float | None) -> None:
    add_to_totals(db, job.kind, None)
    db.run(
        """UPDATE jobs SET state = iif(:retry_at IS NULL, 'parked', 'queued'), error = :error,
            attempts = attempts + 1, not_before = ifnull(:retry_at, 0), finished_at = :now
        WHERE id = :id AND state = 'running'""",
        id=job.id,
        error=error,
        now=now,
        retry_at=retry_at,
    )


def add_to_totals(db: Database, kind: str, seconds: float | None) -> None:
    """Count a run and its time, or with None a failure."""
    db.run(
        """INSERT INTO job_totals
        VALUES (:kind, :seconds IS NOT NULL, ifnull(:seconds, 0), :seconds IS NULL)
        ON CONFLICT DO UPDATE SET runs = runs + excluded.runs,
            seconds = seconds + excluded.seconds, failures = failures + excluded.failures""",
        kind=kind,
        seconds=seconds,
    )


def drop_job(db: Database, job: Job) -> None:
    db.run("DELETE FROM jobs WHERE id = ?", job.id)


def requeue_interrupted(db: Database) -> None:
    """For the holder of the runner's lock, between ticks: then nothing is really running."""
    if db.value("SELECT 1 FROM jobs WHERE state = 'running' LIMIT 1"):
        db.run("UPDATE jobs SET state = 'queued' WHERE state = 'running'")


def failures_since(db: Database, moment: float) -> list[Row]:
    return db.rows(
        """SELECT id, kind, target, error FROM jobs
        WHERE state IN ('queued', 'parked') AND error IS NOT NULL AND finished_at >= ?""",
        moment,
    )


def runs_by_kind(db: Database) -> Counter[str]:
    return Counter(dict(db.execute("SELECT kind, runs FROM job_totals")))


def request_tick(db: Database, flush: bool) -> int:
    return int(db.value("INSERT INTO tick_requests (flush) VALUES (?) RETURNING id", flush))


def tick_requests(db: Database) -> dict[int, bool]:
    """Whether each waiting request wants a flush."""
    return dict(db.execute("SELECT id, flush FROM tick_requests"))


def someone_waits(db: Database) -> bool:
    """Whether a person has asked for work that has not been tried yet."""
    return bool(
        db.value(
            """SELECT EXISTS (SELECT 1 FROM tick_requests)
            OR EXISTS (SELECT 1 FROM jobs WHERE state = 'queued' AND requested AND NOT attempts)"""
        )
    )


def answer_tick_requests(db: Database, through: int) -> None:
    db.run("DELETE FROM tick_requests WHERE id <= ?", through)
