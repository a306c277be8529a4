"""The weights of aspects, for a domain and for each of its items."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from topicloom.models.core.arrays import Mask
from topicloom.models.ranking.opinions import AspectRemarks, Opinions, OverallScores
from topicloom.models.ranking.regression import AspectWeights, domain_weights, item_weights
from topicloom.models.ranking.types import PARAMS, AspectWeight, Weighing
from topicloom.models.text.nouns import subject_words
from topicloom.models.text.review_text import ReviewText


@dataclass(frozen=True)
class Labelled:
    names: Sequence[str]
    seeded: Collection[str]
    remarks: AspectRemarks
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

    def weigh(self) -> Weighing:
        names, opinions = self.opinions()
        left_out = [name for name in self.names if name not in names]
        return replace(weigh_aspects(names, opinions, self.items), left_out=left_out)


def weigh_aspects(
    names: Sequence[str], opinions: Opinions, items: Sequence[str | None]
) -> Weighing:
    """The domain's and its items', given each aspect's name and each review's item."""
    judged = ~np.isnan(opinions.verdicts)
    if not (judged.any() and names):
        return Weighing(opinions.basis, {})
    grouped = defaultdict(list)
    for review, item in enumerate(items):
        grouped[item].append(review)
    members = {
        item: np.array(reviews)
        for item, reviews in grouped.items()
        if item and len(reviews) >= PARAMS.least_reviews
    }
    known, place = opinions.judged(), np.cumsum(judged) - 1
    overall = domain_weights(known)
    own = item_weights(known.felt, overall, [place[r[judged[r]]] for r in members.values()])
    spoken_of = opinions.mentioned.sum(0) > 0
    usual = float((opinions.felt**2).sum() / max(np.abs(opinions.felt).sum(), 1e-9))  # strength
    weighed = {"": overall} | dict(zip(members, own, strict=True))
    return Weighing(
        opinions.basis,
        {item: _shares(names, its, spoken_of, usual) for item, its in weighed.items()},
    )


def _shares(
    names: Sequence[str], weights: AspectWeights, spoken_of: Mask, usual: float
) -> list[AspectWeight]:
    effect = weights.mean.clip(0) * spoken_of
    total, margin = effect.sum() or 1.0, PARAMS.z * np.sqrt(weights.variance)
    low, high = (((weights.mean + side * margin) / total).clip(0, 1) for side in (-1, 1))
    rows = np.column_stack([usual * effect, effect / total, low, high]).tolist()
    order = np.argsort(-effect, kind="stable")
    return [AspectWeight(names[aspect], *rows[aspect]) for aspect in order if spoken_of[aspect]]
