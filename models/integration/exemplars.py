"""A few sentences are chosen to stand for many."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.integration.method import UNPLACED, Problem


@dataclass(frozen=True)
class Params:
    most: int = 30  # opinions in one block
    candidates: int = 200  # sentences that are sampled to stand for a block
    judges: int = 1000  # sentences that are sampled to choose among those
    least_gain: float = 0.6  # the sum of cosines that one more opinion must bring
    supports: float = 0.15  # the least cosine between a sentence and the one that stands for it
    common: float = 0.02  # a noun in this share of a block's sentences is common there
    untelling: float = 0.02  # what a sentence without one is worth as a quotation
    # How well a sentence reads as a quotation, by its number of words, stop words aside.
    readable: tuple[float, ...] = (0, 0.05, 0.6, 0.9, 1, 1, 1, 1, 0.9, 0.8, 0.7, 0.6, 0.5)


PARAMS = Params()


def represent(problem: Problem, members: Ints) -> Ints:
    """Praise, complaints and the rest are grouped apart, so support never counts an opposite."""
    sentences, chosen = problem.sentences, np.empty_like(members)
    spoken = sentences.presence[members].sum(axis=0) / (sentences.frequency + 1)
    topical = spoken * sentences.nouns * sentences.specific
    topical /= topical.max(initial=1e-9)
    for sign in np.unique(sentences.signs[members]):
        alike = sentences.signs[members] == sign
        side = members[alike]
        holds = sentences.presence[side]
        fitness = np.take(PARAMS.readable, np.diff(holds.indptr), mode="clip")
        if sign:  # the surest make the best quotations
            fitness *= sentences.polarity[side] ** 2
        # A quotation should show why it stands here, with a noun that is common in its block.
        telling = np.minimum(holds.sum(axis=0) / (PARAMS.common * len(side)), 1) * topical
        fitness *= PARAMS.untelling + holds.multiply(telling).max(axis=1).toarray().ravel()
        most = max(int(PARAMS.most * len(side) / len(members)), 1)
        nearest = _exemplars(sentences.weighted(holds), fitness, most)
        chosen[alike] = np.where(nearest == UNPLACED, UNPLACED, side[nearest])
    return chosen


def _exemplars(vectors: csr_array, fitness: Floats, most: int) -> Ints:
    """Greedy facility location: take the sentence that brings the others nearest, and repeat."""
    size = vectors.shape[0]
    candidates, judges = (
        np.arange(0, size, ceil(size / n)) for n in (PARAMS.candidates, PARAMS.judges)
    )
    nearness = (vectors[candidates] @ vectors[judges].T).toarray()
    nearness[nearness < PARAMS.supports] = 0
    covered, picked = np.zeros(len(judges), np.float32), list[int]()
    for _ in range(most):
        gains = (nearness - covered).clip(0).sum(1)
        if picked and gains.max() < PARAMS.least_gain:
            break
        picked.append(int((gains * fitness[candidates]).argmax()))
        covered = np.maximum(covered, nearness[picked[-1]])
    exemplars = candidates[picked]
    towards = (vectors @ vectors[exemplars].T).toarray()
    nearest = np.where(towards.max(1) >= PARAMS.supports, exemplars[towards.argmax(1)], UNPLACED)
    nearest[exemplars] = exemplars
    return np.asarray(nearest)
