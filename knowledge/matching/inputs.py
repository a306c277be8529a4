"""The catalogue and the reviews that a matcher learns from, and whether they have changed."""

from functools import cache

import numpy as np

from topicloom.errors import TopicloomError
from topicloom.knowledge import fits
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.domains import fold
from topicloom.models.core.arrays import Ints
from topicloom.models.matching.inputs import UNKNOWN, UNLISTED, Catalogue, Examples

MAX_OBJECTS = 5_000_000
# These bound a fit's memory. More reviews of one object, or of ordinary language, add little.
_PER_OBJECT, _ATTRIBUTED, _OTHERS = 100, 60_000, 20_000
_CHARACTERS = 5000  # read of an object's attributes, and of a review that is learned from


def catalogue_standing(db: Database) -> fits.Standing:
    (row,) = db.execute(
        "SELECT arrived_at, ifnull(waiting_since, 0), changes - seen_changes FROM catalogue"
    )
    return fits.Standing(fits.WHOLE_STORE, 0, row[0], row[1], None, 0, row[2])


def reviews_standing(db: Database) -> fits.Standing:
    """All domains as one. They have waited since the last fit, whatever other stages have done."""
    (row,) = db.execute(
        """SELECT ifnull(sum(n_reviews), 0), ifnull(max(arrived_at), 0),
            (SELECT ifnull(max(fitted_at), 0) FROM matchers JOIN fits ON id = fit), NULL,
            (SELECT seen_reviews FROM catalogue),
            abs(ifnull(sum(changes), 0) - (SELECT seen_review_changes FROM catalogue))
        FROM domains"""
    )
    return fits.Standing(fits.WHOLE_STORE, *row)


def marks(db: Database) -> Row:
    """Where the inputs stand, for `mark_seen` once they are fitted."""
    return db.rows(
        """SELECT (SELECT changes FROM catalogue) AS changes,
        ifnull(sum(changes), 0) AS review_changes, ifnull(sum(n_reviews), 0) AS reviews
        FROM domains"""
    )[0]


def mark_seen(db: Database, seen: Row) -> None:
    db.run(
        """UPDATE catalogue SET seen_changes = :changes, seen_review_changes = :review_changes,
        seen_reviews = :reviews, waiting_since = iif(changes = :changes, NULL, arrived_at)""",
        **seen,
    )


def load_inputs(db: Database) -> tuple[Ints, Catalogue, Examples]:
    """The objects' keys, the objects, and reviews to learn from."""
    if (size := db.value("SELECT count(*) FROM objects")) > MAX_OBJECTS:
        raise TopicloomError(f"matching takes up to {MAX_OBJECTS:,} objects; there are {size:,}")
    keys, names, attributes, domains = [], [], [], []
    folded = cache(fold)
    for key, name, values, domain in db.execute(
        """SELECT key, name, (SELECT substr(group_concat(atom, char(10)), 1, ?)
            FROM json_tree(attributes) WHERE type IN ('text', 'integer', 'real')), domain
        FROM objects ORDER BY id""",
        [_CHARACTERS],
    ):
        keys.append(key)
        names.append(name)
        attributes.append(values or "")
        domains.append(folded(domain or ""))
    return np.array(keys, np.int64), Catalogue(names, attributes, domains), _examples(db, keys)


def _examples(db: Database, object_keys: list[int]) -> Examples:
    """Digests give a sample that is as good as random, and the same in any order of arrival."""
    rows = db.rows(
        """WITH usable AS MATERIALIZED (
            SELECT reviews.key, reviews.digest, objects.key AS object FROM reviews
            JOIN review_tokens ON review = reviews.key LEFT JOIN objects ON objects.id = item
        ), attributed AS (
            SELECT * FROM (
                SELECT key, object, row_number() OVER (PARTITION BY object ORDER BY digest) AS turn,
                    digest FROM usable WHERE object NOT NULL
            ) WHERE turn <= :per_object ORDER BY turn, digest LIMIT :attributed
        ), others AS (
            SELECT key, object FROM usable WHERE object IS NULL ORDER BY digest LIMIT :others
        )
        SELECT substr(plain, 1, :characters) AS text, folded, object, item
        FROM (SELECT key, object FROM attributed UNION ALL SELECT * FROM others)
        JOIN reviews USING (key) JOIN review_texts ON review = key JOIN domains ON name = domain
        ORDER BY folded, id""",
        per_object=_PER_OBJECT,
        attributed=_ATTRIBUTED,
        others=_OTHERS,
        characters=_CHARACTERS,
    )
    wanted = {row["object"] for row in rows}
    places = {key: place for place, key in enumerate(object_keys) if key in wanted}
    objects = np.array(
        [places.get(row["object"], UNLISTED if row["item"] else UNKNOWN) for row in rows], np.int64
    )
    return Examples([row["text"] for row in rows], [row["folded"] for row in rows], objects)
