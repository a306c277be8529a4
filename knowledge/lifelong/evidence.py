"""Each domain's evidence, and the earlier domains that a fit learns from."""

import hashlib
import json
from typing import Any, NamedTuple

import numpy as np

from topicloom.knowledge.database import Database
from topicloom.knowledge.domains import fold
from topicloom.knowledge.packing import pack_rows, unpack_rows
from topicloom.knowledge.vocabulary import to_blob
from topicloom.models.core.corpus import Corpus
from topicloom.models.lifelong.evidence import (
    COUNT,
    PROFILE,
    EarlierDomain,
    Evidence,
    nearest,
    profile_of,
)

_CONTENT = "n_reviews, n_sentences, topics, words, frequencies, links"
_PAIR = np.dtype([("first", COUNT), ("second", COUNT), ("together", COUNT)])


class StoredDomain(NamedTuple):
    """An earlier domain as it is stored, which is far less to send to a worker."""

    name: str
    likeness: float
    stored: tuple[Any, ...]

    def unpacked(self) -> EarlierDomain:
        return EarlierDomain(self.name, self.likeness, _unpacked(*self.stored))


def digest_of(evidence: Evidence) -> bytes:
    counts = to_blob(evidence.frequencies, COUNT) + to_blob(evidence.pairs, COUNT)
    return hashlib.sha256(json.dumps(list(evidence.words)).encode() + counts).digest()


def save_evidence(db: Database, domain: str, fit: int | None, evidence: Evidence) -> None:
    """It counts for nothing until `activate_evidence`. Without a fit, it is imported."""
    words = list(evidence.words)
    key = db.value(
        f"""INSERT INTO evidence (domain, fit, digest, profile, {_CONTENT}, pairs)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
        domain,
        fit,
        digest_of(evidence),
        profile_of(words, evidence.frequencies).tobytes(),
        evidence.n_reviews,
        evidence.n_sentences,
        json.dumps(evidence.topics),
        json.dumps(words),
        to_blob(evidence.frequencies, COUNT),
        to_blob(evidence.links, COUNT),
        pack_rows(np.frombuffer(to_blob(evidence.pairs, COUNT), _PAIR), rising="second"),
    )
    db.executemany(
        "INSERT OR IGNORE INTO evidence_links VALUES (?, ?, ?, ?)",
        sorted((key, words[a], words[b], topic) for a, b, topic in evidence.links.tolist()),
    )


def activate_evidence(db: Database, domain: str, fit: int | None) -> None:
    """That fit's evidence speaks for the domain; with none, what was imported, if anything."""
    db.run("UPDATE evidence SET active = 0 WHERE domain = ? AND active", domain)
    db.run("UPDATE evidence SET active = 1 WHERE domain = ? AND fit IS ?", domain, fit)


def load_evidence(db: Database, domain: str) -> Evidence:
    return _unpacked(*_stored(db, domain, pairs=True))


def _stored(db: Database, domain: str, *, pairs: bool) -> tuple[Any, ...]:
    sql = f"SELECT {_CONTENT}, iif(?, pairs, x'') FROM evidence WHERE domain = ? AND active"
    return tuple(db.execute(sql, [pairs, domain]).fetchone())


def _unpacked(
    n_reviews: int,
    n_sentences: int,
    topics: str,
    words: str,
    counts: bytes,
    links: bytes,
    pairs: bytes,
) -> Evidence:
    return Evidence(
        n_reviews,
        n_sentences,
        json.loads(topics),
        json.loads(words),
        np.frombuffer(counts, COUNT),
        np.frombuffer(links, COUNT).reshape(-1, 3),
        unpack_rows(pairs, _PAIR, rising="second").view(COUNT).reshape(-1, 3),
    )


def domains_with_evidence(db: Database) -> list[str]:
    """Those with at least one word that several reviews share."""
    return db.column(
        """SELECT name FROM domains JOIN evidence ON domain = name AND active
        WHERE length(profile) ORDER BY folded"""
    )


def has_own_reviews(db: Database, name: str) -> bool:
    sql = """SELECT n_reviews OR EXISTS (SELECT 1 FROM evidence WHERE domain = name AND fit)
        FROM domains WHERE folded = ?"""
    return bool(db.value(sql, fold(name)))


def holder_of(db: Database, evidence: Evidence) -> str | None:
    """The domain that already counts this very evidence, if one does."""
    found: str | None = db.value(
        "SELECT domain FROM evidence WHERE active AND digest = ?", digest_of(evidence)
    )
    return found


def import_evidence(db: Database, domain: str, evidence: Evidence) -> None:
    """In place of any that was imported before, for a domain that has no reviews here."""
    db.run("DELETE FROM evidence WHERE domain = ?", domain)
    save_evidence(db, domain, None, evidence)
    activate_evidence(db, domain, None)
    db.run("UPDATE domains SET state = 'imported' WHERE name = ?", domain)


def earlier_domains(db: Database, domain: str, reviews: Corpus) -> list[EarlierDomain]:
    return [source.unpacked() for source in sources_for(db, domain, reviews)]


def sources_for(db: Database, domain: str, reviews: Corpus) -> list[StoredDomain]:
    """The other domains that are most like these reviews, the most alike first."""
    others = db.execute(
        """SELECT name, profile FROM domains JOIN evidence ON domain = name AND active
        WHERE name != ? ORDER BY folded""",
        [domain],
    ).fetchall()
    profiles = {name: np.frombuffer(profile, PROFILE) for name, profile in others}
    return [
        StoredDomain(name, likeness, _stored(db, name, pairs=near))
        for name, likeness, near in nearest(reviews, profiles)
    ]
