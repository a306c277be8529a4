"""The default, "anchored": the expert's words anchor aspects, which then learn the public's words.

It is semi-supervised EM like PLSA, but a sentence has one aspect, and it is judged by the counts
of the other sentences alone. Otherwise a rare word would only confirm its sentence's first guess.
"""

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.arrays import Floats, Ints, owners
from topicloom.models.integration.likeness import likeness, represent
from topicloom.models.integration.method import UNPLACED, Method, Problem
from topicloom.models.integration.sentences import Sentences
from topicloom.models.lifelong.links import link_arrays

_ROUNDS = 6
_HEADING, _STRONGEST = 3, 1.25  # an anchor's weight: one use in the expert's text is 1
_WHOLE, _EXTRA = 0.25, 0.8  # of a word for the thing reviewed, and of an extra aspect's
_ANCHOR, _WORDS, _NEIGHBOURS, _SIZES = 3.0, 0.8, 0.7, 0.8  # what each kind of evidence counts for
_BARE_VERDICT = 2.0  # the evidence that "Love it!" is about no aspect
_BELONGS = 0.25
_SMOOTHING = 3
_RARE = 30  # sentences; leaving one out changes nothing for a commoner word
_LEAST_EXTRA = 3  # sentences


def align(problem: Problem) -> Ints:
    sentences, anchors = problem.sentences, expert_anchors(problem)
    extra = _extra_anchors(sentences, anchors, problem.extra)
    placed = _place(sentences, np.vstack([anchors, *extra]))
    sizes = np.bincount(placed[placed != UNPLACED], minlength=len(anchors) + len(extra))
    placed[(placed >= len(anchors)) & (sizes[placed] < _LEAST_EXTRA)] = UNPLACED
    return placed


def _place(sentences: Sentences, anchors: Floats) -> Ints:
    """One more aspect takes what is said of the thing as a whole, or of nothing in particular."""
    whole = _WHOLE * (sentences.subjects & ~anchors.any(0))
    anchored = _ANCHOR * (sentences.presence @ np.vstack([anchors, whole]).T.astype(np.float32))
    shares = _softmax(2 * anchored) * anchored.any(1, keepdims=True)
    shares[~shares.any(1), -1] = 0.5
    anchored[sentences.presence @ ~sentences.polar == 0, -1] += _BARE_VERDICT
    evidence, shares = _learn(sentences, anchored, shares)
    best = shares.argmax(1)
    # Among more aspects, the best of them gains more by chance.
    enough = max(0.3 * np.log((len(anchors) + 1) / 2), 0.1)
    convincing = evidence[np.arange(len(best)), best] > enough
    return np.where(convincing & (best < len(anchors)), best, UNPLACED)


def expert_anchors(problem: Problem) -> Floats:
    """(aspects, words). Sections share a word that they share, and praise anchors little."""
    sentences = problem.sentences
    uses = np.minimum(problem.bodies, 2) + _HEADING * problem.headings
    uses[:, sentences.subjects & ~problem.headings.any(0)] = 0
    judges = sentences.polar & ~problem.headings.any(0)
    anchors = np.minimum(uses**2 / uses.sum(0).clip(1) * np.where(judges, 0.2, 1), _STRONGEST)
    pairs, scores = link_arrays(problem.must_links, sentences.terms.vocabulary)
    bridged = np.zeros_like(anchors)
    for known, other in (pairs.T, pairs.T[::-1]):
        np.maximum.at(bridged.T, other, 0.5 * scores[:, None] * anchors.T[known])
    free = ~(anchors.any(0) | sentences.polar | sentences.subjects)
    return np.asarray(anchors + bridged * free)


def _extra_anchors(sentences: Sentences, anchors: Floats, wanted: int) -> list[Floats]:
    """Each is the noun with the most sentences that no aspect so far accounts for."""
    holds, frequency = sentences.presence, sentences.frequency
    pulls = np.minimum(holds @ anchors.T, 1)
    # A word that keeps to one aspect's sentences is that aspect's, though the expert never used it.
    affinity = ((holds.T @ pulls) / (frequency[:, None] + 2) - pulls.mean(0)).max(1).clip(0)
    fitness = sentences.nouns**2 * ~(sentences.polar | sentences.subjects | anchors.any(0))
    fitness *= (1 - affinity) ** 4 * (affinity < _BELONGS)
    unexplained, found = 1 - pulls.max(1), []
    for _ in range(wanted):
        left = holds.T @ unexplained
        scores = fitness * left**2 / (frequency + 2) * (left >= _LEAST_EXTRA)
        if not scores.any():
            break
        found.append(_EXTRA * (np.arange(len(scores)) == scores.argmax()))
        covered = holds @ found[-1] > 0
        together = (holds.T @ covered) / (frequency + 2)
        fitness = fitness * (1 - together) ** 4
        unexplained = unexplained * ~covered
    return found


def _learn(sentences: Sentences, anchored: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Per sentence and aspect: what its own words say, and its probability given everything."""
    holds = sentences.presence
    voice = _copies(holds)[:, None] ** -0.5
    common = holds.T @ voice > _RARE
    rare = ~common[holds.indices, 0]
    rare_words, rare_sentences = holds.indices[rare], owners(holds.indptr)[rare]
    entries = np.ones(len(rare_words), np.float32), (rare_sentences, np.arange(len(rare_words)))
    gather = csr_array(entries, shape=(len(sentences), len(rare_words)))
    follows = (np.diff(sentences.records) == 0)[:, None]

    for _ in range(_ROUNDS):
        sizes = (shares.sum(0) + 1) / (shares.sum() + shares.shape[1])
        counts = holds.T @ (shares * voice)
        words = holds @ (_lift(counts, sizes) * common)
        own = (shares / voice)[rare_sentences]  # its copies' too
        words += gather @ _lift((counts[rare_words] - own).clip(0), sizes)
        beside = np.zeros_like(shares)
        beside[1:] += shares[:-1] * follows
        beside[:-1] += shares[1:] * follows
        evidence = anchored + _WORDS * words
        shares = _softmax(evidence + _NEIGHBOURS * _lift(beside, sizes) + _SIZES * np.log(sizes))
    return evidence, shares


def _copies(holds: csr_array) -> Floats:
    """How many sentences have just the words of each. A stock phrase is not many witnesses."""
    prints = holds @ np.random.default_rng(0).random(holds.shape[1])
    _, groups, sizes = np.unique(prints, return_inverse=True, return_counts=True)
    return sizes[groups].astype(np.float32)


def _lift(counts: Floats, sizes: Floats) -> Floats:
    """The log of how much likelier each row's counts make each aspect than its size does."""
    totals = counts.sum(1, keepdims=True)
    return np.asarray(np.log((counts / sizes + _SMOOTHING) / (totals + _SMOOTHING)))


def _softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max(1, keepdims=True))
    return np.asarray(weights / weights.sum(1, keepdims=True))


ANCHORED = Method(align, likeness, represent)
