"""The default, "anchored": the expert's words anchor aspects, which then learn the public's words.

It is semi-supervised EM like PLSA, but a sentence has one aspect, and is judged by the others.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.core.mixture import LeaveOneOut, log_lift, softmax
from topicloom.models.integration.exemplars import represent
from topicloom.models.integration.method import UNPLACED, Integrator, Problem
from topicloom.models.integration.sentences import Remarks
from topicloom.models.integration.stance import likeness
from topicloom.models.text.encoder import Encode


@dataclass(frozen=True)
class Params:
    """An anchor's weight is 1 for one use in the expert's text. Evidence is in log odds."""

    heading: float = 3  # uses that a word of a heading counts as
    strongest: float = 1.25  # the most that an anchor weighs
    not_noun: float = 0.7  # what a word weighs if it is no noun, and in no heading
    linked: float = 0.5  # the share of an anchor's weight that crosses a must-link
    whole: float = 0.25  # of a word for the thing itself, towards no aspect
    akin: float = 1.2  # an unused word's weight, per unit of its cosine to the nearest aspect
    encoded: int = 3000  # the commonest words, which take the encoder under a second
    unrelated: float = 0.1  # the cosine, or else that to the next aspect, from which that counts
    choosier: float = 1.8  # what the encoder's help multiplies `goes_with` and `by_chance` by
    extra: float = 0.8  # of the noun that starts an extra aspect
    anchor: float = 4.0  # evidence per unit of anchor weight
    words: float = 0.8  # coefficient of the learned words' evidence
    neighbours: float = 0.7  # coefficient of the adjacent sentences' evidence
    firm: float = 2.0  # the evidence with which a sentence teaches its aspect in full at once
    bare_verdict: float = 4.0  # the evidence that "Love it!" is about no aspect
    goes_with: float = 0.15  # a word goes with an aspect whose anchors hold this share of its uses
    ungrounded: float = 2.0  # the evidence against an aspect, of having no such word
    by_chance: float = 0.3  # the evidence needed to place a sentence, per log of the aspects
    rounds: int = 6  # of EM
    smoothing: float = 1  # sentences in which each word is taken to favour no aspect
    rare: int = 30  # sentences; leaving one out changes nothing for a commoner word
    belongs: float = 0.25  # a word with this affinity to an expert's aspect starts no extra one
    least_extra: int = 3  # sentences that an extra aspect needs


PARAMS = Params()


def align(problem: Problem) -> Ints:
    """Per sentence, its aspect or UNPLACED. The expert's aspects come before the extra ones."""
    sentences, anchors = problem.sentences, _expert_anchors(problem)
    akin = 0 * anchors if problem.encode is None else _akin(problem, anchors, problem.encode)
    extra = _extra_anchors(sentences, anchors + akin * (akin >= PARAMS.belongs), problem.extra)
    caution = 1 if problem.encode is None else PARAMS.choosier
    akin[:, np.any(extra, axis=0)] = 0
    placed = _place(sentences, np.vstack([anchors + akin, *extra]), caution)
    sizes = np.bincount(placed[placed != UNPLACED], minlength=len(anchors) + len(extra))
    placed[(placed >= len(anchors)) & (sizes[placed] < PARAMS.least_extra)] = UNPLACED
    return placed


def _meanings(problem: Problem, encode: Encode) -> tuple[Ints, Floats]:
    """The expert's words and the commonest, and their unit vectors with the mean taken out."""
    sentences, used = problem.sentences, (problem.headings + problem.bodies).sum(0) > 0
    words = np.lexsort((-sentences.frequency, ~used))[: PARAMS.encoded]
    words = words[used[words] | (sentences.frequency[words] > 0)]
    vectors = encode([sentences.terms.vocabulary[word] for word in words])
    vectors = vectors - vectors.mean(axis=0)
    return words, vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)


def _akin(problem: Problem, anchors: Floats, encode: Encode) -> Floats:
    """Weak anchors for the words that the expert did not use: "sushi", for "fish" and "pasta"."""
    words, meanings = _meanings(problem, encode)
    aspects = (anchors * (1 + 2 * (problem.headings > 0)))[:, words] @ meanings
    cosines = aspects @ meanings.T / np.linalg.norm(aspects, axis=1, keepdims=True).clip(1e-9)
    floor = np.full((2, len(words)), PARAMS.unrelated)
    rivals = np.sort(np.vstack([cosines, floor]), axis=0)[-2]
    akin = np.zeros_like(anchors)
    akin[:, words] = PARAMS.akin * (cosines - rivals).clip(0)
    return np.asarray(akin * (~anchors.any(0) & ~problem.sentences.subjects))


def _place(sentences: Remarks, anchors: Floats, caution: float) -> Ints:
    """One more aspect takes what is said of the thing as a whole, or of nothing in particular."""
    whole = PARAMS.whole * (sentences.subjects & ~anchors.any(0))
    anchored = PARAMS.anchor * (
        sentences.presence @ np.vstack([anchors, whole]).T.astype(np.float32)
    )
    firmness = (anchored.max(1, keepdims=True) / PARAMS.firm).clip(0, 1)
    shares = softmax(2 * anchored) * firmness
    shares[:, -1:] += 0.5 * (1 - firmness)
    anchored[(sentences.presence @ ~sentences.polar == 0) & (firmness[:, 0] < 1), -1] += (
        PARAMS.bare_verdict
    )
    grounded = _grounded(sentences, shares[:, :-1], caution) | (anchored[:, :-1] >= PARAMS.firm)
    anchored[:, :-1] -= PARAMS.ungrounded * ~grounded
    evidence, shares = _learn(sentences, anchored, shares)
    best = shares.argmax(1)
    # Among more aspects, the best of them gains more by chance.
    enough = max(caution * PARAMS.by_chance * np.log((len(anchors) + 1) / 2), 0.1)
    convincing = evidence[np.arange(len(best)), best] > enough
    return np.where(convincing & (best < len(anchors)), best, UNPLACED)


def _grounded(sentences: Remarks, shares: Floats, caution: float) -> Mask:
    """Per sentence and aspect, whether it has a word that often goes with the aspect's anchors.

    Without this, an expert who covers little of what people say would be given all the rest too.
    """
    holds = sentences.presence
    rates = (holds.T @ shares + 2 * shares.mean(0)) / (sentences.frequency[:, None] + 2)
    return np.asarray(holds @ (rates > caution * PARAMS.goes_with).astype(np.float32) > 0)


def _expert_anchors(problem: Problem) -> Floats:
    """(aspects, words). A word of several sections is divided among them."""
    sentences = problem.sentences
    uses = np.minimum(problem.bodies, 2) + PARAMS.heading * problem.headings
    telling = uses * (sentences.specific | (problem.headings > 0))
    uses = np.where(telling.any(1, keepdims=True), telling, uses)
    anchors = np.minimum(uses**2 / uses.sum(0).clip(1), PARAMS.strongest)
    anchors *= np.where(problem.headings > 0, 1, sentences.nouns.clip(PARAMS.not_noun, 1))
    (known, other), scores = problem.synonyms.T, problem.synonym_scores[:, None]
    bridged = np.zeros_like(anchors)
    np.maximum.at(bridged.T, other, PARAMS.linked * scores * anchors.T[known])
    return np.asarray(anchors + bridged * (sentences.specific & ~anchors.any(0)))


def _extra_anchors(sentences: Remarks, anchors: Floats, wanted: int) -> list[Floats]:
    """Each is the noun with the most sentences that no aspect so far accounts for."""
    holds, frequency = sentences.presence, sentences.frequency
    explained = np.minimum(holds @ anchors.T, 1)
    # A word that keeps to one aspect's sentences is that aspect's, though the expert never used it.
    affinity = ((holds.T @ explained) / (frequency[:, None] + 2) - explained.mean(0)).max(1).clip(0)
    fitness = sentences.nouns**2 * (sentences.specific & ~anchors.any(0))
    fitness *= (1 - affinity) ** 4 * (affinity < PARAMS.belongs)
    unexplained, found = 1 - explained.max(1), list[Floats]()
    while len(found) < wanted:
        left = holds.T @ unexplained
        scores = fitness * left**2 / (frequency + 2) * (left >= PARAMS.least_extra)
        if not scores.any():
            break
        named = np.arange(len(scores)) == scores.argmax()
        if sentences.opinionated and sentences.is_name(int(scores.argmax())):
            fitness = fitness * ~named  # a brand is no aspect, though in the news a person may be
            continue
        found.append(PARAMS.extra * named)
        covered = holds @ found[-1] > 0
        together = (holds.T @ covered) / (frequency + 2)
        fitness = fitness * (1 - together) ** 4 * ~named
        unexplained = unexplained * ~covered
    return found


def _learn(sentences: Remarks, anchored: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Per sentence and aspect: what its own words say, and its probability given everything."""
    holds = sentences.presence
    weights = _copies(holds)[:, None] ** -0.5
    learned = LeaveOneOut(holds, holds.T @ weights[:, 0] <= PARAMS.rare, PARAMS.smoothing)
    follows = (np.diff(sentences.records) == 0)[:, None]

    for _ in range(PARAMS.rounds):
        sizes = (shares.sum(0) + 1) / (shares.sum() + shares.shape[1])
        own = shares / weights  # its copies' too
        words = learned.evidence(holds.T @ (shares * weights), own, sizes)
        beside = np.zeros_like(shares)
        beside[1:] += shares[:-1] * follows
        beside[:-1] += shares[1:] * follows
        evidence = anchored + PARAMS.words * words
        context = PARAMS.neighbours * log_lift(beside, sizes, PARAMS.smoothing)
        shares = softmax(evidence + context + np.log(sizes))
    return evidence, shares


def _copies(holds: csr_array) -> Floats:
    """How many sentences have just the words of each. A stock phrase is not many witnesses."""
    prints = holds @ np.random.default_rng(0).random(holds.shape[1])
    _, groups, sizes = np.unique(prints, return_inverse=True, return_counts=True)
    return sizes[groups].astype(np.float32)


ANCHORED = Integrator(align, likeness, represent)
