"""AMC: topics with automatically mined must-links and cannot-links (Chen and Liu, KDD 2014)."""

import numpy as np

from topicloom.models.core.arrays import Floats
from topicloom.models.lifelong.published.gibbs import (
    Runs,
    as_topics,
    keyed_runs,
    partners_of,
    sweeps_for,
)
from topicloom.models.lifelong.published.mining import EarlierTopics, Mined
from topicloom.models.lifelong.published.urn import NO_PAIRS, lda_start, new_urn, sample
from topicloom.models.lifelong.task import DomainTopics, Task

PROMOTION = 0.5
SAME_SENSE = 0.17  # of two links' earlier topics, the share that they must have in common
ROUNDS = 4


def amc(task: Task) -> DomainTopics:
    return _fit(task, with_cannot_links=True)


def amc_m(task: Task) -> DomainTopics:
    """With must-links only."""
    return _fit(task, with_cannot_links=False)


def _fit(task: Task, *, with_cannot_links: bool) -> DomainTopics:
    knowledge = EarlierTopics(task)
    must = knowledge.must_links()
    promotions = knowledge.promotions(must, PROMOTION)
    senses, promoted = sense_graph(knowledge, must, promotions)
    (chain, by_word), cannot = lda_start(task), None
    for number in range(ROUNDS):
        if number and with_cannot_links:
            cannot = knowledge.cannot_links(by_word.T[: task.n_topics], cannot)
        rivals = knowledge.words[cannot.pairs] if cannot else NO_PAIRS
        by_word = sample(task, chain, new_urn(task, promoted, senses, rivals), sweeps_for(task))
    checks = knowledge.checks("must", must, promotions)
    checks += knowledge.checks("cannot", cannot) if cannot else []
    return as_topics(task, chain, by_word, checks)


def sense_graph(knowledge: EarlierTopics, must: Mined, promotions: Floats) -> tuple[Runs, Runs]:
    """Each word's partners; and for each of those, the partners in the same sense, to promote."""
    n_words = len(knowledge.words)
    weights = np.zeros((n_words, n_words))
    weights[*must.pairs.T] = weights[*must.pairs.T[::-1]] = promotions
    starts, partners, _ = partners_of(n_words, must.pairs)
    edges = [np.zeros((3, 0))]
    for word in np.flatnonzero(np.diff(starts)):
        linked = partners[starts[word] : starts[word + 1]]
        topics = knowledge.transactions[knowledge.transactions[:, word] > 0][:, linked]
        shared = topics.T @ topics
        adjacent = shared > SAME_SENSE * np.maximum.outer(shared.diagonal(), shared.diagonal())
        np.fill_diagonal(adjacent, True)
        drawn, other = np.nonzero(adjacent & (weights[word, linked] > 0))
        edges.append(np.array([starts[word] + drawn, linked[other], weights[word, linked[other]]]))
    slots, words, amounts = np.hstack(edges)
    return (
        partners_of(len(knowledge.task.sentences.vocabulary), knowledge.words[must.pairs]),
        keyed_runs(
            len(partners) + 1, slots.astype(int), knowledge.words[words.astype(int)], amounts
        ),
    )
