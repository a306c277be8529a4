"""Writing many rows with few statements."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

from topicloom.knowledge.database import Database

_ROWS = 250  # to a statement


def run_over(db: Database, sql: str, rows: Iterable[Sequence[object]]) -> None:
    """Run a statement in which `{rows}` is a table of the rows, with `column1`, `column2`, ...

    SQLite copies each page that a statement with triggers touches, so as to be able to undo it.
    With `executemany` it does that for every row, which takes four times as long.
    """
    remaining = iter(rows)
    while some := list(islice(remaining, _ROWS)):
        row = f"({', '.join('?' * len(some[0]))})"
        table = f"(VALUES {', '.join([row] * len(some))})"
        db.execute(sql.replace("{rows}", table), list(chain.from_iterable(some)))
