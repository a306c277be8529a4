"""Arrays of numbers in as few bytes as is cheap. Stores hold these formats: never change one."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import zstandard

from topicloom.models.core.arrays import Ints, starts_of

_BITS = 7  # of a number in each byte of a varint
_MORE = 1 << _BITS  # set in every byte of a varint but its last


def to_varints(values: Ints, starts: Ints) -> list[bytes]:
    r"""One blob for each run of numbers from 0 up, as LEB128: a byte for each seven bits.

    >>> to_varints(np.array([5, 300, 0]), np.array([0, 2, 3]))
    [b'\x05\xac\x02', b'\x00']
    """
    sizes = np.ones(len(values), np.uint8)
    for bits in range(_BITS, int(values.max(initial=0)).bit_length(), _BITS):
        sizes += values >= 1 << bits
    offsets = starts_of(sizes)
    whole, at = np.empty(offsets[-1], np.uint8), offsets[:-1]
    while len(at):
        whole[at] = values.astype(np.uint8) | _MORE
        longer = np.flatnonzero(values >= _MORE)
        values, at = values[longer] >> _BITS, at[longer] + 1
    whole[offsets[1:] - 1] &= _MORE - 1
    packed = whole.tobytes()
    return [packed[a:b] for a, b in pairwise(offsets[starts].tolist())]


def from_varints(blobs: Sequence[bytes]) -> tuple[Ints, Ints]:
    """The blobs' numbers end to end, as int32, and each blob's offset into them."""
    whole = np.frombuffer(b"".join(blobs), np.uint8)
    ends = np.flatnonzero(whole < _MORE)
    values = whole[ends].astype(np.int32)
    longer = np.flatnonzero(whole[ends - 1] >= _MORE)
    at = ends[longer] - 1
    while len(at):
        values[longer] = values[longer] << _BITS | whole[at] & _MORE - 1
        more = np.flatnonzero(whole[at - 1] >= _MORE)
        longer, at = longer[more], at[more] - 1
    return values, np.searchsorted(ends, starts_of(list(map(len, blobs))))


def pack_rows(rows: np.ndarray, *, rising: str | None = None) -> bytes:
    """A structured array, as a Zstandard frame of every row's first byte, then second, and so on.

    Bytes in one place are alike, and compress far better. The field `rising` is kept as its steps.
    """
    if rising:
        rows = rows.copy()
        rows[rising][1:] = np.diff(rows[rising])
    planes = np.ascontiguousarray(rows).view(np.uint8).reshape(len(rows), rows.itemsize).T
    return zstandard.compress(planes.tobytes(), 1) if len(rows) else b""


def unpack_rows(packed: bytes, dtype: np.dtype, *, rising: str | None = None) -> np.ndarray:
    planes = np.frombuffer(packed and zstandard.decompress(packed), np.uint8)
    table = np.zeros((len(planes) // dtype.itemsize, dtype.itemsize), np.uint8)
    for place, plane in enumerate(planes.reshape(dtype.itemsize, -1)):
        if plane.any():
            table[:, place] = plane
    rows = table.view(dtype).ravel()
    if rising:
        np.cumsum(rows[rising], dtype=dtype[rising], out=rows[rising])
    return rows
