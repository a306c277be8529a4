"""The review language model (Dalvi, Kumar, Pang and Tomkins 2009), and its two baselines.

Each gives a word of an object's text a weight. A review goes to the object with the highest sum.
"""

from collections.abc import Callable

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, look_up, starts_of
from topicloom.models.matching.inputs import UNKNOWN, Catalogue, Examples, admitted
from topicloom.models.matching.matcher import entries_of
from topicloom.models.matching.terms import TermCounts, terms_of

ALPHA = 0.002  # the share of a review's words that come from its object's text

Weigher = Callable[[TermCounts, Examples], Floats]


def rlm_weight(own: Floats, generic: Floats, alpha: float = ALPHA) -> Floats:
    """What a word adds to the score, given P_e(w) and P(w)."""
    return np.asarray(np.log1p(alpha / (1 - alpha) * own / generic))


def rlm(objects: TermCounts, examples: Examples) -> Floats:
    words = terms_of(examples.texts, pairs=False, repeats=True)
    used = words.tally(np.zeros(len(words), np.int8))
    size = len(np.union1d(used.terms, objects.terms))
    counts = used.total(objects.terms)
    informative = -np.log((counts + 1) / (len(words.hashes) + size + 1))[objects.term]
    own = informative / np.bincount(objects.objects, informative)[objects.objects]

    attributed = examples.attributed
    said = words.select(attributed).tally(examples.objects[attributed])
    deleted = objects.per_term(look_up(said.cells, said.counts, objects.cells))
    generic = (counts - deleted + 1) / (len(words.hashes) - deleted.sum() + size)
    return rlm_weight(own, generic[objects.term])


def tfidf_plus(objects: TermCounts, examples: Examples) -> Floats:
    """Reviews are the documents."""
    words = terms_of(examples.texts, pairs=False)
    holding = words.tally(np.zeros(len(words), np.int8)).total(objects.terms)
    return np.asarray(np.log((len(words) + 1) / (holding + 1))[objects.term])


def tfidf(objects: TermCounts, examples: Examples) -> Floats:
    """Objects are the documents."""
    size = objects.objects.max(initial=0) + 1
    return np.asarray(np.log((size + 1) / (objects.spread + 1))[objects.term])


def best_objects(
    weigher: Weigher, catalogue: Catalogue, examples: Examples, asked: Examples, repeats: bool
) -> Ints:
    """Each review's object among those open to its domain; UNKNOWN if none shares a word."""
    described = list(map("\n".join, zip(catalogue.names, catalogue.attributes, strict=True)))
    objects = terms_of(described, pairs=False).tally(np.arange(len(catalogue)))
    weights, starts = weigher(objects, examples), starts_of(objects.spread)
    open_to = {name: admitted(catalogue.domains, name) for name in set(asked.domains)}
    best = np.full(len(asked.texts), UNKNOWN)
    for review, words in enumerate(terms_of(asked.texts, pairs=False, repeats=repeats).each()):
        entries = entries_of(objects.terms, starts, words)
        scores = np.bincount(objects.objects[entries], weights[entries])
        scores = scores * open_to[asked.domains[review]][: len(scores)]
        if scores.any():
            best[review] = scores.argmax()
    return best
