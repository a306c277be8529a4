"""The collapsed Gibbs sampler that gives each sentence one topic.

A sentence is a run of draws from Polya urns. Its likelihood under a topic is the product, over
its draws, of (count of the ball + prior + earlier draws of that ball in the sentence) divided by
(the same for the whole urn). Sentence-LDA and ASUM have one urn per topic, and SAS has several.
"""

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask, owners
from topicloom.models.core.jit import borrowing, inlined
from topicloom.models.core.random import State, new_state, uniform
from topicloom.models.core.vectors import LANES, aligned_copy, aligned_zeros, draw, padded, prefetch

_BLOCK = 24  # this many factors, each from 1e-12 to 1e12, stay within float64
_AHEAD = 16  # draws; a table of real text outgrows the nearer caches


class SentenceSampler:
    """Topic k is aspect k % n_aspects, under the positive sentiment if k < n_aspects."""

    def __init__(
        self,
        draws: Ints,
        draw_starts: Ints,
        document_starts: Ints,
        allowed: Mask,
        topics: Ints,
        priors: Floats,
        urns: Ints,
        seed: int,
    ) -> None:
        """`allowed` is (sentences, topics) and `priors` (balls, topics); `urns` count from 0."""
        n_balls, self.n_topics = priors.shape
        width = padded(self.n_topics)
        self.draws = draws.astype(np.int32)  # rows of `table`
        self.draw_starts, self.document_starts = draw_starts, document_starts
        self.topics = topics.astype(np.int32)  # per sentence
        self.urns = (urns + n_balls).astype(np.int32)  # per ball, its urn's row
        # Prior plus count, by topic; a row for each ball, then one for each urn.
        self.table = table = _aligned(self.urns.max() + 1, width)
        table[:n_balls, : self.n_topics], table[:n_balls, self.n_topics :] = priors, 1
        np.add.at(table, (draws, topics[owners(draw_starts)]), 1)
        np.add.at(table, self.urns, table[:n_balls].copy())
        # Sentences that may take the same topics are of one kind, and share a row of `open_to`.
        packed = np.packbits(allowed, axis=1)
        _, firsts, self.kinds = np.unique(packed, return_index=True, return_inverse=True, axis=0)
        self.open_to = aligned_copy(allowed[firsts])
        self.scratch = _aligned(5, width), np.zeros(len(table)), aligned_zeros(width)
        self.state = new_state(seed)

    def sweep(self, n_aspects: int, alpha: float, gamma: float = 1.0) -> None:
        """Draw every sentence's topic anew."""
        text = self.draws, self.draw_starts, self.document_starts, self.kinds, self.open_to
        room = *self.scratch, self.state
        _sweep(*text, self.topics, self.table, self.urns, n_aspects, alpha, gamma, *room)

    def counts(self) -> Floats:
        """(topics, balls), without the priors."""
        cells = self.topics[owners(self.draw_starts)].astype(np.int64) * len(self.urns) + self.draws
        counts = np.bincount(cells, minlength=self.n_topics * len(self.urns))
        return counts.reshape(self.n_topics, -1).astype(float)

    def chances(self) -> Floats:
        """(topics, balls): each ball's chance within its urn."""
        table = self.table[:, : self.n_topics]
        return np.transpose(table[: len(self.urns)] / table[self.urns])


def _aligned(rows: int, width: int) -> Floats:
    return aligned_zeros(rows, 2 * width).view(np.float64)


@inlined
def move(table: Floats, urns: Ints, ball: int, topic: int, change: float) -> None:
    table[ball, topic] += change
    table[urns[ball], topic] += change


@inlined
def _multiply(
    draws: Ints, table: Floats, urns: Ints, seen: Floats, weights: Floats, divisors: Floats
) -> None:
    """The sentence likelihood: multiply each topic's weight by the chance of these draws."""
    for k in range(len(weights)):
        divisors[k] = 1.0
    for ball in draws:
        urn = urns[ball]
        same_ball, same_urn = seen[ball], seen[urn]
        seen[ball] += 1
        seen[urn] += 1
        for k in range(len(weights)):
            weights[k] *= table[ball, k] + same_ball
            divisors[k] *= table[urn, k] + same_urn
    for k in range(len(weights)):
        weights[k] /= divisors[k]


@borrowing
def _multiply_long(
    draws: Ints,
    table: Floats,
    urns: Ints,
    seen: Floats,
    weights: Floats,
    divisors: Floats,
    logs: Floats,
) -> None:
    """The same up to a factor, in logarithms, so that a topic far behind can still catch up."""
    logs.fill(0.0)
    for first in range(0, len(draws), _BLOCK):
        _multiply(draws[first : first + _BLOCK], table, urns, seen, weights, divisors)
        for k in range(len(weights)):
            logs[k] += np.log(weights[k])
            weights[k] = 1.0
    best = -np.inf
    for k in range(len(weights)):
        best = max(best, logs[k])
    for k in range(len(weights)):
        weights[k] = np.exp(logs[k] - best)


@borrowing
def _sweep(
    draws: Ints,
    draw_starts: Ints,
    document_starts: Ints,
    kinds: Ints,
    open_to: Floats,
    topics: Ints,
    table: Floats,
    urns: Ints,
    n_aspects: int,
    alpha: float,
    gamma: float,
    room: Floats,
    seen: Floats,
    narrowed: Floats,
    state: State,
) -> None:
    weights, divisors, in_document, by_sentiment, logs = room[0], room[1], room[2], room[3], room[4]
    bits = weights.view(np.int64)  # ordered as the weights are, and their maximum vectorises
    width, lines = len(weights), table.view(np.float32)
    for document in range(len(document_starts) - 1):
        first, last = document_starts[document], document_starts[document + 1]
        in_document.fill(0.0)
        by_sentiment[0] = by_sentiment[1] = 0.0
        for i in range(first, last):
            in_document[topics[i]] += 1
            by_sentiment[int(topics[i] >= n_aspects)] += 1
        for i in range(first, last):
            sentence, topic = draws[draw_starts[i] : draw_starts[i + 1]], topics[i]
            in_document[topic] -= 1
            by_sentiment[int(topic >= n_aspects)] -= 1
            for j in range(draw_starts[i], draw_starts[i + 1]):
                move(table, urns, draws[j], topic, -1.0)
                coming = draws[min(j + _AHEAD, len(draws) - 1)]
                for k in range(0, 2 * width, LANES):
                    prefetch(lines, (coming, k))

            positive = (by_sentiment[0] + gamma) / (by_sentiment[0] + n_aspects * alpha)
            negative = (by_sentiment[1] + gamma) / (by_sentiment[1] + n_aspects * alpha)
            kind = kinds[i]
            for k in range(width):
                half = positive if k < n_aspects else negative
                weights[k] = open_to[kind, k] * half * (in_document[k] + alpha)
            if len(sentence) <= _BLOCK:
                _multiply(sentence, table, urns, seen, weights, divisors)
            else:
                _multiply_long(sentence, table, urns, seen, weights, divisors, logs)
            largest = 0
            for k in range(width):
                largest = max(largest, bits[k])
            scale = 1 / np.int64(largest).view(np.float64)
            for k in range(width):
                narrowed[k] = weights[k] * scale

            topics[i] = topic = draw(narrowed, uniform(state))
            in_document[topic] += 1
            by_sentiment[int(topic >= n_aspects)] += 1
            for ball in sentence:
                move(table, urns, ball, topic, 1.0)
                seen[ball] = seen[urns[ball]] = 0.0
