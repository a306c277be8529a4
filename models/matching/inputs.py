"""What every way of matching learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

from topicloom.models.arrays import Ints

UNKNOWN = -1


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
    objects: Ints  # into the catalogue, or UNKNOWN
