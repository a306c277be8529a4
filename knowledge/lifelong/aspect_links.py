"""The links between aspects' words, kept in step with each domain's current aspects."""

from topicloom.knowledge.bulk import run_over
from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions.evidence import load_evidence
from topicloom.models.opinions.types import aspect_links


def count_aspect_links(db: Database, domain: str, fit: int | None, old: int | None = None) -> None:
    """Those that a fit of its opinions gave and checked; with no fit, those that were imported.

    Verdicts are stored once: the current fit's here, and any other's in `aspect_link_checks`,
    where they wait for a publish or a rollback.
    """
    db.run(
        """INSERT OR REPLACE INTO aspect_link_checks
        SELECT :old, kind, word_a, word_b, support, score, accepted, reason FROM aspect_links
        WHERE domain = :domain AND accepted NOTNULL AND :old NOTNULL""",
        domain=domain,
        old=old,
    )
    gave = {link[:3] for link in aspect_links(load_evidence(db, domain, fit))}
    sql = """DELETE FROM aspect_link_checks WHERE fit = ?
        RETURNING kind, word_a, word_b, accepted, support, score, reason"""
    verdicts = {row[:3]: row[3:] for row in db.execute(sql, [fit])}
    db.run("DELETE FROM aspect_links WHERE domain = ?", domain)
    run_over(
        db,
        "INSERT INTO aspect_links SELECT * FROM {rows}",
        (
            (*link, domain, link in gave, *verdicts.get(link, [None] * 4))
            for link in sorted(gave | verdicts.keys())
        ),
    )
