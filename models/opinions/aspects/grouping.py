"""Judged terms are grouped, and the groups that are large and distinct enough are the aspects."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask, starts_of
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.opinions.aspects.vocabulary import Vocabulary

_SPEAKS_FOR = 0.2  # of its host's size, from which a guest brings its ties along
_PINNED = 10.0  # above any likeness


@dataclass(frozen=True)
class TermGroup:
    terms: tuple[int, ...]  # those that it began with, and then those that joined
    name: str | None = None  # if it began with one
    n_sure: int = 1  # so many of the first terms stand for it
    n_quality: int = 0  # so many of the first are the words of a general quality
    claimed: tuple[int, ...] = ()  # compounds of its seeds: they count, but do not say what it is
    seeded: bool = False
    added: bool = False  # by a person, beside the others: it takes in no group larger than itself
    vouched: bool = False  # by the last fit, or a person elsewhere, so it needs less evidence
    hidden: bool = False  # people said elsewhere that it is no aspect

    @property
    def has_parts(self) -> bool:
        """A location has its "metro" and its "shops", but price is only a quality's own words."""
        return len(self.terms) > 2 * self.n_quality

    def joined(self, other: "TermGroup") -> "TermGroup":
        return replace(self, terms=self.terms + other.terms, vouched=self.vouched or other.vouched)


@dataclass(frozen=True)
class Grouping:
    """Ties are symmetric (terms, terms) matrices, positive for terms that belong together."""

    vocabulary: Vocabulary
    weight: Floats  # per term
    prior: Floats  # per term, the weight that other domains lend to a group that has it
    ties: csr_array  # what is added to two terms' likeness
    pins: csr_array  # 1 or -1, as a person decided

    def size(self, group: TermGroup) -> float:
        return float(self.weight[list(group.terms)].sum()) + 1e-9

    def centre(self, group: TermGroup) -> Floats:
        """Shorter than 1 if its terms differ, so that a wide group does not draw in all others."""
        weights = self.weight[list(group.terms)].astype(np.float32) + 1
        mean = weights @ self.vocabulary.vectors[list(group.terms)] / max(weights.sum(), 1)
        return np.asarray(mean / max(float(mean @ mean), 1e-9) ** 0.25)

    def aspects(
        self, given: Sequence[TermGroup], proposed: Sequence[TermGroup], most: int
    ) -> tuple[list[TermGroup], list[TermGroup]]:
        """The `given` groups and those found, up to `most` in all; and the groups to spare."""
        table = _Table(self, [*given, *self._candidates(given, proposed)])
        table.merge(len(given))
        more_clauses = self.vocabulary.clauses.shape[0] - PARAMS.few_clauses
        usual = min(PARAMS.per_clause * more_clauses, PARAMS.ample_weight)
        least = max(PARAMS.least_weight, usual, PARAMS.least_share * table.sizes[table.alive].sum())
        standing, spare = list(range(len(given))), []
        for k in np.argsort(-table.sizes, kind="stable").tolist():
            if k < len(given) or not table.alive[k] or table.absorbed(k, standing):
                continue
            if len(standing) < most and self._borne_out(table.groups[k], least):
                standing.append(k)
            elif table.sizes[k] >= least / 2:
                spare.append(table.groups[k])
        return self._widened([table.groups[k] for k in standing]), spare

    def _candidates(
        self, given: Sequence[TermGroup], proposed: Sequence[TermGroup]
    ) -> list[TermGroup]:
        """Each proposal and each judged noun starts a group. An earlier one keeps its terms."""
        judged = self.vocabulary.weight[: len(self.prior)]
        heaviest = np.argsort(-judged, kind="stable")[: PARAMS.most_candidates]
        nouns = np.append(heaviest[judged[heaviest] > 0], np.flatnonzero(self.prior >= 1)).tolist()
        taken, groups = {term for group in given for term in group.terms + group.claimed}, []
        apart = set(zip(*(self.pins < 0).nonzero(), strict=True))
        for group in (*proposed, *(TermGroup((noun,)) for noun in nouns)):
            if group.terms and (first := group.terms[0]) not in taken:
                terms = tuple(t for t in group.terms if t not in taken and (first, t) not in apart)
                groups.append(replace(group, terms=terms, n_quality=group.n_quality and len(terms)))
                taken.update(terms)
        return groups

    def _borne_out(self, group: TermGroup, least: float) -> bool:
        """Whether enough reviews judge it, and enough of those that use its words."""
        terms = list(group.terms)
        weight = self.size(group) + self.prior[terms].max()
        needed = max(least, PARAMS.judged_share * (self.vocabulary.reviews[terms].sum() + 1))
        if not group.n_quality:
            needed *= np.exp(PARAMS.doubted * self.vocabulary.doubt[terms[0]])
        return not group.hidden and bool(
            weight >= needed * (PARAMS.vouched if group.vouched else 1)
        )

    def _widened(self, groups: list[TermGroup]) -> list[TermGroup]:
        """Each gains the free terms that are tied to it, and more than to any other."""
        pinned = (_members([g.terms for g in groups], self.pins) @ self.pins).toarray()
        tied = (_members([g.terms[: g.n_sure] for g in groups], self.ties) @ self.ties).toarray()
        tied *= (tied >= PARAMS.tie / 2) & ~self.vocabulary.barred[: len(self.prior)]
        pull = _PINNED * pinned + tied
        pull[:, [term for group in groups for term in group.terms + group.claimed]] = 0
        best = (pull > 0) & (pull == pull.max(axis=0, initial=0))
        best &= best.sum(axis=0) == 1
        return [
            group.joined(TermGroup(tuple(np.flatnonzero(gained).tolist())))
            for group, gained in zip(groups, best, strict=True)
        ]


class _Table:
    """Groups by number, and how alike each two are, as they merge."""

    def __init__(self, grouping: Grouping, groups: list[TermGroup]) -> None:
        self._grouping, self.groups = grouping, groups
        self.alive = np.ones(len(groups), bool)
        self.sizes = np.array(list(map(grouping.size, groups)))
        self._named = np.array([bool(group.name) for group in groups], bool)
        self._general = np.array([group.n_quality for group in groups], bool)
        self._added = np.array([group.added for group in groups], bool)
        self._centres = np.zeros((len(groups), grouping.vocabulary.vectors.shape[1]), np.float32)
        for k, group in enumerate(groups):
            self._centres[k] = grouping.centre(group)
        # Must-links merge no groups: those of related words would swallow small, real aspects.
        ties = grouping.ties.minimum(0) + PARAMS.tie * grouping.vocabulary.compounds
        heads = _members([group.terms[: group.n_sure] for group in groups], ties)
        whole = _members([group.terms for group in groups], ties)
        self._ties = (heads @ ties @ heads.T).toarray().clip(-PARAMS.link, PARAMS.tie)
        outweighing = grouping.pins + 2 * grouping.pins.minimum(0)
        self._pins = _PINNED * (whole @ outweighing @ whole.T).toarray()

    def merge(self, n_given: int) -> None:
        """The most alike two become one, while any are alike enough. The first few stay apart."""
        every = np.arange(len(self.groups))

        def mergeable(some: Ints) -> Floats:
            likeness = self._centres[some] @ self._centres.T + self._pull(some)
            likeness *= self.alive & (likeness >= self._limits(some).clip(PARAMS.joins))
            k = some[:, None]
            return np.asarray(likeness * ((k != every) & (np.maximum(k, every) >= n_given)))

        likeness = mergeable(every)
        while likeness.size and likeness.flat[best := int(likeness.argmax())] > 0:
            pair = divmod(best, len(every))
            host, guest = sorted(pair, key=lambda k: (k >= n_given, -self.sizes[k]))
            self._join(host, guest)
            likeness[guest] = likeness[:, guest] = 0
            likeness[host] = likeness[:, host] = mergeable(every[[host]])[0]

    def absorbed(self, k: int, standing: list[int]) -> bool:
        """Whether the group is too like a standing one to be an aspect. If very like, it joins."""
        group, row = self.groups[k], np.array([k])
        likeness = self._likeness(k, standing) + self._pull(row)[0, standing]
        nearest = likeness.max(initial=-1)
        kind = not self._named[k] and self._grouping.vocabulary.kinds[group.terms[0]]
        kind = kind and nearest >= PARAMS.kind_of
        if not kind and not any(likeness >= self._limits(row)[0, standing].clip(PARAMS.unrelated)):
            return False
        if kind or nearest >= PARAMS.attached:
            self._join(standing[likeness.argmax()], k)
        return True

    def _join(self, host: int, guest: int) -> None:
        group = self.groups[host] = self.groups[host].joined(self.groups[guest])
        self._centres[host] = self._grouping.centre(group)
        if self.sizes[guest] > _SPEAKS_FOR * self.sizes[host]:
            own = self._ties[host]
            self._ties[host] = self._ties[:, host] = np.where(own, own, self._ties[guest])
        self.sizes[host] += self.sizes[guest]
        self._pins[host] = self._pins[:, host] = self._pins[host] + self._pins[guest]
        self.alive[guest] = False

    def _likeness(self, k: int, others: list[int]) -> Floats:
        """To a seeded aspect it is more, and may be that to one seed, so that none is split."""
        likeness, vectors = (
            self._centres[others] @ self._centres[k],
            self._grouping.vocabulary.vectors,
        )
        for place, group in enumerate(map(self.groups.__getitem__, others)):
            if group.seeded and not group.added:
                to_seeds = vectors[list(group.terms[: group.n_sure])] @ self._centres[k]
                nearest = to_seeds[to_seeds >= PARAMS.as_a_seed].max(initial=likeness[place])
                likeness[place] = nearest + PARAMS.seeded
        return np.asarray(likeness)

    def _pull(self, some: Ints) -> Floats:
        """(some, groups): what ties and people's decisions add to likeness."""
        held_off = self._of_the_smaller(some, self._added)
        return np.asarray(self._ties[some] + self._pins[some] - 2 * PARAMS.tie * held_off)

    def _limits(self, some: Ints) -> Floats:
        """The smaller of two groups must differ the more from the larger, the smaller it is.

        If it came with a name it is taken for an aspect of its own, so its size counts for less.
        Two general qualities are known to differ, unless one is far the smaller.
        """
        halvings = np.abs(np.log2(self.sizes / self.sizes[some, None]))
        general = self._general[some, None] & self._general
        named = self._of_the_smaller(some, self._named) & ~general
        limits = PARAMS.peers - PARAMS.per_halving * halvings / np.where(named, 3, 1)
        return np.asarray(limits + PARAMS.tie * general)

    def _of_the_smaller(self, some: Ints, marked: Mask) -> Mask:
        return np.where(self.sizes < self.sizes[some, None], marked, marked[some, None])


def _members(groups: Iterable[Sequence[int]], ties: csr_array) -> csr_array:
    """(groups, terms): 1 where a group has a term."""
    listed = list(groups)
    terms = np.array([term for group in listed for term in group], int)
    starts = starts_of(list(map(len, listed)))
    return csr_array((np.ones(len(terms)), terms, starts), (len(listed), ties.shape[0]))
