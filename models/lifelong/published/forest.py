"""DF-LDA: links as a Dirichlet forest prior (Andrzejewski, Zhu and Craven, ICML 2009).

Must-links join words into units, and cannot-links join units into regions. In each region a topic
favours one maximal set of units that no cannot-link divides. A free word is a unit and a region.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.special import gammaln

from topicloom.models.core.arrays import Floats, Ints, Mask, owners, starts_of
from topicloom.models.core.jit import borrowing, inlined
from topicloom.models.core.links import Check, Kind
from topicloom.models.core.random import uniform
from topicloom.models.core.vectors import LANES, Lanes, aligned_zeros, draw, load, store
from topicloom.models.lifelong.published.gibbs import (
    BETA,
    GibbsState,
    as_topics,
    enter,
    leave,
    sweeps_for,
    uncount,
)
from topicloom.models.lifelong.published.mining import EarlierTopics, Mined
from topicloom.models.lifelong.published.urn import lda_start
from topicloom.models.lifelong.task import DomainTopics, Task

STRENGTH = 100.0
# Mined links would chain into one unit, and a region's sets grow exponentially with its units.
LARGEST_UNIT, LARGEST_REGION = 6, 8


class _Forest(NamedTuple):
    units: Ints  # each word's
    regions: Ints  # each unit's
    unit_priors: Floats  # beta for each word beneath
    region_priors: Floats
    favoured: Floats  # (units, topics): 1 if in the topic's set
    set_priors: Floats  # (regions, topics), of the topic's set
    by_word: Floats
    by_unit: Floats
    by_set: Floats  # (regions, topics)
    by_region: Floats
    sizes: Floats
    weights: Floats  # scratch


def df_lda(task: Task) -> DomainTopics:
    knowledge, (chain, by_word) = EarlierTopics(task), lda_start(task)
    must, cannot = knowledge.must_links(), knowledge.cannot_links(by_word.T[: task.n_topics])
    n_words, width = chain.heads.shape
    units, joined = _join(n_words, knowledge.words[must.pairs], must, LARGEST_UNIT)
    rivals = units[knowledge.words[cannot.pairs]]
    regions, parted = _join(int(units.max()) + 1, rivals, cannot, LARGEST_REGION)
    parted &= rivals[:, 0] != rivals[:, 1]
    unit_priors = BETA * np.bincount(units)
    region_priors = np.bincount(regions, unit_priors)
    n_units, n_regions = len(unit_priors), len(region_priors)
    forest = _Forest(
        units,
        regions,
        unit_priors.astype(np.float32),
        region_priors.astype(np.float32),
        favoured=aligned_zeros(n_units, width),
        set_priors=aligned_zeros(n_regions, width),
        by_word=aligned_zeros(n_words, width),
        by_unit=aligned_zeros(n_units, width),
        by_set=aligned_zeros(n_regions, width),
        by_region=aligned_zeros(n_regions, width),
        sizes=aligned_zeros(width),
        weights=aligned_zeros(width),
    )
    forest.favoured[:], forest.set_priors[:] = 1, region_priors[:, None]
    uncount(chain)
    _count_tokens(chain, forest)
    sets, rng = free_sets(regions, rivals[parted]), np.random.default_rng(task.seed)
    for _ in range(2 * sweeps_for(task)):
        _draw_sets(forest, sets, rng)
        _sweep(chain, forest)
    by_word = aligned_zeros(n_words, width)
    _all_chances(forest, by_word)
    checks = _checks(knowledge, "must", must, joined) + _checks(knowledge, "cannot", cannot, parted)
    return as_topics(task, chain, by_word, checks)


def _checks(knowledge: EarlierTopics, kind: Kind, links: Mined, used: Mask) -> list[Check]:
    reasons = {True: "not verified", False: "no room in the forest"}
    return [
        check._replace(reason=reasons[check.accepted]) if check.reason == "by its score" else check
        for check in knowledge.checks(kind, links, used.astype(np.float64))
    ]


def _join(n: int, pairs: Ints, links: Mined, largest: int) -> tuple[Ints, Mask]:
    """Each thing's group, taking pins and then the best supported first; and the links kept."""
    groups = DisjointSet(range(n))
    for a, b in pairs[np.lexsort((-links.support, ~links.pinned))].tolist():
        if groups.subset_size(a) + groups.subset_size(b) <= largest:
            groups.merge(a, b)
    _, labels = np.unique([groups[thing] for thing in range(n)], return_inverse=True)
    return labels, labels[pairs[:, 0]] == labels[pairs[:, 1]]


class _FreeSets(NamedTuple):
    regions: Ints  # those that have cannot-links
    starts: Ints  # into the sets, by region
    units: Ints  # those in these regions
    members: Floats  # (sets, those units)


def free_sets(regions: Ints, rivals: Ints) -> _FreeSets:
    """Each region's maximal sets of units with no cannot-link inside."""
    divided, apart = np.unique(regions[rivals]), {frozenset(pair) for pair in rivals.tolist()}
    units, found = np.flatnonzero(np.isin(regions, divided)), []
    for region in divided:
        inside = np.flatnonzero(regions == region).tolist()
        sets: list[set[int]] = []
        for size in range(len(inside), 0, -1):
            for chosen in combinations(inside, size):
                free = apart.isdisjoint(map(frozenset, combinations(chosen, 2)))
                if free and not any(larger.issuperset(chosen) for larger in sets):
                    sets.append(set(chosen))
        found.append([np.isin(units, list(chosen)) for chosen in sets])
    starts = starts_of(list(map(len, found)))
    members = np.array([row for rows in found for row in rows], np.float32)
    return _FreeSets(divided, starts, units, members.reshape(starts[-1], len(units)))


def _draw_sets(forest: _Forest, sets: _FreeSets, rng: np.random.Generator) -> None:
    """Each topic draws a set in each region, given its counts, by the Gumbel-max trick."""
    if not len(sets.regions):
        return
    whose = owners(sets.starts)
    prior = (sets.members @ forest.unit_priors[sets.units])[:, None].astype(np.float64)
    counts = sets.members @ forest.by_unit[sets.units]
    branch = (STRENGTH - 1) * prior + forest.region_priors[sets.regions[whose], None]
    scores = np.log(prior) + rng.gumbel(size=counts.shape)
    scores += gammaln(branch) - gammaln(branch + forest.by_region[sets.regions[whose]])
    scores += gammaln(STRENGTH * prior + counts) - gammaln(STRENGTH * prior)
    scores += gammaln(prior) - gammaln(prior + counts)
    drawn = scores == np.maximum.reduceat(scores, sets.starts[:-1])[whose]
    forest.favoured[sets.units] = sets.members.T @ drawn
    forest.set_priors[sets.regions] = np.add.reduceat(drawn * prior, sets.starts[:-1])
    forest.by_set[sets.regions] = np.add.reduceat(drawn * counts, sets.starts[:-1])


@borrowing
def _count_tokens(chain: GibbsState, forest: _Forest) -> None:
    for token, word in enumerate(chain.words):
        enter(chain, token, chain.topics[token])
        _count(forest, word, chain.topics[token], np.float32(1))


@borrowing
def _sweep(chain: GibbsState, forest: _Forest) -> None:
    for token, word in enumerate(chain.words):
        leave(chain, token)
        _count(forest, word, chain.topics[token], np.float32(-1))
        for k in range(0, len(forest.sizes), LANES):
            mix = load(chain.by_document, (chain.documents[token], k)) + load(chain.alpha, k)
            store(forest.weights, k, mix * _chances(forest, word, k))
        topic = draw(forest.weights, uniform(chain.state))
        enter(chain, token, topic)
        _count(forest, word, topic, np.float32(1))


@borrowing
def _all_chances(forest: _Forest, by_word: Floats) -> None:
    for word in range(len(by_word)):
        for k in range(0, len(forest.sizes), LANES):
            store(by_word, (word, k), _chances(forest, word, k))


@inlined
def _count(forest: _Forest, word: int, topic: int, sign: np.float32) -> None:
    unit = forest.units[word]
    forest.by_word[word, topic] += sign
    forest.by_unit[unit, topic] += sign
    forest.by_set[forest.regions[unit], topic] += sign * forest.favoured[unit, topic]
    forest.by_region[forest.regions[unit], topic] += sign
    forest.sizes[topic] += sign


@inlined
def _chances(forest: _Forest, word: int, k: int) -> Lanes:
    """The product along the word's path from the root, in sixteen topics."""
    unit = forest.units[word]
    region, unit_prior = forest.regions[unit], forest.unit_priors[unit]
    set_prior, favoured = load(forest.set_priors, (region, k)), load(forest.favoured, (unit, k))
    in_region = load(forest.by_region, (region, k)) + forest.region_priors[region]
    in_set, in_unit = load(forest.by_set, (region, k)), load(forest.by_unit, (unit, k))
    to_region = in_region / (load(forest.sizes, k) + BETA * len(forest.units))
    through_set = favoured * (STRENGTH * set_prior + in_set) / (set_prior + in_set) + (1 - favoured)
    to_unit = through_set * (in_unit + unit_prior) / (in_region + (STRENGTH - 1) * set_prior)
    to_word = (load(forest.by_word, (word, k)) + STRENGTH * BETA) / (
        in_unit + STRENGTH * unit_prior
    )
    return to_region * to_unit * to_word
