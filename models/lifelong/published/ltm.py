"""LTM: each topic takes links from the earlier topics near it (Chen and Liu, ICML 2014)."""

from dataclasses import replace

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.lifelong import LEADING
from topicloom.models.lifelong.published.gibbs import as_topics, keyed_runs, sweeps_for
from topicloom.models.lifelong.published.mining import MIN_SUPPORT, EarlierTopics, Mined
from topicloom.models.lifelong.published.urn import lda_start, new_urn, sample
from topicloom.models.lifelong.task import DomainTopics, Task
from topicloom.models.topics.result import top_indices

PROMOTION = 0.3
NEAR, ABSENT = 7.0, 1e-6  # the greatest divergence, and the chance of a word that a topic lacks
SUPPORT_SHARE = 0.4
REFRESHES = 10


def ltm(task: Task) -> DomainTopics:
    knowledge, n_words = EarlierTopics(task), len(task.sentences.vocabulary)
    chain, by_word = lda_start(task)
    summed = np.zeros(by_word.shape)
    for _ in range(REFRESHES):
        links = _links_by_topic(knowledge, by_word.T[: task.n_topics])
        pairs = knowledge.words[np.concatenate([must.pairs for must in links])]
        topics = np.repeat(np.arange(task.n_topics), [len(must.pairs) for must in links])
        amounts = np.concatenate([knowledge.promotions(must, PROMOTION) for must in links])
        slots = (pairs * task.n_topics + topics[:, None]).ravel()
        promoted = keyed_runs(
            n_words * task.n_topics + 1, slots, pairs[:, ::-1].ravel(), amounts.repeat(2)
        )
        by_word = sample(task, chain, new_urn(task, promoted), 2 * sweeps_for(task) // REFRESHES)
        summed += by_word
    support = np.zeros(knowledge.own.together.shape, np.int64)
    for must in links:
        support[*must.pairs.T] += must.support
    vetoed = [check for must in links for check in must.vetoed]
    used = replace(knowledge.ruled("must", support > 0, support), vetoed=vetoed)
    checks = knowledge.checks("must", used, knowledge.promotions(used, PROMOTION))
    return as_topics(task, chain, summed, checks)


def _links_by_topic(knowledge: EarlierTopics, topic_word: Floats) -> list[Mined]:
    nearest, links = _nearest_topics(knowledge, topic_word), []
    for topic in range(len(topic_word)):
        cluster = knowledge.transactions[nearest == topic]
        support = cluster.T @ cluster
        frequent = support >= max(MIN_SUPPORT, SUPPORT_SHARE * len(cluster))
        links.append(knowledge.ruled("must", frequent, support))
    return links


def _nearest_topics(knowledge: EarlierTopics, topic_word: Floats) -> Ints:
    """Each earlier topic's nearest current one by symmetric KL divergence, or -1 if all are far."""
    leading = top_indices(topic_word, LEADING)
    words = np.union1d(knowledge.words, leading)
    current = np.zeros(topic_word.shape)
    np.put_along_axis(current, leading, np.take_along_axis(topic_word, leading, 1), 1)
    earlier = np.zeros((len(knowledge.weights), len(words)))
    earlier[:, np.searchsorted(words, knowledge.words)] = knowledge.weights
    p, q = (
        np.maximum(side / np.maximum(side.sum(axis=1, keepdims=True), ABSENT), ABSENT)
        for side in (current[:, words], earlier)
    )
    log_p, log_q = np.log(p), np.log(q)
    twice = (p * log_p).sum(axis=1) + (q * log_q).sum(axis=1)[:, None] - q @ log_p.T - log_q @ p.T
    # One that shares no word with this domain would pass, and only raise the bar for the others.
    near = (twice.min(axis=1) <= 2 * NEAR) & earlier.any(axis=1)
    return np.where(near, twice.argmin(axis=1), -1)
