"""The seeds that people set, as they wrote them."""

from collections.abc import Mapping, Sequence
from typing import Literal

from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions import OPINIONS

SeedKind = Literal["aspect", "sentiment"]


def load_seeds(db: Database, domain: str, kind: SeedKind) -> dict[str, list[str]]:
    seeds: dict[str, list[str]] = {}
    sql = "SELECT name, word FROM seeds WHERE domain = ? AND kind = ? ORDER BY position"
    for name, word in db.execute(sql, [domain, kind]):
        seeds.setdefault(name, []).append(word)
    return seeds


def save_seeds(
    db: Database, domain: str, kind: SeedKind, seeds: Mapping[str, Sequence[str]]
) -> bool:
    """Replace the domain's seeds of one kind; return whether that changed them."""
    if load_seeds(db, domain, kind) == seeds:
        return False
    db.run("DELETE FROM seeds WHERE domain = ? AND kind = ?", domain, kind)
    rows = ((name, word) for name, words in seeds.items() for word in words)
    db.executemany(
        "INSERT INTO seeds VALUES (?, ?, ?, ?, ?)",
        ((domain, kind, position, *row) for position, row in enumerate(rows)),
    )
    db.run("INSERT OR REPLACE INTO reseeded_domains (domain) VALUES (?)", domain)
    # As for a corrected review: a job that failed or was cancelled may now be tried again.
    db.run(
        "DELETE FROM jobs WHERE kind = ? AND target = ? AND state IN ('parked', 'cancelled')",
        OPINIONS,
        domain,
    )
    return True


def reseeded(db: Database) -> list[str]:
    """The domains whose current fit was made with other seeds."""
    return db.column(
        """SELECT name FROM reseeded_domains JOIN domains ON name = domain
        JOIN fits ON current AND kind = ? AND target = name WHERE NOT frozen""",
        OPINIONS,
    )


def seeds_version(db: Database, domain: str) -> int | None:
    version: int | None = db.value("SELECT id FROM reseeded_domains WHERE domain = ?", domain)
    return version


def mark_seeds_used(db: Database, version: int | None) -> None:
    db.run("DELETE FROM reseeded_domains WHERE id = ?", version)
