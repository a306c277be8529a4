"""The two ways to find a slice's topics: clustering with LDA held to it, and LDA as published."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.rows import summed
from topicloom.models.lda.estimator import fit_lda
from topicloom.models.news.stories import find_stories
from topicloom.models.news.types import NO_TOPIC

ALPHA, BETA = 0.1, 0.01
PUBLISHED_TOPICS = 50
LEAST_COUNT = 0.2  # of a word in a topic, to be kept


@dataclass(frozen=True)
class FoundTopics:
    word_counts: csr_array  # (topics, words)
    mixtures: Floats  # (articles, topics)
    main: Ints  # each article's topic, or NO_TOPIC
    anchored: bool


# Given the words, the article vectors, the number of topics if set, a seed and threads.
TopicModel = Callable[[Corpus, csr_array, int | None, int, int], FoundTopics]


def plain_lda(
    words: Corpus, vectors: csr_array, n_topics: int | None, seed: int, threads: int
) -> FoundTopics:
    n_topics = n_topics or min(PUBLISHED_TOPICS, words.n_documents // 5)
    topics = fit_lda(words, n_topics, alpha=ALPHA, beta=BETA, seed=seed, threads=threads)
    main = np.where(np.diff(words.token_starts) > 0, topics.doc_topic.argmax(axis=1), NO_TOPIC)
    return FoundTopics(_counts(topics.topic_word, topics.sizes), topics.doc_topic, main, False)


def story_lda(
    words: Corpus, vectors: csr_array, n_topics: int | None, seed: int, threads: int
) -> FoundTopics:
    """One topic for each story, with half of every article's weight held on its own story.

    Left free, LDA drifts from events to themes, and two articles in five change topic.
    """
    stories = find_stories(vectors, n_topics)
    n_stories, n_words = int(stories.max()) + 1, len(words.vocabulary)
    tagged = _tagged(words, stories, n_stories)
    start = summed(tagged.counts(), stories, n_stories).toarray() + np.float32(1e-3)
    start /= start.sum(axis=1, keepdims=True)
    topics = fit_lda(
        tagged, n_stories, alpha=ALPHA, beta=BETA, seed=seed, threads=threads, start=start
    )
    counts = _counts(topics.topic_word, topics.sizes)[:, :n_words]
    return FoundTopics(counts, topics.doc_topic, stories, True)


def _tagged(words: Corpus, stories: Ints, n_stories: int) -> Corpus:
    """Each article gains its story's own token, once for each of its words: a prior, as text."""
    starts = words.token_starts
    n_tags = np.diff(starts) * (stories != NO_TOPIC)
    tags = np.repeat(stories + len(words.vocabulary), n_tags)
    tokens = np.insert(words.tokens, np.repeat(starts[1:], n_tags), tags)
    vocabulary = (*words.vocabulary, *(f"\U0010ffff{i:06}" for i in range(n_stories)))
    shifted = starts + np.append(0, np.cumsum(n_tags))
    return Corpus(vocabulary, tokens, shifted, np.arange(len(starts)))


def _counts(topic_word: Floats, sizes: Floats) -> csr_array:
    totals = (sizes + BETA * topic_word.shape[1]).astype(np.float32)
    counts = topic_word * totals[:, None] - np.float32(BETA)
    counts[counts < LEAST_COUNT] = 0
    return csr_array(counts)
