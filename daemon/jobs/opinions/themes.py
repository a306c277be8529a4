"""Themes are found after each fit of a domain's opinions, and sought again among new reviews."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from topicloom.daemon.encoder import encoder_for
from topicloom.daemon.jobs.stage import Stage, Tick, Work
from topicloom.knowledge import fits
from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions import OPINIONS, themes
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.opinions.labels import PackedReview
from topicloom.knowledge.opinions.samples import MOST_REVIEWS
from topicloom.knowledge.queue import Job
from topicloom.models.core.arrays import Ints
from topicloom.models.opinions.themes.types import ReadReviews, Theme
from topicloom.models.text.encoder import Encode
from topicloom.models.text.review_text import ReviewText

_ENOUGH_NEW = 10  # reviews, to seek themes again
_RECENT = 1000  # reviews that are searched with the new ones

_Found = tuple[list[Theme], dict[int, themes.Said]]


class FindThemes(Stage):
    kind = "find themes"

    def due(self, tick: Tick) -> list[str]:
        schedule = tick.settings.schedule

        def ripe(domain: themes.Searchable) -> bool:
            return domain.n_new is None or (
                domain.n_new >= _ENOUGH_NEW
                and (
                    tick.flush
                    or tick.now - domain.arrived_at >= schedule.quiet_seconds
                    or tick.now - domain.searched_at >= schedule.max_wait_seconds
                )
            )

        return [domain.domain for domain in themes.searchable(tick.db) if ripe(domain)]

    def gather(self, tick: Tick, job: Job) -> Work[_Found] | None:
        db = tick.db
        domain = next((d for d in themes.searchable(db) if d.domain == job.target), None)
        if domain is None:
            return None
        again = domain.n_new is not None
        most = min((domain.n_new or 0) + _RECENT, MOST_REVIEWS) if again else MOST_REVIEWS
        keys = themes.newest(db, domain.fit, most, by_arrival=again)
        known = themes.load_themes(db, domain.fit)
        earlier = [] if again else themes.earlier_themes(db, domain.domain, domain.fit)
        names = CurrentOpinions.of(db, domain.domain).names

        def publish(found: _Found) -> None:
            if domain.fit == fits.current_fit(db, OPINIONS, domain.domain):
                new, said = found
                themes.add_themes(db, domain, new, tick.now)
                themes.save_said(db, domain.fit, len(known) + len(new), keys, said)

        read = themes.load_read(db, domain.fit, keys)
        return Work(
            partial(
                _find,
                *read,
                names,
                known,
                earlier,
                encoder_for(tick.settings.encoder, tick.threads),
            ),
            publish,
        )


class JoinThemes(Stage):
    kind = "join themes"
    table = "reviews"
    prompt = True

    def due(self, tick: Tick) -> list[str]:
        return [
            f"{domain.domain} from {first}"
            for domain in themes.searchable(tick.db)
            for first in themes.untried(tick.db, domain.fit)[:: themes.BATCH]
        ]

    def gather(self, tick: Tick, job: Job) -> Work[dict[int, themes.Said]] | None:
        db, (fit, keys) = tick.db, _batch(tick.db, job.target)
        if fit is None or not keys:
            return None
        known = themes.load_themes(db, fit)
        publish = partial(themes.save_said, db, fit, len(known), keys)
        return Work(partial(_join, *themes.load_read(db, fit, keys, texts=False), known), publish)


def _batch(db: Database, target: str) -> tuple[int | None, list[int]]:
    domain, _, first = target.rpartition(" from ")
    fit = fits.current_fit(db, OPINIONS, domain)
    keys = themes.untried(db, fit) if fit else []
    return fit, [key for key in keys if key >= int(first)][: themes.BATCH]


def _find(
    keys: Ints,
    read: ReadReviews,
    names: Sequence[str],
    known: Sequence[Theme],
    earlier: Sequence[Theme],
    encode: Encode | None,
) -> _Found:
    from topicloom.models.opinions.themes.finding import search  # the runner needs no lexicon

    new, joined = search(read, names, known, earlier, encode)
    return new, themes.pack_said(read, keys, joined)


def _join(keys: Ints, read: ReadReviews, known: Sequence[Theme]) -> dict[int, themes.Said]:
    from topicloom.models.opinions.themes.finding import join_themes

    return themes.pack_said(read, keys, join_themes(read, known))


def themes_said(
    text: ReviewText, labelled: Sequence[PackedReview], known: Sequence[Theme]
) -> list[str | None]:
    """The `theme_clauses` of reviews that are not stored."""
    unrated, packed = np.full(len(labelled), np.nan), [clauses for _, _, clauses, _ in labelled]
    said = _join(np.arange(len(labelled)), themes.as_read(text, unrated, packed), known)
    return [said[review][1] if review in said else None for review in range(len(labelled))]
