"""Each domain's ratings, pros and cons become evidence on the polarity of words."""

from functools import partial

from topicloom.daemon.jobs.stage import Fitting, Stage, Tick
from topicloom.knowledge import fits
from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions import POLARITY, samples
from topicloom.knowledge.opinions.polarity import count_evidence, save_evidence
from topicloom.knowledge.queue import Job
from topicloom.knowledge.tokens import TokenisedReviews
from topicloom.models.opinions.evidence import LearnedPolarity


class LearnPolarity(Stage):
    kind = POLARITY
    subject = "domain"
    version = 2

    def due(self, tick: Tick) -> list[str]:
        changed = {domain.target for domain in fits.standings(tick.db, "domain", self.kind)}
        return [name for name in fits.behind(tick.db, self.kind, "topics") if name in changed]

    def gather(self, tick: Tick, job: Job) -> Fitting[LearnedPolarity]:
        return Fitting(
            partial(_learn, samples.sample_teachers(tick.db, job.target)),
            partial(save_evidence, tick.db, job.target),
            "regression",
            samples.n_reviews(tick.db, job.target),
        )

    def switched(self, db: Database, target: str, old: int | None, new: int | None) -> None:
        count_evidence(db, target, new)

    def discard(self, db: Database, target: str) -> None:
        count_evidence(db, target, None)  # imported evidence has no fit to switch from
        super().discard(db, target)


def _learn(reviews: TokenisedReviews) -> LearnedPolarity:
    from topicloom.models.opinions.polarity import learn_polarity  # the runner needs no SciPy

    return learn_polarity(reviews.text, reviews.ratings)
