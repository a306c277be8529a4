"""Arrays of numbers in as few bytes as is cheap. Stores hold these formats: never change one."""

import json
from collections.abc import Mapping, Sequence
from io import BytesIO
from itertools import pairwise
from math import prod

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


def to_characters(codes: Ints, starts: Ints) -> list[str]:
    """One string for each run of code points, which SQL reads with `unicode`."""
    whole = codes.astype("<u4").tobytes().decode("utf-32-le")
    return [whole[a:b] for a, b in pairwise(starts.tolist())]


def pack_rows(rows: np.ndarray, *, rising: str | None = None, signed: str | None = None) -> bytes:
    """A structured array, as a Zstandard frame of every row's first byte, then second, and so on.

    The field `rising` is kept as its steps. In `signed`, 0, -1, 1, -2 are kept as 0, 1, 2, 3.
    """
    planes = []
    for name in rows.dtype.names or ():
        values = rows[name].copy()
        if name == signed:
            values = values << 1 ^ values >> 8 * values.itemsize - 1
        planes += _planes(_steps(values) if name == rising else values)
    return _compressed(planes) if len(rows) else b""


def unpack_rows(
    packed: bytes, dtype: np.dtype, *, rising: str | None = None, signed: str | None = None
) -> np.ndarray:
    rows = _from_planes(packed and zstandard.decompress(packed), dtype)
    if rising:
        np.cumsum(rows[rising], dtype=dtype[rising], out=rows[rising])
    if signed:
        values = rows[signed]
        rows[signed] = values >> 1 & np.iinfo(values.dtype).max ^ -(values & 1)
    return rows


def pack_arrays(arrays: Mapping[str, np.ndarray]) -> bytes:
    """A Zstandard frame: a line of JSON that describes the arrays, and then each, as rows are."""
    described, planes = [], []
    for name, given in arrays.items():
        array = np.asarray(given)
        values = array.ravel()
        rising = values.dtype.kind in "iu" and bool((values[1:] > values[:-1]).all())
        described.append((name, array.dtype.str, array.shape, rising))
        planes += _planes(_steps(values) if rising else values)
    return _compressed([json.dumps(described).encode() + b"\n", *planes])


def unpack_arrays(packed: bytes) -> dict[str, np.ndarray]:
    whole, arrays = BytesIO(zstandard.decompress(packed)), {}
    for name, kind, shape, rising in json.loads(whole.readline()):
        dtype = np.dtype(kind)
        values = _from_planes(whole.read(prod(shape) * dtype.itemsize), dtype)
        arrays[name] = (values.cumsum(dtype=dtype) if rising else values).reshape(shape)
    return arrays


def _steps(values: Ints) -> Ints:
    return np.append(values[:1], np.diff(values))


def _planes(values: np.ndarray) -> list[bytes]:
    """Bytes in one place are alike, and compress far better."""
    table = np.ascontiguousarray(values).view(np.uint8).reshape(len(values), values.itemsize)
    return [plane.tobytes() for plane in table.T]


def _from_planes(whole: bytes, dtype: np.dtype) -> np.ndarray:
    table = np.zeros((len(whole) // dtype.itemsize, dtype.itemsize), np.uint8)
    for place, plane in enumerate(np.frombuffer(whole, np.uint8).reshape(dtype.itemsize, -1)):
        if plane.any():
            table[:, place] = plane
    return table.view(dtype).ravel()


def _compressed(parts: Sequence[bytes]) -> bytes:
    """Each part begins a block, and so gets a Huffman code of its own."""
    frame, blocks = zstandard.ZstdCompressor(1).compressobj(sum(map(len, parts))), list[bytes]()
    for part in parts:
        blocks += frame.compress(part), frame.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
    return b"".join([*blocks, frame.flush()])
