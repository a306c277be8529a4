"""Array types, and the arithmetic of runs laid end to end."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


def starts_of(lengths: ArrayLike) -> Ints:
    """Offsets of runs of these lengths, with the total last: [2, 1] gives [0, 2, 3]."""
    given = np.asarray(lengths)
    starts = np.zeros(len(given) + 1, np.int64)
    starts[1:] = given
    return starts.cumsum(out=starts)


def owners(starts: Ints) -> Ints:
    """The run that each element belongs to: [0, 2, 3] gives [0, 0, 1]."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def take_runs(starts: Ints, runs: Ints) -> tuple[Ints, Ints]:
    """The elements of the chosen runs, in that order, and the runs' new offsets."""
    firsts = starts.take(runs)
    lengths = starts[1:].take(runs) - firsts
    taken = starts_of(lengths)
    elements = np.repeat(firsts - taken[:-1], lengths)
    elements += np.arange(taken[-1])
    return elements, taken


def runs_of(ordered: Ints) -> Ints:
    """Where each run of equal values starts, with the length last."""
    opens = np.ones(len(ordered) + 1, bool)
    opens[1:-1] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(opens)


def look_up(keys: Ints, values: np.ndarray, wanted: Ints) -> np.ndarray:
    """The value of each wanted key among sorted keys, or 0."""
    if not len(keys):
        return np.zeros(len(wanted), values.dtype)
    at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], 0)
