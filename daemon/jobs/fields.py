"""Users' own fields are indexed, so that a filter on one need not read every record."""

from typing import cast, get_args

from topicloom.daemon.jobs.stage import Direct, Stage, Tick
from topicloom.knowledge import field_index
from topicloom.knowledge.backlog import Table
from topicloom.knowledge.queue import Job

RUNS_AT_ONCE = 16  # writers wait meanwhile


class IndexFields(Stage):
    kind = "index fields"
    repeats = True

    def due(self, tick: Tick) -> list[str]:
        return [table for table in get_args(Table) if field_index.unindexed_runs(tick.db, table)]

    def gather(self, tick: Tick, job: Job) -> Direct:
        db, table = tick.db, cast(Table, job.target)

        def index() -> None:
            for run in field_index.unindexed_runs(db, table)[:RUNS_AT_ONCE]:
                field_index.index_run(db, table, run)

        return Direct(index)
