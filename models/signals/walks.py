"""Complaints that are worded in many ways, found by walking from a sentence to those like it.

A walk takes the sentence most like the period's that it has, and only then looks at its date. So if
nothing has changed, each step lands in the period by chance alone, however the walk was steered.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.signals.bursts import AgedRecords, surprise
from topicloom.models.signals.likeness import Likeness
from topicloom.models.signals.types import PARAMS

_AT_ONCE = 50  # starts, whose likeness to every sentence is held in memory


class Walk(NamedTuple):
    path: Ints  # sentences, of the period and of the history; one for each review
    surprise: float


class Walker:
    def __init__(self, likeness: Likeness, timeline: AgedRecords) -> None:
        self.likeness, self.reviews = likeness, likeness.sentences.reviews
        self.now = timeline.now[self.reviews]
        self.handicap = np.float32(PARAMS.handicap) * ~likeness.faultlike
        self.starts = np.flatnonzero(self.now & likeness.faultlike)
        (n_of, before_of), steps = timeline.sizes, np.arange(PARAMS.longest_walk + 1)
        # By steps in the period and out of it. The start was chosen for its date, and is neither.
        self._surprises = surprise(steps[:n_of, None], n_of - 1, steps[: before_of + 1], before_of)

    def scout(self, starts: Sequence[int]) -> list[Walk]:
        """Quick walks by rough likeness, to know which are worth the encoder's time."""
        batches = (starts[i : i + _AT_ONCE] for i in range(0, len(starts), _AT_ONCE))
        return [
            self._walk(start, _best(cosines - self.handicap, PARAMS.longest_walk), close=False)
            for some in batches
            for start, cosines in zip(some, self.likeness.roughly(some), strict=True)
        ]

    def explore(self, start: int) -> Walk:
        """A walk that may go on from other sentences, such as "it puffed up" from "it swelled".

        To choose the j-th nearest of the period's is to make about j tests, which a jump pays for.
        """
        (path, reached), reach = self._closely(start), self.likeness.near * PARAMS.jump_reach
        for _ in range(PARAMS.most_jumps if reached >= PARAMS.worth_a_walk else 0):
            hits = path[self.now[path]]
            others = self.starts[~np.isin(self.reviews[self.starts], self.reviews[path])]
            others = others[_best(_nearness(self.likeness.roughly(hits, others)), PARAMS.jump_pool)]
            scores = _nearness(self.likeness.closely(hits, others))
            # A sentence with no fellow in the period leads nowhere.
            fellows = (self.likeness.closely(others, others) >= self.likeness.fellow).sum(axis=1)
            for rank, i in enumerate(_best(scores, PARAMS.jump_choices).tolist(), 1):
                if scores[i] < reach or fellows[i] < 2:
                    continue
                onward, gain = self._closely(others[i], self.reviews[path])
                gain -= math.log(rank) + PARAMS.jump_cost
                kinship = _nearness(self.likeness.closely(hits, onward[self.now[onward]])).mean()
                if gain > 0 and kinship >= reach:
                    path, reached = np.append(path, onward), reached + gain
                    break
            else:
                break
        return Walk(path, reached)

    def _closely(self, start: int, taken: Ints | Sequence[int] = ()) -> Walk:
        pool = _best(self.likeness.roughly([start])[0] - self.handicap, PARAMS.wide_pool)
        return self._walk(start, pool[~np.isin(self.reviews[pool], taken)], close=True)

    def _walk(self, start: int, pool: Ints, *, close: bool) -> Walk:
        """To its most surprising point. A step in the period brings more of the pool in reach."""
        reviews, handicap = self.reviews[pool], self.handicap[pool]
        roughly = self.likeness.roughly_with(pool)
        path, hits, free = [start], [start], reviews != self.reviews[start]
        in_reach, best, length = np.zeros(len(pool), bool), 0.0, 1
        while len(path) - length <= PARAMS.most_misses and len(path) < PARAMS.longest_walk:
            if path[-1] == hits[-1]:
                scores = _nearness(roughly(hits)) - handicap
                if close:
                    fetched = max(PARAMS.fetched // len(hits), PARAMS.least_fetched)
                    in_reach[_best(scores * ~in_reach, fetched)] = True
                    near = _nearness(self.likeness.closely(hits, pool[in_reach]))
                    scores = np.zeros(len(pool))
                    scores[in_reach] = near - handicap[in_reach]
            if (offered := scores * free).max(initial=0) < self.likeness.near:
                break
            path.append(pool[step := offered.argmax()])
            free &= reviews != reviews[step]
            if self.now[path[-1]]:
                hits.append(path[-1])
                reached = self._surprises[len(hits) - 1, len(path) - len(hits)]
                if reached - best > PARAMS.step_cost * (len(path) - length):
                    best, length = float(reached), len(path)
        return Walk(np.array(path[:length]), best)


def _nearness(cosines: Floats) -> Floats:
    """Per column: near to all the rows, and nearer still to one of them."""
    return np.asarray((cosines.mean(axis=0) + cosines.max(axis=0)) / 2)


def _best(scores: Floats, most: int) -> Ints:
    """Of those above 0. The highest first, and ties in order."""
    least = np.partition(scores, -most)[-most] if len(scores) > most else 0
    enough = np.flatnonzero((scores >= least) & (scores > 0))
    return enough[np.argsort(-scores[enough], kind="stable")[:most]]
