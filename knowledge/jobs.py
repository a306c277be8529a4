"""Jobs as people watch and steer them. The runner's side is in `queue`."""

import time
from typing import Literal

from typing_extensions import TypedDict

from topicloom.errors import NotFoundError, TopicloomError
from topicloom.knowledge.database import Database
from topicloom.knowledge.paging import Page

State = Literal["queued", "running", "done", "parked", "cancelled", "rolled back"]
CANCELLABLE: tuple[State, ...] = ("queued", "running", "parked")


class JobRow(TypedDict):
    id: int
    kind: str
    target: str
    state: State
    model: str | None
    queued: str
    seconds: float | None
    failures: int
    error: str | None


def listed(
    db: Database,
    page: Page,
    id: int | None = None,
    state: State | None = None,
    refit: int | None = None,
) -> list[JobRow]:
    return db.rows_of(
        JobRow,
        """SELECT id, kind, target, state,
            coalesce(model, (SELECT model FROM fits WHERE fits.target = jobs.target
                AND fits.kind = jobs.kind AND job = jobs.id)) AS model,
            strftime('%Y-%m-%dT%H:%M:%SZ', queued_at, 'unixepoch') AS queued,
            round(CASE state WHEN 'running' THEN :now WHEN 'done' THEN finished_at END
                - started_at, 2) AS seconds,
            attempts AS failures, error
        FROM jobs WHERE id BETWEEN ifnull(:id, 0) AND ifnull(:id, 1 << 62)
            AND state = ifnull(:state, state)
            AND (:refit IS NULL OR id IN (SELECT job FROM refit_jobs WHERE refit = :refit))
        ORDER BY id DESC LIMIT :limit OFFSET :offset""",
        id=id,
        state=state,
        refit=refit,
        now=time.time(),
        **page._asdict(),
    )


def find(db: Database, id: int) -> JobRow:
    if found := listed(db, Page(), id):
        return found[0]
    raise NotFoundError(f"There is no job {id}. `topicloom jobs` lists them.")


def move(db: Database, id: int, state: State, allowed: tuple[State, ...]) -> None:
    """Queue or cancel a job for a person, if it is in one of the allowed states."""
    with db.transaction():
        if (was := find(db, id)["state"]) not in allowed:
            raise TopicloomError(f"job {id} is {was}, not {' or '.join(allowed)}")
        db.run(
            """UPDATE jobs SET state = :state, not_before = 0, requested = 1,
                attempts = iif(:state = 'queued', 0, attempts),
                finished_at = iif(:state = 'queued', NULL, :now),
                changes = coalesce(
                    (SELECT changes FROM slices WHERE starts = target),
                    (SELECT changes FROM domains WHERE name = target), changes)
            WHERE id = :id""",
            id=id,
            state=state,
            now=time.time(),
        )
