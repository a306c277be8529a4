"""GK-LDA (Chen et al., CIKM 2013) and a reconstruction of MC-LDA (Chen et al., EMNLP 2013).

A token draws a topic together with one of its word's sets. The sets are mined must-links.
"""

from typing import NamedTuple

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, starts_of
from topicloom.models.core.jit import borrowing, inlined
from topicloom.models.core.random import below, uniform
from topicloom.models.core.vectors import LANES, aligned_zeros, draw, load, store
from topicloom.models.lifelong.published.gibbs import (
    ALPHA,
    BETA,
    GibbsState,
    Runs,
    as_topics,
    enter,
    leave,
    new_chain,
    partners_of,
    pick_token,
    sweeps_for,
    uncount,
)
from topicloom.models.lifelong.published.mining import EarlierTopics
from topicloom.models.lifelong.published.urn import NO_PAIRS, lda_start
from topicloom.models.lifelong.task import DomainTopics, Task

CORRELATED = 0.07
PAIR_PRIOR = 2000 * np.exp(-2)
MC_PROMOTION = 0.2
SAMPLES = 10


class _Sets(NamedTuple):
    """A seat is one word's place in one set. Each word's seats are consecutive."""

    starts: Ints  # into the seats, by word
    sets: Ints
    partners: Ints  # the set's other seat; in a set of one, the seat itself
    promotions: Floats  # of that other seat
    priors: Floats  # gamma
    by_seat: Floats  # (seats, topics), with gamma
    by_set: Floats  # (sets, topics)
    sizes: Floats  # with beta for each set
    seats: Ints  # each token's
    weights: Floats  # scratch


def gk_lda(task: Task) -> DomainTopics:
    knowledge = EarlierTopics(task)
    must, (chain, by_word) = knowledge.must_links(), lda_start(task)
    pairs, by_word = knowledge.words[must.pairs], by_word[:, : task.n_topics]
    both = by_word[pairs]
    peak = both.max(axis=1).argmax(axis=1)  # the topic where the likelier word is likeliest
    at_peak = np.take_along_axis(both, peak[:, None, None], 2)[:, :, 0]
    correlations = np.maximum(at_peak.min(axis=1) / at_peak.max(axis=1), must.pinned)
    sets = _seated(chain, pairs, correlations, pairs[correlations >= CORRELATED])
    checks = [
        check._replace(accepted=check.score >= CORRELATED)
        for check in knowledge.checks("must", must, correlations)
    ]
    return as_topics(task, chain, _averaged(task, chain, sets, NO_PAIRS), checks)


def mc_lda(task: Task) -> DomainTopics:
    """It starts with four fifths of the topics, and cannot-links open the rest."""
    knowledge = EarlierTopics(task)
    must, (_, by_word) = knowledge.must_links(), lda_start(task)
    cannot = knowledge.cannot_links(by_word.T[: task.n_topics])
    n_open = task.n_topics - task.n_topics // 5 if len(cannot.pairs) else task.n_topics
    drawn = np.random.default_rng(task.seed).integers(n_open, size=len(task.sentences.tokens))
    chain, pairs = new_chain(task, drawn), knowledge.words[must.pairs]
    chain.alpha[n_open:] = 0
    sets = _seated(chain, pairs, np.full(len(pairs), MC_PROMOTION), pairs)
    by_word = _averaged(task, chain, sets, knowledge.words[cannot.pairs])
    checks = knowledge.checks("must", must) + knowledge.checks("cannot", cannot)
    return as_topics(task, chain, by_word, checks)


def _seated(chain: GibbsState, pairs: Ints, promotions: Floats, sound: Ints) -> _Sets:
    """A word that is in no sound pair gets a set of its own."""
    n_words, width = chain.heads.shape
    alone = np.setdiff1d(np.arange(n_words), sound)
    words, n_paired = np.concatenate([pairs.ravel(), alone]), pairs.size
    order = np.argsort(words, kind="stable")
    paired, starts = order < n_paired, starts_of(np.bincount(words))
    n_sets = len(pairs) + len(alone)
    return _Sets(
        starts,
        np.where(paired, order // 2, order - len(pairs)),
        np.argsort(order)[np.where(paired, order ^ 1, order)],
        np.append(promotions.repeat(2), np.zeros(len(alone)))[order].astype(np.float32),
        np.where(paired, PAIR_PRIOR, 1).astype(np.float32),
        aligned_zeros(len(words), width),
        aligned_zeros(n_sets, width),
        aligned_zeros(width),
        np.zeros(len(chain.words), np.int64),
        aligned_zeros(int(np.diff(starts).max()) * width),
    )


def _averaged(task: Task, chain: GibbsState, sets: _Sets, rivals: Ints) -> Floats:
    """Sweep for a round, then average each of the two factors over a second."""
    sets.by_seat[:], sets.sizes[:] = sets.priors[:, None], BETA * len(sets.by_set)
    uncount(chain)
    _seat_tokens(chain, sets)
    apart, sweeps = partners_of(len(chain.heads), rivals), sweeps_for(task)
    _sweeps(chain, sets, apart, task.n_topics, sweeps)
    chain.alpha[: task.n_topics] = ALPHA
    set_chances, seat_chances = np.zeros(sets.by_set.shape), np.zeros(sets.by_seat.shape)
    alone = (sets.partners == np.arange(len(sets.sets)))[:, None]
    for _ in range(SAMPLES):
        _sweeps(chain, sets, apart, task.n_topics, sweeps // SAMPLES)
        set_chances += (sets.by_set + BETA) / sets.sizes
        seat_chances += sets.by_seat / (sets.by_seat + ~alone * sets.by_seat[sets.partners])
    return np.add.reduceat(set_chances[sets.sets] * seat_chances, sets.starts[:-1])


@borrowing
def _seat_tokens(chain: GibbsState, sets: _Sets) -> None:
    for token, word in enumerate(chain.words):
        seat = sets.starts[word] + below(chain.state, sets.starts[word + 1] - sets.starts[word])
        _add(chain, sets, token, chain.topics[token], seat)


@borrowing
def _sweeps(chain: GibbsState, sets: _Sets, rivals: Runs, n_topics: int, sweeps: int) -> None:
    width = len(sets.sizes)
    for _ in range(sweeps):
        for token, word in enumerate(chain.words):
            _remove(chain, sets, token)
            first, n_seats = sets.starts[word], sets.starts[word + 1] - sets.starts[word]
            for place in range(n_seats):
                _weigh(chain, sets, token, first + place, place * width)
            drawn = draw(sets.weights[: n_seats * width], uniform(chain.state))
            topic = drawn % width
            _add(chain, sets, token, topic, first + drawn // width)
            for place in range(rivals.starts[word], rivals.starts[word + 1]):
                if chain.heads[rivals.values[place], topic] >= 0:
                    _transfer(chain, sets, n_topics, rivals.values[place], topic)


@inlined
def _weigh(chain: GibbsState, sets: _Sets, token: int, seat: int, offset: int) -> None:
    members = 1 if sets.partners[seat] == seat else 2
    for k in range(0, len(sets.sizes), LANES):
        in_set = load(sets.by_set, (sets.sets[seat], k))
        mix = load(chain.by_document, (chain.documents[token], k)) + load(chain.alpha, k)
        above = mix * (in_set + BETA) * load(sets.by_seat, (seat, k))
        beneath = load(sets.sizes, k) * (in_set + members * sets.priors[seat])
        store(sets.weights, offset + k, above / beneath)


@inlined
def _add(chain: GibbsState, sets: _Sets, token: int, topic: int, seat: int) -> None:
    sets.seats[token] = seat
    enter(chain, token, topic)
    _count(sets, seat, topic, np.float32(1))


@inlined
def _remove(chain: GibbsState, sets: _Sets, token: int) -> None:
    leave(chain, token)
    _count(sets, sets.seats[token], chain.topics[token], np.float32(-1))


@inlined
def _count(sets: _Sets, seat: int, topic: int, sign: np.float32) -> None:
    promotion = sign * sets.promotions[seat]
    sets.by_seat[seat, topic] += sign
    sets.by_seat[sets.partners[seat], topic] += promotion
    sets.by_set[sets.sets[seat], topic] += sign + promotion
    sets.sizes[topic] += sign + promotion


@borrowing
def _transfer(chain: GibbsState, sets: _Sets, n_topics: int, word: int, topic: int) -> None:
    """Move one of the word's tokens to where its set is likelier; failing that, open a topic."""
    token = pick_token(chain, word, topic, n_topics)
    seat = sets.seats[token]
    in_set = sets.by_set[sets.sets[seat]]
    here, target = (in_set[topic] + BETA) / sets.sizes[topic], topic
    _remove(chain, sets, token)
    _weigh(chain, sets, token, seat, 0)
    likelier = False
    for other in range(n_topics):
        if other == topic or (in_set[other] + BETA) / sets.sizes[other] <= here:
            sets.weights[other] = 0
        likelier |= sets.weights[other] > 0
        target = other if target == topic and not chain.alpha[other] else target
    if likelier:
        target = draw(sets.weights[: len(sets.sizes)], uniform(chain.state))
    chain.alpha[target] = ALPHA
    _add(chain, sets, token, target, seat)
