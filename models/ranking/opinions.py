"""What each review says of each aspect, beside its overall verdict."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.ranking.types import PARAMS, STARS_PER_UNIT, Basis


class AspectRemarks(NamedTuple):
    """One entry for each clause or phrase that speaks of an aspect."""

    reviews: Ints
    aspects: Ints
    polarity: Floats
    confidence: Floats


@dataclass(frozen=True)
class Opinions:
    felt: Floats  # (reviews, aspects), from -1 to 1; 0 where unmentioned
    mentioned: Mask
    verdicts: Floats  # per review, from -1 to 1; NaN where unknown
    basis: Basis  # where the verdicts come from

    @classmethod
    def of(cls, remarks: AspectRemarks, n_aspects: int, verdicts: "OverallScores") -> Self:
        """An opinion is the mean of a review's remarks on the aspect; neutral ones have no weight.

        Strength counts: "filthy" is a harsher opinion than "small", not one of a weightier aspect.
        """
        reviews, aspects, polarity, confidence = remarks
        shape = len(verdicts.values), n_aspects
        cells, size = reviews.astype(np.int64) * n_aspects + aspects, shape[0] * shape[1]
        weight = confidence * np.abs(polarity)
        felt = np.bincount(cells, polarity * weight, size) / np.bincount(cells, weight, size).clip(
            1e-9
        )
        mentioned = np.bincount(cells, minlength=size) > 0
        return cls(felt.reshape(shape), mentioned.reshape(shape), verdicts.values, verdicts.basis)

    def select(self, reviews: Ints | Mask) -> Self:
        parts = self.felt[reviews], self.mentioned[reviews], self.verdicts[reviews]
        return type(self)(*parts, self.basis)

    def of_aspects(self, kept: Mask) -> Self:
        return type(self)(self.felt[:, kept], self.mentioned[:, kept], self.verdicts, self.basis)

    def judged(self) -> Self:
        return self.select(~np.isnan(self.verdicts))


@dataclass(frozen=True)
class OverallScores:
    values: Floats
    basis: Basis

    @classmethod
    def of(cls, ratings: Floats, polarity: Floats) -> Self:
        """The ratings, unless they are too few or all alike; then each review's own polarity."""
        rated = ratings[~np.isnan(ratings)]
        if len(rated) >= min(PARAMS.least_rated, len(ratings) / 2) and len(np.unique(rated)) > 1:
            return cls((ratings - 3) / STARS_PER_UNIT, "ratings")
        return cls(polarity, "text")
