"""Chains' subjects, under permanent ids."""

import json
from collections import Counter
from collections.abc import Mapping

from topicloom.knowledge.database import Database
from topicloom.knowledge.news import ids
from topicloom.models.news.labels import ChainTerms


def any_unsorted(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM unsorted_chains LIMIT 1"))


def latest_chains(db: Database, most: int) -> dict[int, ChainTerms]:
    """By id, in an order that does not depend on ids."""
    rows = db.execute(
        """SELECT id, n_articles, automatic_label, terms
        FROM chain_summaries JOIN chain_terms USING (id) JOIN chain_ids USING (id)
        ORDER BY subject NOTNULL AND id NOT IN unsorted_chains AND :crowded, last_slice DESC, terms
        LIMIT :most""",
        {"most": most, "crowded": db.value("SELECT count(*) FROM chain_terms") > most},
    )
    return {id_: (size, label, json.loads(terms)) for id_, size, label, terms in rows}


def save(db: Database, groups: Mapping[int, int]) -> set[int]:
    """Give each chain its group's id. Returns the subjects whose chains have changed."""
    sql = "SELECT id, subject, n_articles FROM chain_summaries JOIN chain_ids USING (id)"
    chains = [row for row in db.execute(sql) if row[0] in groups]
    votes: Counter[tuple[int, int]] = Counter()
    for chain, subject, n in chains:
        if subject:
            votes[subject, groups[chain]] += n
    given = ids.assign(db, "subject", votes, dict.fromkeys(groups[chain] for chain, *_ in chains))
    moves = [(old, given[groups[id_]], id_) for id_, old, _ in chains if old != given[groups[id_]]]
    db.executemany("UPDATE chain_ids SET subject = ?2 WHERE id = ?3 AND subject IS ?1", moves)
    db.run(
        """UPDATE chain_ids SET subject = subject_ids.leads_to FROM subject_ids
        WHERE subject = subject_ids.id AND subject_ids.leads_to NOTNULL"""
    )
    changed = db.column("SELECT subject FROM unsorted_chains JOIN chain_ids USING (id)")
    db.run(
        """DELETE FROM unsorted_chains WHERE id IN (SELECT value FROM json_each(?))
        OR id NOT IN (SELECT id FROM chain_terms)""",
        json.dumps(list(groups)),
    )
    return {*changed, *(subject for move in moves for subject in move[:2])} - {None}


def members(db: Database, subject: int) -> list[ChainTerms]:
    rows = db.execute(
        """SELECT n_articles, automatic_label, terms FROM chain_ids
        JOIN chain_summaries USING (id) JOIN chain_terms USING (id)
        WHERE subject = ? ORDER BY terms""",
        [subject],
    )
    return [(size, label, json.loads(terms)) for size, label, terms in rows]


def set_label(db: Database, subject: int, label: str | None) -> None:
    db.run("UPDATE subject_ids SET label = ? WHERE id = ?", label, subject)
