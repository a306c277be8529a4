"""Watching and steering the queue."""

from typing import Annotated, Literal

from topicloom.daemon.commands.command import Commands, Help, Limit, Offset, query, write
from topicloom.errors import NotFoundError, TopicloomError
from topicloom.knowledge.database import Row

JobId = Annotated[int, Help("The job's id")]
State = Literal["queued", "running", "done", "parked", "cancelled", "rolled back"]


class JobQueries(Commands):
    @query("jobs", when_empty="No job to list: nothing is fitted yet, or none is in that state.")
    def jobs(
        self,
        id: Annotated[int | None, Help("Only this job")] = None,
        *,
        state: Annotated[State | None, Help("Only jobs in this state")] = None,
        limit: Limit = None,
        offset: Offset = 0,
    ) -> list[Row]:
        """List jobs, newest first: what is queued, running, done or parked, and why."""
        if id is not None:
            self._job(id)
        return self.db.rows(
            """SELECT id, kind, target, state,
                coalesce(model, (SELECT model FROM fits WHERE fits.target = jobs.target
                    AND fits.kind = jobs.kind AND job = jobs.id)) AS model,
                strftime('%Y-%m-%dT%H:%M:%SZ', queued_at, 'unixepoch') AS queued,
                round(CASE state
                    WHEN 'running' THEN (julianday() - 2440587.5) * 86400
                    WHEN 'done' THEN finished_at END - started_at, 2) AS seconds,
                attempts AS failures, error
            FROM jobs WHERE id BETWEEN ifnull(:id, 0) AND ifnull(:id, 1 << 62)
                AND state = ifnull(:state, state)
            ORDER BY id DESC LIMIT ifnull(:limit, -1) OFFSET :offset""",
            id=id,
            state=state,
            limit=limit,
            offset=offset,
        )

    @write("jobs cancel")
    def cancel_job(self, id: JobId) -> list[Row]:
        """Cancel a job. Its slice or domain then waits for new records or a `refit`."""
        return self._move(id, "cancelled", allowed=("queued", "running", "parked"))

    def _move(self, id: int, state: State, allowed: tuple[State, ...]) -> list[Row]:
        with self.db.transaction():
            job = self._job(id)
            if job["state"] not in allowed:
                raise TopicloomError(f"job {id} is {job['state']}, not {' or '.join(allowed)}")
            self.db.run(
                """UPDATE jobs SET state = :state, not_before = 0, requested = 1,
                    attempts = iif(:state = 'queued', 0, attempts),
                    finished_at = iif(:state = 'queued', NULL, unixepoch()),
                    changes = coalesce(
                        (SELECT changes FROM slices WHERE starts = target),
                        (SELECT changes FROM domains WHERE name = target), changes)
                WHERE id = :id""",
                id=id,
                state=state,
            )
        return self.jobs(id)

    def _job(self, id: int) -> Row:
        if job := self.db.row("SELECT * FROM jobs WHERE id = ?", id):
            return job
        raise NotFoundError(f"There is no job {id}. `topicloom jobs` lists them.")
