from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from topicloom.knowledge.packing import (
    from_varints,
    pack_arrays,
    pack_rows,
    to_varints,
    unpack_arrays,
    unpack_rows,
)
from topicloom.models.core.arrays import starts_of

EDGES = [0, *(2**bits + step for bits in (7, 14, 21, 28) for step in (-1, 0)), 2**31 - 1]
ROW = np.dtype([("key", "<u2"), ("value", "<i8")])


@given(st.lists(st.lists(st.sampled_from(EDGES) | st.integers(0, 2**31 - 1))))
def test_varints_come_back_run_by_run(runs):
    values = np.array([value for run in runs for value in run], np.int32)
    blobs = to_varints(values, starts_of(list(map(len, runs))))
    read, starts = from_varints(blobs[::-1])
    assert [read[a:b].tolist() for a, b in pairwise(starts)] == runs[::-1]


@given(
    st.lists(st.tuples(st.integers(0, 2**16 - 1), st.integers(-(2**63), 2**63 - 1))),
    st.sampled_from([None, "key"]),
    st.sampled_from([None, "value"]),
)
def test_rows_come_back_whether_or_not_they_rise(rows, rising, signed):
    packed = pack_rows(np.array(rows, ROW), rising=rising, signed=signed)
    assert unpack_rows(packed, ROW, rising=rising, signed=signed).tolist() == rows


KINDS = st.sampled_from(["?", "u1", "<i4", "<u8", "<f2", "<f8", "<U3"])
SHAPES = array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=3)


@given(st.dictionaries(st.text(max_size=2), arrays(KINDS, SHAPES), max_size=3))
def test_arrays_come_back_bit_for_bit(named):
    def described(some):
        return {name: (a.dtype, a.shape, a.tobytes()) for name, a in some.items()}

    named |= {"rising": np.array([-(2**31), 0, 2**31 - 1], "<i4"), "by column": np.eye(2, 3).T}
    assert described(unpack_arrays(pack_arrays(named))) == described(named)
