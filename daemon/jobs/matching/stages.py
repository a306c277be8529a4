"""One stage indexes the catalogue; the next matches reviews with that index, in batches."""

from collections.abc import Mapping
from copy import copy
from functools import partial
from typing import TYPE_CHECKING

from topicloom.daemon.jobs.stage import Direct, Fitting, Stage, Tick, Work
from topicloom.knowledge import fits
from topicloom.knowledge.backlog import Records
from topicloom.knowledge.database import Database
from topicloom.knowledge.matching import inputs, matchers, matches
from topicloom.knowledge.queue import Job
from topicloom.knowledge.records import has_objects
from topicloom.models.matching.inputs import UNKNOWN
from topicloom.models.matching.matcher import Matcher, Matches
from topicloom.models.matching.training import NAME, fit_matcher
from topicloom.models.text.language import language_named

if TYPE_CHECKING:
    from topicloom.daemon.settings import Settings

_FEW = 200  # reviews that are matched sooner than a large index is sent to a worker


class FitMatcher(Stage):
    kind = matchers.KIND
    subject = "store"

    def due(self, tick: Tick) -> list[str]:
        changed = inputs.catalogue_standing(tick.db)
        if not changed.n_changes:
            if not has_objects(tick.db):
                return []
            changed = inputs.reviews_standing(tick.db)
        enough = 0 if tick.flush else tick.settings.reviews.refit_share * changed.n_fitted
        due = changed.n_changes >= max(enough, 1) and tick.settled(changed)
        return [fits.WHOLE_STORE] if due else []

    def gather(self, tick: Tick, job: Job) -> Fitting[Matcher] | Direct | None:
        db, seen = tick.db, inputs.marks(tick.db)

        def withdraw() -> None:
            self.discard(db, job.target)
            inputs.mark_seen(db, seen)

        def publish(fit: int, matcher: Matcher) -> None:
            matchers.save_matcher(db, fit, matcher, keys, tick.settings.matching.sure)
            inputs.mark_seen(db, seen)

        if not has_objects(db):
            return Direct(withdraw) if seen["changes"] else None
        keys, catalogue, examples = inputs.load_inputs(db)
        stop_words = language_named(tick.settings.reviews.language).stop_words
        compute = partial(fit_matcher, catalogue, examples, stop_words, tick.seed(job.target))
        return Fitting(compute, publish, NAME, len(catalogue))

    def settings_used(self, settings: "Settings") -> Mapping[str, object]:
        return {"matching.sure": settings.matching.sure}

    def switched(self, db: Database, target: str, old: int | None, new: int | None) -> None:
        if new is None:
            matches.drop_matches(db)
        else:
            matches.match_all_again(db)


class MatchReviews(Stage):
    kind = "match reviews"
    table = "reviews"
    prompt = True

    def due(self, tick: Tick) -> list[str]:
        fitted = fits.current_fit(tick.db, matchers.KIND, fits.WHOLE_STORE)
        return list(map(str, matches.unmatched_batches(tick.db))) if fitted else []

    def reads(self, db: Database, target: str) -> Records:
        return Records("reviews", [review["key"] for review in matches.unmatched(db, int(target))])

    def gather(self, tick: Tick, job: Job) -> Work[Matches] | None:
        db, stored = tick.db, matchers.current_matcher(tick.db)
        if stored is None:
            return None
        waiting = matches.unmatched(db, int(job.target))
        reviews = [review for review in waiting if review["text"] is not None]  # not pruned since

        def publish(found: Matches) -> None:
            if fits.current_fit(db, matchers.KIND, fits.WHOLE_STORE) != stored.fit:
                return
            best = zip(reviews, found.objects[:, 0], found.confidence[:, 0], strict=True)
            rows = [
                (review["key"], None if at == UNKNOWN else int(stored.keys[at]), float(confidence))
                for review, at, confidence in best
            ]
            matches.save_matches(db, rows, stored.sure_at)
            matches.stop_waiting(db, [review["key"] for review in waiting])

        texts, domains = ([review[name] for review in reviews] for name in ("text", "domain"))
        compute = partial(stored.matcher.match, texts, domains)
        return Work(partial(copy, compute()) if len(reviews) <= _FEW else compute, publish)
