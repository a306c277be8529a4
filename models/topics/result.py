"""What a topic model finds."""

from dataclasses import dataclass

import numpy as np

from topicloom.models.core.arrays import Floats, Ints


@dataclass(frozen=True)
class Topics:
    vocabulary: tuple[str, ...]
    topic_word: Floats  # (topics, words); rows sum to 1
    doc_topic: Floats  # (documents, topics); rows sum to 1, and an empty document's is uniform
    sizes: Floats  # (topics,): the tokens that each accounts for
    passes: int  # over the corpus, until the fit stopped

    def top_words(self, n: int = 10) -> list[list[str]]:
        """Each topic's likeliest words, best first."""
        return [[self.vocabulary[i] for i in row] for row in top_indices(self.topic_word, n)]


def top_indices(weights: Floats, n: int) -> Ints:
    """The columns of each row's n largest weights, largest first; ties go to the earlier."""
    n = min(n, weights.shape[1])
    tops = np.empty((len(weights), n), np.int64)
    for top, row in zip(tops, weights if n else (), strict=False):
        candidates = np.flatnonzero(row >= np.partition(row, -n)[-n])
        top[:] = candidates[np.argsort(-row[candidates], kind="stable")[:n]]
    return tops
