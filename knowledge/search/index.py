"""Records enter the indexes here. Triggers take them out when they are deleted or pruned."""

import json
from collections.abc import Sequence

from topicloom.knowledge.backlog import Table
from topicloom.knowledge.database import Database, Row
from topicloom.models.search.types import MARK, Entries

BATCH = {"articles": 2000, "reviews": 5000}  # keys per job
_FIELDS: dict[Table, tuple[str, ...]] = {
    "articles": ("title", "text"),
    "reviews": ("title", "pros", "cons", "text"),
}
_OF_AN_ENTRY = _FIELDS | {"articles": (*_FIELDS["articles"], "marks")}
_MARKS = {"articles": "marks", "reviews": f"'{MARK}' || hex(domain)"}  # as `domain_mark` does
_AMONG = "key IN (SELECT value FROM json_each(?))"


def unindexed_batches(db: Database, table: Table) -> list[int]:
    return db.column(f"SELECT DISTINCT key / ? FROM unindexed_{table}", BATCH[table])


def unindexed_keys(db: Database, table: Table, batch: int) -> list[int]:
    sql = f"SELECT key FROM unindexed_{table} WHERE key >= ? AND key < ?"
    return db.column(sql, batch * BATCH[table], (batch + 1) * BATCH[table])


def reviews_to_index(db: Database, keys: Sequence[int]) -> list[Row]:
    sql = f"""SELECT {", ".join(_FIELDS["reviews"])}, tokens, language
        FROM json_each(?) AS wanted CROSS JOIN reviews ON reviews.key = value ORDER BY wanted.key"""
    return db.rows(sql, json.dumps(keys))


def add(db: Database, table: Table, keys: Sequence[int], entries: Entries) -> None:
    """Index those of these records that still wait, in place of any entries that they have."""
    record, listed, columns = table.removesuffix("s"), json.dumps(keys), _OF_AN_ENTRY[table]
    db.run(f"DELETE FROM {record}_entries WHERE {_AMONG}", listed)
    db.executemany(
        f"""INSERT INTO {record}_entries (key, {", ".join(columns)})
        SELECT key{", ?" * len(columns)} FROM unindexed_{table} WHERE key = ?""",
        ((*own, key) for key, own in zip(keys, entries.texts, strict=True)),
    )
    texts = ", ".join(f"ifnull(entry.{field}, {table}.{field})" for field in _FIELDS[table])
    db.run(  # in order of key: FTS5 writes a segment whenever a row id goes down
        f"""INSERT INTO {record}_index (rowid, marks, {", ".join(_FIELDS[table])})
        SELECT key, {_MARKS[table]}, {texts} FROM {record}_entries AS entry JOIN {table} USING (key)
        WHERE {_AMONG} ORDER BY key""",
        listed,
    )
    db.run(f"DELETE FROM unindexed_{table} WHERE {_AMONG}", listed)
    db.executemany("INSERT OR IGNORE INTO word_forms VALUES (?, ?)", entries.forms)


def drop_unused_forms(db: Database) -> None:
    """Those that no indexed record holds. A form has no quotation mark, so it needs no escaping."""
    held = """EXISTS (SELECT 1 FROM {0} WHERE {0} MATCH '"' || form || '"')"""
    db.run(
        f"""DELETE FROM word_forms
        WHERE NOT ({held.format("article_index")} OR {held.format("review_index")})"""
    )


def holds_any(db: Database, table: Table) -> bool:
    return bool(db.value(f"SELECT 1 FROM {table[:-1]}_entries LIMIT 1"))


def n_waiting(db: Database, table: Table) -> int:
    """Records that a search may miss until the next tick."""
    return sum(
        db.value(f"SELECT count(*) FROM {state}_{table}") for state in ("untokenised", "unindexed")
    )
