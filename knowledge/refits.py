"""Re-fits: the jobs of one request, taken together."""

from collections.abc import Sequence
from typing import Literal

from typing_extensions import TypedDict

from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Database
from topicloom.knowledge.paging import Page


class Refit(TypedDict):
    id: int
    what: str
    name: str | None  # of the slice or domain
    state: Literal["queued", "running", "done", "failed", "cancelled", "rolled back"]
    jobs_done: int
    jobs: int
    asked: str
    error: str | None


def add(db: Database, what: str, jobs: Sequence[int], now: float) -> int:
    id_ = int(db.value("INSERT INTO refits (what, asked_at) VALUES (?, ?) RETURNING id", what, now))
    db.executemany("INSERT INTO refit_jobs VALUES (?, ?)", [(id_, job) for job in jobs])
    return id_


def listed(db: Database, page: Page, id: int | None = None) -> list[Refit]:
    return db.rows_of(
        Refit,
        """SELECT refits.id, what, iif(what IN ('slice', 'domain'), min(target), NULL) AS name,
            CASE WHEN min(state = 'queued') THEN 'queued'
                WHEN max(state IN ('queued', 'running')) THEN 'running'
                WHEN max(state = 'parked') THEN 'failed'
                WHEN max(state = 'cancelled') THEN 'cancelled'
                WHEN max(state = 'rolled back') THEN 'rolled back' ELSE 'done' END AS state,
            sum(state = 'done') AS jobs_done, count(*) AS jobs,
            strftime('%Y-%m-%dT%H:%M:%SZ', asked_at, 'unixepoch') AS asked,
            min(iif(state IN ('queued', 'parked'), error, NULL)) AS error
        FROM refits JOIN refit_jobs ON refit = refits.id JOIN jobs ON jobs.id = job
        WHERE refits.id = ifnull(:id, refits.id)
        GROUP BY refits.id ORDER BY refits.id DESC LIMIT :limit OFFSET :offset""",
        id=id,
        **page._asdict(),
    )


def find(db: Database, id: int) -> Refit:
    if found := listed(db, Page(), id):
        return found[0]
    raise NotFoundError(f"There is no re-fit {id}. `topicloom refits` lists them.")


def chosen_models(db: Database) -> dict[tuple[str, str], str]:
    """By kind of work and target, what people chose: for a job to come, or else for the fit."""
    rows = db.execute(
        """SELECT kind, target, model, 0 AS age FROM fits WHERE current AND chosen
        UNION ALL SELECT kind, target, model, id FROM jobs WHERE state IN ('queued', 'running')
        ORDER BY age"""
    )
    latest = {(kind, target): model for kind, target, model, _ in rows}
    return {work: model for work, model in latest.items() if model}
