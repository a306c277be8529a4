"""Each slice's topics extend the chains of the slices before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy.sparse import csr_array, vstack

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.rows import aligned, idf, reweighted, unit
from topicloom.models.news.params import CHAINS, STEM, STORIES
from topicloom.models.news.products import products, weighted_sums
from topicloom.models.news.registry import MEASURES
from topicloom.models.news.similarity import Measure, distributions
from topicloom.models.news.types import Adoption, Linking, Merge, SliceTopics, TopicLink

PUBLISHED_WINDOW = 3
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
        return self.window or (PUBLISHED_WINDOW if self.measure else CHAINS.window)


def link_slices(slices: Sequence[SliceTopics], rule: Rule) -> Linking:
    """Link, in order, the slices that have no strands yet; those that do come first.

    Linking many slices at once gives the same chains as linking them one at a time.
    """
    linker = _Linker(slices, rule)
    for now in range(len(linker.strands), len(slices)):
        linker.extend(now)
    return Linking(linker.strands, linker.merges, linker.links, linker.adoptions)


def _between_siblings(measure: Measure, topics: csr_array) -> float:
    """A distance that few of one slice's topics come within: anything nearer is the same topic."""
    if topics.shape[0] < 2:  # then halfway to a topic with none of its words
        unlike = csr_array((topics.toarray() == 0).astype(np.float32))
        return float(measure(topics, distributions(unlike)).sum()) / 2 if topics.nnz else 0
    distances = measure(topics, topics)
    np.fill_diagonal(distances, np.inf)
    return MARGIN * float(np.quantile(distances.min(axis=1), NEAR_SIBLINGS))


def _telling(rows: csr_array) -> csr_array:
    """The unit rows again, with each term counting for less the more topics make much of it."""
    spread = np.bincount(rows.indices, STORIES.signature * rows.data**2, rows.shape[1])
    return unit(reweighted(rows, idf(rows.shape[0], np.maximum(spread, 2)) ** CHAINS.rarity_power))


class _Linker:
    def __init__(self, slices: Sequence[SliceTopics], rule: Rule) -> None:
        self.slices, self.rule = slices, rule
        self.rows = aligned((one.rows for one in slices), None if rule.measure else STEM)
        if not rule.measure:
            self.rows = list(map(unit, self.rows))
        self.strands = [one.strands for one in slices if one.strands is not None]
        self.merges: list[Merge] = []
        self.links: list[TopicLink] = []
        self.adoptions: list[Adoption] = []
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
        self._established = set(self._chain_of.tolist())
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
        """Join the nearest chain, or start one; gather topics left over; merge chains grown alike.

        A centroid moves slowly, so one stray topic cannot bridge two chains. The window counts
        only slices with topics: a pause in the feed says nothing about a story.
        """
        rows = _telling(vstack(self.rows[self._first : self._now + 1], format="csr"))
        alike = products(rows[self._n_old :], rows)
        among = alike[:, self._n_old :][np.triu_indices(len(alike), 1)]
        usual = min(float(np.median(among)), CHAINS.joining) if len(among) > 1 else 0
        joining = usual + (1 - usual) * CHAINS.joining
        if self.rule.threshold is not None:
            joining = 1 - self.rule.threshold
        gathering = joining + CHAINS.gathering - CHAINS.joining
        loose = self._chain_of[: self._n_old] == 0

        self._join(rows, np.arange(self._n_old, rows.shape[0]), self._chain_of, joining)
        self._start(alike, gathering)
        in_the_news = self._chain_of[self._n_old :]
        self._join(rows, np.flatnonzero(self._chain_of == 0), in_the_news, gathering)
        changed = self._chain_of[self._n_old :]
        while len(changed):
            changed = self._merge_alike(rows, changed, joining + CHAINS.merging - CHAINS.joining)
        for place in np.flatnonzero(loose & (self._chain_of[: self._n_old] != 0)).tolist():
            self.adoptions.append(Adoption(self._now, *self._at(place), int(self._chain_of[place])))
        for topic in np.flatnonzero(in_the_news).tolist():
            self._link_within_chain(topic, alike[topic], joining)

    def _join(self, rows: csr_array, places: Ints, among: Ints, threshold: float) -> None:
        """Each of these topics joins the nearest of those chains, if it is near and had begun."""
        chains, began, centroids = self._centroids(rows, among)
        if len(chains):
            near = products(centroids, rows[places])
            near *= began[:, None] <= self._slice_of[places]
            joined = near.max(axis=0) >= self._needed(places, threshold)
            self._chain_of[places[joined]] = chains[near[:, joined].argmax(axis=0)]

    def _start(self, alike: Floats, threshold: float) -> None:
        """A topic left over starts a chain if it and the earlier ones near it are large enough."""
        window = self.slices[self._first : self._now + 1]
        volumes = np.concatenate([one.volumes for one in window])
        topics = np.flatnonzero(self._chain_of[self._n_old :] == 0)
        needed = self._needed(self._n_old + topics, threshold)
        for topic, least in zip(topics.tolist(), needed.tolist(), strict=True):
            earlier = np.flatnonzero(alike[topic, : self._n_old] >= least)
            places = [*earlier[self._chain_of[earlier] == 0].tolist(), self._n_old + topic]
            if volumes[places].sum() >= CHAINS.fewest_articles:
                self._chain_of[places] = next(self._new)

    def _needed(self, places: Ints, threshold: float) -> Floats:
        """The cosine that each of these topics must reach, at its size."""
        needed = threshold + CHAINS.large * (1 - 1 / np.maximum(self._sizes[places], 1))
        return np.asarray(needed.clip(1e-6))

    def _centroids(self, rows: csr_array, among: Ints) -> tuple[Ints, Ints, csr_array]:
        """These chains, their first slices in the window, and their unit centroids.

        They are in order of appearance, which does not depend on their ids.
        """
        places = np.flatnonzero((self._chain_of != 0) & np.isin(self._chain_of, among))
        _, first, which = np.unique(self._chain_of[places], return_index=True, return_inverse=True)
        groups, first = np.full(rows.shape[0], -1), places[first]
        groups[places] = np.argsort(np.argsort(first))[which]
        first.sort()
        weights = CHAINS.decay ** (self._now - self._slice_of) * self._sizes**CHAINS.size_power
        centroids = unit(weighted_sums(rows, groups, len(first), weights))
        return self._chain_of[first], self._slice_of[first], centroids

    def _merge_alike(self, rows: csr_array, among: Ints, threshold: float) -> Ints:
        """Merge the likest pairs that have one of these chains; return the chains that merged."""
        chains, _, centroids = self._centroids(rows, self._chain_of)
        active = np.flatnonzero(np.isin(chains, among))
        alike = products(centroids, centroids[active]).round(5)
        alike[active, np.arange(len(active))] = -1
        other, one = np.nonzero(alike >= max(threshold, 1e-6))
        merged: set[int] = set()
        for i in np.lexsort((other, one, -alike[other, one])):
            if merged.isdisjoint(pair := (active[one[i]], other[i])):
                self._merge(*chains[list(pair)])
                merged.update(pair)
        return chains[list(merged)]

    def _merge(self, one: int, other: int) -> None:
        """The chain with more articles in the earlier slices of the window carries on."""
        if one == other:
            return

        def standing(chain: int) -> tuple[bool, int, int]:
            places = np.flatnonzero(self._chain_of == chain)
            earlier = int(self._sizes[places[places < self._n_old]].sum())
            return chain in self._established, earlier, -int(places[0])

        absorbed, into = sorted((int(one), int(other)), key=standing)
        if absorbed in self._established:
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
        self.links.append(TopicLink(self._now, topic, *self._at(place), float(distance)))

    def _at(self, place: int) -> tuple[int, int]:
        return int(self._slice_of[place]), int(self._topic_of[place])
