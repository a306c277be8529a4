"""A domain's aspects are weighed after each fit of its opinions, and as reviews come."""

from functools import partial

from topicloom.daemon.advice import rankings
from topicloom.daemon.jobs.stage import Direct, Fitting, Stage, Tick
from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.opinions.cuts import Cut
from topicloom.knowledge.opinions.tallies import settle
from topicloom.knowledge.queue import Job
from topicloom.knowledge.ranking import ranks
from topicloom.knowledge.ranking.inputs import load_labelled
from topicloom.models.ranking.types import NAME, Weighing


class RankAspects(Stage):
    kind = ranks.KIND
    subject = "domain"

    def due(self, tick: Tick) -> list[str]:
        return ranks.domains_due(tick.db)

    def gather(self, tick: Tick, job: Job) -> Fitting[Weighing] | Direct:
        labelled = load_labelled(tick.db, job.target)
        if labelled is None:
            return Direct(partial(self.discard, tick.db, job.target))
        current = CurrentOpinions.of(tick.db, job.target)

        def publish(fit: int, weighing: Weighing) -> None:
            settle(tick.db)  # matching may have moved reviews between items
            whole, items = (rankings(Cut(current, by=by), weighing) for by in (None, "item"))
            weighed = {
                item: its for item, its in (items | whole).items() if item in weighing.weights
            }
            ranks.save_rankings(tick.db, fit, current.fit, weighing, weighed)

        return Fitting(labelled.weigh, publish, NAME, len(labelled.items))

    def erase(self, db: Database) -> None:
        settle(db)  # an item goes from the tallies with its last review
