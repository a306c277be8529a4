"""Articles are grouped into episodes, a batch at a time, and episodes joined over slices' borders.

A group is the sum of its articles' vectors. Two are alike by their cosine, lowered by the days
between them and by signs that they tell of different happenings. Groups that are each other's
likest join, round after round, so within a batch the order of articles does not matter.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask, starts_of
from topicloom.models.core.jit import kernel
from topicloom.models.core.rows import heaviest, lengths, reweighted, scaled, summed, unit
from topicloom.models.news.copies import find_originals, sketch
from topicloom.models.news.openings import read_openings
from topicloom.models.news.params import EVENTS
from topicloom.models.news.products import Sparse, arrays_of, products
from topicloom.models.news.types import (
    TERM,
    Episode,
    GroupedBatch,
    Member,
    Sketches,
)
from topicloom.models.news.weighting import article_vectors, term_weights
from topicloom.models.text.article_text import RawArticle
from topicloom.models.text.markup import plain_text

MOST_ROUNDS = 50  # real news needs about ten


def group_articles(
    arrivals: Iterable[RawArticle],
    times: Sequence[float],
    episodes: Sequence[Episode],
    known: Sketches,
    language: str,
) -> GroupedBatch:
    """Add articles, published at these times in days, to the episodes so far.

    `known` sketches the earlier articles that they may copy.
    """
    articles = list(map(_plain, arrivals))
    sketches = sketch([_whole_text(article) for article in articles])
    originals = find_originals(np.concatenate([known, sketches]), len(known))[len(known) :]
    distinct = np.flatnonzero(originals == np.arange(len(articles)) + len(known)).tolist()
    terms, names = read_openings([articles[i] for i in distinct], language)
    alone = [Episode(own, 1, times[i]) for i, own in zip(distinct, terms, strict=True)]
    if not alone:
        return GroupedBatch(sketches, originals.tolist(), {}, list(range(len(episodes))), {})
    space = _Space([*episodes, *alone])
    groups, homes = _agglomerate(space.groups, np.arange(len(alone)) + len(episodes))
    own = homes[len(episodes) :]
    vectors = space.groups.sums[len(episodes) :]
    centrality = vectors.multiply(unit(groups.sums)[own]).sum(axis=1).astype(float).round(3)
    changed = np.union1d(own, np.flatnonzero(np.bincount(homes) > 1))
    members = map(Member, own.tolist(), centrality.tolist(), names)
    return GroupedBatch(
        sketches,
        originals.tolist(),
        dict(zip(distinct, members, strict=True)),
        homes[: len(episodes)].tolist(),
        dict(zip(changed.tolist(), space.episodes(groups, changed), strict=True)),
    )


def join_episodes(
    earlier: Mapping[int, Episode], later: Mapping[int, Episode]
) -> list[tuple[int, int]]:
    """The ids of the pairs, one from each side of a border, that are each other's likest."""
    ids, groups = [*earlier, *later], _Space([*earlier.values(), *later.values()]).groups
    everyone = np.arange(len(ids))
    sides = np.repeat([0, 1], [len(earlier), len(later)])
    likest, _ = groups.likest(everyone[: len(earlier)], sides)
    pairs = np.flatnonzero((likest[likest] == everyone) & (likest > everyone))
    return [(ids[i], ids[likest[i]]) for i in pairs.tolist()]


def followers(
    moved: Sequence[Episode], stayed: Sequence[Episode], later: Sequence[Episode]
) -> list[bool]:
    """Whether each later episode is like those that a person moved, and more than like the rest."""
    n_known = len(moved) + len(stayed)
    sums = _Space([*moved, *stayed, *later], n_known).groups.sums
    sides = np.repeat([0, 1], [len(moved), len(stayed)])
    cosines = products(unit(sums[n_known:]), unit(summed(sums[:n_known], sides, 2)))
    return list((cosines[:, 0] > np.maximum(cosines[:, 1], EVENTS.following)).tolist())


@dataclass(frozen=True)
class _Groups:
    sums: csr_array  # (groups, terms)
    sizes: Floats
    times: Floats
    is_name: Mask  # (terms,)

    def cohesion(self) -> Floats:
        """The mean cosine of each group's articles with it."""
        return lengths(self.sums) / self.sizes

    def likest(self, asked: Ints, sides: Ints) -> tuple[Ints, Mask]:
        """Each group's likest of another side, or itself; and whether any is near like enough.

        Found for those asked, for their likest, and so on.
        """
        diffuse = np.minimum(self.cohesion() / EVENTS.cohesive, 1) ** EVENTS.diffuse_power
        rows = scaled(unit(self.sums), 1 / diffuse.clip(1e-6))
        sparse = arrays_of(rows), arrays_of(rows.T.tocsr())
        traits = self.times, rows @ self.is_name.astype(np.float32) > 0, sides
        factors = EVENTS.halving_days, EVENTS.no_name_shared, EVENTS.one_term_shared
        everyone, done = np.arange(len(sides)), np.zeros(len(sides), bool)
        likest, likeness = everyone.copy(), np.full(len(sides), EVENTS.joining_if_dense)
        while len(asked):
            _find_likest(asked, *sparse, traits, self.is_name, np.array(factors), likest, likeness)
            done[asked] = True
            asked = np.unique(likest[asked][~done[likest[asked]]])
        events_per_article = len(self.sizes) / self.sizes.sum()
        joining = np.interp(
            events_per_article, [0, 1], [EVENTS.joining_if_dense, EVENTS.joining_if_sparse]
        )
        return np.where(likeness >= joining, likest, everyone), likest != everyone

    def merged(self, into: Ints) -> Self:
        sizes = np.bincount(into, self.sizes).astype(float)
        times = np.bincount(into, self.sizes * self.times) / sizes
        sums = summed(self.sums, into, len(sizes))
        return replace(self, sums=sums, sizes=sizes, times=times)


class _Space:
    """Episodes over one set of terms, weighted by their rarity among the first so many."""

    def __init__(self, episodes: Sequence[Episode], n_counted: int | None = None) -> None:
        terms = np.frombuffer(b"".join(episode.terms for episode in episodes), TERM)
        self._hashes, columns = np.unique(terms["hash"], return_inverse=True)
        self._votes = np.sign(np.bincount(columns, terms["name"], len(self._hashes)))
        starts = starts_of([len(episode.terms) // TERM.itemsize for episode in episodes])
        entries = terms["weight"].astype(np.float32), columns, starts
        counts = csr_array(entries, (len(episodes), len(self._hashes)))
        self._weights = term_weights(counts[:n_counted], self._votes > 0, EVENTS.weighting)
        sizes = np.array([episode.n_distinct for episode in episodes], float)
        cohesion = np.where(sizes > 1, lengths(counts), 1).clip(1e-6)
        self.groups = _Groups(
            scaled(
                article_vectors(counts, self._weights, EVENTS.weighting), 1 / (sizes * cohesion)
            ),
            sizes,
            np.array([episode.time for episode in episodes], float),
            self._votes > 0,
        )

    def episodes(self, groups: _Groups, chosen: Ints) -> list[Episode]:
        """Without the weights, since a later batch knows more of what is rare.

        The length of an episode's terms is its cohesion.
        """
        kept = heaviest(groups.sums[chosen], EVENTS.weighting.terms)
        cohesion = groups.cohesion()[chosen].clip(1e-6)
        rows = scaled(unit(reweighted(kept, 1 / self._weights)), 1 / cohesion)
        terms = np.empty(rows.nnz, TERM)
        terms["hash"], terms["name"] = self._hashes[rows.indices], self._votes[rows.indices]
        terms["weight"] = rows.data.clip(np.finfo(np.float16).tiny)
        blobs = (terms[a:b].tobytes() for a, b in pairwise(rows.indptr.tolist()))
        columns = groups.sizes.astype(int), groups.times
        return list(map(Episode, blobs, *(column[chosen].tolist() for column in columns)))


def _agglomerate(groups: _Groups, asked: Ints) -> tuple[_Groups, Ints]:
    """The groups once none that is asked, or has grown, can join another; and where each went."""
    homes = np.arange(len(groups.sizes))
    for _ in range(MOST_ROUNDS):
        everyone = np.arange(len(groups.sizes))
        likest, near = groups.likest(asked, everyone)
        paired = (likest[likest] == everyone) & (likest != everyone)
        if not paired.any():
            break
        roots = np.where(paired, np.minimum(everyone, likest), everyone)
        # Else a large event would take in one article a round.
        drawn = ~paired & paired[likest] & (groups.sizes <= groups.sizes[likest])
        roots[drawn] = roots[likest[drawn]]
        into = np.unique(roots, return_inverse=True)[1]
        groups, homes = groups.merged(into), into[homes]
        asked = np.unique(into[near])
    return groups, homes


@kernel
def _find_likest(
    asked: Ints,
    rows: Sparse,
    by_term: Sparse,
    groups: tuple[Floats, Mask, Ints],
    is_name: Mask,
    factors: Floats,
    likest: Ints,
    best: Floats,
) -> None:
    (starts, terms, weights), (term_starts, holders, held) = rows, by_term
    times, has_names, sides = groups
    halving_days, no_name_shared, one_term_shared = factors
    cosines, met = np.zeros(len(times), np.float32), np.empty(len(times), np.int32)
    shared = np.zeros((len(times), 2), np.int16)  # terms, and names among them
    for one in asked:
        n_met = 0
        for entry in range(starts[one], starts[one + 1]):
            term = terms[entry]
            for place in range(term_starts[term], term_starts[term + 1]):
                other = holders[place]
                if not shared[other, 0]:
                    met[n_met] = other
                    n_met += 1
                cosines[other] += weights[entry] * held[place]
                shared[other, 0] = min(shared[other, 0] + 1, 2)
                shared[other, 1] |= is_name[term]
        for other in met[:n_met]:
            if cosines[other] >= best[one] and sides[other] != sides[one]:
                likeness = cosines[other] / (1 + ((times[one] - times[other]) / halving_days) ** 2)
                if shared[other, 0] == 1:
                    likeness *= one_term_shared
                if has_names[one] and has_names[other] and not shared[other, 1]:
                    likeness *= no_name_shared
                if likeness > best[one] or (likeness == best[one] and other < likest[one]):
                    best[one], likest[one] = likeness, other
            cosines[other] = shared[other, 0] = shared[other, 1] = 0


def _plain(article: RawArticle) -> RawArticle:
    return RawArticle(plain_text(article.title or ""), plain_text(article.text or ""), *article[2:])


def _whole_text(article: RawArticle) -> str:
    if article.tokens is not None:
        return " ".join(map(" ".join, article.tokens))
    return f"{article.title} {article.text}"
