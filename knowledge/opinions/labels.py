"""Each review's clauses, with their aspects and polarity."""

from dataclasses import dataclass

import numpy as np

from topicloom.knowledge import fits
from topicloom.knowledge.database import Database
from topicloom.models.arrays import Floats, Ints, owners, starts_of
from topicloom.models.opinions.types import NO_ASPECT

KIND = "opinions"
_FIELDS = 6
_THOUSANDTHS = 1000
_BRACKETS = str.maketrans("[],", "   ")


@dataclass(frozen=True)
class StoredOpinions:
    """A domain's current opinions: its clauses that have an aspect, in order of review id."""

    fit: int
    names: tuple[str, ...]  # of the aspects
    keys: Ints  # per review, as are the next three
    items: tuple[str | None, ...]
    ratings: Floats  # NaN where there is none
    review_polarity: Floats
    reviews: Ints  # per clause, as are the next three: into `keys`
    aspects: Ints  # into `names`
    confidence: Floats
    polarity: Floats


def aspect_names(db: Database, fit: int) -> tuple[str, ...]:
    return tuple(db.column("SELECT name FROM fitted_aspects WHERE fit = ? ORDER BY aspect", fit))


def load_opinions(db: Database, domain: str) -> StoredOpinions | None:
    fit = fits.current_fit(db, KIND, domain)
    if fit is None:
        return None
    rows = db.execute(
        """SELECT key, item, rating, polarity, clauses FROM review_opinions
        JOIN reviews ON key = review WHERE fit = ? ORDER BY id""",
        [fit],
    )
    keys, items, ratings, polarity, packed = list(zip(*rows, strict=True)) or [()] * 5
    numbers = " ".join(packed).translate(_BRACKETS).strip()
    clauses = np.fromstring(numbers, np.int32, sep=" ").reshape(-1, _FIELDS)
    reviews = owners(starts_of([review.count("[") - 1 for review in packed]))
    placed = clauses[:, 3] != NO_ASPECT
    return StoredOpinions(
        fit,
        aspect_names(db, fit),
        np.array(keys, np.int64),
        items,
        np.array(ratings, float),
        np.array(polarity, float),
        reviews[placed],
        clauses[placed, 3],
        clauses[placed, 4] / _THOUSANDTHS,
        clauses[placed, 5] / _THOUSANDTHS,
    )
