"""Models' arrays are packed more tightly."""

import io

import numpy as np

from topicloom.knowledge.database import Database
from topicloom.knowledge.packing import pack_arrays, pack_rows, unpack_rows

_FEATURE = np.dtype([("feature", "<i4"), ("coefficient", "<i4"), ("mass", "<i8")])


def run(db: Database) -> None:
    for table, column, repacked in (
        ("opinion_fits", "parameters", _parameters),
        ("polarity_evidence", "rows", _features),
        ("polarity_total", "rows", _features),
    ):
        for row in db.column(f"SELECT rowid FROM {table}"):
            old = db.value(f"SELECT {column} FROM {table} WHERE rowid = ?", row)
            db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [repacked(old), row])


def _parameters(npz: bytes) -> bytes:
    with np.load(io.BytesIO(npz), allow_pickle=False) as arrays:
        return pack_arrays(arrays)


def _features(packed: bytes) -> bytes:
    return pack_rows(unpack_rows(packed, _FEATURE), signed="coefficient")
