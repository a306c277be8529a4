"""What the samplers share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, owners, starts_of
from topicloom.models.core.jit import inlined
from topicloom.models.core.links import Check
from topicloom.models.core.random import State, new_state, uniform
from topicloom.models.core.vectors import aligned_copy, aligned_zeros, padded
from topicloom.models.lifelong.task import DomainTopics, Task

ALPHA, BETA = 1.0, 0.1
MOST_SWEEPS, FEWEST_SWEEPS = 200, 60  # of a round; the published 2,000 score no better
DRAWS = 5_000_000  # in a round: a large domain settles in fewer sweeps


class GibbsState(NamedTuple):
    """Each token's topic. A word's tokens in one topic form a doubly linked list."""

    words: Ints
    documents: Ints
    lengths: Ints  # of each document
    topics: Ints
    by_document: Floats
    alpha: Floats  # 0 beyond the topics in use
    heads: Ints  # (words, topics): the list's first token, or -1
    following: Ints
    preceding: Ints
    state: State


class Runs(NamedTuple):
    """For each key, a run of (value, weight)."""

    starts: Ints
    values: Ints
    weights: Floats


def keyed_runs(n_keys: int, keys: Ints, values: Ints, weights: Floats | None = None) -> Runs:
    order = np.lexsort((values, keys))
    weights = np.ones(len(keys)) if weights is None else weights
    starts = starts_of(np.bincount(keys, minlength=n_keys))
    return Runs(starts, values[order].astype(np.int32), weights[order].astype(np.float32))


def partners_of(n_words: int, pairs: Ints) -> Runs:
    """Each word's partners, from (n, 2) pairs."""
    return keyed_runs(n_words, pairs.ravel(), pairs[:, ::-1].ravel())


def sweeps_for(task: Task) -> int:
    return min(max(DRAWS // len(task.sentences.tokens), FEWEST_SWEEPS), MOST_SWEEPS)


def new_chain(task: Task, topics: Ints | None = None) -> GibbsState:
    """Topics are drawn uniformly unless given. No token is counted yet."""
    text, width = task.sentences, padded(task.n_topics)
    if topics is None:
        topics = np.random.default_rng(task.seed).integers(task.n_topics, size=len(text.tokens))
    return GibbsState(
        text.tokens.astype(np.int32),
        owners(text.token_starts),
        np.diff(text.token_starts),
        topics.astype(np.int32),
        aligned_zeros(text.n_documents, width),
        aligned_copy(np.full(task.n_topics, ALPHA)),
        np.full((len(text.vocabulary), width), -1, np.int32),
        np.zeros(len(topics), np.int32),
        np.zeros(len(topics), np.int32),
        new_state(task.seed),
    )


def uncount(chain: GibbsState) -> None:
    chain.by_document[:], chain.heads[:] = 0, -1


def as_topics(
    task: Task, chain: GibbsState, weights: Floats, checks: Sequence[Check]
) -> DomainTopics:
    """From (words, padded topics) weights."""
    topic_word = np.ascontiguousarray(weights[:, : task.n_topics].T, np.float64)
    topic_word /= topic_word.sum(axis=1, keepdims=True)
    shares = np.bincount(chain.topics, minlength=task.n_topics) / len(chain.topics)
    return DomainTopics(task.sentences.vocabulary, topic_word, shares, checks)


@inlined
def enter(chain: GibbsState, token: int, topic: int) -> None:
    word = chain.words[token]
    first = chain.heads[word, topic]
    chain.topics[token], chain.following[token], chain.preceding[token] = topic, first, -1
    if first >= 0:
        chain.preceding[first] = token
    chain.heads[word, topic] = token
    chain.by_document[chain.documents[token], topic] += 1


@inlined
def leave(chain: GibbsState, token: int) -> None:
    topic, before, after = chain.topics[token], chain.preceding[token], chain.following[token]
    if before >= 0:
        chain.following[before] = after
    else:
        chain.heads[chain.words[token], topic] = after
    if after >= 0:
        chain.preceding[after] = before
    chain.by_document[chain.documents[token], topic] -= 1


@inlined
def pick_token(chain: GibbsState, word: int, topic: int, n_topics: int) -> int:
    """One of the word's tokens in the topic, in proportion to the topic's share of its sentence."""
    token, picked, seen = chain.heads[word, topic], -1, 0.0
    while token >= 0:
        document = chain.documents[token]
        share = chain.by_document[document, topic] + ALPHA
        share /= chain.lengths[document] + n_topics * ALPHA
        seen += share
        if uniform(chain.state) * seen < share:
            picked = token
        token = chain.following[token]
    return picked
