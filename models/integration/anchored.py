"""The default, "anchored": the expert's words anchor aspects, which then learn the public's words.

It is semi-supervised EM like PLSA, but a sentence has one aspect, and it is judged by the counts
of the other sentences alone. Otherwise a rare word would only confirm its sentence's first guess.
"""

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask, owners
from topicloom.models.core.links import link_arrays
from topicloom.models.integration.likeness import likeness, represent
from topicloom.models.integration.method import UNPLACED, Method, Problem
from topicloom.models.integration.sentences import Sentences
from topicloom.models.text.en.vague import SYNONYMS

# Anchors' weights, where one use in the expert's text is 1.
_HEADING, _STRONGEST, _LINKED, _WHOLE, _EXTRA = 3, 1.25, 0.5, 0.25, 0.8
# What each kind of evidence counts for.
_ANCHOR, _WORDS, _NEIGHBOURS = 3.0, 0.8, 0.7
_FIRM = 2.0  # the evidence with which a sentence teaches its aspect in full from the start
_BARE_VERDICT = 4.0  # the evidence that "Love it!" is about no aspect
_GOES_WITH = 0.15  # the share of a word's sentences that hold an aspect's anchor
_UNGROUNDED = 2.0  # the evidence against an aspect, of having no such word
_ROUNDS, _SMOOTHING = 6, 3
_RARE = 30  # sentences; leaving one out changes nothing for a commoner word
_BELONGS = 0.25  # a word with this much affinity to an expert's aspect starts no extra one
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
    firmness = (anchored.max(1, keepdims=True) / _FIRM).clip(0, 1)
    shares = _softmax(2 * anchored) * firmness
    shares[:, -1:] += 0.5 * (1 - firmness)
    anchored[(sentences.presence @ ~sentences.polar == 0) & (firmness[:, 0] < 1), -1] += (
        _BARE_VERDICT
    )
    anchored[:, :-1] -= _UNGROUNDED * ~_grounded(sentences, shares[:, :-1], anchored[:, :-1])
    evidence, shares = _learn(sentences, anchored, shares)
    best = shares.argmax(1)
    # Among more aspects, the best of them gains more by chance.
    enough = max(0.3 * np.log((len(anchors) + 1) / 2), 0.1)
    convincing = evidence[np.arange(len(best)), best] > enough
    return np.where(convincing & (best < len(anchors)), best, UNPLACED)


def _grounded(sentences: Sentences, shares: Floats, anchored: Floats) -> Mask:
    """Per sentence and aspect, whether it has a word that often goes with the aspect's anchors.

    Without this, an expert who covers little of what people say would be given all the rest too.
    """
    holds = sentences.presence
    rates = (holds.T @ shares + 2 * shares.mean(0)) / (sentences.frequency[:, None] + 2)
    return np.asarray((holds @ (rates > _GOES_WITH).astype(np.float32) > 0) | (anchored >= _FIRM))


def expert_anchors(problem: Problem) -> Floats:
    """(aspects, words). A word of several sections is divided among them."""
    sentences = problem.sentences
    uses = np.minimum(problem.bodies, 2) + _HEADING * problem.headings
    telling = uses * (sentences.specific | (problem.headings > 0))
    uses = np.where(telling.any(1, keepdims=True), telling, uses)
    anchors = np.minimum(uses**2 / uses.sum(0).clip(1), _STRONGEST)
    pairs, scores = link_arrays([*problem.must_links, *SYNONYMS], sentences.terms.vocabulary)
    bridged = np.zeros_like(anchors)
    for known, other in (pairs.T, pairs.T[::-1]):
        np.maximum.at(bridged.T, other, _LINKED * scores[:, None] * anchors.T[known])
    return np.asarray(anchors + bridged * (sentences.specific & ~anchors.any(0)))


def _extra_anchors(sentences: Sentences, anchors: Floats, wanted: int) -> list[Floats]:
    """Each is the noun with the most sentences that no aspect so far accounts for."""
    holds, frequency = sentences.presence, sentences.frequency
    pulls = np.minimum(holds @ anchors.T, 1)
    # A word that keeps to one aspect's sentences is that aspect's, though the expert never used it.
    affinity = ((holds.T @ pulls) / (frequency[:, None] + 2) - pulls.mean(0)).max(1).clip(0)
    fitness = sentences.nouns**2 * (sentences.specific & ~anchors.any(0))
    fitness *= (1 - affinity) ** 4 * (affinity < _BELONGS)
    unexplained, found = 1 - pulls.max(1), []
    synonyms, _ = link_arrays(SYNONYMS, sentences.terms.vocabulary)
    for _ in range(wanted):
        left = holds.T @ unexplained
        scores = fitness * left**2 / (frequency + 2) * (left >= _LEAST_EXTRA)
        if not scores.any():
            break
        named = np.arange(len(scores)) == scores.argmax()
        named[synonyms[named[synonyms].any(1)]] = True
        found.append(_EXTRA * (named & ~anchors.any(0)))
        covered = holds @ found[-1] > 0
        together = (holds.T @ covered) / (frequency + 2)
        fitness = fitness * (1 - together) ** 4 * ~named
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
        shares = _softmax(evidence + _NEIGHBOURS * _lift(beside, sizes) + np.log(sizes))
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
