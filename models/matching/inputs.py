"""What every way of matching learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topicloom.models.core.arrays import Ints, Mask

UNKNOWN = -1
UNLISTED = -2  # a review that names an item which the catalogue lacks


@dataclass(frozen=True)
class Catalogue:
    """Objects in order of id, which breaks ties."""

    names: Sequence[str]
    attributes: Sequence[str]  # each object's values, a line each
    domains: Sequence[str]  # empty for an object that reviews of any domain may be about

    def __len__(self) -> int:
        return len(self.names)


@dataclass(frozen=True)
class Examples:
    """Reviews. All show what ordinary review language is; some are attributed to an object."""

    texts: Sequence[str]
    domains: Sequence[str]
    objects: Ints  # into the catalogue, or UNKNOWN or UNLISTED

    @property
    def attributed(self) -> Ints:
        return np.flatnonzero(self.objects >= 0)


def admitted(domains: Sequence[str] | np.ndarray, review_domain: str) -> Mask:
    """Which of these objects' domains a review may be about. An empty one, of either, bars none."""
    return np.isin(domains, ["", review_domain]) | (not review_domain)
