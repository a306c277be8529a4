"""An inverted index: for each term, a run of entries."""

import numpy as np

from topicloom.models.core.arrays import Ints, take_runs


def entries_of(terms: Ints, starts: Ints, wanted: Ints) -> Ints:
    """The entries of the wanted terms, given the sorted terms and where their runs start."""
    if not len(terms):
        return np.zeros(0, np.int64)
    at = np.minimum(np.searchsorted(terms, wanted), len(terms) - 1)
    return take_runs(starts, at[terms[at] == wanted])[0]
