"""Importance against satisfaction, for a domain and for each of its items."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import cast

import numpy as np

from topicloom.models.core.arrays import Floats, Mask
from topicloom.models.ranking.opinions import Opinions, OverallScores, Remarks
from topicloom.models.ranking.regression import Weights, domain_weights, item_weights
from topicloom.models.ranking.types import PARAMS, STARS_PER_UNIT, RankedAspect, Ranking, Rankings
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


def rank_aspects(names: Sequence[str], opinions: Opinions, items: Sequence[str | None]) -> Rankings:
    """The domain's and its items', given each aspect's name and each review's item."""
    judged = ~np.isnan(opinions.verdicts)
    if not (judged.any() and names):
        return Rankings(opinions.basis, Ranking(len(items), []), {})
    grouped = defaultdict(list)
    for review, item in enumerate(items):
        grouped[item].append(review)
    members = {
        item: np.array(reviews)
        for item, reviews in grouped.items()
        if item is not None and len(reviews) >= PARAMS.least_reviews
    }
    known, place = opinions.judged(), np.cumsum(judged) - 1
    overall = domain_weights(known)
    own = item_weights(known.felt, overall, [place[r[judged[r]]] for r in members.values()])
    spoken_of = opinions.mentioned.sum(0) > 0
    return Rankings(
        opinions.basis,
        _ranking(names, opinions, overall, spoken_of),
        {
            item: _ranking(names, opinions.select(reviews), weights, spoken_of)
            for (item, reviews), weights in zip(members.items(), own, strict=True)
        },
    )


def _ranking(
    names: Sequence[str], opinions: Opinions, weights: Weights, spoken_of: Mask
) -> Ranking:
    effect = weights.mean.clip(0) * spoken_of
    total, margin = effect.sum() or 1.0, PARAMS.z * np.sqrt(weights.variance)
    importance = effect / total
    low, high = (((weights.mean + side * margin) / total).clip(0, 1) for side in (-1, 1))
    mentions = opinions.mentioned.sum(0)
    praise, blame = opinions.felt.clip(0).sum(0), (-opinions.felt).clip(0).sum(0)
    satisfaction = (praise - blame) / (praise + blame).clip(1e-9)
    complaints = (opinions.felt < PARAMS.complaint).sum(0)
    gain = STARS_PER_UNIT * effect * 2 * blame / len(opinions.felt)
    grumbled = complaints > 1 + PARAMS.stray_complaints * mentions
    advice = _advice(importance * spoken_of.sum() >= 1, low > 0, satisfaction, gain, grumbled)
    satisfaction[mentions == 0] = np.nan
    columns = (importance, low, high, satisfaction, mentions, complaints, gain, advice)
    rows = list(zip(*(column.tolist() for column in columns), strict=True))
    order = [aspect for aspect in np.argsort(-importance, kind="stable") if spoken_of[aspect]]
    lines = ((names[aspect], rank, *rows[aspect]) for rank, aspect in enumerate(order, 1))
    named = [dict(zip(RankedAspect.__annotations__, line, strict=True)) for line in lines]
    return Ranking(len(opinions.felt), cast(list[RankedAspect], named))


def _advice(
    important: Mask, shown: Mask, satisfaction: Floats, gain: Floats, grumbled: Mask
) -> np.ndarray:
    """What has most to gain comes first; then the quarters of importance against satisfaction.

    Nobody is told to act on an aspect unless the reviews have `shown` that it matters at all.
    """
    content, to_gain = satisfaction >= PARAMS.content, gain * (grumbled & shown)
    cases = {
        "fix first": (to_gain == to_gain.max()) & (to_gain > 0),
        "fix": important & shown & grumbled & ~content,
        "keep": important & shown & content,
        "minor": ~important & grumbled & ~content,
    }
    return np.select(list(cases.values()), list(cases), "")
