"""Ranking the aspects that a domain's opinion model found."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from topicloom.models.ranking.opinions import Opinions, OverallScores, Remarks
from topicloom.models.ranking.ranks import rank_aspects
from topicloom.models.ranking.types import Rankings
from topicloom.models.text.nouns import subject_words
from topicloom.models.text.review_text import ReviewText


@dataclass(frozen=True)
class Labelled:
    fit: int
    names: Sequence[str]
    seeded: Collection[str]
    remarks: Remarks
    verdicts: OverallScores
    items: Sequence[str | None]
    sample: ReviewText

    def opinions(self) -> tuple[list[str], Opinions]:
        """Less any unseeded aspect such as "tablet": it is the verdict, not a reason for it."""
        subjects = set(compress(self.sample.lemmas.vocabulary, subject_words(self.sample)))
        kept = np.array([name in self.seeded or name not in subjects for name in self.names], bool)
        kept |= not kept.any()
        opinions = Opinions.of(self.remarks, len(self.names), self.verdicts)
        return list(compress(self.names, kept)), opinions.of_aspects(kept)

    def rank(self) -> Rankings:
        names, opinions = self.opinions()
        left_out = [name for name in self.names if name not in names]
        return replace(rank_aspects(names, opinions, self.items), left_out=left_out)
