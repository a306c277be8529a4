"""PLSA by MAP-EM, with a fixed background model and priors that may decay (Lu and Zhai 2008).

p(w|d) = share * background(w) + (1 - share) * sum_j doc_topic(d, j) * topic_word(j, w)
"""

from dataclasses import dataclass
from math import isclose

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.jit import kernel

_TINY = 1e-30  # a zero is permanent under EM
_TOLERANCE = 1e-5


@dataclass(frozen=True)
class BackgroundModel:
    words: Floats  # (V,), sums to 1
    share: float  # lambda_B, from 0 up to but not including 1


@dataclass(frozen=True)
class Priors:
    """Pseudo-counts for the first topics; the others are free."""

    words: Floats  # (P, V) weights; each row is scaled to sum to 1
    strength: float  # mu, in tokens
    decay: float = 1.0  # multiplies a topic's mu in each step that finds it above the topic's mass


@dataclass(frozen=True)
class Plsa:
    topic_word: Floats  # (K, V), rows sum to 1
    doc_topic: Floats  # (D, K), rows sum to 1; uniform for an empty document
    mass: Floats  # (K,) tokens that each topic explains
    strengths: Floats  # (K,) each topic's mu after decay
    log_likelihoods: Floats  # of the data, before each step


def fit_plsa(
    counts: csr_array,
    n_topics: int,
    *,
    seed: int = 0,
    background: BackgroundModel | None = None,
    priors: Priors | None = None,
    max_steps: int = 500,
) -> Plsa:
    """Fit a (documents, words) matrix. The work grows with its entries, not with its width.

    >>> counts = csr_array(np.array([[4, 4, 0, 0], [0, 0, 4, 4]]))
    >>> fit_plsa(counts, 2, priors=Priors(np.array([[0, 0, 1, 1]]), 1)).doc_topic.round(2)
    array([[0., 1.],
           [1., 0.]])
    """
    used, columns = np.unique(counts.indices, return_inverse=True)
    entries = _entries(counts, columns)
    wanted, strengths = _pseudo_counts(priors, n_topics, counts.shape[1])
    common = background.words[used] if background else np.bincount(columns, entries[2]) * 1.0
    wanted_used = np.ascontiguousarray(wanted[:, used].T)
    word_topic = _start(common, wanted_used, seed)
    doc_topic = np.full((counts.shape[0], n_topics), 1 / n_topics)
    floor, share = _floor(background, counts.shape[1])
    floor, history = floor[used], list[float]()
    expected, mass, settled = np.zeros_like(word_topic), np.zeros(n_topics), 0
    for _ in range(max_steps):
        history.append(_expect(*entries, floor, share, word_topic, doc_topic, expected))
        expected *= word_topic
        mass = expected.sum(axis=0)
        if priors and priors.decay < 1 and (outweighs := strengths > np.maximum(mass, 1)).any():
            strengths[outweighs] *= priors.decay
            settled = len(history)  # until decay ends, the objective itself moves
        word_topic = (expected + strengths * wanted_used + _TINY) / (mass + strengths + _TINY)
        if len(history) > settled + 1 and isclose(*history[-2:], rel_tol=_TOLERANCE):
            break
    topic_word = strengths[:, None] * wanted + _TINY
    topic_word[:, used] += expected.T
    topic_word /= topic_word.sum(axis=1, keepdims=True)
    return Plsa(topic_word, doc_topic, mass, strengths, np.array(history))


def fold_in(
    counts: csr_array,
    topic_word: Floats,
    background: BackgroundModel | None = None,
    steps: int = 30,
) -> Floats:
    """Other documents' (D, K) topic shares, with the topics held fixed."""
    entries = _entries(counts, counts.indices)
    word_topic = np.ascontiguousarray(topic_word.T, np.float64) + _TINY
    doc_topic = np.full((counts.shape[0], len(topic_word)), 1 / len(topic_word))
    floor, share = _floor(background, counts.shape[1])
    unused = np.empty_like(word_topic)
    for _ in range(steps):
        _expect(*entries, floor, share, word_topic, doc_topic, unused)
    return doc_topic


def _entries(counts: csr_array, columns: Ints) -> tuple[Ints, Ints, Floats]:
    """In one set of types, so that the kernel compiles once."""
    return counts.indptr.astype(np.int64), columns.astype(np.int64), counts.data.astype(np.float64)


def _floor(background: BackgroundModel | None, n_words: int) -> tuple[Floats, float]:
    if background is None:
        return np.zeros(n_words), 0.0
    return background.share * background.words.astype(np.float64), float(background.share)


def _pseudo_counts(priors: Priors | None, n_topics: int, n_words: int) -> tuple[Floats, Floats]:
    wanted, strengths = np.zeros((n_topics, n_words)), np.zeros(n_topics)
    if priors:
        totals = priors.words.sum(axis=1, keepdims=True)
        if not totals.all():
            raise ValueError(f"the prior of topic {totals.argmin()} holds no words")
        wanted[: len(totals)], strengths[: len(totals)] = priors.words / totals, priors.strength
    return wanted, strengths


def _start(common: Floats, wanted: Floats, seed: int) -> Floats:
    """A topic starts near its prior, or else as the common words perturbed."""
    common = (common / (common.sum() + _TINY))[:, None]
    perturbed = common * np.random.default_rng(seed).exponential(size=wanted.shape)
    start = np.where(wanted.any(axis=0), 0.9 * wanted + 0.1 * common, perturbed) + _TINY
    return np.asarray(start / start.sum(axis=0))


@kernel
def _expect(
    starts: Ints,
    words: Ints,
    counts: Floats,
    floor: Floats,
    share: float,
    word_topic: Floats,
    doc_topic: Floats,
    gains: Floats,
) -> float:
    """Update `doc_topic`; `gains * word_topic` are the expected counts. Returns the likelihood."""
    n_topics = word_topic.shape[1]
    gained = np.empty(n_topics)
    log_likelihood = 0.0
    gains.fill(0.0)
    for document in range(len(starts) - 1):
        if starts[document] == starts[document + 1]:
            continue
        mix = doc_topic[document]
        gained.fill(0.0)
        for entry in range(starts[document], starts[document + 1]):
            word = words[entry]
            topical = 0.0
            for k in range(n_topics):
                topical += mix[k] * word_topic[word, k]
            chance = floor[word] + (1 - share) * topical
            log_likelihood += counts[entry] * np.log(chance)
            ratio = counts[entry] * (1 - share) / chance
            for k in range(n_topics):
                gained[k] += ratio * word_topic[word, k]
            for k in range(n_topics):
                gains[word, k] += ratio * mix[k]
        total = 0.0
        for k in range(n_topics):
            mix[k] = mix[k] * gained[k] + _TINY
            total += mix[k]
        for k in range(n_topics):
            mix[k] /= total
    return log_likelihood
