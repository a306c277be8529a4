"""A domain's opinion model is fitted after its topics, and when people teach it."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from topicloom.daemon.jobs.opinions.inputs import default_inputs, earlier_aspects, opinion_inputs
from topicloom.daemon.jobs.stage import Fitting, Stage, Tick
from topicloom.knowledge import fits
from topicloom.knowledge.database import Database
from topicloom.knowledge.lifelong.aspect_links import count_aspect_links
from topicloom.knowledge.opinions import (
    OPINIONS,
    evidence,
    fitted,
    labels,
    samples,
    seeds,
    teaching,
)
from topicloom.knowledge.opinions.polarity import OthersPolarity, polarity_for
from topicloom.knowledge.packing import pack_arrays
from topicloom.knowledge.queue import Job
from topicloom.models.core.links import Check
from topicloom.models.opinions.corrected import correct
from topicloom.models.opinions.corrections import AspectCorrection
from topicloom.models.opinions.registry import OPINION_MODELS
from topicloom.models.opinions.types import KnownAspect, OpinionInputs, Outline, Weighted

if TYPE_CHECKING:
    from topicloom.daemon.settings import Settings
log = logging.getLogger(__name__)

_SETTINGS = {"opinion_model", "aspects", "extra_aspects", "sentiment_seeds"}


class _Fitted(NamedTuple):
    found: Outline  # before people's corrections
    outline: Outline
    parameters: bytes
    reviews: list[labels.PackedReview]
    evidence: tuple[KnownAspect, ...]
    checks: tuple[Check, ...]


class FitOpinions(Stage):
    kind = OPINIONS
    subject = "domain"
    models = OPINION_MODELS
    version = 2

    def due(self, tick: Tick) -> list[str]:
        return sorted({*fits.behind(tick.db, self.kind, "topics"), *seeds.reseeded(tick.db)})

    def gather(self, tick: Tick, job: Job) -> Fitting[_Fitted]:
        db, domain = tick.db, job.target
        model = job.model or tick.settings.reviews.opinion_model
        reviews = samples.sample_reviews(db, domain)
        given = db, tick.settings, domain, tick.seed(domain), reviews
        is_default = model == OPINION_MODELS.default
        inputs = default_inputs(*given, tick.threads) if is_default else opinion_inputs(*given)
        earlier = earlier_aspects(db, domain, model)
        corrections = list(teaching.load_corrections(db, domain).values())
        keys, version = reviews.keys, seeds.seeds_version(db, domain)

        def publish(fit: int, result: _Fitted) -> None:
            fitted.save_found(db, fit, result.found)
            fitted.save_outline(db, fit, result.outline, result.parameters)
            labels.save_labels(db, fit, keys, result.reviews)
            evidence.save_evidence(db, domain, fit, result.evidence)
            evidence.save_checks(db, fit, result.checks)
            seeds.mark_seeds_used(db, version)
            if absent := result.outline.absent_seeds:
                log.warning("No review of %s uses these seeds: %s", domain, ", ".join(absent))

        topics = fits.current_fit(db, "topics", domain)
        return Fitting(
            partial(_fit, model, inputs, polarity_for(db, domain), earlier, corrections),
            publish,
            model,
            samples.n_reviews(db, domain),
            topics and fits.describe_fit(db, topics)["knowledge_version"],
        )

    def settings_used(self, settings: "Settings") -> Mapping[str, object]:
        used = settings.reviews.model_dump(include=_SETTINGS)
        named = {f"reviews.{name}": value for name, value in used.items()}
        return named | {"encoder.enabled": settings.encoder.enabled}

    def switched(self, db: Database, target: str, old: int | None, new: int | None) -> None:
        labels.queue_unlabelled(db, target, new)
        count_aspect_links(db, target, new, old)


def _fit(
    model: str,
    inputs: OpinionInputs,
    polarity: OthersPolarity,
    earlier: Mapping[str, Weighted],
    corrections: list[AspectCorrection],
) -> _Fitted:
    from topicloom.models.opinions.outline import outline

    inputs = replace(inputs, polarity=polarity.unpacked())
    fit = OPINION_MODELS[model].fit(inputs)
    found = outline(inputs, fit, earlier)
    fit, shown = correct(fit, found, corrections)
    parameters, reviews = pack_arrays(fit.parameters), labels.pack(inputs.text, fit.labels)
    return _Fitted(found, shown, parameters, reviews, fit.evidence, fit.checks)
