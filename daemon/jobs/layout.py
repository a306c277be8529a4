"""The slice length and the tokeniser shape all that is stored, so they change only on request."""

from topicloom.daemon.jobs.pipeline import stages_of
from topicloom.daemon.settings import Settings
from topicloom.errors import TopicloomError
from topicloom.knowledge import fits, slicing, status, tokens
from topicloom.knowledge.database import Database

TOKENISER_VERSION = 1  # raise it when a release tokenises the same text differently


def adopt_layout(db: Database, settings: Settings, *, rebuild: bool = False) -> None:
    """Bring the store in line with the settings. Once there are fits, only `rebuild` may."""
    stored = db.fact("layout", {})
    wanted = {
        "news.slice_days": settings.news.slice_days,
        "news.language": settings.news.language,
        "reviews.language": settings.reviews.language,
        "the tokeniser's version": TOKENISER_VERSION,
    }
    if wanted == stored and not rebuild:
        return
    with db.transaction():
        if not rebuild and status.anything_fitted(db):
            changed = (
                f"{name} is {value} but the store was built with {stored.get(name)}"
                for name, value in wanted.items()
                if value != stored.get(name)
            )
            raise TopicloomError(
                f"{'; '.join(changed)}. Change it back, or run `topicloom refit all --rebuild`."
            )
        if settings.news.slice_days != slicing.slice_days(db):
            _reslice(db, settings.news.slice_days)
        if stored:
            tokens.forget_tokens(db)
        db.set_fact("layout", wanted)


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
