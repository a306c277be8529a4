import math
import random

import pytest
from scipy import stats

from topicloom.models.core.changes import Change, Count, compare, discoveries, dispersion, pooled


def test_the_statistic_is_scipys():
    rng = random.Random(1)
    for _ in range(200):
        now, before = (Count(rng.randint(1, of - 1), of) for of in rng.sample(range(2, 400), 2))
        table = [[n, of - n] for n, of in (now, before)]
        expected = stats.chi2_contingency(table, lambda_="log-likelihood")
        change = compare(now, before)
        assert change.p_value == pytest.approx(expected.pvalue, rel=1e-5, abs=1e-6)
        assert change.deviations * (now.share - before.share) >= 0


@pytest.mark.parametrize(
    ("now", "before"),
    [((9, 10), (0, 0)), ((0, 0), (9, 10)), ((0, 0), (0, 0)), ((5, 5), (50, 50)), ((0, 5), (0, 50))],
)
def test_there_is_no_evidence_without_two_shares_to_compare(now, before):
    assert compare(Count(*now), Count(*before)).deviations == 0


def test_discoveries_are_benjamini_and_hochbergs():
    rng = random.Random(2)
    changes = {i: Change(0, 0, rng.gauss(3 * (i < 20), 1)) for i in range(200)}
    adjusted = stats.false_discovery_control([change.p_value for change in changes.values()])
    found = discoveries(changes)
    assert set(found) == {i for i, p in enumerate(adjusted) if p <= 0.05} != set()
    assert found == sorted(found, key=lambda i: changes[i].p_value)
    assert len(discoveries(changes, n_tests=10**6)) < len(found)


def test_records_that_come_in_clumps_raise_no_alarms_but_a_burst_does():
    rng = random.Random(3)

    def clumped(of):
        return Count(4 * sum(rng.random() < 0.01 for _ in range(of // 4)), of)

    series = {i: [clumped(of) for of in (2000, 3000, 2000, 2400, 2000, 1000)] for i in range(150)}
    series[0][-1] = Count(80, 1000)
    usual = dispersion(counts[:-1] for counts in series.values())
    assert math.isclose(usual, 4, rel_tol=0.25)

    def found(assumed):
        return discoveries({i: compare(c[-1], pooled(c[:-1]), assumed) for i, c in series.items()})

    assert found(usual) == [0]
    assert len(found(1)) > 10
