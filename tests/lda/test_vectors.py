import os
import subprocess
import sys

import numpy as np
import pytest
from numba import njit

from topicloom.models.core.jit import kernel
from topicloom.models.core.random import below, new_state, uniform
from topicloom.models.core.vectors import (
    LANES,
    aligned_copy,
    aligned_zeros,
    draw,
    largest,
    load,
    maximum,
    minimum,
    padded,
    splat,
    store,
    total,
    whole,
)


def test_rows_are_padded_and_aligned():
    assert [padded(n) for n in (0, 1, 16, 17)] == [0, 16, 16, 32]
    for n in range(1, 40):
        copy = aligned_copy(np.ones((2, n)))
        assert copy.ctypes.data % 64 == 0
        assert copy.shape == (2, padded(n))
        assert copy.sum() == 2 * n


def test_lanes_compute_what_numpy_does():
    @njit
    def compute(given, out, small):
        a, b = load(given, (0, 0)), load(given, LANES)
        store(out, (0, 0), (a + b) * 2 - 1.5 / b)
        a -= b
        store(out, (1, 0), minimum(maximum(a, 0), b) + splat(3))
        store(small, 0, b * 100)
        store(out, (2, 0), load(small, 0) + whole(b * 10))
        return total(b), largest(b)

    a, b = given = aligned_copy(np.random.default_rng(0).uniform(0.1, 2, (2, LANES)))
    out = aligned_zeros(3, LANES)
    assert compute(given, out, np.zeros(LANES, np.uint8)) == pytest.approx((b.sum(), b.max()))
    wanted = (a + b) * 2 - 1.5 / b, np.clip(a - b, 0, b) + 3, np.floor(b * 100) + np.floor(b * 10)
    np.testing.assert_allclose(out, wanted, atol=1e-5)


@pytest.mark.parametrize("size", [1, 5, 16, 17, 50])
def test_draws_are_in_proportion(size):
    weights = aligned_copy(np.arange(size) % 5 + (size == 1))
    chances = (np.arange(10_000, dtype=np.float32) + np.float32(0.5)) / 10_000
    drawn = np.bincount([draw(weights, chance) for chance in chances], minlength=len(weights))
    np.testing.assert_allclose(drawn, weights / weights.sum() * len(chances), atol=1.01)


def test_a_draw_at_either_end_has_weight():
    random = np.random.default_rng(0)
    ends = np.array([0, 2**-24, 0.5, 1 - 2**-24, 1], np.float32)
    for _ in range(2000):
        size = random.integers(1, 70)
        weights = aligned_copy(10 ** random.uniform(-30, 30, size) * (random.random(size) < 0.3))
        weights[random.integers(size)] = 10 ** random.uniform(-30, 30)
        assert all(weights[draw(weights, chance)] > 0 for chance in ends)


@pytest.mark.parametrize("weight", [0, np.nan, np.inf, -1])
def test_a_draw_from_broken_weights_is_in_range(weight):
    weights = aligned_copy(np.full(20, weight))
    assert all(0 <= draw(weights, np.float32(chance)) < 20 for chance in (0, 0.5, 1))


def test_the_generator_is_splitmix64():
    state, mask, counter = np.array([7], np.uint64), 2**64 - 1, 7
    for _ in range(100):
        bits = counter = (counter + 0x9E3779B97F4A7C15) & mask
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & mask
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & mask
        assert uniform(state) == ((bits ^ bits >> 31) >> 40) / 2**24


def test_whole_numbers_are_even_and_seeds_give_their_own_streams():
    state = new_state(1)
    np.testing.assert_allclose(
        np.bincount([below(state, 7) for _ in range(21_000)]), 3000, rtol=0.07
    )
    assert len({int(new_state(*seeds)[0]) for seeds in [(1,), (1,), (1, 0), (0, 1), (2,)]}) == 4


def test_a_kernel_compiles_where_it_cannot_be_cached():
    names = {}
    exec("def double(n): return 2 * n", names)  # it has no file to keep a cache beside
    assert kernel(names["double"])(4) == 8


CHECKED = """
import numpy as np, pytest
from numba import njit
from topicloom.models import LDA
from topicloom.models.lda import cvb0, shards
from topicloom.models.core.vectors import aligned_zeros, draw, load, total

random = np.random.default_rng(0)
documents = [list(map(str, random.integers(90, size=n))) for n in range(60)]
for shards.MOST_BYTES in (2**29, 2**15):
    for n_topics in (1, 16, 40):
        LDA(n_topics).fit(documents).transform(documents)
LDA(3).fit([["one"]])
draw(aligned_zeros(32) + 1, np.float32(1))
read = njit(lambda rows, row, k: total(load(rows, (row, k))))
read(aligned_zeros(2, 32), 1, 16)
for place in [(2, 0), (0, 17), (-1, 0)]:
    with pytest.raises(IndexError):
        read(aligned_zeros(2, 32), *place)
sweep = cvb0._sweep.dispatcher
print(len(sweep.signatures), sweep.stats.cache_hits.total())
"""


def test_kernels_stay_in_bounds_and_compile_once_for_all_sizes_and_processes(tmp_path):
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}

    def run():
        command = [sys.executable, "-c", CHECKED]
        return subprocess.check_output(command, env=checked, text=True).split()

    assert run() == ["1", "0"]
    assert run() == ["1", "1"]
