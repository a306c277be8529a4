"""Each domain's evidence on polarity, and their total, which is kept in step with them."""

import numpy as np

from topicloom.knowledge.database import Database
from topicloom.models.opinions.evidence import ROW, LearnedPolarity

_COUNTED = "polarity_evidence WHERE domain = ? AND counted"


def counted_evidence(db: Database, domain: str) -> LearnedPolarity:
    return _load(db, _COUNTED, domain)


def polarity_for(db: Database, domain: str) -> LearnedPolarity:
    """What all other domains taught."""
    return _load(db, "polarity_total").plus(counted_evidence(db, domain), times=-1)


def save_evidence(db: Database, domain: str, fit: int | None, evidence: LearnedPolarity) -> None:
    db.run(
        "INSERT INTO polarity_evidence (domain, fit, n_examples, rows) VALUES (?, ?, ?, ?)",
        domain,
        fit,
        evidence.n_examples,
        evidence.rows.tobytes(),
    )


def count_evidence(db: Database, domain: str, fit: int | None) -> None:
    """Make a fit's evidence, or with no fit what was just imported, the domain's in the total."""
    old = counted_evidence(db, domain)
    db.run(f"DELETE FROM {_COUNTED} AND fit ISNULL", domain)
    db.run("UPDATE polarity_evidence SET counted = fit IS ? WHERE domain = ?", fit, domain)
    new = counted_evidence(db, domain)
    if len(old.rows) or len(new.rows):
        total = _load(db, "polarity_total").plus(old, times=-1).plus(new)
        sql = "UPDATE polarity_total SET n_examples = ?, rows = ?"
        db.run(sql, total.n_examples, total.rows.tobytes())


def _load(db: Database, source: str, *values: object) -> LearnedPolarity:
    found = db.execute(f"SELECT rows, n_examples FROM {source}", values).fetchone()
    return LearnedPolarity(np.frombuffer(found[0], ROW), found[1]) if found else LearnedPolarity()
