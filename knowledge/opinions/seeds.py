"""The seeds that people set, as they wrote them."""

from collections.abc import Mapping, Sequence
from typing import Literal

from topicloom.knowledge.database import Database
from topicloom.knowledge.opinions import OPINIONS
from topicloom.knowledge.opinions.teaching import load_corrections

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
    mark_taught(db, domain)
    return True


def mark_taught(db: Database, domain: str) -> None:
    """The domain is fitted again at the next tick, even if its last job failed or was cancelled."""
    db.run("INSERT OR REPLACE INTO reseeded_domains (domain) VALUES (?)", domain)


def taught_aspects(db: Database, domain: str) -> dict[str, list[str]]:
    """The seeds of the domain's seeded aspects, and then of those that were added."""
    aspects = load_seeds(db, domain, "aspect")
    for action, name, _, words in load_corrections(db, domain).values():
        if action == "add":
            same = next((known for known in aspects if known.casefold() == name.casefold()), name)
            aspects.setdefault(same, []).extend(words)
    return aspects


def reseeded(db: Database) -> list[str]:
    """The domains whose current fit was made with other seeds, corrections or examples."""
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
