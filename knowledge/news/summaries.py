"""Each chain's totals, label and trend are kept ready for the queries."""

import json
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from topicloom.errors import NOTHING_FITTED, NotFoundError, UsageError
from topicloom.knowledge.database import Database

LABEL_TOPICS = 12  # the largest, so that a long chain's label is steady
LONGEST_LABEL = 200

_GIVEN_LABEL = """(SELECT given_label FROM chain_ids WHERE chain = :chain AND given_label NOTNULL
    ORDER BY id != :chain, labelled_at DESC)"""


class RecentVolume(NamedTuple):
    chain: int
    is_new: bool
    now: int  # articles in the latest slice
    before: int


def any_stale(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM stale_chains LIMIT 1"))


def take_stale(db: Database) -> list[int]:
    """The chains whose topics have changed since they were last summarised."""
    return db.column("DELETE FROM stale_chains RETURNING id")


def find_chain(db: Database, id_: int) -> int:
    """The chain that an id stands for now."""
    chain = db.value("SELECT chain FROM chain_ids WHERE id = ?", id_) if 0 < id_ < 2**63 else None
    if chain is None:
        fitted = db.value("SELECT 1 FROM chain_ids LIMIT 1")
        hint = "`topicloom chains` lists them." if fitted else NOTHING_FITTED
        raise NotFoundError(f"There is no chain {id_}. {hint}")
    if not db.value("SELECT 1 FROM chain_summaries WHERE id = ?", chain):
        raise NotFoundError(
            f"Chain {id_} has no articles now: they were forgotten, or joined no chain when their "
            "slice was fitted again. It keeps its id and label in case they do."
        )
    return int(chain)


def set_label(db: Database, chain: int, label: str) -> None:
    """An empty label brings the automatic one back."""
    label = " ".join(label.split())
    if len(label) > LONGEST_LABEL:
        raise UsageError(f"a label has at most {LONGEST_LABEL} characters; this has {len(label)}")
    sql = "UPDATE chain_ids SET given_label = ?, labelled_at = ? WHERE "
    db.run(sql + ("id = ?" if label else "chain = ?"), label or None, time.time(), chain)
    sql = f"UPDATE chain_summaries SET label = ifnull({_GIVEN_LABEL}, automatic_label)"
    db.run(f"{sql} WHERE id = :chain", chain=chain)


def keywords(db: Database, chain: int) -> list[tuple[int, list[list[Any]]]]:
    """The size and keywords of each of the chain's largest topics."""
    rows = db.execute(
        """SELECT n_distinct, keywords FROM (
            SELECT fit, topic, n_distinct, starts FROM slice_topics WHERE chain = ?
            ORDER BY n_distinct DESC, starts, topic LIMIT ?
        ) JOIN topic_texts USING (fit, topic) ORDER BY n_distinct DESC, starts, topic""",
        [chain, LABEL_TOPICS],
    )
    return [(size, json.loads(listed)) for size, listed in rows]


def save(db: Database, chain: int, automatic_label: str) -> None:
    db.run("DELETE FROM chain_summaries WHERE id = ?", chain)
    db.run(
        f"""INSERT INTO chain_summaries SELECT :chain, ifnull({_GIVEN_LABEL}, :label), :label,
            min(starts), max(starts), count(DISTINCT starts), sum(n_articles),
            2 * sum(incoherent * n_distinct) > sum(n_distinct), NULL
        FROM slice_topics WHERE chain = :chain GROUP BY chain HAVING sum(n_articles)""",
        chain=chain,
        label=automatic_label,
    )


def recent_volumes(db: Database, n_before: int) -> list[RecentVolume]:
    """Of each chain in the latest linked slice, or in so many before it."""
    rows = db.execute(
        """WITH recent AS (
            SELECT DISTINCT starts FROM slice_topics WHERE chain NOTNULL ORDER BY 1 DESC LIMIT ?
        ), span AS (SELECT min(starts) AS earliest, max(starts) AS latest FROM recent)
        SELECT chain, first_slice = latest, sum(topics.n_articles * (starts = latest)),
            sum(topics.n_articles * (starts < latest))
        FROM span CROSS JOIN slice_topics AS topics INDEXED BY topics_by_slice
        JOIN chain_summaries ON id = chain
        WHERE chain NOTNULL AND starts >= earliest GROUP BY chain""",
        [n_before + 1],
    )
    return list(map(RecentVolume._make, rows))


def set_trends(db: Database, trends: Mapping[int, str | None]) -> None:
    db.run("UPDATE chain_summaries SET trend = NULL WHERE trend NOTNULL")
    db.executemany("UPDATE chain_summaries SET trend = ?2 WHERE id = ?1", trends.items())
