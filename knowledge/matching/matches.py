"""Reviews on their way to the matcher, and their matches."""

import json
from collections.abc import Sequence

from typing_extensions import TypedDict

from topicloom.knowledge.database import Database, Row

BATCH = 5000  # keys per job

Match = tuple[int, int | None, float]  # a review's key, its object's if any, and the confidence


class MatchedObject(TypedDict):
    object_id: str
    name: str
    confidence: float
    sure: bool
    attributes: Row


def unmatched_batches(db: Database) -> list[int]:
    return db.column("SELECT DISTINCT key / ? FROM unmatched_reviews", BATCH)


def unmatched(db: Database, batch: int) -> list[Row]:
    return db.rows(
        """SELECT key, folded AS domain, plain AS text
        FROM unmatched_reviews JOIN reviews USING (key) JOIN domains ON name = domain
        LEFT JOIN review_texts ON review = key WHERE key >= ? AND key < ?""",
        batch * BATCH,
        (batch + 1) * BATCH,
    )


def match_all_again(db: Database) -> None:
    """Present matches stand meanwhile, unless their object has gone."""
    db.run("DELETE FROM matches WHERE object_id NOT IN (SELECT id FROM objects)")
    db.run("DELETE FROM sure_matches WHERE item NOT IN (SELECT id FROM objects)")
    db.run(
        """INSERT OR IGNORE INTO unmatched_reviews
        SELECT key FROM reviews JOIN review_tokens ON review = key WHERE item IS NULL"""
    )


def drop_matches(db: Database) -> None:
    for table in ("sure_matches", "matches", "unmatched_reviews"):
        db.run(f"DELETE FROM {table}")


def save_matches(db: Database, matches: Sequence[Match], sure_at: float) -> None:
    """A sure match that stays the same is left alone, and so are the totals built on it."""
    batch = "(SELECT value FROM json_each(?))"
    keys = json.dumps([review for review, *_ in matches])
    db.run(f"DELETE FROM matches WHERE review IN {batch}", keys)
    db.executemany(
        """INSERT INTO matches SELECT reviews.key, objects.id, ?3 FROM reviews, objects
        WHERE reviews.key = ?1 AND objects.key = ?2""",
        matches,
    )
    sure = f"SELECT review, object_id FROM matches WHERE review IN {batch} AND confidence >= ?"
    db.run(
        f"DELETE FROM sure_matches WHERE review IN {batch} AND (review, item) NOT IN ({sure})",
        keys,
        keys,
        sure_at,
    )
    db.run(
        f"INSERT INTO sure_matches {sure} AND review NOT IN (SELECT review FROM sure_matches)",
        keys,
        sure_at,
    )


def stop_waiting(db: Database, keys: Sequence[int]) -> None:
    db.executemany("DELETE FROM unmatched_reviews WHERE key = ?", zip(keys))


def candidates(
    db: Database, keys: Sequence[int], confidences: Sequence[float], sure_at: float
) -> list[MatchedObject]:
    """The objects with these keys, in order, less any that have gone since the fit."""
    return [
        MatchedObject(
            object_id=id_,
            name=name,
            confidence=round(confidence, 4),
            sure=confidence >= sure_at,
            attributes=json.loads(attributes or "{}"),
        )
        for key, confidence in zip(keys, confidences, strict=False)
        for id_, name, attributes in db.execute(
            "SELECT id, name, attributes FROM objects WHERE key = ?", [key]
        )
    ]
