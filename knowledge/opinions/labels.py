"""Each review's clauses, with their aspects and polarity."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from topicloom.knowledge.bulk import run_over
from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions.codes import FURTHER, OTHER, WHOLE_REVIEWS, code_of
from topicloom.knowledge.opinions.tallies import settle
from topicloom.knowledge.tokens import TokenisedReviews, load_reviews
from topicloom.models.core.arrays import Floats, Ints, owners, starts_of
from topicloom.models.opinions.types import NO_ASPECT, ClauseLabels, sides
from topicloom.models.text.review_text import ReviewText

BATCH = 5000  # keys per labelling job
_FIELDS = 8  # of a packed clause, before its further aspects
_MOST_ASPECTS = 3  # of a clause
_THOUSANDTHS = 1000
_OPENS = -9999  # stands for the start of a clause, among the numbers of many

PackedReview = tuple[float, int, str, str]  # polarity, side, clauses and codes


@dataclass(frozen=True)
class StoredClauses:
    """The clauses of some reviews, end to end."""

    reviews: Ints  # the review of each
    aspects: Ints  # (clauses, 3): those that it mentions, the likeliest first; then NO_ASPECT
    confidence: Floats
    polarity: Floats


def pack(text: ReviewText, labels: ClauseLabels) -> list[PackedReview]:
    """As review_opinions holds them. Pure, so that it can run in a worker."""
    spans, starts = text.clauses, text.words.document_starts
    thousandths = np.rint(labels.polarity * _THOUSANDTHS).astype(int)
    clause_sides = sides(thousandths / _THOUSANDTHS)  # as SQL will see them
    fields = (
        labels.aspects,
        labels.mentions(),
        clause_sides,
        np.rint(labels.confidence * _THOUSANDTHS),
        thousandths,
        spans["sentence"],
        spans["start"],
        spans["end"] - spans["start"],
    )
    clauses = np.column_stack(fields).astype(int).tolist()
    for clause, aspect in labels.further.tolist():
        clauses[clause].append(aspect)
    packed = (str(clauses[a:b]).replace(" ", "") for a, b in pairwise(starts.tolist()))
    polarity = labels.review_polarity.astype(float).round(6)
    codes = _codes(labels, owners(starts), clause_sides, sides(polarity))
    return list(zip(polarity.tolist(), sides(polarity).tolist(), packed, codes, strict=True))


def _codes(labels: ClauseLabels, reviews: Ints, clause_sides: Ints, overall: Ints) -> list[str]:
    further, aspect = labels.further.T
    counted: list[tuple[Ints, Ints | int, Ints]] = [
        (np.arange(len(overall)), WHOLE_REVIEWS, overall),
        (reviews, np.where(labels.mentions(), labels.aspects, OTHER), clause_sides),
        (reviews[further], aspect, clause_sides[further]),
        (reviews[further], FURTHER, clause_sides[further]),
    ]
    table = np.hstack([np.broadcast_arrays(*columns) for columns in counted])
    review, aspect, side = table[
        :, np.lexsort((*table[:0:-1], table[1] != WHOLE_REVIEWS, table[0]))
    ]
    harshest = (np.diff(review, prepend=-1) != 0) | (np.diff(aspect, prepend=0) != 0)
    codes = code_of(aspect, side, harshest).astype("<u4").tobytes().decode("utf-32-le")
    starts = np.searchsorted(review, np.arange(len(overall) + 1))
    return [codes[a:b] for a, b in pairwise(starts.tolist())]


def unpack(packed: Sequence[str]) -> StoredClauses:
    """From each review's `clauses`."""
    listed = " ".join(review[1:-1] for review in packed).replace("[", f"{_OPENS} ")
    padded = f"{listed} {_OPENS} 0".translate(str.maketrans("],", "  "))
    numbers = np.fromstring(padded, np.int32, sep=" ")
    opens = np.flatnonzero(numbers == _OPENS)
    places = np.array([0, *range(_FIELDS, _FIELDS + _MOST_ASPECTS - 1)]) + 1
    first = opens[:-1, None]
    held = (first + places < opens[1:, None]) & (numbers[first + 2] == 1)
    return StoredClauses(
        owners(starts_of([review.count("[") - 1 for review in packed])),
        np.where(held, numbers[first + places], NO_ASPECT),
        numbers[opens[:-1] + 4] / _THOUSANDTHS,
        numbers[opens[:-1] + 5] / _THOUSANDTHS,
    )


def save_labels(db: Database, fit: int, keys: Ints, packed: list[PackedReview]) -> None:
    """Reviews that have been deleted are left out, and those tokenised anew are labelled anew."""
    db.run(
        "DELETE FROM review_opinions WHERE review IN (SELECT value FROM json_each(?)) AND +fit = ?",
        json.dumps(keys.tolist()),
        fit,
    )
    first = db.value("SELECT ifnull(max(id), 0) + 1 FROM review_opinions")
    run_over(
        db,
        f"""INSERT INTO review_opinions
            (fit, review, polarity, side, clauses, codes, item, day, rating)
        SELECT {fit:d}, given.*, coalesce(reviews.item, sure_matches.item),
            substr(published, 1, 10), rating
        FROM {{rows}} AS given CROSS JOIN reviews ON key = column1
        LEFT JOIN sure_matches ON review = key""",
        ((key, *review) for review, key in zip(packed, keys.tolist(), strict=True)),
    )
    settle(db)
    db.run(
        """DELETE FROM unlabelled_reviews
        WHERE key IN (SELECT review FROM review_opinions WHERE id >= ?)""",
        first,
    )


def queue_unlabelled(db: Database, domain: str, fit: int | None) -> None:
    """List the domain's reviews that its new current fit has not labelled."""
    db.run("DELETE FROM unlabelled_reviews WHERE domain = ?", domain)
    db.run(
        """INSERT INTO unlabelled_reviews
        SELECT key, domain FROM reviews JOIN review_tokens ON review = key
        WHERE domain = :domain AND :fit NOTNULL
        AND NOT EXISTS (SELECT 1 FROM review_opinions WHERE review = key AND fit = :fit)""",
        domain=domain,
        fit=fit,
    )


def unlabelled_batches(db: Database) -> list[tuple[str, int]]:
    """Each domain that has unlabelled reviews, with the first key of each batch of them."""
    sql = """SELECT domain, min(key) FROM (SELECT domain, key,
        (row_number() OVER (PARTITION BY domain ORDER BY key) - 1) / ? AS batch
        FROM unlabelled_reviews) GROUP BY domain, batch"""
    return db.execute(sql, [BATCH]).fetchall()


def load_unlabelled(db: Database, domain: str, first: int) -> TokenisedReviews:
    batch = "SELECT key FROM unlabelled_reviews WHERE domain = ? AND key >= ? ORDER BY key LIMIT ?"
    return load_reviews(db, f"key IN ({batch})", domain, first, BATCH)
