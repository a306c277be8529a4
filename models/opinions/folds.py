"""Reviews are dealt into folds, and a small regression is fitted to each.

Their weights add up, over folds and over domains. A review can be read with the other folds'
weights, so that neither its rating nor its first reading confirms itself.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.sparse import csr_array, vstack

from topicloom.models.core.arrays import Floats, Ints, owners
from topicloom.models.core.logistic import fit_wide
from topicloom.models.opinions.features import Features
from topicloom.models.text.lexicon_scores import box_signs
from topicloom.models.text.review_text import ReviewText

_FEWEST_FOLDS, _MOST_FOLDS = 4, 8
_FOLD_SIZE = 1000
_MOST_EXAMPLES = 3000  # a fold: more would drown the other domains, and teach little
_L2 = 0.03
_STEPS = 8


@dataclass(frozen=True)
class Folds:
    """Review i is in fold i, counting round."""

    columns: Ints  # the features that more than one review has
    coefficient: Floats  # (folds, columns): regression weights
    mass: Floats  # (folds, columns): how much text bore on them
    n_examples: Floats


def combined(coefficient: Floats, mass: Floats, n_examples: float) -> Floats:
    """Sums of many small regressions, rescaled to stand in for one large one."""
    return np.asarray(coefficient / (mass + 0.1) ** 0.75 / (13 * float(n_examples + 2000) ** 0.25))


def balanced(signs: Floats) -> Floats:
    """Weights that give praise and complaint equal weight; none if either is missing."""
    praise, complaint = signs[signs > 0].sum(), -signs[signs < 0].sum()
    each = min((praise + complaint) / 2, 4 * praise, 4 * complaint)
    side = np.maximum(np.where(signs > 0, praise, complaint), 1e-9)
    return np.asarray(np.abs(signs) * each / side)


def fit_folds(text: ReviewText, features: Features, reviews: csr_array, signs: Floats) -> Folds:
    """`signs` are per review, -1 to 1: the smaller, the lighter. Pros and cons teach as well."""
    n_reviews, boxes = len(signs), box_signs(text)
    n_folds = min(max(n_reviews // _FOLD_SIZE, _FEWEST_FOLDS), _MOST_FOLDS)
    examples, fold_of = reviews, np.arange(n_reviews) % n_folds
    if boxes.any():
        box = np.where(boxes, owners(text.words.document_starts) + n_reviews * (boxes < 0), -1)
        filled = np.isin(np.arange(2 * n_reviews), box)
        examples = vstack([reviews, features.matrix(box, 2 * n_reviews)], format="csr")
        signs = np.concatenate([signs, np.repeat([1, -1], n_reviews) * filled])
        fold_of = np.tile(fold_of, 3)

    spread = np.zeros(reviews.shape[1], np.int32)
    np.add.at(spread, reviews.indices, np.int32(1))  # `bincount` would copy them as int64
    columns = np.flatnonzero(spread > 1)
    spread = spread[columns]
    scale = (spread + 3.0) ** -0.25  # rare features are freer to move, as under idf
    scale /= np.sqrt(spread @ scale**2 / max(spread.sum(), 1))

    examples = examples[:, columns]
    examples.data *= scale.astype(np.float32)[examples.indices]

    coefficient, mass = np.zeros((2, n_folds, len(columns)), np.float32)
    n_examples = np.zeros(n_folds)
    for fold in range(n_folds):
        rows = np.flatnonzero((fold_of == fold) & (signs != 0))
        rows = rows[:: len(rows) // (_MOST_EXAMPLES + 1) + 1]
        weights, part = balanced(signs[rows]), examples[rows]
        if weights.any() and part.nnz:
            mass[fold], n_examples[fold] = part.power(2).T @ weights / (4 * scale**2), weights.sum()
            coefficient[fold] = scale * fit_wide(part, signs[rows] > 0, weights, _L2, _STEPS)
    return Folds(columns, coefficient, mass, n_examples)


def shifts(folds: Folds, known: Floats, n_known: int, reviews: csr_array, signs: Floats) -> Floats:
    """How the folds move the known weights: a row without each fold, and a last one with all.

    `known` is other domains' coefficient and mass, in the folds' columns.
    """
    n_folds, own = len(folds.n_examples), np.stack([folds.coefficient, folds.mass], axis=1)
    prior = combined(known[0], known[1], n_known)
    # The weight of an own example: it must be heard among the others.
    own_weight = 1.5 + min(n_known / 7000, 4.5)
    probes = np.zeros((n_folds, len(folds.columns)), np.float32)
    for fold in range(n_folds):
        dealt = balanced(signs[fold::n_folds]).astype(np.float32)
        probes[fold] = (dealt @ reviews[fold::n_folds]).take(folds.columns)
    sizes = probes.sum(axis=1)

    def shift(kept: frozenset[int]) -> Floats:
        some = sorted(kept)
        coefficient, mass = known + own_weight * sum(own[fold] for fold in some)
        n_examples = n_known + own_weight * folds.n_examples[some].sum()
        return combined(coefficient, mass, n_examples) - prior

    @cache
    def leans(kept: frozenset[int]) -> Floats:
        """Of each fold's reviews."""
        return np.asarray(probes @ shift(kept))

    def centred(kept: frozenset[int]) -> Floats:
        """The rarer side is learned by heart, so unseen reviews lean to the other: undo that."""
        some = sorted(kept)[:_FEWEST_FOLDS]
        lean = sum(leans(kept - {fold})[fold] for fold in some)
        return shift(kept) - float(lean / (sizes[some].sum() or 1))

    every = frozenset(range(n_folds))
    return np.array([centred(every - {fold}) for fold in range(n_folds + 1)])
