"""Each review's clauses, with their aspects and polarity."""

from itertools import pairwise

import numpy as np

from topicloom.knowledge.database import Database
from topicloom.knowledge.tokens import Reviews, load_reviews
from topicloom.models.core.arrays import Ints
from topicloom.models.opinions.types import ClauseLabels, sides
from topicloom.models.text.review_text import ReviewText

BATCH = 5000  # keys per labelling job
_THOUSANDTHS = 1000

PackedReview = tuple[float, int, str]  # polarity, side and clauses, as review_opinions has them


def pack(text: ReviewText, labels: ClauseLabels) -> list[PackedReview]:
    """Pure, so that it can run in a worker."""
    spans = text.clauses
    fields = (
        labels.aspects,
        labels.mentions(),
        sides(labels.polarity),
        np.rint(labels.confidence * _THOUSANDTHS),
        np.rint(labels.polarity * _THOUSANDTHS),
        spans["sentence"],
        spans["start"],
        spans["end"] - spans["start"],
    )
    clauses = np.column_stack(fields).astype(int).tolist()
    packed = (
        str(clauses[first:end]).replace(" ", "")
        for first, end in pairwise(text.words.document_starts.tolist())
    )
    polarity = labels.review_polarity.astype(float).round(6)
    return list(zip(polarity.tolist(), sides(polarity).tolist(), packed, strict=True))


def save_labels(db: Database, fit: int, keys: Ints, packed: list[PackedReview]) -> None:
    """Reviews that have been deleted are left out."""
    last = "SELECT ifnull(max(id), 0) FROM review_opinions"
    first = db.value(last) + 1
    db.executemany(
        """INSERT INTO review_opinions (fit, polarity, side, clauses, review, item, day, rating)
        SELECT ?, ?, ?, ?, key, coalesce(reviews.item, sure_matches.item),
            substr(published, 1, 10), rating
        FROM reviews LEFT JOIN sure_matches ON review = key WHERE key = ?
        ON CONFLICT DO NOTHING""",
        ((fit, *review, key) for review, key in zip(packed, keys.tolist(), strict=True)),
    )
    db.run("INSERT INTO retally VALUES (?, ?, 1)", first, db.value(last))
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


def load_unlabelled(db: Database, domain: str, first: int) -> Reviews:
    batch = "SELECT key FROM unlabelled_reviews WHERE domain = ? AND key >= ? ORDER BY key LIMIT ?"
    return load_reviews(db, f"key IN ({batch})", domain, first, BATCH)
