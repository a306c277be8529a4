"""People's corrections of a domain's aspects, and their examples."""

import json
from collections.abc import Iterable

from topicloom.knowledge.database import Database
from topicloom.models.opinions.corrections import AspectCorrection, Example


def load_corrections(db: Database, domain: str) -> dict[int, AspectCorrection]:
    """By id, in the order in which they apply."""
    sql = """SELECT id, action, aspect, other, words FROM aspect_corrections
        WHERE domain = ? ORDER BY id"""
    return {
        key: AspectCorrection(action, aspect, other, tuple(json.loads(words)))
        for key, action, aspect, other, words in db.execute(sql, [domain])
    }


def add_correction(db: Database, domain: str, correction: AspectCorrection) -> int:
    sql = "INSERT INTO aspect_corrections VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id"
    return int(db.value(sql, domain, *correction[:3], json.dumps(correction.words)))


def remove_correction(db: Database, key: int) -> None:
    db.run("DELETE FROM aspect_corrections WHERE id = ?", key)


def load_examples(db: Database, domain: str) -> dict[int, Example]:
    """By id, in order of text, so that the order of adding them changes no fit."""
    sql = "SELECT id, text, aspects, polarity FROM examples WHERE domain = ? ORDER BY text"
    return {
        key: Example(text, aspects and json.loads(aspects), polarity)
        for key, text, aspects, polarity in db.execute(sql, [domain])
    }


def example_origins(db: Database, domain: str) -> dict[int, str]:
    """By id, the review that each copied example came from."""
    sql = "SELECT id, review_id FROM examples WHERE domain = ? AND review_id NOTNULL"
    return dict(db.execute(sql, [domain]))


def save_examples(
    db: Database, domain: str, examples: Iterable[Example], review_id: str | None = None
) -> None:
    """Of a text that has one already, it replaces the labels that it gives; a review's, both."""
    db.executemany(
        """INSERT INTO examples VALUES (NULL, ?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET
        aspects = iif(?3 ISNULL AND ?5 ISNULL, aspects, ?3),
        polarity = iif(?4 ISNULL AND ?5 ISNULL, polarity, ?4),
        review_id = iif(?5 ISNULL, NULL, review_id)""",
        (
            (domain, text, None if aspects is None else json.dumps(aspects), polarity, review_id)
            for text, aspects, polarity in examples
        ),
    )


def remove_examples(db: Database, keys: Iterable[int]) -> None:
    db.executemany("DELETE FROM examples WHERE id = ?", ((key,) for key in keys))


def found_aspects(db: Database, fit: int | None) -> dict[str, tuple[tuple[str, float], ...]]:
    """The words of a fit's unseeded aspects, by their names before any correction."""
    sql = "SELECT name, words FROM found_aspects WHERE fit = ? AND NOT seeded ORDER BY aspect"
    return {
        name: tuple(sorted(map(tuple, json.loads(words)), key=lambda pair: -pair[1]))
        for name, words in db.execute(sql, [fit])
    }
