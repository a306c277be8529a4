"""Terms are alike if the same words are unusually common beside both.

Raw contexts would not do: every aspect is called "great".
"""

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.rows import unit


def excess_of(together: Floats, expected: Floats, by_chance: float) -> Floats:
    """The root of the standard deviations by which counts pass `by_chance` of them, or 0."""
    excess, deviations = together - expected, expected + 1
    excess /= np.sqrt(deviations, out=deviations)  # in place, as a table is megabytes
    excess -= by_chance
    return np.asarray(np.sqrt(np.maximum(excess, 0, out=excess), out=excess))


def context_cosines(
    together: Floats, usual: Floats, by_chance: float, own: Ints | None = None
) -> Floats:
    """(terms, terms), from how often each term meets each word: `together` is (terms, words).

    `usual` is each word's count in all contexts, and an excess within `by_chance` standard
    deviations of it is ignored. If terms are words too, `own` has their columns: a term is
    then part of its own context, so that two which keep meeting are alike.
    """
    expected = np.outer(together.sum(axis=1), usual / max(usual.sum(), 1))
    excess = excess_of(together, expected, by_chance)
    if own is not None:
        excess[np.arange(len(own)), own] = 0
        excess[np.arange(len(own)), own] = excess.max(axis=1, initial=0)
    vectors = unit(excess)
    return np.asarray(vectors @ vectors.T)
