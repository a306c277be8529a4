"""Bringing a store in line with this release, by itself, and with the settings, on request."""

import time

from topicloom.daemon.jobs.pipeline import STAGES, stages_of
from topicloom.daemon.settings import Settings
from topicloom.errors import TopicloomError
from topicloom.knowledge import backlog, fits, queue, slicing, status
from topicloom.knowledge.database import Database

TOKENISER_VERSION = 2  # raise it when a release tokenises the same text differently
_TOKENISER = "the tokeniser's version"


def adopt_layout(db: Database, settings: Settings, *, rebuild: bool = False) -> None:
    """Slice length and languages shape all that is stored: with fits, only `rebuild` moves them."""
    stored = db.fact("layout", {})
    chosen = {
        "news.slice_days": settings.news.slice_days,
        "news.language": settings.news.language,
        "reviews.language": settings.reviews.language,
    }
    layout = chosen | {_TOKENISER: TOKENISER_VERSION}
    versions = {stage.kind: stage.version for stage in STAGES}
    if layout == stored and versions == db.fact("stage_versions") and not rebuild:
        return
    with db.transaction():
        changed = [
            f"{name} is {value} but the store was built with {stored.get(name)}"
            for name, value in chosen.items()
            if value != stored.get(name)
        ]
        if changed and not rebuild and status.anything_fitted(db):
            raise TopicloomError(
                f"{'; '.join(changed)}. Change it back, or run `topicloom refit all --rebuild`."
            )
        if settings.news.slice_days != slicing.slice_days(db):
            _reslice(db, settings.news.slice_days)
        if rebuild or layout != stored:
            backlog.tokenise_again(db)
        _queue_outdated(db, versions)
        db.set_fact("layout", layout)


def _queue_outdated(db: Database, versions: dict[str, int]) -> None:
    """Once, so that a cancel or a rollback stands. What failed before may now succeed."""
    known = db.fact("stage_versions", {})
    for kind, version in versions.items():
        if version != known.get(kind):
            for target in fits.outdated(db, kind, version):
                queue.add_job(db, kind, target, time.time())
    queue.retry_parked(db)
    backlog.try_again(db)
    db.set_fact("stage_versions", versions)


def _reslice(db: Database, days: int) -> None:
    if frozen := [starts for starts, frozen in fits.targets(db, "slice").items() if frozen]:
        raise TopicloomError(
            f"news.slice_days cannot change: {len(frozen)} slices, from {frozen[0]}, were pruned "
            "and have no text to fit again"
        )
    for stage in stages_of("slice"):
        for target in fits.fitted_targets(db, stage.kind):
            stage.discard(db, target)
    slicing.reslice(db, days)
