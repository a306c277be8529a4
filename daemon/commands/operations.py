"""Commands that watch and steer the daemon."""

from dataclasses import replace
from functools import partial
from time import gmtime, strftime, time
from typing import Annotated, Any, Literal

from typing_extensions import TypedDict

from topicloom.daemon.commands.command import Help, Limit, Offset, query, write
from topicloom.daemon.commands.session import Session
from topicloom.errors import NOTHING_FITTED
from topicloom.knowledge import backlog, jobs, offsets, queue, status, user_sql
from topicloom.knowledge.database import Row
from topicloom.knowledge.fits import Undone
from topicloom.knowledge.jobs import JobRow, State
from topicloom.knowledge.languages import LanguageCount, languages_read
from topicloom.knowledge.outputs import outbox
from topicloom.knowledge.paging import Page
from topicloom.knowledge.status import OtherSettings, StoreCounts

JobId = Annotated[int, Help("The job's id")]


class Status(StoreCounts):
    daemon: Literal["running", "stopped"]
    last_tick: str | None
    note: str | None
    problems: list[str]
    languages: list[LanguageCount]
    kafka_partitions: list[offsets.PartitionLag]
    kafka_gaps: list[offsets.FoundGap]
    outbox: list[outbox.Backlog]
    fits_under_other_settings: list[OtherSettings]


class Setting(TypedDict):
    setting: str
    value: Any
    default: Any
    meaning: str


class OperationsCommands(Session):
    @query("status")
    def status(self) -> Status:
        """Counts, lag, problems, and fits made under other settings than those in force."""
        ticked = status.last_tick(self.db)
        return {
            "daemon": "running" if self._daemon_is_running() else "stopped",
            "last_tick": strftime("%Y-%m-%dT%H:%M:%SZ", gmtime(ticked)) if ticked else None,
            **status.counts(self.db),
            "note": None if status.anything_fitted(self.db) else NOTHING_FITTED,
            "problems": [
                *dict.fromkeys([*self._faults(), *queue.tick_failures(self.db)]),
                *offsets.problems(self.db),
                *outbox.problems(self.db),
                *status.parked_jobs(self.db),
                *backlog.failures(self.db),
            ],
            "languages": languages_read(self.db),
            "kafka_partitions": offsets.lag(self.db),
            "kafka_gaps": offsets.gaps(self.db),
            "outbox": outbox.backlogs(self.db, time()),
            "fits_under_other_settings": status.fits_under_other_settings(self.db),
        }

    @query("settings")
    def settings(self) -> list[Setting]:
        """The settings in force: the running daemon's, or else this command's."""
        from topicloom.daemon.settings import describe_settings

        values = self.db.fact("settings") if self._daemon_is_running() else None
        values = values or self.configured.flat()
        return [
            Setting(setting=name, value=values.get(name), default=default, meaning=meaning)
            for name, default, meaning in describe_settings()
        ]

    @query("sql", when_empty="No rows.")
    def sql(
        self,
        query: Annotated[str, Help("One SELECT statement")],
        *,
        seconds: Annotated[float, Help("Give up after this long", local=True)] = 10,
        limit: Limit = None,
        offset: Offset = 0,
    ) -> list[Row]:
        """Run read-only SQL on the store."""
        page = Page.of(limit, offset)
        if not (self.bounds or (self.db.file and user_sql.may_overrun(query))):
            return user_sql.select(self.db, query, seconds, page)
        from topicloom.daemon.bounds import Bounds

        bounds = self.bounds or Bounds(seconds)
        bounds = replace(bounds, seconds=min(bounds.seconds, seconds))
        return bounds.run(partial(user_sql.select_from, self.db.file, query, seconds, page))

    @query("jobs", when_empty="No job to list: nothing is fitted yet, or none is in that state.")
    def jobs(
        self,
        id: Annotated[int | None, Help("Only this job")] = None,
        *,
        state: Annotated[State | None, Help("Only jobs in this state")] = None,
        refit: Annotated[int | None, Help("Only the jobs of this re-fit")] = None,
        limit: Limit = None,
        offset: Offset = 0,
    ) -> list[JobRow]:
        """List jobs, newest first: what is queued, running, done or parked, and why."""
        if id is not None:
            jobs.find(self.db, id)
        return jobs.listed(self.db, Page.of(limit, offset), id, state, refit)

    @write("jobs cancel")
    def cancel_job(self, id: JobId) -> list[JobRow]:
        """Cancel a job. Its slice or domain then waits for new records or a `refit`."""
        jobs.move(self.db, id, "cancelled", allowed=jobs.CANCELLABLE)
        return self.jobs(id)

    @write("jobs retry")
    def retry_job(self, id: JobId) -> list[JobRow]:
        """Try a parked, cancelled or waiting job again now."""
        jobs.move(self.db, id, "queued", allowed=("parked", "cancelled", "queued"))
        self._see_to_queue()
        return self.jobs(id)

    @write("jobs rollback")
    def roll_back_job(
        self,
        id: JobId,
        *,
        whole_tick: Annotated[
            bool, Help("Undo every fit of that tick, as after `refit all`")
        ] = False,
    ) -> list[Undone]:
        """Bring back the fit that a job replaced, with its evidence and chains."""
        from topicloom.daemon.jobs.rollback import roll_back

        with self.db.transaction():
            undone = roll_back(self.db, jobs.find(self.db, id), whole_tick=whole_tick)
        self._see_to_queue()
        return undone

    def _faults(self) -> list[str]:
        """What only a serving process knows of itself, since the store may refuse to hold it."""
        return []

    def _daemon_is_running(self) -> bool:
        from topicloom.daemon.jobs.locks import daemon_is_running

        return daemon_is_running(self.path)
