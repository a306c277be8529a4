"""The one test, against SciPy's and against chance."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csc_array
from scipy.stats import hypergeom

from topicloom.models.signals.bursts import AgedRecords, bar, surprise, testable

testable.__test__ = False


@given(st.integers(1, 400), st.integers(1, 5000), st.floats(0, 1), st.floats(0, 1))
def test_surprise_is_fishers_exact_test_and_never_more(n_of, before_of, share, earlier):
    n, before = round(share * n_of), round(earlier**3 * before_of)
    exact = -hypergeom.logsf(n - 1, n_of + before_of, n + before, n_of)
    found = float(surprise(n, n_of, before, before_of))
    assert 0 <= found <= exact + 1e-6
    assert exact < 8 or found > exact - 0.1


def test_chance_seldom_passes_anywhere_among_thousands_of_things():
    rng = np.random.default_rng(0)
    says = csc_array((rng.random((1500, 2000)) < 0.3 / np.arange(2, 2002) ** 0.5).astype(int))
    needed, alarms = bar(testable(np.diff(says.indptr))), 0
    for _ in range(200):
        timeline = AgedRecords(rng.integers(0, 70, 1500), np.zeros(1500, int), 7)
        alarms += timeline.surprises(says)[1].max() >= needed
    assert alarms <= 10


def test_a_burst_is_counted_from_the_day_it_began():
    ages = np.repeat(np.arange(100), 20)
    saying = np.array([*range(5), *range(20, 25), *range(40, 45), 300, 900, 1500])
    figures = AgedRecords(ages, np.zeros(2000, int), 30).burst(saying, bar(100))
    assert (figures.n_days, len(figures.records), figures.n_of) == (3, 15, 60)
    assert figures.expected == 60 * 2 / 1400


def test_a_lasting_change_stops_being_a_burst():
    ages = np.repeat(np.arange(200), 20)
    timeline = AgedRecords(ages, np.zeros(4000, int), 7)
    assert timeline.burst(np.arange(0, 7 * 20, 4), bar(100))
    assert not timeline.burst(np.arange(0, 21 * 20, 4), bar(100))
