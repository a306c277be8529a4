"""Reading many rows as one list for each column.

A row costs a tuple, and a wait for Python's lock if another thread is busy. A column as one JSON
array costs neither, and Python counts a list sooner than SQLite sorts it for `GROUP BY`.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from topicloom.knowledge.database import Database


def columns(
    db: Database, expressions: Iterable[str], source: str, values: Mapping[str, object]
) -> list[list[Any]]:
    """`source` is the SQL from `FROM` on. No expression may be a blob."""
    arrays = ", ".join(f"json_group_array({each})" for each in expressions)
    return list(map(json.loads, db.execute(f"SELECT {arrays} {source}", values).fetchone()))
