"""Commands that watch and steer the daemon."""

from typing import Annotated

from topicloom.daemon.commands.command import Help, query, write
from topicloom.daemon.commands.session import Session
from topicloom.errors import NOTHING_FITTED
from topicloom.knowledge import offsets, status
from topicloom.knowledge.database import Row
from topicloom.knowledge.job_queries import JobId, JobQueries
from topicloom.knowledge.user_sql import UserSql


class OperationsCommands(Session, JobQueries, UserSql):
    @query("status")
    def status(self) -> Row:
        """Counts, lag, problems, and fits made under other settings than those in force."""
        ticked = status.last_tick(self.db)
        fitted = self.db.value("SELECT 1 FROM fits LIMIT 1")
        return {
            "daemon": "running" if self._daemon_is_running() else "stopped",
            "last_tick": ticked and status.timestamp(ticked),
            **status.counts(self.db),
            "note": None if fitted else NOTHING_FITTED,
            "problems": [*offsets.problems(self.db), *status.parked_jobs(self.db)],
            "kafka_partitions": offsets.lag(self.db),
            "kafka_gaps": offsets.gaps(self.db),
            "fits_under_other_settings": status.fits_under_other_settings(self.db),
        }

    @query("settings")
    def settings(self) -> list[Row]:
        """The settings in force: the running daemon's, or else this command's."""
        from topicloom.daemon.settings import describe_settings

        values = self.db.fact("settings") if self._daemon_is_running() else None
        values = values or self.configured.flat()
        return [row | {"value": values.get(row["setting"])} for row in describe_settings()]

    @write("jobs retry")
    def retry_job(self, id: JobId) -> list[Row]:
        """Try a parked, cancelled or waiting job again now."""
        self._move(id, "queued", allowed=("parked", "cancelled", "queued"))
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
    ) -> list[Row]:
        """Bring back the fit that a job replaced, with its evidence and chains."""
        from topicloom.daemon.jobs.rollback import roll_back

        with self.db.transaction():
            undone = roll_back(self.db, self._job(id), whole_tick=whole_tick)
        self._see_to_queue()
        return undone

    def _daemon_is_running(self) -> bool:
        from topicloom.daemon.jobs.locks import daemon_is_running

        return daemon_is_running(self.path)
