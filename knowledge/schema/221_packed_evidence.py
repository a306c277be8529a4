"""The large arrays of evidence are compressed."""

import numpy as np

from topicloom.knowledge.database import Database
from topicloom.knowledge.packing import pack_rows

_PAIR = np.dtype([("first", "<u2"), ("second", "<u2"), ("together", "<u2")])
_FEATURE = np.dtype([("feature", "<i4"), ("coefficient", "<i4"), ("mass", "<i8")])


def run(db: Database) -> None:
    for table, column, dtype, rising in (
        ("evidence", "pairs", _PAIR, "second"),
        ("polarity_evidence", "rows", _FEATURE, "feature"),
        ("polarity_total", "rows", _FEATURE, "feature"),
    ):
        for row in db.column(f"SELECT rowid FROM {table}"):
            plain = db.value(f"SELECT {column} FROM {table} WHERE rowid = ?", row)
            packed = pack_rows(np.frombuffer(plain, dtype), rising=rising)
            db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [packed, row])
