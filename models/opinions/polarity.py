"""Polarity from three sources: the lexicon, other domains, and the domain's other reviews.

The reviews are dealt into folds and a regression is fitted to each. A review is read with the
other folds' weights, so neither its rating nor its first reading can confirm itself.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from topicloom.models.arrays import Floats, Ints, owners
from topicloom.models.logistic import fit_logistic
from topicloom.models.opinions.cues import box_signs, clause_cues, clause_weights
from topicloom.models.opinions.evidence import LearnedPolarity
from topicloom.models.opinions.features import Features
from topicloom.models.opinions.types import Parameters
from topicloom.models.text.review_text import ReviewText

MOST_EXAMPLES = 20_000  # of one domain: more would drown the others and teach little
_FOLDS = 4
_FOLD_SIZE = 1000
_L2 = 0.03
_GUESS = 0.5  # an unrated review's first reading, against a rating
_REVIEW_CUES, _CLAUSE_CUES = 0.5, 0.7
_CONTEXT = 0.15  # of the whole review, in each clause
_STORED_FEATURES = 40_000  # of the knowledge, and again of the domain, for later reviews


@dataclass(frozen=True)
class Polarity:
    clauses: Floats  # -1 to 1
    reviews: Floats


@dataclass(frozen=True)
class _Reading:
    """A text's features and cues, by clause and by review."""

    hashes: Ints
    review_of: Ints
    clauses: csr_array
    reviews: csr_array
    clause_cues: Floats
    review_cues: Floats

    @classmethod
    def of(cls, text: ReviewText, features: Features, seeds: Mapping[str, int]) -> Self:
        review_of, n_reviews = owners(text.words.document_starts), text.words.n_documents
        by_clause, by_review = (np.arange(len(review_of)), len(review_of)), (review_of, n_reviews)
        cues = clause_cues(text, seeds)
        summed = np.bincount(review_of, cues * clause_weights(text), n_reviews)
        return cls(
            features.hashes,
            review_of,
            features.matrix(*by_clause),
            features.matrix(*by_review),
            _CLAUSE_CUES * cues / features.norms(*by_clause),
            _REVIEW_CUES * summed / features.norms(*by_review),
        )

    def polarity(self, weights: Floats) -> Polarity:
        """Review i is read with row i of the weights, counting round."""
        fold = np.arange(len(self.review_cues)) % len(weights)
        reviews = self.review_cues + _by_fold(self.reviews, weights, fold)
        clauses = self.clause_cues + _by_fold(self.clauses, weights, fold[self.review_of])
        context = _CONTEXT * np.clip(reviews, -0.3, 0.3)[self.review_of]
        return Polarity(np.tanh(4 * (clauses + context)), np.tanh(5 * reviews))


@dataclass(frozen=True)
class _Folds:
    pull: Floats  # (folds, features)
    mass: Floats
    n_examples: Floats


def learn_polarity(text: ReviewText, ratings: Floats) -> LearnedPolarity:
    """A domain's evidence: from its ratings, pros and cons, and from no earlier knowledge."""
    labelled = np.abs(_rating_signs(ratings)) > 0
    labelled[owners(text.words.document_starts)[box_signs(text) != 0]] = True
    chosen = _thinned(np.flatnonzero(labelled))
    text = text.select(chosen)
    features = Features.of(text)
    reviews = features.matrix(owners(text.words.document_starts), len(chosen))
    folds = _fit_folds(text, features, reviews, _rating_signs(ratings[chosen]))
    return LearnedPolarity.of(
        features.hashes, folds.pull.sum(0), folds.mass.sum(0), round(folds.n_examples.sum())
    )


def fit_polarity(
    text: ReviewText, ratings: Floats | None, learned: LearnedPolarity, seeds: Mapping[str, int]
) -> tuple[Polarity, Parameters]:
    features = Features.of(text)
    reading = _Reading.of(text, features, seeds)
    pull, mass = learned.at(features.hashes)
    first = reading.polarity(_weights(pull, mass, learned.n_examples)[None]).reviews
    signs = _GUESS * first * np.abs(first)
    if ratings is not None:
        signs = np.where(np.isnan(ratings), signs, _rating_signs(ratings))
    folds = _fit_folds(text, features, reading.reviews, signs)
    known = _Folds(pull[None], mass[None], np.array([learned.n_examples]))
    *by_fold, whole = _adapt(known, folds, reading.reviews, signs)

    own = _telling(features.hashes, whole, mass + folds.mass.sum(0))
    pull, mass = learned.columns()
    general = _telling(learned.rows["feature"], _weights(pull, mass, learned.n_examples), mass)
    hashes, first_seen = np.unique(np.concatenate([own[0], general[0]]), return_index=True)
    return reading.polarity(np.array(by_fold)), {
        "features": hashes,
        "feature_weights": np.concatenate([own[1], general[1]])[first_seen].astype(np.float16),
        "sentiment_seeds": np.array(list(seeds), str),
        "seed_signs": np.array(list(seeds.values()), int),
    }


def _adapt(known: _Folds, folds: _Folds, reviews: csr_array, signs: Floats) -> list[Floats]:
    """Weights that leave out each fold in turn, and then weights that leave out none."""
    n_folds, n_known = len(folds.n_examples), known.n_examples[0]
    prior = _weights(known.pull[0], known.mass[0], n_known)
    taught = np.flatnonzero(folds.mass.any(axis=0))
    general = np.stack([known.pull[0, taught], known.mass[0, taught]])
    own, reviews = np.stack([folds.pull[:, taught], folds.mass[:, taught]], 1), reviews[:, taught]
    say = 1.5 + min(n_known / 7000, 4.5)  # of an own example: it must be heard among the others

    @cache
    def shift(kept: frozenset[int]) -> Floats:
        pull, mass = general + say * own[sorted(kept)].sum(0)
        n_examples = n_known + say * folds.n_examples[sorted(kept)].sum()
        return _weights(pull, mass, n_examples) - prior[taught]

    @cache
    def balanced_sum(fold: int) -> Floats:
        return np.asarray(_balanced(signs[fold::n_folds]) @ reviews[fold::n_folds])

    def weights(kept: frozenset[int]) -> Floats:
        # The rarer class is learned by heart, so unseen reviews lean to the other: undo that.
        probes = sorted(kept)[:_FOLDS]
        lean = sum(balanced_sum(fold) @ shift(kept - {fold}) for fold in probes)
        size = sum(balanced_sum(fold).sum() for fold in probes)
        adapted = prior.copy()
        adapted[taught] += shift(kept) - lean / (size or 1)
        return adapted

    every = frozenset(range(n_folds))
    return [weights(every - {fold}) for fold in range(n_folds + 1)]


def read_polarity(parameters: Parameters, text: ReviewText) -> Polarity:
    """For reviews that the fit did not see."""
    seeds = zip(
        *(parameters[name].tolist() for name in ("sentiment_seeds", "seed_signs")), strict=True
    )
    reading = _Reading.of(text, Features.of(text), dict(seeds))
    _, here, stored = np.intersect1d(
        reading.hashes, parameters["features"], assume_unique=True, return_indices=True
    )
    weights = np.zeros((1, len(reading.hashes)))
    weights[0, here] = parameters["feature_weights"][stored]
    return reading.polarity(weights)


def _weights(pull: Floats, mass: Floats, n_examples: float) -> Floats:
    """Sums of many small regressions, rescaled to stand in for one large one."""
    return np.asarray(pull / (mass + 0.1) ** 0.75 / (n_examples + 2000) ** 0.25 / 13)


def _telling(hashes: Ints, weights: Floats, mass: Floats) -> tuple[Ints, Floats]:
    worth = np.abs(weights) * np.sqrt(mass)
    best = np.flatnonzero(worth)
    if len(best) > _STORED_FEATURES:
        best = np.argpartition(-worth, _STORED_FEATURES)[:_STORED_FEATURES]
    return hashes[best], weights[best]


def _rating_signs(ratings: Floats) -> Floats:
    return np.asarray((ratings > 3.5).astype(float) - (ratings < 2.5))


def _thinned(indices: Ints, most: int = MOST_EXAMPLES) -> Ints:
    return indices[:: len(indices) // (most + 1) + 1]


def _by_fold(rows: csr_array, weights: Floats, fold: Ints) -> Floats:
    return np.asarray(rows @ weights.T)[np.arange(len(fold)), fold]


def _fit_folds(text: ReviewText, features: Features, reviews: csr_array, signs: Floats) -> _Folds:
    """`signs` are per review, from -1 to 1; a smaller size makes a lighter example."""
    n_reviews, boxes = len(signs), box_signs(text)
    n_folds = max(_FOLDS, min(n_reviews, MOST_EXAMPLES) // _FOLD_SIZE)
    examples, fold = reviews, np.arange(n_reviews) % n_folds
    if boxes.any():
        box = np.where(boxes, owners(text.words.document_starts) + n_reviews * (boxes < 0), -1)
        filled = np.isin(np.arange(2 * n_reviews), box)
        examples = vstack([reviews, features.matrix(box, 2 * n_reviews)], format="csr")
        signs = np.concatenate([signs, np.repeat([1, -1], n_reviews) * filled])
        fold = np.tile(fold, 3)
    spread = np.bincount(reviews.indices, minlength=reviews.shape[1]).astype(float)
    # Rare features are freer to move, as under idf; those of one review alone teach nothing.
    scale = (spread > 1) * (spread + 3) ** -0.25
    scale /= np.sqrt(max(spread @ scale**2, 1e-9) / max(spread @ (spread > 1), 1))
    pull, mass = np.zeros((2, n_folds, len(spread)), np.float32)
    folds = _Folds(pull, mass, np.zeros(n_folds))
    for number in range(n_folds):
        rows = _thinned(np.flatnonzero((fold == number) & (signs != 0)), 3 * _FOLD_SIZE)
        weights = _balanced(signs[rows])
        if weights.any():
            part = examples[rows]
            used = np.flatnonzero(np.bincount(part.indices, minlength=len(scale)) * scale)
            part = part[:, used]
            folds.mass[number, used] = part.power(2).T @ weights / 4
            part.data *= scale[used][part.indices]
            fitted = fit_logistic(
                part, 1.0 * (signs[rows] > 0), l2=_L2, weights=weights, max_steps=12
            )
            folds.pull[number, used], folds.n_examples[number] = fitted * scale[used], weights.sum()
    return folds


def _balanced(signs: Floats) -> Floats:
    """Weights that give praise and complaint equal say; none if either is missing."""
    praise, complaint = signs[signs > 0].sum(), -signs[signs < 0].sum()
    each = min((praise + complaint) / 2, 4 * praise, 4 * complaint)
    return np.asarray(
        np.abs(signs) * each / np.maximum(np.where(signs > 0, praise, complaint), 1e-9)
    )
