"""The links between aspects' words, kept in step with each domain's current aspects."""

from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions.evidence import load_evidence
from topicloom.models.opinions.types import aspect_links


def count_aspect_links(db: Database, domain: str, fit: int | None) -> None:
    """Those that a fit of its opinions gave and checked; with no fit, those that were imported."""
    gave = {link[:3] for link in aspect_links(load_evidence(db, domain, fit))}
    sql = """SELECT kind, word_a, word_b, accepted, support, score, reason FROM aspect_link_checks
        WHERE fit = ?"""
    verdicts = {row[:3]: row[3:] for row in db.execute(sql, [fit])}
    db.run("DELETE FROM aspect_links WHERE domain = ?", domain)
    db.executemany(
        "INSERT INTO aspect_links VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (*link, domain, link in gave, *verdicts.get(link, [None] * 4))
            for link in sorted(gave | verdicts.keys())
        ),
    )
