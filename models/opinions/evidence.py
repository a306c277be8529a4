"""What ratings, pros and cons say of words and phrases, in a form that adds up over domains."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, look_up

FEATURE_BITS = 20  # bounds the knowledge, however many domains are learned
FIRST_PAIR = 1 << FEATURE_BITS  # from here on, a feature is a degree word's scale and its measure
N_FEATURES = 2 * FIRST_PAIR
UNIT = 4096  # sums are whole multiples of 1/UNIT, so that their order cannot matter
ROW = np.dtype([("feature", "<i4"), ("coefficient", "<i4"), ("mass", "<i8")])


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
        return cls(rows[rows["mass"] > 0], n_examples)

    def plus(self, other: Self, times: int = 1) -> Self:
        """With `times=-1`, exactly undoes an addition."""
        if not len(other.rows):
            return self
        places = np.searchsorted(self.rows["feature"], other.rows["feature"])
        blanks = np.zeros(len(other.rows), ROW)
        blanks["feature"] = other.rows["feature"]
        new = np.append(self.rows["feature"], -1)[places] != blanks["feature"]
        rows = np.insert(self.rows, places[new], blanks[new])
        places += np.cumsum(new) - new
        for column in ("coefficient", "mass"):
            rows[column][places] += times * other.rows[column]
        return type(self)(rows[rows["mass"] > 0], self.n_examples + times * other.n_examples)

    def columns(self) -> tuple[Floats, Floats]:
        """Every feature's coefficient and mass."""
        return self.rows["coefficient"] / UNIT, self.rows["mass"] / UNIT

    def at(self, features: Ints) -> tuple[Floats, Floats]:
        """The coefficient and mass of these features; 0 for one that was never seen."""
        held, (coefficients, masses) = self.rows["feature"], self.columns()
        return look_up(held, coefficients, features), look_up(held, masses, features)
