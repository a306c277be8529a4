"""Leaving no trace of deleted text, in what was derived from it or in the store's files.

A tick that begins an erasure fits again whatever had read the records, then sweeps what they alone
had put in other tables, and last rewrites the file.
"""

from topicloom.knowledge.database import Database

REST_SECONDS = 3600  # between erasures that no person waits for: a topic's deletes may never stop

_STALE = "fits.target = departures.target AND fits.tick <= erase_through"
_THAWED = "departures.target NOT IN frozen_targets"  # the others cannot be fitted again
_REFITTED = f"""erase_through NOTNULL
    AND NOT ({_THAWED} AND EXISTS (SELECT 1 FROM fits WHERE current AND {_STALE}))"""


def request(db: Database, *, at_once: bool = False) -> None:
    """Call it in the transaction that deletes the text."""
    db.run("UPDATE erasure SET asked = 1, not_before = iif(?, 0, not_before)", at_once)


def begin_if_asked(db: Database, now: float, *, at_once: bool) -> None:
    if db.value("SELECT asked AND (? OR not_before <= ?) FROM erasure", at_once, now):
        with db.transaction():
            db.run("UPDATE departures SET erase_through = tick")
            db.run(
                "UPDATE erasure SET asked = 0, step = 'sweep', not_before = ?", now + REST_SECONDS
            )


def targets_to_refit(db: Database, kind: str) -> list[str]:
    return db.column(
        f"""SELECT fits.target FROM departures CROSS JOIN fits ON {_STALE}
        WHERE erase_through NOTNULL AND current AND kind = ? AND {_THAWED}""",
        kind,
    )


def awaits_refit(db: Database, target: str) -> bool:
    """Whether an erasure that is asked for or has begun will replace one of the target's fits."""
    return bool(
        db.value(
            f"""SELECT 1 FROM departures JOIN fits USING (target), erasure WHERE target = ?
            AND current AND {_THAWED}
            AND fits.tick <= iif(asked, departures.tick, erase_through)""",
            target,
        )
    )


def next_step(db: Database) -> str | None:
    """A target whose re-fit failed is swept by a later tick, once that has succeeded."""
    refitted = db.value(f"SELECT 1 FROM departures WHERE {_REFITTED} LIMIT 1")
    return "sweep" if refitted else db.value("SELECT step FROM erasure")


def sweep(db: Database) -> None:
    """Drop the superseded fits, the messages and the index blocks that may quote the text."""
    db.run(
        f"""DELETE FROM fits WHERE NOT current
        AND EXISTS (SELECT 1 FROM departures WHERE {_STALE})"""
    )
    db.run(f"DELETE FROM departures WHERE erase_through = tick AND {_REFITTED}")
    db.run(f"UPDATE departures SET erase_through = NULL WHERE {_REFITTED}")
    db.run("UPDATE jobs SET error = NULL WHERE state IN ('cancelled', 'rolled back')")
    indexes = "SELECT name FROM sqlite_master WHERE lower(sql) GLOB '*using fts5[ (]*'"
    for index in db.column(indexes):
        # FTS5 deletes by adding a marker, and keeps the term until its blocks are merged.
        db.run(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
    db.run("UPDATE erasure SET step = 'vacuum'")


def rewrite_files(db: Database) -> None:
    """Outside any transaction. If a reader keeps the log in use, the next tick tries again.

    `secure_delete` would not do: rows that were moved between pages leave copies that it misses.
    """
    if db.value("SELECT step FROM erasure") == "vacuum":
        db.run("PRAGMA temp_store = FILE")  # the copy is as large as the store
        db.run("VACUUM")
        db.run("UPDATE erasure SET step = 'empty log'")
    if db.empty_log():
        db.run("UPDATE erasure SET step = NULL")
