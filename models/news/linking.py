"""Each slice's topics extend the chains of the slices before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy.sparse import csr_array, vstack

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.rows import aligned, summed, unit
from topicloom.models.news.registry import MEASURES
from topicloom.models.news.similarity import Measure, distributions
from topicloom.models.news.types import Linking, Merge, SliceTopics, TopicLink

CENTROID_WINDOW, PUBLISHED_WINDOW = 12, 3
JOINING, MERGING = 0.25, 0.4  # cosines, above the slice's usual one
DECAY = 0.9  # of a slice's weight in its chains' centroids, at each later slice
FEWEST_TO_START = 3  # distinct articles; a smaller topic may only join a chain
# The published rule's threshold: this quantile of topics' distances to their nearest sibling.
NEAR_SIBLINGS, MARGIN = 0.1, 0.9


@dataclass(frozen=True)
class Rule:
    """With a measure, the published rule on word distributions; without, chains' centroids."""

    measure: str | None = None
    window: int | None = None
    threshold: float | None = None  # the greatest distance that links; None takes it from the data

    @property
    def reach(self) -> int:
        return self.window or (PUBLISHED_WINDOW if self.measure else CENTROID_WINDOW)


def link_slices(slices: Sequence[SliceTopics], rule: Rule) -> Linking:
    """Link, in order, the slices that have no strands yet; those that do come first.

    Linking many slices at once gives the same chains as linking them one at a time.
    """
    linker = _Linker(slices, rule)
    for now in range(len(linker.strands), len(slices)):
        linker.extend(now)
    return Linking(linker.strands, linker.merges, linker.links)


def _between_siblings(measure: Measure, topics: csr_array) -> float:
    """A distance that few of one slice's topics come within: anything nearer is the same topic."""
    if topics.shape[0] < 2:  # then halfway to a topic with none of its words
        unlike = csr_array((topics.toarray() == 0).astype(np.float32))
        return float(measure(topics, distributions(unlike)).sum()) / 2 if topics.nnz else 0
    distances = measure(topics, topics)
    np.fill_diagonal(distances, np.inf)
    return MARGIN * float(np.quantile(distances.min(axis=1), NEAR_SIBLINGS))


class _Linker:
    def __init__(self, slices: Sequence[SliceTopics], rule: Rule) -> None:
        self.slices, self.rule = slices, rule
        self.rows = aligned(one.rows for one in slices)
        self.strands = [one.strands for one in slices if one.strands is not None]
        self.merges: list[Merge] = []
        self.links: list[TopicLink] = []
        self._chains = [strands.copy() for strands in self.strands]  # after merges so far
        self._new = count(-1, -1)

    def extend(self, now: int) -> None:
        self._now, self._first = now, max(0, now - self.rule.reach)
        # Every topic in the window, the new slice's last.
        n_topics = [len(one.sizes) for one in self.slices[self._first : now + 1]]
        self._slice_of = np.repeat(np.arange(self._first, now + 1), n_topics)
        self._topic_of = np.concatenate([np.arange(n) for n in n_topics])
        self._sizes = np.concatenate([one.sizes for one in self.slices[self._first : now + 1]])
        self._chain_of = np.concatenate([*self._chains[self._first :], np.zeros(n_topics[-1], int)])
        self._n_old = len(self._chain_of) - n_topics[-1]
        if self.rule.measure:
            self._as_published(self.rule.measure)
        else:
            self._by_centroid()
        self._chains[self._first :] = np.split(self._chain_of, np.cumsum(n_topics)[:-1])
        self.strands.append(self._chains[-1].copy())

    def _as_published(self, measure: str) -> None:
        """Link to every near topic of the latest slice that has any. Empty slices count as time."""
        own, threshold = self._chain_of[self._n_old :], self.rule.threshold
        later = distributions(self.rows[self._now])
        seeking = self._sizes[self._n_old :] > 0
        if threshold is None:
            threshold = _between_siblings(MEASURES[measure], later[seeking])
        own[seeking] = [next(self._new) for _ in range(seeking.sum())]
        for earlier in reversed(range(self._first, self._now)):
            if self.slices[self._now].time - self.slices[earlier].time > self.rule.reach:
                break
            places = np.flatnonzero((self._slice_of == earlier) & (self._chain_of != 0))
            if not (len(places) and seeking.any()):
                continue
            rows = distributions(self.rows[earlier][self._topic_of[places]])
            distances = MEASURES[measure](later, rows)
            near = (distances < threshold) & seeking[:, None]
            for topic, i in np.argwhere(near).tolist():
                self._link(topic, places[i], distances[topic, i])
                self._merge(own[topic], self._chain_of[places[i]])
            seeking &= ~near.any(axis=1)

    def _by_centroid(self) -> None:
        """Join the nearest chain, or start one; then merge chains that have grown alike.

        A centroid moves slowly, so one stray topic cannot bridge two chains. The window counts
        only slices with topics: a pause in the feed says nothing about a story.
        """
        rows = vstack(self.rows[self._first : self._now + 1], format="csr")
        topics = unit(self.rows[self._now])
        alike = (topics @ unit(rows).T).toarray()
        among = alike[:, self._n_old :][np.triu_indices(len(alike), 1)]
        usual = min(float(np.median(among)), JOINING) if len(among) > 1 else 0
        joining = usual + (1 - usual) * JOINING
        if self.rule.threshold is not None:
            joining = 1 - self.rule.threshold

        own = self._chain_of[self._n_old :]
        chains, centroids = self._centroids(rows)
        if len(chains):
            near = (topics @ unit(centroids).T).toarray()
            own[:] = np.where(near.max(axis=1) >= joining, chains[near.argmax(axis=1)], 0)
        starting = (own == 0) & (self._sizes[self._n_old :] >= FEWEST_TO_START)
        own[starting] = [next(self._new) for _ in range(starting.sum())]
        while self._merge_alike(rows, joining + MERGING - JOINING):
            pass
        for topic in np.flatnonzero(own).tolist():
            self._link_within_chain(topic, alike[topic], joining)

    def _centroids(self, rows: csr_array) -> tuple[Ints, csr_array]:
        """The window's chains in order of appearance, which does not depend on their ids."""
        chains = np.array([c for c in dict.fromkeys(self._chain_of.tolist()) if c], int)
        number = {0: -1} | {chain: i for i, chain in enumerate(chains.tolist())}
        groups = np.array([number[chain] for chain in self._chain_of.tolist()])
        return chains, summed(rows, groups, len(chains), DECAY ** (self._now - self._slice_of))

    def _merge_alike(self, rows: csr_array, threshold: float) -> bool:
        """Merge the likest pairs, each with a topic in the new slice; whether there were any."""
        chains, centroids = self._centroids(rows)
        active = np.flatnonzero(np.isin(chains, self._chain_of[self._n_old :]))
        centroids = unit(centroids)
        alike = (centroids[active] @ centroids.T).tocoo()
        one, other = active[alike.row], alike.col
        near = np.flatnonzero((alike.data >= threshold) & (one != other))
        merged: set[int] = set()
        for i in near[np.lexsort((other[near], one[near], -alike.data[near].round(5)))]:
            if merged.isdisjoint(pair := (one[i], other[i])):
                self._merge(chains[one[i]], chains[other[i]])
                merged.update(pair)
        return bool(merged)

    def _merge(self, one: int, other: int) -> None:
        """The chain with more articles in the earlier slices of the window carries on."""
        if one == other:
            return

        def standing(chain: int) -> tuple[int, int]:
            places = np.flatnonzero(self._chain_of == chain)
            return int(self._sizes[places[places < self._n_old]].sum()), -int(places[0])

        absorbed, into = sorted((int(one), int(other)), key=standing)
        if absorbed in self._chain_of[: self._n_old]:
            self.merges.append(Merge(self._now, absorbed, into))
        self._chain_of[self._chain_of == absorbed] = into

    def _link_within_chain(self, topic: int, alike: Floats, joining: float) -> None:
        """To the near topics of the chain's latest slice that has any, or else to the nearest."""
        kin = np.flatnonzero(self._chain_of[: self._n_old] == self._chain_of[self._n_old + topic])
        if len(kin):
            near = kin[alike[kin] >= min(joining, alike[kin].max())]
            for place in near[self._slice_of[near] == self._slice_of[near[-1]]]:
                self._link(topic, place, 1 - alike[place])

    def _link(self, topic: int, place: int, distance: float) -> None:
        earlier = int(self._slice_of[place]), int(self._topic_of[place])
        self.links.append(TopicLink(self._now, topic, *earlier, float(distance)))
