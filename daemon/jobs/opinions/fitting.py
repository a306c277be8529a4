"""A domain's opinion model is fitted after its topics, and when its seeds change."""

import logging
from collections.abc import Mapping
from functools import partial

from topicloom.daemon.jobs.opinions.inputs import opinion_inputs
from topicloom.daemon.jobs.stage import Fitting, Stage, Tick
from topicloom.daemon.settings import Settings
from topicloom.knowledge import fits
from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions import OPINIONS, fitted, labels, samples, seeds
from topicloom.knowledge.queue import Job
from topicloom.models.opinions.registry import OPINION_MODELS
from topicloom.models.opinions.types import OpinionInputs, Outline, Weighted

log = logging.getLogger(__name__)

_SETTINGS = {"opinion_model", "aspects", "extra_aspects", "sentiment_seeds"}
_Packed = tuple[Outline, bytes, list[labels.PackedReview]]  # the bytes are the parameters


class FitOpinions(Stage):
    kind = OPINIONS
    subject = "domain"
    models = OPINION_MODELS

    def due(self, tick: Tick) -> list[str]:
        return sorted({*fits.behind(tick.db, self.kind, "topics"), *seeds.reseeded(tick.db)})

    def gather(self, tick: Tick, job: Job) -> Fitting[_Packed]:
        db, domain = tick.db, job.target
        model = job.model or tick.settings.reviews.opinion_model
        reviews = samples.sample_reviews(db, domain)
        inputs = opinion_inputs(db, tick.settings, domain, tick.seed(domain), reviews)
        earlier = fitted.unseeded_aspects(db, fits.current_fit(db, self.kind, domain))
        keys, version = reviews.keys, seeds.seeds_version(db, domain)

        def publish(fit: int, packed: _Packed) -> None:
            outline, parameters, labelled = packed
            fitted.save_outline(db, fit, outline, parameters)
            labels.save_labels(db, fit, keys, labelled)
            seeds.mark_seeds_used(db, version)
            if absent := outline.absent_seeds:
                log.warning("No review of %s uses these seeds: %s", domain, ", ".join(absent))

        topics = fits.current_fit(db, "topics", domain)
        return Fitting(
            partial(_fit, model, inputs, earlier),
            publish,
            model,
            samples.n_reviews(db, domain),
            topics and fits.describe_fit(db, topics)["knowledge_version"],
        )

    def settings_used(self, settings: Settings) -> Mapping[str, object]:
        used = settings.reviews.model_dump(include=_SETTINGS)
        return {f"reviews.{name}": value for name, value in used.items()}

    def switched(self, db: Database, target: str, old: int | None, new: int | None) -> None:
        labels.queue_unlabelled(db, target, new)


def _fit(model: str, inputs: OpinionInputs, earlier: Mapping[str, Weighted]) -> _Packed:
    from topicloom.models.opinions.outline import outline

    fit = OPINION_MODELS[model].fit(inputs)
    parameters = fitted.pack_parameters(fit.parameters)
    return outline(inputs, fit, earlier), parameters, labels.pack(inputs.text, fit.labels)
