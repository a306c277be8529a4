"""Storing a domain's topics, with the links and earlier domains behind them."""

import json
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from topicloom.knowledge.bulk import run_over
from topicloom.knowledge.database import Database
from topicloom.knowledge.lifelong.evidence import StoredDomain
from topicloom.knowledge.packing import to_characters
from topicloom.models.core.arrays import Floats
from topicloom.models.lifelong.task import DomainTopics

# The words that nearly every reason has are a character each; `link_checks` spells them out.
_CHECK = """column1, column2, column3, column4, column5, column6,
    replace(replace(column7, 'together ', char(1)), ', by chance ', char(2))"""


def knowledge_version(db: Database) -> int:
    return int(db.value("SELECT version FROM knowledge_version"))


def outdated_domains(db: Database) -> list[str]:
    """Those whose topics predate a rule that concerns them, or the forgetting of a source."""
    return db.column(
        """SELECT name FROM outdated_topics JOIN domains ON name = domain
        JOIN fits ON current AND kind = 'topics' AND target = name WHERE NOT frozen"""
    )


def save_topics(
    db: Database,
    domain: str,
    version: int,
    earlier: Sequence[StoredDomain],
    keys: Sequence[int],
    fit: int,
    found: tuple[DomainTopics | None, Floats],
) -> None:
    """Topics are numbered from the largest down. `keys` are those of the mixtures' reviews."""
    fitted, mixtures = found
    shares = fitted.shares.tolist() if fitted else []
    topics, checks = (fitted.topic_words(), fitted.checks) if fitted else ([], [])
    order = sorted(range(len(shares)), key=lambda topic: -shares[topic])
    verdicts = Counter(check.kind if check.accepted else "rejected" for check in checks)
    db.run(
        "INSERT INTO topic_fits VALUES (?, ?, 0, ?, ?, ?, ?)",
        fit,
        domain,
        json.dumps([round(shares[topic], 4) for topic in order]),
        *(verdicts[verdict] for verdict in ("must", "cannot", "rejected")),
    )
    run_over(
        db,
        "INSERT INTO fit_topic_words SELECT * FROM {rows}",
        (
            (fit, number, rank, word, weight)
            for number, topic in enumerate(order)
            for rank, (word, weight) in enumerate(topics[topic], 1)
        ),
    )
    run_over(db, f"INSERT INTO fit_links SELECT {fit:d}, {_CHECK} FROM {{rows}}", checks)
    thousandths = (1000 * mixtures[:, order]).round().astype(int)
    written = to_characters(thousandths.ravel() + 1, np.arange(len(keys) + 1) * len(order))
    run_over(
        db,
        f"""INSERT INTO review_mixtures
        SELECT key, {fit:d}, column2 FROM {{rows}} CROSS JOIN reviews ON key = column1""",
        compress(zip(keys, written, strict=True), np.count_nonzero(thousandths, axis=1).tolist()),
    )
    kept = db.executemany(
        "INSERT INTO fit_sources SELECT ?, name, ? FROM domains WHERE name = ?",
        [(fit, source.likeness, source.name) for source in earlier],
    ).rowcount
    db.run("DELETE FROM outdated_topics WHERE domain = ? AND version <= ?", domain, version)
    if kept < len(earlier):  # a source was forgotten during the fit
        db.run("INSERT OR IGNORE INTO outdated_topics VALUES (?, ?)", domain, version)


def activate_topics(db: Database, domain: str, fit: int | None) -> None:
    db.run("UPDATE topic_fits SET active = 0 WHERE domain = ? AND active", domain)
    db.run("UPDATE topic_fits SET active = 1 WHERE fit = ?", fit)
    db.run(
        """UPDATE domains SET state = CASE WHEN ? THEN 'learned'
            WHEN EXISTS (SELECT 1 FROM evidence WHERE domain = name AND fit ISNULL) THEN 'imported'
            ELSE 'waiting' END
        WHERE name = ?""",
        fit,
        domain,
    )
