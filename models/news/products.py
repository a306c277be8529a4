"""Products of sparse rows, where most pairs share some term and the result is best held dense."""

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.jit import kernel

Sparse = tuple[Ints, Ints, Floats]  # each row's start, and the entries' columns and values


def products(rows: csr_array, others: csr_array) -> Floats:
    """(rows, others) dot products, as float32. It is quickest if `others` is the smaller."""
    found = np.zeros((rows.shape[0], others.shape[0]), np.float32)
    _multiply(arrays_of(rows), arrays_of(others.T.tocsr()), found)
    return found


def arrays_of(rows: csr_array) -> Sparse:
    """Always of the same types, so that a kernel is compiled once."""
    indices = rows.indices.astype(np.uint32)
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
