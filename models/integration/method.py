"""What a way of integrating is given, and the three passes that it supplies."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from topicloom.models.core.registry import Registry

if TYPE_CHECKING:
    from topicloom.models.core.arrays import Floats, Ints
    from topicloom.models.integration.sentences import Remarks
    from topicloom.models.integration.stance import Stances
    from topicloom.models.text.encoder import Encode

UNPLACED = -1
SIMILAR = 0.5  # the least likeness of a similar opinion

METHODS: Registry["Integrator"] = Registry(
    "topicloom.models.integration", {"anchored": "anchored:ANCHORED", "plsa": "published:PLSA"}
)


@dataclass(frozen=True)
class Problem:
    sentences: "Remarks"
    expert: "Remarks"  # in the same vocabulary; a sentence's record is its aspect
    headings: "Floats"  # (aspects, words) counts
    bodies: "Floats"  # (aspects, words) counts
    synonyms: "Ints"  # (links, 2) words, each link in both directions
    synonym_scores: "Floats"
    extra: int
    encode: "Encode | None"


@dataclass(frozen=True)
class Integrator:
    # Each sentence's aspect, or UNPLACED. The expert's come first, then the extra ones.
    align: Callable[[Problem], "Ints"]
    # How like the expert's opinion each of an aspect's sentences is, from 0 to 1.
    likeness: Callable[[Problem, int, "Ints", "Stances"], "Floats"]
    # For each sentence of a block, the one that represents it, or UNPLACED if none does.
    represent: Callable[[Problem, "Ints"], "Ints"]
