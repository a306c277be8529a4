"""Themes on their way to and from the theme model."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np

from topicloom.knowledge.bulk import run_over
from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions.clauses import count_clauses
from topicloom.knowledge.opinions.codes import OTHER, theme_code
from topicloom.knowledge.opinions.labels import unpack
from topicloom.knowledge.opinions.tallies import settle
from topicloom.knowledge.tokens import load_reviews
from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.opinions.themes.types import ReadReviews, Theme
from topicloom.models.opinions.types import NO_ASPECT, sides
from topicloom.models.text.review_text import ReviewText

BATCH = 5000  # reviews that one job joins to themes

Said = tuple[str, str | None]  # a review's theme_codes and theme_clauses


@dataclass(frozen=True)
class Searchable:
    """A domain whose opinions are fitted, and which still has its text."""

    domain: str
    fit: int
    changes: int
    arrived_at: float
    n_new: int | None  # reviews added or removed since themes were sought; None if they never were
    searched_at: float


def searchable(db: Database) -> list[Searchable]:
    rows = db.execute(
        """SELECT name, id, domains.changes, ifnull(arrived_at, 0),
            domains.changes - theme_searches.changes, ifnull(searched_at, 0)
        FROM domains JOIN fits ON current AND kind = 'opinions' AND target = name
        LEFT JOIN theme_searches ON fit = id WHERE NOT frozen ORDER BY name"""
    )
    return [Searchable(*row) for row in rows]


def load_themes(db: Database, fit: int | None) -> list[Theme]:
    """In order of number."""
    sql = (
        "SELECT label, side, aspect, wordings, id FROM fitted_themes WHERE fit = ? ORDER BY number"
    )
    return [
        Theme(label, side, max(aspect, NO_ASPECT), tuple(json.loads(wordings)), id_)
        for label, side, aspect, wordings, id_ in db.execute(sql, [fit])
    ]


def earlier_themes(db: Database, domain: str, fit: int) -> list[Theme]:
    sql = """SELECT max(fit) FROM theme_searches JOIN fits ON id = fit
        WHERE kind = 'opinions' AND target = ? AND fit != ?"""
    return load_themes(db, db.value(sql, domain, fit))


def add_themes(db: Database, domain: Searchable, themes: Sequence[Theme], now: float) -> None:
    """Note a search, and what it found."""
    db.run(
        "INSERT OR REPLACE INTO theme_searches VALUES (?, ?, ?)", domain.fit, domain.changes, now
    )
    for theme in themes:
        new_id = "INSERT INTO theme_ids (domain) VALUES (?) RETURNING id"
        db.run(
            """INSERT INTO fitted_themes
            SELECT ?1, count(*), ?, ?, ?, ?, ? FROM fitted_themes WHERE fit = ?1""",
            domain.fit,
            theme.id or db.value(new_id, domain.domain),
            OTHER if theme.aspect == NO_ASPECT else theme.aspect,
            theme.side,
            theme.label,
            json.dumps(theme.wordings),
        )


def newest(db: Database, fit: int, most: int, *, by_arrival: bool) -> list[int]:
    """Keys of labelled reviews. Unless they go by arrival, its order plays no part."""
    order = "key DESC" if by_arrival else "day DESC, reviews.id"
    sql = f"""SELECT key FROM review_opinions JOIN reviews ON key = review
        WHERE fit = ? ORDER BY {order} LIMIT ?"""
    return db.column(sql, fit, most)


def untried(db: Database, fit: int) -> list[int]:
    """Keys of the labelled reviews that some of the fit's themes have not been tried on."""
    return db.column(
        """SELECT review FROM review_opinions WHERE fit = ?1
        AND themes_tried < (SELECT count(*) FROM fitted_themes WHERE fit = ?1) ORDER BY review""",
        fit,
    )


def load_read(
    db: Database, fit: int, keys: Sequence[int], *, texts: bool = True
) -> tuple[Ints, ReadReviews]:
    """Those of the reviews that are still cut into the clauses that were labelled, with keys."""
    labelled = dict(
        db.execute(
            """SELECT review, clauses FROM json_each(?)
            CROSS JOIN review_opinions ON review = value AND fit = ?""",
            [json.dumps(keys), fit],
        )
    )
    reviews = load_reviews(
        db, "key IN (SELECT value FROM json_each(?))", json.dumps([*labelled]), texts=texts
    )
    packed = [labelled[key] for key in reviews.keys.tolist()]
    text, n_labelled = reviews.text, list(map(count_clauses, packed))
    kept = np.flatnonzero(np.diff(text.words.document_starts) == n_labelled)
    if len(kept) < len(packed):
        text, packed = text.select(kept), [packed[i] for i in kept]
    return reviews.keys[kept], as_read(text, reviews.ratings[kept], packed)


def as_read(text: ReviewText, ratings: Floats, packed: Sequence[str]) -> ReadReviews:
    clauses = unpack(packed)
    return ReadReviews(text, ratings, clauses.aspects, sides(clauses.polarity))


def pack_said(read: ReadReviews, keys: Ints, joined: Ints) -> dict[int, Said]:
    """By key, from rows of review, theme and clause. Pure, so that it can run in a worker."""
    reviews, themes, clauses = joined.T
    places = clauses - read.text.words.document_starts[reviews]
    said: dict[int, Said] = {}
    for key, rows in groupby(
        np.column_stack([keys[reviews], themes, places]).tolist(), itemgetter(0)
    ):
        pairs = [row[1:] for row in rows]
        said[key] = "".join(theme_code(theme) for theme, _ in pairs), str(pairs).replace(" ", "")
    return said


def save_said(
    db: Database, fit: int, n_themes: int, keys: Sequence[int], said: dict[int, Said]
) -> None:
    """Note that the fit's first `n_themes` were tried on these reviews, and which each says."""
    rows = db.execute(
        """SELECT labelled.id, review, theme_clauses FROM json_each(?)
        CROSS JOIN review_opinions AS labelled ON review = value AND fit = ?
        WHERE +themes_tried < ?""",
        [json.dumps(keys), fit, n_themes],
    ).fetchall()
    db.run(
        "UPDATE review_opinions SET themes_tried = ? WHERE id IN (SELECT value FROM json_each(?))",
        n_themes,
        json.dumps([row for row, _, _ in rows]),
    )
    run_over(
        db,
        """UPDATE review_opinions SET theme_codes = column2, theme_clauses = column3
        FROM {rows} WHERE id = column1""",
        (
            (row, *now)
            for row, key, before in rows
            if (now := said.get(key, ("", None)))[1] != before
        ),
    )
    settle(db)
