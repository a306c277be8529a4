"""The queue of jobs, and requests for a tick."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database, store_is_unavailable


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
    add_job(db, kind, target, now)
    lift_holds(db, target)
    sql = """UPDATE jobs SET requested = 1, model = ?, attempts = 0, not_before = 0
        WHERE state = 'queued' AND kind = ? AND target = ? RETURNING id"""
    return int(db.value(sql, model, kind, target))


def add_job(db: Database, kind: str, target: str, now: float) -> None:
    """Queue a job unless it waits already. It keeps a model that a person chose."""
    same = "kind = ?1 AND target = ?2"
    # Whatever failed before, this job now stands for the target.
    db.run(f"UPDATE jobs SET state = 'cancelled' WHERE state = 'parked' AND {same}", kind, target)
    db.run(
        f"""INSERT INTO jobs (kind, target, queued_at, requested, model)
        SELECT ?1, ?2, ?3, 0, (SELECT model FROM fits WHERE current AND chosen AND {same})
        WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE state = 'queued' AND {same})""",
        *(kind, target, now),
    )


def lift_holds(db: Database, target: str) -> None:
    """A person wants something new of the target, so a stopped job no longer holds it."""
    sql = "UPDATE jobs SET changes = -1 WHERE state IN ('cancelled', 'parked') AND target = ?"
    db.run(sql, target)


def retry_parked(db: Database) -> None:
    db.run("UPDATE jobs SET state = 'queued', attempts = 0, not_before = 0 WHERE state = 'parked'")


def last_job(db: Database, kind: str, target: str) -> tuple[str | None, int]:
    """Its state, and the target's change number when it was last tried or stopped."""
    sql = "SELECT state, changes FROM jobs WHERE kind = ? AND target = ? ORDER BY id DESC LIMIT 1"
    return db.execute(sql, [kind, target]).fetchone() or (None, 0)


def ready_jobs(db: Database, kind: str, by: float) -> list[tuple[int, str]]:
    """The id and target of each."""
    sql = "SELECT id, target FROM jobs WHERE state = 'queued' AND kind = ? AND not_before <= ?"
    return sorted(db.execute(sql, [kind, by]))


def start_job(db: Database, id: int, now: float, changes: int) -> Job | None:
    """The job as it now stands, or None if it was cancelled meanwhile."""
    sql = """UPDATE jobs SET state = 'running', started_at = ?, changes = ?
        WHERE id = ? AND state = 'queued' RETURNING id, kind, target, requested, model, attempts"""
    row = db.row(sql, now, changes, id)
    return Job(**row) if row else None


def finish_job(db: Database, job: Job, now: float, *, keep: bool) -> bool:
    """False if it was cancelled while it ran. Unless kept or requested, it leaves no row."""
    done = "UPDATE jobs SET state = 'done', finished_at = :now, error = NULL"
    action = done if keep or job.requested else "DELETE FROM jobs"
    return bool(db.run(f"{action} WHERE id = :id AND state = 'running'", id=job.id, now=now))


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


def requeue(db: Database, job: Job) -> None:
    db.run("UPDATE jobs SET state = 'queued' WHERE id = ? AND state = 'running'", job.id)


def requeue_interrupted(db: Database) -> None:
    """For the holder of the runner's lock, between ticks: then nothing is really running."""
    if db.value("SELECT 1 FROM jobs WHERE state = 'running' LIMIT 1"):
        db.run("UPDATE jobs SET state = 'queued' WHERE state = 'running'")


def failures_since(db: Database, moment: float) -> list[str]:
    return db.column(
        """SELECT printf('job %d (%s %s) failed: %s', id, kind, target, error) FROM jobs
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


def last_start(db: Database) -> float:
    """When a tick or a job last began, or a job was queued; 0 if never."""
    job = db.value("SELECT ifnull(max(max(queued_at, ifnull(started_at, 0))), 0) FROM jobs")
    return float(max(job, db.fact("last_tick", {}).get("at", 0)))


def someone_waits(db: Database) -> bool:
    """Whether a person has asked for work that has not been tried yet."""
    untried = "SELECT 1 FROM jobs WHERE state = 'queued' AND requested AND NOT attempts"
    return bool(tick_requests(db) or db.value(untried))


@contextmanager
def noting_failure(db: Database, stopping: Callable[[], bool] = bool) -> Iterator[None]:
    """Keeps why a tick failed, for other processes to show, until one succeeds."""
    try:
        yield
    except Exception as error:
        if not (stopping() or store_is_unavailable(error)):
            db.set_fact("tick_failure", str(error))
        raise
    if db.fact("tick_failure"):
        db.set_fact("tick_failure", None)


def tick_failures(db: Database) -> list[str]:
    return [f"the last tick failed: {reason}"] if (reason := db.fact("tick_failure")) else []


def answer_tick_requests(db: Database, through: int) -> None:
    db.run("DELETE FROM tick_requests WHERE id <= ?", through)
