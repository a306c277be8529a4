"""Each file in `schema/` is one migration. Never edit one that was released.

A migration is SQL, or Python that defines `run(connection)`. All that are due run in one
transaction, so an upgrade that fails or is killed leaves the store as its last release wrote it.
"""

import logging
import runpy
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from topicloom.errors import TopicloomError

log = logging.getLogger(__name__)

_FOLDER = Path(__file__).parent / "schema"
SCRIPTS = sorted([*_FOLDER.glob("*.sql"), *_FOLDER.glob("*.py")])
PROGRESS_SECONDS = 2
# The fact that an upgrade leaves: each table's last key at the time. See `upkeep.may_compact`.
UPGRADED = "upgraded_through"


def migrate(connection: sqlite3.Connection) -> None:
    if is_current(connection):
        return
    # Imported only now: it loads numpy, and pandas if present, which would slow every query.
    from sqlite_utils import Database, Migrations

    db = Database(connection, recursive_triggers=False, execute_plugins=False)
    migrations, progress = Migrations("topicloom"), _Progress()
    for script in SCRIPTS:

        @migrations(name=script.stem)
        def run(db: Database, script: Path = script) -> None:
            progress.step += 1
            if script.suffix == ".py":
                runpy.run_path(str(script))["run"](connection)
            else:
                db.executescript(script.read_text("utf-8"))

    db.enable_wal()
    connection.execute("BEGIN IMMEDIATE")  # two processes may open a new store at once
    with connection:
        n_due = len(migrations.pending(db))
        upgrades = 0 < n_due < len(SCRIPTS)
        with progress.shown(connection, n_due) if upgrades else nullcontext():
            migrations.apply(db)
        if upgrades:
            sql = "SELECT json_group_object(name, seq) FROM sqlite_sequence"
            connection.execute(f"INSERT OR REPLACE INTO facts VALUES (?, ({sql}))", [UPGRADED])
    if upgrades:
        log.info("the store is upgraded")


class _Progress:
    """Says which step is running, also from within a long statement."""

    def __init__(self) -> None:
        self.step = 0

    @contextmanager
    def shown(self, connection: sqlite3.Connection, n_steps: int) -> Iterator[None]:
        began = said_at = time.monotonic()

        def say() -> None:
            nonlocal said_at
            if time.monotonic() - said_at >= PROGRESS_SECONDS:
                said_at = time.monotonic()
                log.info(
                    "upgrading: step %d of %d, after %d s", self.step, n_steps, said_at - began
                )

        log.info("upgrading the store; if this is stopped, the store stays as it was")
        connection.set_progress_handler(say, 10_000)
        try:
            yield
        finally:
            connection.set_progress_handler(None, 0)


def is_current(connection: sqlite3.Connection) -> bool:
    """Whether no migration is due. Refuses a file that this release must not touch."""
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    if not tables:
        return False
    query = "SELECT name FROM _sqlite_migrations WHERE migration_set = 'topicloom'"
    rows = connection.execute(query) if "_sqlite_migrations" in tables else []
    applied, known = {name for (name,) in rows}, {script.stem for script in SCRIPTS}
    if not applied:
        raise TopicloomError("this SQLite file belongs to another program; it was not touched")
    if newer := applied - known:
        raise TopicloomError(
            f"this store was written by a newer topicloom (migration {min(newer)}) and was not "
            "touched; upgrade topicloom to open it"
        )
    return applied == known
