"""Each review's clauses, with their aspects and polarity."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topicloom.knowledge.bulk import run_over
from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions.clauses import (
    FEWEST,
    MOST,
    THOUSANDTHS,
    WRAP,
    ZERO,
    count_clauses,
    kind_of,
    split_clauses,
)
from topicloom.knowledge.opinions.codes import FURTHER, OTHER, WHOLE_REVIEWS, code_of
from topicloom.knowledge.opinions.tallies import settle
from topicloom.knowledge.packing import to_characters
from topicloom.knowledge.tokens import TokenisedReviews, load_reviews
from topicloom.models.core.arrays import Floats, Ints, owners, starts_of
from topicloom.models.opinions.types import NO_ASPECT, ClauseLabels, sides
from topicloom.models.text.review_text import ReviewText

BATCH = 5000  # keys per labelling job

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
    starts = text.words.document_starts
    thousandths = np.rint(labels.polarity * THOUSANDTHS).astype(int)
    clause_sides = sides(thousandths / THOUSANDTHS)  # as SQL will see them
    polarity = labels.review_polarity.astype(float).round(6)
    clauses = _written(_numbers(text.clauses, labels, thousandths, clause_sides), starts)
    codes = _codes(labels, owners(starts), clause_sides, sides(polarity))
    return list(zip(polarity.tolist(), sides(polarity).tolist(), clauses, codes, strict=True))


def _numbers(spans: np.ndarray, labels: ClauseLabels, polarity: Ints, clause_sides: Ints) -> Ints:
    """A row for each clause, as `clauses` lists them."""
    further = np.zeros((2, len(spans)), int)
    clause, aspect = labels.further[np.argsort(labels.further[:, 0], kind="stable")].T
    further[np.arange(len(clause)) - np.searchsorted(clause, clause), clause] = aspect + 1
    place = np.array([spans["sentence"], spans["start"], spans["end"] - spans["start"]])
    kind = kind_of(labels.aspects.astype(int), labels.mentions().astype(int), clause_sides)
    confidence = np.rint(labels.confidence * THOUSANDTHS).astype(int)
    return np.vstack(
        [kind, confidence, polarity + THOUSANDTHS, place % WRAP, further, place // WRAP]
    ).T


def _written(numbers: Ints, starts: Ints) -> list[str]:
    sizes = np.maximum(((numbers != 0) * np.arange(1, MOST + 1)).max(axis=1), FEWEST)
    spaced = np.column_stack([np.full(len(numbers), ord(" ")), numbers + ZERO])
    kept = spaced[np.arange(MOST + 1) <= sizes[:, None]]
    return [review[1:] for review in to_characters(kept, starts_of(sizes + 1)[starts])]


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
    starts = np.searchsorted(review, np.arange(len(overall) + 1))
    return to_characters(code_of(aspect, side, harshest), starts)


def unpack(packed: Sequence[str]) -> StoredClauses:
    """From each review's `clauses`."""
    clauses = np.array(split_clauses(" ".join(filter(None, packed))), f"U{MOST}")
    numbers = np.maximum(clauses.view(np.int32).reshape(-1, MOST) - ZERO, 0)
    kind, confidence, polarity, _, _, _, second, third, *_ = numbers.T
    aspects = np.column_stack([kind // 6, second, third]) - 1
    return StoredClauses(
        owners(starts_of(list(map(count_clauses, packed)))),
        np.where(kind[:, None] % 6 >= 3, aspects, NO_ASPECT),
        confidence / THOUSANDTHS,
        (polarity - THOUSANDTHS) / THOUSANDTHS,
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
