"""Reviews that the current fit has not seen are labelled by its model."""

from functools import lru_cache, partial

from topicloom.daemon.jobs.stage import Records, Stage, Tick, Work
from topicloom.knowledge import fits
from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions import OPINIONS, fitted, labels
from topicloom.knowledge.packing import unpack_arrays
from topicloom.knowledge.queue import Job
from topicloom.models.opinions.corrected import renumbered
from topicloom.models.opinions.registry import OPINION_MODELS
from topicloom.models.text.review_text import ReviewText

# A stream brings a few reviews of each domain at a time, which cost less to read than this.
_unpacked = lru_cache(32)(unpack_arrays)


class LabelReviews(Stage):
    kind = "label reviews"
    table = "reviews"
    prompt = True

    def due(self, tick: Tick) -> list[str]:
        return [f"{domain} from {first}" for domain, first in labels.unlabelled_batches(tick.db)]

    def gather(self, tick: Tick, job: Job) -> Work[list[labels.PackedReview]] | None:
        db, (domain, _, first) = tick.db, job.target.rpartition(" from ")
        fit = fits.current_fit(db, OPINIONS, domain)
        if fit is None:
            return None
        reviews = labels.load_unlabelled(db, domain, int(first))
        model, keys = fits.describe_fit(db, fit)["model"], reviews.keys

        def publish(packed: list[labels.PackedReview]) -> None:
            if fit == fits.current_fit(db, OPINIONS, domain):  # else they stay due
                labels.save_labels(db, fit, keys, packed)

        work = partial(label_reviews, model, fitted.packed_parameters(db, fit), reviews.text)
        return Work(work, publish) if len(keys) else None

    def reads(self, db: Database, target: str) -> Records:
        domain, _, first = target.rpartition(" from ")
        return Records("reviews", labels.load_unlabelled(db, domain, int(first)).keys.tolist())


def label_reviews(model: str, parameters: bytes, text: ReviewText) -> list[labels.PackedReview]:
    arrays = _unpacked(parameters)
    return labels.pack(text, renumbered(OPINION_MODELS[model].label(arrays, text), arrays))
