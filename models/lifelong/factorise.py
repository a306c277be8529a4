"""Topics from counts of word pairs, on the view that both words of a pair come from one topic."""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.lifelong.params import PARAMS

_BLOCK = 256  # words; a table of so many by so many stays in the cache


class Pins(NamedTuple):
    """People's must-links and cannot-links, as (n, 2) places of words."""

    tied: Ints
    parted: Ints

    def impose(self, by_word: Floats) -> None:
        """Tied words gather in one topic. Of parted words, each topic keeps the more loyal."""
        for pair in self.tied:
            sizes = by_word[pair].sum(axis=1, keepdims=True)
            spread = by_word[pair].sum(axis=0) ** 2  # or each would keep half in its own topic
            by_word[pair] = np.maximum(sizes * spread / spread.sum(), 1e-10)
        for pair in self.parted:
            loyalty = by_word[pair] / by_word[pair].sum(axis=1, keepdims=True)
            weaker = pair[loyalty.argmin(axis=0)], np.arange(by_word.shape[1])
            by_word[weaker] = np.maximum(by_word[weaker] / 100, 1e-10)


def factorise(counts: Floats, n_topics: int, pins: Pins) -> Floats:
    """From (words, words) expected counts of pairs to (topics, words) joint chances."""
    target = counts.astype(np.float32)
    np.fill_diagonal(target, 0)
    np.fill_diagonal(target, PARAMS.self_pairs * target.sum(axis=1) + 1e-6)
    target /= target.sum()
    many = _em(target, _far_apart(target, PARAMS.spare * n_topics), PARAMS.first_steps, pins)
    return _em(target, _merged(many, n_topics), PARAMS.last_steps, pins)


def _far_apart(target: Floats, n_topics: int) -> Floats:
    """Each topic starts as the pairs of one word, frequent and unlike those taken before."""
    mass = target.sum(axis=1)
    roots = np.sqrt(target / mass[:, None])
    distance, founders = 1 - roots @ np.sqrt(mass), []
    for _ in range(n_topics):
        founders.append(founder := (distance * mass).argmax())
        distance = np.minimum(distance, 1 - roots @ roots[founder])
    return target[founders]


def _merged(joint: Floats, n_topics: int) -> Floats:
    """Join the two topics whose joining loses least information, until few enough are left."""

    def entropy(rows: Floats) -> Floats:
        return np.asarray(-(rows * np.log(rows / rows.sum(axis=-1, keepdims=True))).sum(axis=-1))

    joint = joint.copy()
    entropies, left = entropy(joint), np.ones(len(joint), bool)
    losses = np.full((len(joint),) * 2, np.inf)
    for topic in range(1, len(joint)):
        before = entropies[:topic] + entropies[topic]
        losses[topic, :topic] = entropy(joint[:topic] + joint[topic]) - before
    for _ in range(len(joint) - n_topics):
        gone, kept = np.unravel_index(losses.argmin(), losses.shape)
        joint[kept] += joint[gone]
        entropies[kept], left[gone] = entropy(joint[kept]), False
        losses[gone] = losses[:, gone] = np.inf
        loss = entropy(joint[left] + joint[kept]) - entropies[left] - entropies[kept]
        losses[kept, left] = losses[left, kept] = loss
        losses[kept, kept] = np.inf
    return joint[left]


def _em(target: Floats, start: Floats, steps: int, pins: Pins) -> Floats:
    by_word = (start + PARAMS.start_smoothing * start.mean(axis=0) + 1e-10).T.astype(
        np.float32, order="C"
    )
    # The table is symmetric, so the blocks above its diagonal stand for those below.
    spans = [slice(first, first + _BLOCK) for first in range(0, len(target), _BLOCK)]
    blocks = [(a, b, target[a, b].copy()) for a, b in combinations_with_replacement(spans, 2)]
    for _ in range(steps):
        topics = by_word / (np.ones(len(by_word), np.float32) @ by_word)
        growth = np.zeros_like(by_word)
        for a, b, wanted in blocks:
            ratio = by_word[a] @ topics[b].T
            np.divide(wanted, ratio, out=ratio)
            growth[a] += ratio @ topics[b]
            if a != b:
                growth[b] += ratio.T @ topics[a]
        by_word *= growth
        np.maximum(by_word, 1e-10, out=by_word)
        pins.impose(by_word)
    return np.transpose(by_word)
