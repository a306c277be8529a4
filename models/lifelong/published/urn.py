"""The multi-generalised Pólya urn sampler. With no links it is LDA's collapsed Gibbs sampler."""

from typing import NamedTuple

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.jit import borrowing, inlined
from topicloom.models.core.random import uniform
from topicloom.models.core.vectors import LANES, aligned_zeros, draw, load, store
from topicloom.models.lifelong.published.gibbs import (
    BETA,
    GibbsState,
    Runs,
    enter,
    keyed_runs,
    leave,
    new_chain,
    partners_of,
    pick_token,
    sweeps_for,
    uncount,
)
from topicloom.models.lifelong.task import Task

NO_PAIRS = np.zeros((0, 2), np.int64)


class Urn(NamedTuple):
    """A token fills a slot, and promotes that slot's words in its topic.

    With senses, the slot is the place in `senses` of a partner drawn for the token. Without, it is
    word * topics + topic. The last slot promotes nothing.
    """

    senses: Runs
    promoted: Runs
    rivals: Runs  # by cannot-links


class _Counts(NamedTuple):
    by_word: Floats  # with promotions and beta
    sizes: Floats
    slots: Ints  # each token's
    weights: Floats  # scratch


def new_urn(
    task: Task, promoted: Runs | None = None, senses: Runs | None = None, rivals: Ints = NO_PAIRS
) -> Urn:
    n_words, nothing = len(task.sentences.vocabulary), NO_PAIRS[:, 0]
    return Urn(
        senses or partners_of(n_words, NO_PAIRS),
        promoted or keyed_runs(1, nothing, nothing),
        partners_of(n_words, rivals),
    )


def sample(task: Task, chain: GibbsState, urn: Urn, sweeps: int) -> Floats:
    """Count the chain's tokens afresh, then sweep. The (words, padded topics) probabilities."""
    n_words, width = chain.heads.shape
    counts = _Counts(
        aligned_zeros(n_words, width),
        aligned_zeros(width),
        np.zeros(len(chain.words), np.int64),
        aligned_zeros(width),
    )
    counts.by_word[:], counts.sizes[:] = BETA, BETA * n_words
    uncount(chain)
    _sweeps(chain, urn, counts, task.n_topics, sweeps)
    return np.asarray(counts.by_word / counts.by_word.sum(axis=0))


def lda_start(task: Task) -> tuple[GibbsState, Floats]:
    """The round of plain LDA that the published models begin with."""
    chain = new_chain(task)
    return chain, sample(task, chain, new_urn(task), sweeps_for(task))


@borrowing
def _sweeps(chain: GibbsState, urn: Urn, counts: _Counts, n_topics: int, sweeps: int) -> None:
    for token in range(len(chain.words)):
        _add(chain, urn, counts, n_topics, token, chain.topics[token])
    for _ in range(sweeps):
        for token in range(len(chain.words)):
            word = chain.words[token]
            _remove(chain, urn, counts, token)
            _weigh(chain, counts, token)
            topic = draw(counts.weights, uniform(chain.state))
            _add(chain, urn, counts, n_topics, token, topic)
            for place in range(urn.rivals.starts[word], urn.rivals.starts[word + 1]):
                if chain.heads[urn.rivals.values[place], topic] >= 0:
                    _transfer(chain, urn, counts, n_topics, urn.rivals.values[place], topic)


@inlined
def _weigh(chain: GibbsState, counts: _Counts, token: int) -> None:
    word, document = chain.words[token], chain.documents[token]
    for k in range(0, len(counts.sizes), LANES):
        mix = load(chain.by_document, (document, k)) + load(chain.alpha, k)
        store(counts.weights, k, mix * load(counts.by_word, (word, k)) / load(counts.sizes, k))


@inlined
def _add(
    chain: GibbsState, urn: Urn, counts: _Counts, n_topics: int, token: int, topic: int
) -> None:
    word, slot = chain.words[token], len(urn.promoted.starts) - 2
    if slot and not len(urn.senses.values):
        slot = word * n_topics + topic
    first, last, remaining = urn.senses.starts[word], urn.senses.starts[word + 1], np.float32(0)
    for place in range(first, last):
        remaining += counts.by_word[urn.senses.values[place], topic]
    if last > first:
        remaining *= uniform(chain.state)
    for place in range(first, last):
        slot = place if remaining >= 0 else slot
        remaining -= counts.by_word[urn.senses.values[place], topic]
    counts.slots[token] = slot
    enter(chain, token, topic)
    _count(urn, counts, word, topic, slot, np.float32(1))


@inlined
def _remove(chain: GibbsState, urn: Urn, counts: _Counts, token: int) -> None:
    leave(chain, token)
    word, topic = chain.words[token], chain.topics[token]
    _count(urn, counts, word, topic, counts.slots[token], np.float32(-1))


@inlined
def _count(urn: Urn, counts: _Counts, word: int, topic: int, slot: int, sign: np.float32) -> None:
    added = sign
    counts.by_word[word, topic] += sign
    for place in range(urn.promoted.starts[slot], urn.promoted.starts[slot + 1]):
        counts.by_word[urn.promoted.values[place], topic] += sign * urn.promoted.weights[place]
        added += sign * urn.promoted.weights[place]
    counts.sizes[topic] += added


@borrowing
def _transfer(
    chain: GibbsState, urn: Urn, counts: _Counts, n_topics: int, word: int, topic: int
) -> None:
    """Move one of the word's tokens to a topic where the word is likelier, if there is one."""
    here, likelier = counts.by_word[word, topic] / counts.sizes[topic], False
    for other in range(n_topics):
        likelier |= counts.by_word[word, other] / counts.sizes[other] > here
    if not likelier:
        return
    token = pick_token(chain, word, topic, n_topics)
    _remove(chain, urn, counts, token)
    _weigh(chain, counts, token)
    for other in range(n_topics):
        if other == topic or counts.by_word[word, other] / counts.sizes[other] <= here:
            counts.weights[other] = 0
    _add(chain, urn, counts, n_topics, token, draw(counts.weights, uniform(chain.state)))
