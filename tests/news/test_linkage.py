"""Our kernels for grouping, against SciPy's."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist

from topicloom.models.core.rows import summed, unit
from topicloom.models.news import linkage as ours
from topicloom.models.news.products import weighted_sums


def some_rows(seed):
    rng = np.random.default_rng(seed)
    rows = rng.random((rng.integers(2, 60), 12), np.float32)
    rows[:, 1:] *= rng.random((len(rows), 11)) < 0.4
    return rng, unit(csr_array(rows))


def together(groups):
    return (groups[:, None] == groups).tolist()


@pytest.mark.parametrize("seed", range(20))
def test_the_groups_are_those_of_average_linkage(seed, monkeypatch):
    monkeypatch.setattr(ours, "BLOCK", 16)
    rng, rows = some_rows(seed)
    distances = ours.cosine_distances(rows)
    assert distances == pytest.approx(pdist(rows.toarray(), "cosine"), abs=1e-5)
    distances += rng.random(len(distances)) * 1e-6  # so that no two are tied
    tree, furthest, n_groups = linkage(distances, "average"), rng.random(), rng.integers(1, 8)
    by_distance = ours.average_linkage(distances.copy(), furthest)
    assert together(by_distance) == together(fcluster(tree, furthest, "distance"))
    by_number = ours.average_linkage(distances, furthest, n_groups)
    assert together(by_number) == together(fcluster(tree, n_groups, "maxclust"))


def test_one_row_is_one_group():
    assert ours.average_linkage(np.zeros(0), 0.5).tolist() == [0]


@pytest.mark.parametrize("seed", range(5))
def test_weighted_sums_leave_out_rows_of_no_group(seed):
    rng, rows = some_rows(seed)
    given = rng.integers(-1, 4, rows.shape[0]), 5, rng.random(rows.shape[0]) + 0.1
    wanted = summed(rows, *given).toarray()
    assert weighted_sums(rows, *given).toarray() == pytest.approx(wanted, abs=1e-5)
