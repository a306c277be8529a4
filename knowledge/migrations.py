"""Each file in `schema/` is one transactional migration. Never edit one that was released."""

import sqlite3
from pathlib import Path

from topicloom.errors import TopicloomError

SCRIPTS = sorted((Path(__file__).parent / "schema").glob("*.sql"))


def migrate(connection: sqlite3.Connection) -> None:
    if is_current(connection):
        return
    # Imported only now: it loads numpy, and pandas if present, which would slow every query.
    from sqlite_utils import Database, Migrations

    db = Database(connection, recursive_triggers=False, execute_plugins=False)
    migrations = Migrations("topicloom")
    for script in SCRIPTS:

        @migrations(name=script.stem)
        def run(db: Database, script: Path = script) -> None:
            db.executescript(script.read_text("utf-8"))

    db.enable_wal()
    connection.execute("BEGIN IMMEDIATE")  # two processes may open a new store at once
    with connection:
        migrations.apply(db)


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
