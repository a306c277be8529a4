"""Topics from counts of word pairs, on the view that both words of a pair come from one topic."""

from typing import NamedTuple

import numpy as np

from topicloom.models.core.arrays import Floats, Ints

SELF_PAIRS = 0.12  # each word also pairs with itself, which draws it into fewer topics
SPARE = 3  # EM cannot join two topics and split a third, so it starts with this many times more
FIRST_STEPS, LAST_STEPS = 15, 40


class Pins(NamedTuple):
    """People's must-links and cannot-links, as (n, 2) places of words."""

    tied: Ints
    parted: Ints

    def impose(self, by_word: Floats) -> None:
        """Tied words spread over topics alike. Of parted words, each topic keeps the more loyal."""
        for pair in self.tied:
            sizes = by_word[pair].sum(axis=1, keepdims=True)
            by_word[pair] = sizes * by_word[pair].sum(axis=0) / sizes.sum()
        for pair in self.parted:
            loyalty = by_word[pair] / by_word[pair].sum(axis=1, keepdims=True)
            weaker = pair[loyalty.argmin(axis=0)], np.arange(by_word.shape[1])
            by_word[weaker] = np.maximum(by_word[weaker] / 100, 1e-10)


def factorise(counts: Floats, n_topics: int, pins: Pins) -> Floats:
    """(topics, words) joint chances."""
    target = counts.astype(np.float32)
    np.fill_diagonal(target, 0)
    np.fill_diagonal(target, SELF_PAIRS * target.sum(axis=1) + 1e-6)
    target /= target.sum()
    many = _em(target, _anchored(target, SPARE * n_topics), FIRST_STEPS, pins)
    return _em(target, _merged(many, n_topics), LAST_STEPS, pins)


def _anchored(target: Floats, n_topics: int) -> Floats:
    """Each topic starts as the company of one word, frequent and unlike those taken before."""
    mass = target.sum(axis=1)
    roots = np.sqrt(target / mass[:, None])
    distance, anchors = 1 - roots @ np.sqrt(mass), []
    for _ in range(n_topics):
        anchors.append(anchor := (distance * mass).argmax())
        distance = np.minimum(distance, 1 - roots @ roots[anchor])
    return target[anchors]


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
    """The start is smoothed, since a step only ever scales a chance."""
    by_word = (start + 0.3 * start.mean(axis=0) + 1e-10).T.astype(np.float32, order="C")
    ratio = np.empty_like(target)
    for _ in range(steps):
        topics = by_word / by_word.sum(axis=0)
        np.divide(target, np.matmul(by_word, topics.T, out=ratio), out=ratio)
        by_word *= ratio @ topics
        np.maximum(by_word, 1e-10, out=by_word)
        pins.impose(by_word)
    return np.transpose(by_word)
