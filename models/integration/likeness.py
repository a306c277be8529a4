"""Sentences say the same if they share telling words and do not lean opposite ways."""

from math import ceil

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.rows import idf, unit
from topicloom.models.integration.method import UNPLACED, Problem

MOST_OPINIONS = 30  # in one block
# By the sentence's sign, then the expert's. A verdict where the expert gave none is news.
_AGREEMENT = np.array([[1.0, 0.4, 0.0], [0.6, 0.7, 0.6], [0.0, 0.4, 1.0]])
_CANDIDATES, _JUDGES = 200, 1000  # sentences sampled to represent a block, and to choose among them
_LEAST_GAIN = 0.6
_READABLE = np.array([0, 0.05, 0.6, 0.85, 1])  # by the number of words, stop words aside
_SUPPORTS = 0.15  # the least cosine between a sentence and the one that represents it


def _weighted(holds: csr_array, weights: Floats) -> csr_array:
    return unit(csr_array((weights[holds.indices], holds.indices, holds.indptr), holds.shape))


def _rarity(problem: Problem) -> Floats:
    return idf(len(problem.sentences), problem.sentences.frequency + 1)


def likeness(problem: Problem, aspect: int, members: Ints) -> Floats:
    """To the nearest of the expert's sentences on this aspect."""
    sentences, expert = problem.sentences, problem.expert
    said = np.flatnonzero(expert.records == aspect)
    weights = _rarity(problem)
    # What the expert says under "Staff" is said of the staff, though the word is not repeated.
    statements = csr_array(expert.presence[said].toarray() + problem.headings[aspect])
    mine = _weighted(sentences.presence[members], weights)
    cosines = (mine @ _weighted(statements, weights).T).toarray()
    agreement = _AGREEMENT[sentences.signs[members, None] + 1, expert.signs[said] + 1]
    return np.asarray((np.cbrt(cosines) * agreement).max(1, initial=0))


def represent(problem: Problem, members: Ints) -> Ints:
    """Praise, complaints and the rest are grouped apart, so support never counts an opposite."""
    sentences, rarity = problem.sentences, _rarity(problem)
    chosen = np.empty_like(members)
    for sign in np.unique(sentences.signs[members]):
        alike = sentences.signs[members] == sign
        side = members[alike]
        most = max(int(MOST_OPINIONS * len(side) / len(members)), 1)
        nearest = _exemplars(_weighted(sentences.presence[side], rarity), most)
        chosen[alike] = np.where(nearest == UNPLACED, UNPLACED, side[nearest])
    return chosen


def _exemplars(vectors: csr_array, most: int) -> Ints:
    """Greedy facility location: take the sentence that brings the others nearest, and repeat."""
    size = vectors.shape[0]
    candidates, judges = (np.arange(0, size, ceil(size / n)) for n in (_CANDIDATES, _JUDGES))
    nearness = (vectors[candidates] @ vectors[judges].T).toarray()
    nearness[nearness < _SUPPORTS] = 0
    # A lone word is near to many sentences, and tells a reader nothing.
    readable = _READABLE.take(np.diff(vectors.indptr)[candidates], mode="clip")
    covered, picked = np.zeros(len(judges), np.float32), list[int]()
    for _ in range(most):
        gains = (nearness - covered).clip(0).sum(1)
        if picked and gains.max() < _LEAST_GAIN:
            break
        picked.append(int((gains * readable).argmax()))
        covered = np.maximum(covered, nearness[picked[-1]])
    exemplars = candidates[picked]
    towards = (vectors @ vectors[exemplars].T).toarray()
    nearest = np.where(towards.max(1) >= _SUPPORTS, exemplars[towards.argmax(1)], UNPLACED)
    nearest[exemplars] = exemplars
    return np.asarray(nearest)
