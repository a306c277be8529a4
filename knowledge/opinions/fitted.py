"""A fit's aspects, their words and transitions, and the arrays that label later reviews."""

import json
from collections.abc import Iterator

import numpy as np

from topicloom.knowledge.database import Database
from topicloom.models.opinions.types import Aspect, Outline


def packed_parameters(db: Database, fit: int) -> bytes:
    """As `pack_arrays` made them."""
    return bytes(db.value("SELECT parameters FROM opinion_fits WHERE fit = ?", fit))


def save_outline(db: Database, fit: int, outline: Outline, parameters: bytes) -> None:
    absent = json.dumps(outline.absent_seeds)
    db.run("INSERT INTO opinion_fits VALUES (?, ?, ?)", fit, absent, parameters)
    for number, (name, aspect) in enumerate(zip(outline.names, outline.aspects, strict=True)):
        seeded = aspect.name is not None
        db.run("INSERT INTO fitted_aspects VALUES (?, ?, ?, ?)", fit, number, name, seeded)
        db.executemany(
            "INSERT INTO fitted_aspect_words VALUES (?, ?, ?, ?, ?, ?)",
            ((fit, number, *row) for row in _word_rows(aspect)),
        )
    db.executemany(
        "INSERT INTO aspect_transitions VALUES (?, ?, ?, ?)",
        ((fit, *pair, float(n)) for pair, n in np.ndenumerate(outline.transitions) if n >= 0.5),
    )


def _word_rows(aspect: Aspect) -> Iterator[tuple[str, int, str, float | None]]:
    for role in ("words", "praise", "complaint", "sentiment"):
        for rank, (word, weight) in enumerate(getattr(aspect, role), 1):
            yield role, rank, word, weight
    weights = dict(aspect.words)
    linked = sorted(aspect.from_knowledge, key=lambda word: (-weights.get(word, 0), word))
    for rank, word in enumerate(linked, 1):
        yield "from_knowledge", rank, word, weights.get(word)


def save_found(db: Database, fit: int, found: Outline) -> None:
    """The aspects as the model found them, before people's corrections."""
    db.executemany(
        "INSERT INTO found_aspects VALUES (?, ?, ?, ?, ?)",
        (
            (fit, number, name, aspect.name is not None, json.dumps(aspect.words))
            for number, (name, aspect) in enumerate(zip(found.names, found.aspects, strict=True))
        ),
    )
