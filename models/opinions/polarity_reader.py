"""A text's polarity, from what its wording states and from which way the learned weights lean.

In English the wording decides. Weights that were learned from whole reviews' stars would take
"support" for a complaint and "kitchen" for praise, so no feature that names a thing counts towards
an opinion. Without a grammar, as in other languages, the weights decide.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, look_up, owners
from topicloom.models.opinions.degree_pairs import pair_features
from topicloom.models.opinions.features import Features
from topicloom.models.opinions.types import OPINIONATED
from topicloom.models.text.composition import ClauseGrades, Wording
from topicloom.models.text.lexicon_scores import box_signs, clause_weights, says_none, scores_of
from topicloom.models.text.review_text import ReviewText


@dataclass(frozen=True)
class Params:
    """Polarity is a score's tanh. A lean is the sum of learned weights over the root of length."""

    stated: float = 0.4  # score for each grade of a stated opinion: the mildest just counts
    box: float = 2.0  # score for standing among pros or cons
    hinted: float = 0.4  # score for each grade of a hint
    judging_lean: float = 3.0  # coefficient of the lean of features that name no thing
    context: float = 0.3  # coefficient of the mean opinion in the review's other clauses
    most_support: float = 0.5  # those three move a stated opinion's score this far at most
    implied: float = 0.35  # with this much of them, and the context agreeing, one is implied
    whole_lean: float = 4.0  # coefficient of the lean of all features
    review_lexicon: float = 0.5  # in a review's lean, the coefficient of its lexicon scores
    review_lean: float = 5.0  # score for a review's lean
    long_review: float = 30.0  # words at which a review's lean and its clauses count alike
    clause_lexicon: float = 0.7  # without a grammar: in a clause's lean, that of its lexicon score
    clause_context: float = 0.15  # and that of its review's lean


PARAMS = Params()
_NEUTRAL = float(np.arctanh(OPINIONATED - 0.01))  # the largest score of what holds no opinion
_FAINT = float(np.arctanh(OPINIONATED + 0.05))  # the least of what plainly holds one


class Polarity(NamedTuple):
    clauses: Floats  # -1 to 1
    reviews: Floats


class Weights(NamedTuple):
    """Review i is read with row i of each, counting round."""

    features: Floats  # (rows, the reader's features)
    pairs: Floats  # (rows, the reader's pairs)


class PolarityReader:
    def __init__(self, text: ReviewText, seeds: Mapping[str, int]) -> None:
        self.text, self.wording, self.features = text, Wording(text, seeds), Features.of(text)
        self.review_of = owners(text.words.document_starts)
        self.pairs, self._pair_of = np.unique(
            pair_features(self.wording.degrees), return_inverse=True
        )
        self.reviews = self.features.matrix(self.review_of, len(text.texts))

    def looked_up(self, features: Ints, weights: Floats) -> Weights:
        """From stored weights, by ascending feature."""
        wanted = self.features.hashes, self.pairs
        return Weights(*(look_up(features, weights, each)[None].astype(float) for each in wanted))

    def grades(self, pair_weights: Floats) -> ClauseGrades:
        tokens = self.wording.degrees.tokens
        reviews = np.searchsorted(self.text.words.token_starts, tokens, "right") - 1
        return self.wording.compose(pair_weights[reviews % len(pair_weights), self._pair_of])

    def lexicon_leans(self, grades: ClauseGrades) -> Floats:
        """Per review, what its wording adds to its lean."""
        summed = self._by_review(scores_of(self.text, grades) * clause_weights(self.text))
        return PARAMS.review_lexicon * summed / self.features.norms(self.review_of, len(summed))

    def polarity(self, weights: Weights, corrections: Floats | None = None) -> Polarity:
        """`corrections` are per feature, and add to the scores of clauses."""
        text, features, grades = self.text, self.features, self.grades(weights.pairs)
        rows = np.arange(len(text.texts)) % len(weights.features)
        review_leans = self.lexicon_leans(grades)
        review_leans += (self.reviews @ weights.features.T)[np.arange(len(rows)), rows]
        lean = partial(features.per_clause, weights.features, rows[self.review_of])
        leans, judging = lean(), lean(~features.touching(self.wording.targets()))

        norms = features.norms(np.arange(len(leans)), len(leans))
        foreign = leans + PARAMS.clause_lexicon * scores_of(text, grades) / norms
        foreign += PARAMS.clause_context * review_leans.clip(-0.3, 0.3)[self.review_of]
        english = self._english_scores(grades, judging, leans)
        scores = np.where(text.english[self.review_of], english, PARAMS.whole_lean * foreign)
        if corrections is not None:
            scores += features.per_clause(corrections)
        return Polarity(np.tanh(scores), np.tanh(self._review_scores(scores, review_leans)))

    def _english_scores(self, grades: ClauseGrades, judging: Floats, leans: Floats) -> Floats:
        """`judging` is the lean of the features that name no thing."""
        text = self.text
        stated = PARAMS.stated * grades.stated * ~says_none(text) + PARAMS.box * box_signs(text)

        opinions = np.tanh(stated)
        others = self._by_review(opinions)[self.review_of] - opinions
        context = others / (
            self._by_review(np.abs(opinions))[self.review_of] - np.abs(opinions) + 1
        )
        wording_alone = PARAMS.hinted * grades.hinted + PARAMS.judging_lean * judging
        support = wording_alone + PARAMS.context * context
        implied = (np.abs(support) >= PARAMS.implied) & (wording_alone * context > 0)
        scores = stated + support.clip(-PARAMS.most_support, PARAMS.most_support)
        # Only the rest of the review can cast doubt on what is plainly stated.
        plain = (np.abs(stated) >= PARAMS.stated) & (stated * context >= 0)
        scores = np.where(
            plain, np.sign(stated) * np.maximum(np.sign(stated) * scores, _FAINT), scores
        )
        leaning = _NEUTRAL * np.tanh(2 * stated + support + PARAMS.whole_lean * leans)
        opinion = (np.abs(scores) > _NEUTRAL) & ((stated != 0) | implied)
        return np.asarray(np.where(opinion, scores, leaning) * ~says_none(text))

    def _review_scores(self, clauses: Floats, leans: Floats) -> Floats:
        """A short review says what its clauses say; in a long one the learned weights tell more."""
        text = self.text
        weights = clause_weights(text, concession=0.25) * np.where(
            np.abs(clauses) > _NEUTRAL, 1, 0.01
        )
        said = self._by_review(clauses * weights) / self._by_review(weights).clip(1e-9)
        length = np.diff(text.words.token_starts) * (np.diff(text.words.document_starts) > 1)
        share = np.where(text.english, length**2 / (length**2 + PARAMS.long_review**2), 1)
        scores = share * PARAMS.review_lean * leans + (1 - share) * said
        silent = text.english & (self._by_review(np.abs(clauses) > _NEUTRAL) == 0)
        return np.asarray(np.where(silent, scores.clip(-_NEUTRAL, _NEUTRAL), scores))

    def _by_review(self, values: np.ndarray) -> Floats:
        return np.asarray(np.bincount(self.review_of, values, len(self.text.texts)), np.float64)
