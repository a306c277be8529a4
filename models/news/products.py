"""Products and sums of sparse rows, for the cases in which SciPy's are slow."""

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, starts_of
from topicloom.models.core.jit import kernel

Sparse = tuple[Ints, Ints, Floats]  # each row's start, and the entries' columns and values


def products(rows: csr_array, others: csr_array) -> Floats:
    """(rows, others) dot products, dense. It is quickest if `others` is the smaller."""
    found = np.zeros((rows.shape[0], others.shape[0]), np.float32)
    _multiply(arrays_of(rows), arrays_of(others.T.tocsr()), found)
    return found


def weighted_sums(rows: csr_array, groups: Ints, n_groups: int, weights: Floats) -> csr_array:
    """Of each group's rows, whose values are positive. Group -1 is left out."""
    members, sizes = np.argsort(groups, kind="stable"), np.bincount(groups + 1, None, n_groups + 1)
    grouped = starts_of(sizes)[1:], members, weights.astype(np.float32)
    return csr_array(_add_up(arrays_of(rows), *grouped, rows.shape[1]), (n_groups, rows.shape[1]))


def arrays_of(rows: csr_array) -> Sparse:
    """Always of the same types, so that a kernel is compiled once."""
    indices = np.asarray(rows.indices, np.int32).view(np.uint32)
    return rows.indptr.astype(np.uint64), indices, np.asarray(rows.data, np.float32)


@kernel
def _multiply(rows: Sparse, by_term: Sparse, found: Floats) -> None:
    (starts, terms, weights), (term_starts, holders, held) = rows, by_term
    for row in range(len(found)):
        sums = found[row]
        for entry in range(starts[row], starts[row + 1]):
            term, weight = terms[entry], weights[entry]
            for place in range(term_starts[term], term_starts[term + 1]):
                sums[holders[place]] += weight * held[place]


@kernel
def _add_up(
    rows: Sparse, firsts: Ints, members: Ints, weights: Floats, n_terms: int
) -> tuple[Floats, Ints, Ints]:
    starts, terms, values = rows
    sums, found = np.zeros(n_terms, np.float32), np.empty(len(terms), np.float32)
    met, met_starts = np.empty(len(terms) + 1, np.int32), np.zeros(len(firsts), np.int32)
    n = np.uint64(0)
    for group in range(len(firsts) - 1):
        for row in members[firsts[group] : firsts[group + 1]]:
            for entry in range(starts[row], starts[row + 1]):
                met[n] = term = terms[entry]
                before = sums[term]
                sums[term] = before + weights[row] * values[entry]
                n += np.uint64(before == 0)
        for place in range(np.uint64(met_starts[group]), n):
            term = np.uint32(met[place])
            found[place], sums[term] = sums[term], 0
        met_starts[group + 1] = n
    return found[:n], met[:n], met_starts
