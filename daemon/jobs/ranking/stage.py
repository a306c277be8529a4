"""A domain's aspects are ranked after each fit of its opinions."""

from functools import partial

from topicloom.daemon.jobs.stage import Direct, Fitting, Stage, Tick
from topicloom.knowledge.queue import Job
from topicloom.knowledge.ranking import ranks
from topicloom.knowledge.ranking.inputs import load_labelled
from topicloom.models.ranking.types import NAME, Rankings


class RankAspects(Stage):
    kind = ranks.KIND
    subject = "domain"

    def due(self, tick: Tick) -> list[str]:
        return ranks.domains_due(tick.db)

    def gather(self, tick: Tick, job: Job) -> Fitting[Rankings] | Direct:
        labelled = load_labelled(tick.db, job.target)
        if labelled is None:
            return Direct(partial(self.discard, tick.db, job.target))
        publish = partial(ranks.save_rankings, tick.db, labelled.fit)
        return Fitting(labelled.rank, publish, NAME, len(labelled.items))
