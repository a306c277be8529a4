"""Permanent ids: what each stands for now. One that was merged leads to what took its articles."""

from collections.abc import Iterable, Mapping
from typing import Literal

from topicloom.errors import NOTHING_FITTED, NotFoundError
from topicloom.knowledge.database import Database
from topicloom.models.news.identity import pass_on, roots

Level = Literal["event", "subject"]


def find_event(db: Database, id_: int) -> int:
    return _find(db, "event", "ifnull(leads_to, id)", id_, "they were forgotten or moved.")


def find_chain(db: Database, id_: int) -> int:
    why = (
        "they were forgotten or moved, or joined no chain when their slice was fitted again. "
        "It keeps its id and label in case they return."
    )
    return _find(db, "chain", "chain", id_, why)


def find_subject(db: Database, id_: int) -> int:
    return _find(db, "subject", "ifnull(leads_to, id)", id_, "its chains are gone.")


def assign(
    db: Database, level: Level, votes: Mapping[tuple[int, int], int], groups: Iterable[int]
) -> dict[int, int]:
    """Each group's id: inherited by the votes of `pass_on`, or else new, in the order given."""
    ids, leads = pass_on(votes)
    new = [group for group in groups if group not in ids]
    first = db.value("SELECT seq + 1 FROM sqlite_sequence WHERE name = ?", f"{level}_ids") or 1
    ids |= {group: id_ for id_, group in enumerate(new, first)}
    db.executemany(f"INSERT INTO {level}_ids (id) VALUES (?)", ([ids[group]] for group in new))
    db.executemany(
        f"UPDATE {level}_ids SET leads_to = ?1 WHERE id = ?2 OR leads_to = ?2",
        [(ids[group], old) for old, group in leads.items()],
    )
    return ids


def resolve_chains(db: Database) -> None:
    """Set the chain that each id stands for: by linking's leads, then by people's merges."""
    ends = roots(dict(db.execute("SELECT id, leads_to FROM chain_ids WHERE leads_to NOTNULL")))
    sql = "SELECT moved, target FROM news_corrections WHERE kind = 'chain merge' ORDER BY id"
    for pair in db.execute(sql):
        moved, target = (ends.get(id_, id_) for id_ in pair)
        if moved != target:
            ends = roots(ends | {moved: target})
    db.executemany(
        "UPDATE chain_ids SET chain = ? WHERE id = ?",
        [
            (ends.get(id_, id_), id_)
            for id_, chain in db.execute("SELECT id, chain FROM chain_ids")
            if chain != ends.get(id_, id_)
        ],
    )


def _find(db: Database, level: str, leads_to: str, id_: int, why_empty: str) -> int:
    sql = f"SELECT {leads_to} FROM {level}_ids WHERE id = ?"
    found = db.value(sql, id_) if 0 < id_ < 2**63 else None
    if found is None:
        any_given = db.value(f"SELECT 1 FROM {level}_ids LIMIT 1")
        hint = f"`topicloom {level}s` lists them." if any_given else NOTHING_FITTED
        raise NotFoundError(f"There is no {level} {id_}. {hint}")
    if not db.value(f"SELECT 1 FROM {level}s WHERE id = ?", found):
        raise NotFoundError(f"{level.title()} {id_} has no articles now: {why_empty}")
    return int(found)
