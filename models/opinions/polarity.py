"""Polarity from three sources: the lexicon, other domains, and the domain's other reviews."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, look_up, owners
from topicloom.models.core.ratings import rating_signs
from topicloom.models.opinions.evidence import LearnedPolarity
from topicloom.models.opinions.features import Features
from topicloom.models.opinions.folds import balanced, combined, fit_folds, shifts
from topicloom.models.opinions.types import Parameters
from topicloom.models.text.lexicon_scores import clause_scores, clause_weights
from topicloom.models.text.review_text import ReviewText

_LEAN = 0.3  # of the gap between praise and complaint: a lean this large is undone in full
_GUESS = 0.5  # an unrated review's first reading, against a rating
_REVIEW_LEXICON, _CLAUSE_LEXICON = (
    0.5,
    0.7,
)  # against the learned weights; a clause has few of those
_CONTEXT = 0.15  # of the whole review, in each clause
_STORED = 40_000  # of the knowledge, and again of the domain, for later reviews


@dataclass(frozen=True)
class Polarity:
    clauses: Floats  # -1 to 1
    reviews: Floats


@dataclass(frozen=True)
class _FeatureRows:
    """A text's features and lexicon scores, by clause and by review."""

    hashes: Ints
    review_of: Ints
    clauses: csr_array
    reviews: csr_array
    clause_scores: Floats
    review_scores: Floats

    @classmethod
    def of(cls, text: ReviewText, features: Features, seeds: Mapping[str, int]) -> Self:
        review_of, n_reviews = owners(text.words.document_starts), text.words.n_documents
        by_clause, by_review = (np.arange(len(review_of)), len(review_of)), (review_of, n_reviews)
        lexical = clause_scores(text, seeds)
        summed = np.bincount(review_of, lexical * clause_weights(text), n_reviews)
        return cls(
            features.hashes,
            review_of,
            features.matrix(*by_clause),
            features.matrix(*by_review),
            _CLAUSE_LEXICON * lexical / features.norms(*by_clause),
            _REVIEW_LEXICON * summed / features.norms(*by_review),
        )

    def polarity(self, weights: Floats) -> Polarity:
        """Review i is read with row i of the weights, counting round."""
        fold = np.arange(len(self.review_scores)) % len(weights)
        reviews = self.review_scores + _by_fold(self.reviews, weights, fold)
        clauses = self.clause_scores + _by_fold(self.clauses, weights, fold[self.review_of])
        context = _CONTEXT * np.clip(reviews, -0.3, 0.3)[self.review_of]
        return Polarity(np.tanh(4 * (clauses + context)), np.tanh(5 * reviews))


def learn_polarity(text: ReviewText, ratings: Floats) -> LearnedPolarity:
    """A domain's evidence: from its ratings, pros and cons, and from no earlier knowledge."""
    features = Features.of(text)
    reviews = features.matrix(owners(text.words.document_starts), len(ratings))
    folds = fit_folds(text, features, reviews, rating_signs(ratings).astype(float))
    sums = folds.coefficient.sum(axis=0), folds.mass.sum(axis=0), round(folds.n_examples.sum())
    return LearnedPolarity.of(features.hashes[folds.columns], *sums)


def fit_polarity(
    text: ReviewText, ratings: Floats | None, learned: LearnedPolarity, seeds: Mapping[str, int]
) -> tuple[Polarity, Parameters]:
    features = Features.of(text)
    rows = _FeatureRows.of(text, features, seeds)
    coefficient, mass = known = np.array(learned.at(features.hashes), np.float32)
    prior = combined(coefficient, mass, learned.n_examples)
    lean = _lean(rows, prior)
    prior[mass > 0] -= lean

    first = rows.polarity(prior[None]).reviews
    signs = _GUESS * first * np.abs(first)
    if ratings is not None:
        signs = np.where(np.isnan(ratings), signs, rating_signs(ratings))
    folds = fit_folds(text, features, rows.reviews, signs)
    own = folds.columns
    weights = np.tile(prior, (len(folds.n_examples) + 1, 1))
    weights[:, own] += shifts(folds, known[:, own], learned.n_examples, rows.reviews[:, own], signs)

    mass[own] += folds.mass.sum(axis=0)
    hashes, kept = _for_later(features.hashes, weights[-1], mass, learned, lean)
    return rows.polarity(weights[:-1]), {
        "features": hashes,
        "feature_weights": kept.astype(np.float16),
        "sentiment_seeds": np.array(list(seeds), str),
        "seed_signs": np.array(list(seeds.values()), int),
    }


def read_polarity(parameters: Parameters, text: ReviewText) -> Polarity:
    """For reviews that the fit did not see."""
    seeds = zip(parameters["sentiment_seeds"], parameters["seed_signs"], strict=True)
    rows = _FeatureRows.of(text, Features.of(text), dict(seeds))
    weights = look_up(parameters["features"], parameters["feature_weights"], rows.hashes)
    return rows.polarity(weights[None].astype(float))


def _lean(rows: _FeatureRows, prior: Floats) -> float:
    """By how much the learned weights favour praise here, going by the lexicon's verdicts.

    Text of another style misleads: after terse pros and wordy cons, all prose reads as complaint.
    A lean that is small beside the gap between the two sides is more likely the lexicon's fault.
    """
    verdicts = np.tanh(10 * rows.review_scores)
    weights, scores = balanced(verdicts * np.abs(verdicts)), rows.reviews @ prior
    lean, gap = weights @ scores, (weights * np.sign(verdicts)) @ scores
    trust = min(abs(lean) / max(_LEAN * gap, 1e-9), 1) ** 2
    return float(trust * lean / (weights @ (rows.reviews @ (prior != 0)) + 50))


def _for_later(
    hashes: Ints, weights: Floats, mass: Floats, learned: LearnedPolarity, lean: float
) -> tuple[Ints, Floats]:
    """The domain's most telling features, and those of the knowledge that it has yet to use."""
    known_coefficient, known_mass = learned.columns()
    general = combined(known_coefficient, known_mass, learned.n_examples) - lean
    here, there = _telling(weights, mass), _telling(general, known_mass)
    both = np.concatenate([hashes[here], learned.rows["feature"][there]])
    kept, first_seen = np.unique(both, return_index=True)
    return kept, np.concatenate([weights[here], general[there]])[first_seen]


def _telling(weights: Floats, mass: Floats) -> Ints:
    worth = np.abs(weights) * np.sqrt(mass)
    least = np.partition(worth, -_STORED)[-_STORED] if len(worth) > _STORED else 0
    return np.flatnonzero((worth >= least) & (worth > 0))


def _by_fold(rows: csr_array, weights: Floats, fold: Ints) -> Floats:
    return np.asarray(rows @ weights.T)[np.arange(len(fold)), fold]
