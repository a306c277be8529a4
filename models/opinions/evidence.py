"""What ratings, pros and cons say of words and phrases, in a form that adds up over domains."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from topicloom.models.core.arrays import Floats, Ints

FEATURE_BITS = 20  # bounds the knowledge, however many domains are learned
FIRST_PAIR = 1 << FEATURE_BITS  # from here on, a feature is a degree word's scale and its measure
N_FEATURES = 2 * FIRST_PAIR
UNIT = 4096  # sums are whole multiples of 1/UNIT, so that their order cannot matter
ROW = np.dtype([("feature", "<i4"), ("coefficient", "<i4"), ("mass", "<i8")])
_WHOLE = np.dtype(np.complex128)


@dataclass(frozen=True)
class LearnedPolarity:
    """Per hashed feature: the sum of its regression weights, and how much text bore on it.

    A pair has its tallies in their place.
    """

    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, ROW))  # by ascending feature
    n_examples: int = 0

    @classmethod
    def of(cls, features: Ints, coefficient: Floats, mass: Floats, n_examples: int) -> Self:
        rows = np.empty(len(features), ROW)
        rows["feature"], rows["coefficient"], rows["mass"] = (
            features,
            *np.rint([coefficient * UNIT, mass * UNIT]),
        )
        return cls(rows.compress(rows["mass"] > 0), n_examples)

    def plus(self, other: Self, times: int = 1) -> Self:
        """With `times=-1`, exactly undoes an addition."""
        if not len(other.rows):
            return self
        held, wanted = self.rows["feature"], other.rows["feature"]
        places = np.searchsorted(held, wanted)
        new = np.append(held, -1)[places] != wanted
        blanks = np.zeros(new.sum(), ROW)
        blanks["feature"] = wanted[new]
        # NumPy moves plain 16-byte numbers many times faster than records.
        rows = np.insert(self.rows.view(_WHOLE), places[new], blanks.view(_WHOLE)).view(ROW)
        places += np.cumsum(new) - new
        for column in ("coefficient", "mass"):
            rows[column][places] += times * other.rows[column]
        if (rows["mass"][places] <= 0).any():
            rows = rows.compress(rows["mass"] > 0)
        return type(self)(rows, self.n_examples + times * other.n_examples)

    def columns(self) -> tuple[Floats, Floats]:
        """Every feature's coefficient and mass."""
        return self.rows["coefficient"] / UNIT, self.rows["mass"] / UNIT

    def at(self, features: Ints) -> tuple[Floats, Floats]:
        """The coefficient and mass of these features; 0 for one that was never seen."""
        places = np.searchsorted(self.rows["feature"], features.astype(np.int32))
        rows = self.rows.take(places, mode="clip") if len(self.rows) else np.zeros(len(places), ROW)
        scale = (rows["feature"] == features) / UNIT
        return rows["coefficient"] * scale, rows["mass"] * scale
