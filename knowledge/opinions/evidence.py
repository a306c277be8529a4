"""The aspects that each domain offers to the others."""

import json
from collections.abc import Iterable, Sequence

from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions import OPINIONS
from topicloom.models.core.links import Check
from topicloom.models.opinions.types import KnownAspect

MOST_SOURCES = 50  # that one fit reads, so that its cost does not grow with the knowledge base
_MOST_CHECKS = 300  # of each kind that a fit keeps: the best supported


def save_evidence(
    db: Database, domain: str, fit: int | None, aspects: Iterable[KnownAspect]
) -> None:
    """Without a fit they are imported, in place of any that were imported before."""
    db.run("DELETE FROM aspect_evidence WHERE domain = ? AND fit IS ?", domain, fit)
    db.executemany(
        "INSERT INTO aspect_evidence VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            (domain, fit, number, name, json.dumps(words), taught, hidden)
            for number, (name, words, taught, hidden) in enumerate(aspects)
            if words
        ),
    )


def load_evidence(db: Database, domain: str, fit: int | None) -> list[KnownAspect]:
    sql = """SELECT name, words, taught, hidden FROM aspect_evidence
        WHERE domain = ? AND fit IS ? ORDER BY aspect"""
    return [
        KnownAspect(name, tuple(json.loads(words)), bool(taught), bool(hidden))
        for name, words, taught, hidden in db.execute(sql, [domain, fit])
    ]


def others_evidence(
    db: Database, domain: str, before: int | None = None
) -> list[list[KnownAspect]]:
    """Of the other domains: those that people taught first, and then the most alike.

    A fit from the tick `before` gives way to the one that it replaced, so that the order in
    which a tick's fits finish changes none of them.
    """
    sources = db.execute(
        """SELECT name, fit FROM (
            SELECT name, folded, (
                SELECT iif(:before ISNULL OR tick < :before, id, (
                    SELECT max(id) FROM fits
                    WHERE kind = :kind AND target = name AND tick < :before))
                FROM fits WHERE current AND kind = :kind AND target = name) AS chosen
            FROM domains WHERE name != :domain)
        JOIN (SELECT domain, fit, max(taught) AS taught FROM aspect_evidence GROUP BY 1, 2) AS offer
            ON offer.domain = name AND fit IS chosen
        LEFT JOIN domain_sources AS alike ON alike.domain = :domain AND source = name
        ORDER BY taught DESC, likeness DESC, folded LIMIT :most""",
        {"domain": domain, "kind": OPINIONS, "before": before, "most": MOST_SOURCES},
    ).fetchall()
    return [load_evidence(db, name, fit) for name, fit in sources]


def save_checks(db: Database, fit: int, checks: Sequence[Check]) -> None:
    best = sorted(checks, key=lambda check: (-check.support, -check.score))
    for kind in ("must", "cannot"):
        kept = [check for check in best if check.kind == kind][:_MOST_CHECKS]
        db.executemany(
            "INSERT INTO aspect_link_checks VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((fit, *check) for check in kept),
        )
