"""A domain's evidence comes from a fit without knowledge, or links would confirm themselves."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from topicloom.daemon.jobs.stage import Fitting, Stage, Tick
from topicloom.knowledge import fits
from topicloom.knowledge.database import Database
from topicloom.knowledge.lifelong import evidence, topics
from topicloom.knowledge.lifelong.terms import review_keys, review_terms
from topicloom.knowledge.lifelong.verified import rules_in_force
from topicloom.knowledge.queue import Job
from topicloom.models.core.arrays import Floats
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.links import Rules
from topicloom.models.lifelong import TOPIC_MODELS, WITHOUT_KNOWLEDGE
from topicloom.models.lifelong.evidence import Evidence
from topicloom.models.lifelong.task import DomainTopics

if TYPE_CHECKING:
    from topicloom.daemon.settings import Settings


class FindEvidence(Stage):
    kind = "evidence"
    subject = "domain"

    def due(self, tick: Tick) -> list[str]:
        return tick.domains_due(self.kind)

    def gather(self, tick: Tick, job: Job) -> Fitting[Evidence]:
        reviews = review_terms(tick.db, job.target)
        return Fitting(
            partial(_find_evidence, reviews, tick.settings.reviews.topics, tick.seed(job.target)),
            partial(evidence.save_evidence, tick.db, job.target),
            WITHOUT_KNOWLEDGE,
            reviews.n_documents,
        )

    def settings_used(self, settings: "Settings") -> Mapping[str, object]:
        return {"reviews.topics": settings.reviews.topics}

    def switched(self, db: Database, target: str, old: int | None, new: int | None) -> None:
        evidence.activate_evidence(db, target, new)


class FitTopics(Stage):
    kind = "topics"
    subject = "domain"
    models = TOPIC_MODELS
    version = 2

    def due(self, tick: Tick) -> list[str]:
        behind = fits.behind(tick.db, self.kind, FindEvidence.kind)
        return sorted({*behind, *topics.outdated_domains(tick.db)})

    def gather(self, tick: Tick, job: Job) -> Fitting[tuple[DomainTopics | None, Floats]]:
        db, domain, settings = tick.db, job.target, tick.settings.reviews
        model, reviews = job.model or settings.topic_model, review_terms(db, domain)
        learns = model != WITHOUT_KNOWLEDGE
        earlier = evidence.sources_for(db, domain, reviews) if learns else []
        rules, version = rules_in_force(db, domain), topics.knowledge_version(db)
        return Fitting(
            partial(_fit, model, reviews, settings.topics, tick.seed(domain), earlier, rules),
            partial(topics.save_topics, db, domain, version, earlier, review_keys(db, domain)),
            model,
            reviews.n_documents,
            version,
        )

    def settings_used(self, settings: "Settings") -> Mapping[str, object]:
        reviews = settings.reviews
        return {"reviews.topics": reviews.topics, "reviews.topic_model": reviews.topic_model}

    def switched(self, db: Database, target: str, old: int | None, new: int | None) -> None:
        topics.activate_topics(db, target, new)


def _find_evidence(reviews: Corpus, n_topics: int | None, seed: int) -> Evidence:
    from topicloom.models.lifelong.fitting import find_evidence  # the runner needs no numba

    return find_evidence(reviews, n_topics, seed)


def _fit(
    model: str,
    reviews: Corpus,
    n_topics: int | None,
    seed: int,
    sources: list[evidence.StoredDomain],
    rules: Rules,
) -> tuple[DomainTopics | None, Floats]:
    from topicloom.models.lifelong.fitting import fit_topics, mixtures_of

    earlier = [source.unpacked() for source in sources]
    fitted = fit_topics(model, reviews, n_topics, seed, earlier, rules)
    return fitted, mixtures_of(reviews, fitted)
