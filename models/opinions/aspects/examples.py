"""A person's examples correct what terms mean, and the very clauses are remembered."""

import zlib
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask, owners
from topicloom.models.core.logistic import expit
from topicloom.models.core.rows import summed
from topicloom.models.opinions.aspects.classifier import ALMOST, Classifier
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.opinions.aspects.terms import terms_in
from topicloom.models.opinions.aspects.vocabulary import Vocabulary
from topicloom.models.text.review_text import ReviewText

_LEAST = 0.003  # a meaning from which a few examples can still raise a term


def corrected(
    classifier: Classifier, vocabulary: Vocabulary, shown: ReviewText, right: Mask
) -> Classifier:
    """Logistic regression on the summed odds of each example's terms, from the meanings so far.

    Each review of `shown` is an example, and `right` is (examples, aspects). A term's change is
    its own plus a linear function of its vector, which carries a lesson to the terms like it.
    """
    from scipy.optimize import minimize  # slow to import, and few domains have examples
    from scipy.special import logit

    reviews = owners(shown.words.document_starts)
    texts = summed(terms_in(shown, vocabulary.terms), reviews, len(right))
    old, n = classifier.meanings, right.shape[1]
    vectors = np.zeros((len(old), vocabulary.vectors.shape[1]), np.float32)
    vectors[: len(vocabulary.vectors)] = vocabulary.vectors
    free = (old.max(axis=1) < 1) & ~vocabulary.barred
    before, used = logit(old.clip(_LEAST, ALMOST)), np.unique(texts.indices)
    holds, near = csr_array(texts[:, used]), vectors[used] * np.sqrt(PARAMS.shared_change)
    own = np.sqrt(PARAMS.own_change)

    def loss(flat: Floats) -> tuple[float, Floats]:
        alone, shared = np.split(flat.reshape(-1, n), [len(used)])
        odds = np.exp(before[used] + free[used, None] * (own * alone + near @ shared))
        totals = holds @ odds + 1e-12
        scores = np.log(totals)
        slope = free[used, None] * odds * (holds.T @ ((expit(scores) - right) / totals))
        entropy = np.sum(np.logaddexp(0, scores) - right * scores)
        return entropy + flat @ flat / 2, np.vstack([own * slope, near.T @ slope]).ravel() + flat

    start = np.zeros((len(used) + near.shape[1]) * n)
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 50}).x
    alone, shared = np.split(found.reshape(-1, n), [len(used)])
    change = vectors @ shared * np.sqrt(PARAMS.shared_change)
    change[used] += own * alone
    change *= free[:, None]
    coefficients = classifier.coefficients.copy()
    coefficients[: len(old), :-1] += PARAMS.term * change
    meanings = np.where(free[:, None], expit(before + change).clip(0, ALMOST), old)
    return replace(classifier, coefficients=coefficients, meanings=meanings)


def remembered(shown: ReviewText, right: Mask) -> tuple[Ints, Mask]:
    """The sorted `fingerprints` of the examples that are one clause, and their rows of `right`."""
    starts = shown.words.document_starts
    single = np.flatnonzero(np.diff(starts) == 1)
    prints, first = np.unique(fingerprints(shown)[starts[single]], return_index=True)
    return prints, right[single[first]]


def fingerprints(text: ReviewText) -> Ints:
    """Per clause, a number that another has only if it has the same words."""
    words = text.words
    hashes = np.array([zlib.crc32(word.encode()) for word in words.vocabulary], float)
    sums = np.bincount(owners(words.sentence_starts), hashes[words.tokens], len(text.clauses))
    return sums.astype(np.int64)
