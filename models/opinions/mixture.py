"""Which aspect each clause is about: a seeded mixture in which no clause votes for itself."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.core.mixture import LeaveOneOut, log_lift
from topicloom.models.opinions.guidance import Guidance

_SMOOTHING = 3.0  # clauses in which each word is taken to favour no aspect
_GENERAL = 1.5  # prior odds that a clause is about nothing in particular
_CLAIMED = 0.3  # of the way from an aspect's usual share to all of a word's clauses
_RARE = 40  # above this many clauses, one clause's own vote makes no difference


@dataclass(frozen=True)
class Mixture:
    log_ratios: Floats  # (words, aspects): likelihood under the aspect over that in the domain
    seeds: Floats  # per word, how surely it means some aspect
    prior: Floats


@dataclass(frozen=True)
class Assignment:
    """Per clause: the likeliest aspect, and the chance that the clause is about it."""

    aspects: Ints
    confidence: Floats


def assign(mixture: Mixture, clauses: csr_array, sticky: Floats) -> Assignment:
    if not mixture.prior.any():
        return Assignment(np.zeros(clauses.shape[0], int), np.zeros(clauses.shape[0]))
    seeded = np.minimum(clauses @ mixture.seeds, 1)
    return _likeliest(_votes(clauses @ mixture.log_ratios, mixture.prior, sticky, seeded))


def fit_mixture(
    clauses: csr_array, sticky: Floats, guide: Guidance, passes: int = 15
) -> tuple[Mixture, Assignment]:
    """EM from the seeds outwards. `clauses` has a 1 where a clause holds a word."""
    if not guide.seeds.any():
        empty = Mixture(guide.seeds, guide.seeds.sum(axis=1), guide.seeds.sum(axis=0))
        return empty, assign(empty, clauses, sticky)
    rival = guide.seeds.max(axis=1, keepdims=True) - guide.seeds
    bias = np.log(np.where(guide.barred, 0.02, 1 - 0.98 * rival)).astype(np.float32)
    bias[:, ~guide.seeds.any(axis=0)] = -40  # an aspect none of whose seeds occurs
    votes = (clauses @ guide.seeds).astype(np.float32)
    seeded = np.minimum(clauses @ guide.seeds.max(axis=1), 1).astype(np.float32)
    votes *= (seeded / np.maximum(votes.sum(axis=1), 1e-9))[:, None]
    seeded_sizes = votes.sum(axis=0)

    rare = np.bincount(clauses.indices, minlength=clauses.shape[1]) <= _RARE
    words = LeaveOneOut(csr_array(clauses * guide.weights), rare, _SMOOTHING)
    biased = clauses @ bias

    for _ in range(passes):
        counts = clauses.T @ votes
        totals = counts.sum(axis=1, keepdims=True)
        counts = (counts + guide.related @ (counts / (totals + 1))).astype(np.float32)
        share = np.maximum(counts.sum(axis=0) / max(counts.sum(), 1e-9), 1e-9)
        scores = biased + words.evidence(counts, votes, share)
        # Halfway to the seeds' own proportions, so that no aspect swallows the rest.
        prior = np.sqrt(votes.sum(axis=0) * seeded_sizes) + 1e-12
        prior /= prior.sum()
        votes = _votes(scores, prior, sticky, seeded)
    log_ratios = log_lift(counts, share, _SMOOTHING) * guide.weights[:, None]
    return Mixture(log_ratios + bias, guide.seeds.max(axis=1), prior), _likeliest(votes)


def claimed_words(clauses: csr_array, sticky: Floats, guide: Guidance) -> Mask:
    """Per word, whether its clauses lean well towards one aspect, as "shower" does to rooms."""
    _, assigned = fit_mixture(clauses, sticky, guide, passes=4)
    votes = np.zeros((clauses.shape[0], max(guide.seeds.shape[1], 1)))
    votes[np.arange(len(votes)), assigned.aspects] = assigned.confidence
    usual = votes.sum(axis=0) / (len(votes) + 1)
    shares = (clauses.T @ votes) / (clauses.sum(axis=0)[:, None] + 1)
    return np.asarray(((shares - usual) / (1 - usual)).max(axis=1) >= _CLAIMED)


def _likeliest(votes: Floats) -> Assignment:
    return Assignment(votes.argmax(axis=1), votes.max(axis=1))


def _votes(scores: Floats, prior: Floats, sticky: Floats, seeded: Floats) -> Floats:
    """Each clause's chances of the aspects. What is left of 1 is for none in particular."""
    ones = np.ones(len(prior), np.float32)  # a product sums short rows faster than `sum`
    top = scores.max(axis=1)
    alone = np.exp(np.maximum(scores - top[:, None], -40)) * prior
    evidence = alone @ ones
    alone /= evidence[:, None]
    lift = alone / prior
    posterior = alone.copy()
    posterior[1:] *= 1 - sticky + sticky * lift[:-1]
    posterior[:-1] *= 1 - sticky + sticky * lift[1:]
    specific = evidence / (evidence + _GENERAL * np.exp(-np.clip(top, -40, 40)))
    return np.asarray(posterior * (np.maximum(specific, seeded) / (posterior @ ones))[:, None])
