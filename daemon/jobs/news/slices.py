"""Slices are closed and fitted, and articles that a fit did not see are placed in it."""

from collections.abc import Mapping
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from topicloom.daemon.jobs.in_worker import then
from topicloom.daemon.jobs.stage import Fitting, Records, Stage, Tick, Work
from topicloom.knowledge import fits
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.news import episodes, slices, texts
from topicloom.knowledge.news.fit_rows import Columns, FitRows, fit_rows, placement_rows
from topicloom.knowledge.offsets import read_through
from topicloom.knowledge.queue import Job
from topicloom.knowledge.slicing import EPOCH
from topicloom.models.news.fitting import fit_slice
from topicloom.models.news.params import tokens_read
from topicloom.models.news.placing import place_articles
from topicloom.models.news.registry import SLICE_MODELS
from topicloom.models.text.article_text import LETTERS_PER_TOKEN

if TYPE_CHECKING:
    from topicloom.daemon.settings import Settings


class FitSlice(Stage):
    kind = "slice"
    subject = "slice"
    models = SLICE_MODELS

    def due(self, tick: Tick) -> list[str]:
        due = [row["starts"] for row in slices.changed(tick.db) if _due(tick, row)]
        return [starts for starts in due if not episodes.being_settled(tick.db, starts)]

    def gather(self, tick: Tick, job: Job) -> Fitting[FitRows] | None:
        db, news, starts = tick.db, tick.settings.news, job.target
        row = slices.slice_row(db, starts)
        if not _begun(tick, row):
            return None
        model, closing = job.model or news.topic_model, _over(tick, row)
        keys, articles = slices.sample(
            db, starts, tokens_read(by_stories=model == SLICE_MODELS.default)
        )

        def publish(fit: int, rows: FitRows) -> None:
            slices.save_fit(db, fit, starts, keys, rows)
            if closing:
                slices.close(db, starts)

        options = news.topics, tick.seed(starts), tick.threads, slices.episodes_of(db, keys)
        compute = partial(fit_slice, articles, model, *options, news.language)
        return Fitting(partial(then, compute, fit_rows), publish, model, row["n_articles"])

    def settings_used(self, settings: "Settings") -> Mapping[str, object]:
        return {"news.topic_model": settings.news.topic_model, "news.topics": settings.news.topics}

    def switched(self, db: Database, target: str, old: int | None, new: int | None) -> None:
        slices.adopt_fit(db, target, new)


class PlaceArticles(Stage):
    kind = "place articles"
    table = "articles"
    prompt = repeats = True

    def due(self, tick: Tick) -> list[str]:
        return [f"{starts} {batch}" for starts, batch in slices.unplaced_batches(tick.db)]

    def reads(self, db: Database, target: str) -> Records:
        starts, batch = target.split()
        return Records("articles", slices.unplaced(db, starts, int(batch)))

    def gather(self, tick: Tick, job: Job) -> Work[list[Columns]] | None:
        db, (starts, batch) = tick.db, job.target.split()
        fit = fits.current_fit(db, FitSlice.kind, starts)
        waiting = slices.unplaced(db, starts, int(batch))
        if fit is None or not waiting:
            return None
        model = slices.load_model(db, fit)
        by_stories = model is not None and model.n_shared is not None
        keys, articles = texts.read(
            db, waiting, tokens_read(by_stories=by_stories) * LETTERS_PER_TOKEN
        )

        def publish(placements: list[Columns]) -> None:
            if fits.current_fit(db, FitSlice.kind, starts) == fit:
                slices.save_placements(db, fit, keys, placements)
                slices.mark_placed(db, keys)

        language = tick.settings.news.language
        compute = partial(place_articles, articles, model, language)
        return Work(partial(then, compute, placement_rows), publish)


def _due(tick: Tick, row: Row) -> bool:
    standing = fits.Standing(
        row["starts"], **{name: row[name] for name in fits.Standing.__match_args__[1:]}
    )
    if not (_begun(tick, row) and tick.settled(standing)):
        return False
    if row["open"] and _over(tick, row):
        return True
    at_any_change = not row["n_topics"] or (row["open"] and tick.flush)
    share = 0 if at_any_change else tick.settings.news.refit_share
    return standing.n_changes >= max(1, share * standing.n_fitted)


def _begun(tick: Tick, row: Row) -> bool:
    """Articles dated in the future wait for their days, or they would be the latest news."""
    return _midnight(row["starts"]) <= tick.now


def _over(tick: Tick, row: Row) -> bool:
    """Whether the clock, and intake's reading of Kafka, have passed the slice's end and grace."""
    ends = _midnight(row["ends"])
    if tick.flush:
        return ends <= tick.now
    read = read_through(tick.db, "news") if tick.settings.kafka.servers else tick.now
    return ends + 3600 * tick.settings.news.grace_hours <= min(tick.now, read)


def _midnight(day: str) -> int:
    return 86400 * (date.fromisoformat(day) - EPOCH).days
