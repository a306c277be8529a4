"""Judged terms are grouped, and the groups that are large and distinct enough are the aspects."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from topicloom.models.core.arrays import Floats, Mask
from topicloom.models.opinions.aspects.offers import Links, Partners
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.opinions.aspects.vocabulary import Vocabulary

_LEADING = 3  # terms whose must-links speak for their group
_PINNED = 10.0  # above any likeness


@dataclass(frozen=True)
class Group:
    terms: tuple[int, ...]  # those that it began with, and then those that joined
    name: str | None = None  # if it began with one
    n_sure: int = 1  # so many of the first terms mean it wherever they stand
    n_quality: int = 0  # so many of the first are the words of a general quality
    claimed: tuple[int, ...] = ()  # compounds of its seeds: they count, but do not say what it is
    seeded: bool = False
    added: bool = False  # by a person, beside the others: it takes in no group larger than itself
    known: bool = False  # from another domain or an earlier fit, so it needs less evidence
    by_use: bool = False  # all uses of its first terms count as weight, and not only verdicts
    hidden: bool = False  # people said elsewhere that it is no aspect

    def joined(self, other: "Group") -> "Group":
        return replace(self, terms=self.terms + other.terms, known=self.known or other.known)


@dataclass(frozen=True)
class Grouping:
    vocabulary: Vocabulary
    weight: Floats  # per term
    links: Links  # verified
    pins: Links
    _measured: dict[tuple[int, ...], tuple[float, Floats]] = field(default_factory=dict, init=False)

    def size(self, group: Group) -> float:
        return self._measure(group.terms)[0]

    def centre(self, group: Group) -> Floats:
        """Shorter than 1 if its terms differ, so that a wide group does not draw in all others."""
        return self._measure(group.terms)[1]

    def _measure(self, terms: tuple[int, ...]) -> tuple[float, Floats]:
        if terms not in self._measured:
            weights = self.weight[list(terms)].astype(np.float32)
            mean = (
                (weights + 1) @ self.vocabulary.vectors[list(terms)] / max((weights + 1).sum(), 1)
            )
            centre = mean / max(float(mean @ mean), 1e-9) ** 0.25
            self._measured[terms] = float(weights.sum()) + 1e-9, centre
        return self._measured[terms]

    def aspects(
        self, given: Sequence[Group], proposed: Sequence[Group], most: int
    ) -> tuple[list[Group], list[Group]]:
        """The `given` groups and those found, up to `most` in all; and the groups to spare."""
        groups = self._gathered(given, proposed)
        standing, spare = groups[: len(given)], []
        more_clauses = self.vocabulary.clauses.shape[0] - PARAMS.few_clauses
        usual = min(PARAMS.per_clause * more_clauses, PARAMS.ample_weight)
        least = max(PARAMS.least_weight, usual, PARAMS.least_share * sum(map(self.size, groups)))
        for group in sorted(groups[len(given) :], key=self.size, reverse=True):
            likeness = self._likeness(group, standing) + self._linkages(group, standing)
            sizes = np.array(list(map(self.size, standing)))
            limits = _limits(sizes, self.size(group), bool(group.name)).clip(PARAMS.unrelated)
            nearest = likeness.max(initial=-1)
            kind = not group.name and self.vocabulary.kinds[group.terms[0]]
            if (likeness >= limits).any() or (kind and nearest >= PARAMS.kind_of):
                if kind or nearest >= PARAMS.attached:
                    standing[likeness.argmax()] = standing[likeness.argmax()].joined(group)
                continue
            judged = self.size(group) / (self.vocabulary.reviews[list(group.terms)].sum() + 1)
            support = min(self.size(group) / least, judged / PARAMS.least_judged)
            if (
                support >= (PARAMS.known if group.known else 1)
                and len(standing) < most
                and not group.hidden
            ):
                standing.append(group)
            elif self.size(group) >= least / 2:
                spare.append(group)
        return self._widened(standing), spare

    def _gathered(self, given: Sequence[Group], proposed: Sequence[Group]) -> list[Group]:
        """Each proposal and each judged noun starts a group. An earlier one keeps its terms."""
        judged = self.vocabulary.weight[: len(self.vocabulary.vectors)]
        nouns = np.argsort(-judged, kind="stable")[
            : min(PARAMS.most_candidates, np.count_nonzero(judged))
        ]
        taken, waiting = {term for group in given for term in group.terms + group.claimed}, []
        for group in (*proposed, *(Group((noun,)) for noun in nouns.tolist())):
            if group.terms and group.terms[0] not in taken:
                parted = taken.union(*(self.pins.cannot.get(term, ()) for term in group.terms[:1]))
                waiting.append(
                    replace(group, terms=tuple(t for t in group.terms if t not in parted))
                )
                taken.update(waiting[-1].terms)
        return self._merged([*given, *waiting], len(given))

    def _merged(self, groups: list[Group], n_given: int) -> list[Group]:
        """The most alike two become one, while any are alike enough. The given ones stay apart."""
        alive = np.ones(len(groups), bool)
        centres = np.array(list(map(self.centre, groups)))
        sizes, named = (
            np.array(list(map(self.size, groups))),
            np.array([bool(g.name) for g in groups]),
        )
        likeness = np.zeros((len(groups), len(groups)))

        def compare(k: int) -> None:
            limits = _limits(sizes, sizes[k], np.where(sizes < sizes[k], named, named[k]))
            row = centres @ centres[k] + self._linkages(groups[k], groups)
            row *= alive & (row >= limits.clip(PARAMS.joins))
            row[k], row[: n_given if k < n_given else 0] = 0, 0
            likeness[k] = likeness[:, k] = row

        for k in range(len(groups)):
            compare(k)
        while likeness.any():
            pair = divmod(int(likeness.argmax()), len(groups))
            host, guest = sorted(pair, key=lambda k: (k >= n_given, -sizes[k]))
            groups[host] = groups[host].joined(groups[guest])
            centres[host], sizes[host] = self.centre(groups[host]), self.size(groups[host])
            alive[guest], likeness[guest], likeness[:, guest] = False, 0, 0
            compare(host)
        return list(compress(groups, alive))

    def _widened(self, groups: list[Group]) -> list[Group]:
        """Each gains the free terms that are must-linked to its leading ones, and to no other's."""
        taken = {term for group in groups for term in group.terms + group.claimed}
        for term in sorted({*self.links.must, *self.pins.must} - taken):
            linkage = self._linkages(Group((term,)), groups)
            homes = np.flatnonzero((linkage > 0) & (linkage == linkage.max(initial=0)))
            if len(homes) == 1 and (term in self.pins.must or not self.vocabulary.barred[term]):
                groups[homes[0]] = groups[homes[0]].joined(Group((term,)))
        return groups

    def _likeness(self, group: Group, others: Sequence[Group]) -> Floats:
        """To a seeded aspect it is more, and may be that to one seed, so that none is split."""
        centre, vectors = self.centre(group), self.vocabulary.vectors
        likeness = np.array([centre @ self.centre(other) for other in others], float)
        for k, other in enumerate(others):
            if other.seeded and not other.added:
                to_seeds = vectors[list(other.terms[: other.n_sure])] @ centre
                nearest = to_seeds[to_seeds >= PARAMS.as_a_seed].max(initial=likeness[k])
                likeness[k] = nearest + PARAMS.seeded
        return likeness

    def _linkages(self, group: Group, others: Sequence[Group]) -> Floats:
        """What links add to the group's likeness to each of the others."""

        def tied(partners: Partners, n: int | None) -> Floats | int:
            linked = set[int]().union(*(partners.get(term, ()) for term in group.terms[:n]))
            leading = (other.terms[: n and max(n, other.n_sure)] for other in others)
            return len(linked) and np.array(
                [not linked.isdisjoint(terms) for terms in leading], float
            )

        pinned = tied(self.pins.must, None) - 2 * tied(self.pins.cannot, None)
        learned = tied(self.links.must, _LEADING) - tied(self.links.cannot, 1)
        learned = learned + tied(self.vocabulary.compounds, 1)
        if group.added or any(other.added for other in others):
            pairs = (sorted((group, other), key=self.size) for other in others)
            learned = learned - 2 * np.array([smaller.added for smaller, _ in pairs])
        return np.zeros(len(others)) + _PINNED * pinned + PARAMS.link * learned


def _limits(sizes: Floats, size: float, named: Mask | bool) -> Floats:
    """The smaller of two groups must differ the more from the larger, the smaller it is.

    If it is `named` it is taken for an aspect of its own, so its size counts for less.
    """
    halvings = np.abs(np.log2(sizes / size))
    return np.asarray(PARAMS.peers - PARAMS.per_halving * halvings / np.where(named, 3, 1))
