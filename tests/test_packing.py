from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from topicloom.knowledge.packing import from_varints, pack_rows, to_varints, unpack_rows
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
)
def test_rows_come_back_whether_or_not_they_rise(rows, rising):
    packed = pack_rows(np.array(rows, ROW), rising=rising)
    assert unpack_rows(packed, ROW, rising=rising).tolist() == rows
