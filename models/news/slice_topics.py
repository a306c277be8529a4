"""The two ways to find a slice's topics: clustering with LDA held to it, and LDA as published."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, vstack

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.rows import sparse, summed
from topicloom.models.lda.cvb0 import Update
from topicloom.models.lda.estimator import count_under, fit_lda
from topicloom.models.lda.fold_in import fold_in
from topicloom.models.news.params import STORIES
from topicloom.models.news.stories import find_stories
from topicloom.models.news.types import NO_TOPIC, FoundTopics, SliceModel, SliceText

ALPHA, BETA = 0.1, 0.01
PUBLISHED_TOPICS = 50
LEAST_COUNT = 0.2  # of a word in a topic, to be kept


# Given the text, the number of topics if set, a seed and threads.
TopicModel = Callable[[SliceText, int | None, int, int], FoundTopics]


def plain_lda(text: SliceText, n_topics: int | None, seed: int, threads: int) -> FoundTopics:
    words = text.words
    n_topics = n_topics or min(PUBLISHED_TOPICS, words.n_documents // 5)
    topics = fit_lda(words, n_topics, alpha=ALPHA, beta=BETA, seed=seed, threads=threads)
    totals = (topics.sizes + BETA * len(words.vocabulary)).astype(np.float32)
    counts = topics.topic_word * totals[:, None] - np.float32(BETA)
    return FoundTopics(_sparse(counts), *_free_mixtures(words, topics.doc_topic))


def story_lda(text: SliceText, n_topics: int | None, seed: int, threads: int) -> FoundTopics:
    """One topic for each story, with a part of every article's weight held on its own story.

    Left free, LDA drifts from events to themes, and two articles in five change topic.
    """
    stories = find_stories(text.vectors, text.episodes, n_topics)
    own = summed(text.words.counts(), stories, int(stories.max()) + 1)
    n_shared = min(int((np.bincount(stories + 1)[1:] > 1).sum()), STORIES.most_in_lda)
    inside = text.words.select(np.flatnonzero((stories != NO_TOPIC) & (stories < n_shared)))
    if len(inside.tokens):
        prior = own[:n_shared].T.toarray() * np.float32(STORIES.held / (1 - STORIES.held))
        counts = count_under(inside, prior, Update(ALPHA, BETA), STORIES.passes).T
        own = vstack([_sparse(counts * np.float32(1 - STORIES.held)), own[n_shared:]], format="csr")
    return FoundTopics(own, _held_mixtures(text.words, own, n_shared, stories), stories, n_shared)


def mixtures_in(model: SliceModel, words: Corpus, nearest: Ints) -> tuple[csr_array, Ints]:
    """The shares and main topics of articles that came after the fit, given their nearest."""
    counts = model.word_counts.rows
    if model.n_shared is None:
        return _free_mixtures(words, fold_in(words, smoothed(counts.toarray()), ALPHA))
    return _held_mixtures(words, counts, model.n_shared, nearest), nearest


def _held_mixtures(words: Corpus, word_counts: csr_array, n_shared: int, main: Ints) -> csr_array:
    """(articles, topics): LDA's shares, with a part held on each article's main topic."""
    mixed = np.flatnonzero((main < n_shared) & (np.diff(words.token_starts) > 0) & (n_shared > 0))
    shares = np.zeros((words.n_documents, word_counts.shape[0]), np.float32)
    if len(mixed):
        topics = smoothed(word_counts[:n_shared].toarray())
        shares[mixed, :n_shared] = fold_in(words.select(mixed), topics, ALPHA)
    placed = np.flatnonzero(main != NO_TOPIC)
    shares[placed] *= 1 - STORIES.held
    shares[placed, main[placed]] += 1 - shares[placed].sum(axis=1)
    return sparse(shares, shares != 0)


def _free_mixtures(words: Corpus, shares: Floats) -> tuple[csr_array, Ints]:
    """The shares and the largest of them, but none for an article with no words."""
    worded = np.diff(words.token_starts) > 0
    return csr_array(shares * worded[:, None]), np.where(worded, shares.argmax(axis=1), NO_TOPIC)


def smoothed(word_counts: Floats) -> Floats:
    """Topics as distributions, from their counts."""
    weights = word_counts + np.float32(BETA)
    topic_word: Floats = weights / weights.sum(axis=1, keepdims=True)
    return topic_word


def _sparse(counts: Floats) -> csr_array:
    return sparse(counts, counts >= LEAST_COUNT)
