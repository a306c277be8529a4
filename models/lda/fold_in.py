"""The topic proportions of new documents, with the topics held fixed."""

import numpy as np

from topicloom.errors import UsageError
from topicloom.models.core.arrays import Floats, Ints, starts_of
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.jit import kernel
from topicloom.models.core.vectors import (
    LANES,
    aligned_copy,
    aligned_zeros,
    load,
    splat,
    store,
    total,
)

MOST_STEPS = 50
SETTLED = 1e-4  # the length of a step in the proportions
TINY = np.float32(1e-30)


def fold_in(corpus: Corpus, topic_word: Floats, alpha: float = 0.1) -> Floats:
    """(documents, topics) proportions. The corpus is over the topics' vocabulary (`Corpus.onto`).

    A document's row depends on that document alone; an empty one's is uniform.
    """
    n_topics, n_words = topic_word.shape
    if n_words != len(corpus.vocabulary):
        raise UsageError(f"the topics have {n_words} words and the corpus {len(corpus.vocabulary)}")
    counts, prior = corpus.counts(), aligned_copy(np.full(n_topics, alpha))
    mixes = aligned_zeros(corpus.n_documents, len(prior))
    used = corpus.word_counts() > 0  # a few documents need a small part of a large table
    pairs = counts.indptr.astype(np.int64), starts_of(used)[counts.indices], counts.data
    _fit_mixes(*pairs, aligned_copy(topic_word.T[used]), prior, mixes, aligned_zeros(len(prior)))
    proportions: Floats = mixes[:, :n_topics] / mixes.sum(axis=1, keepdims=True)
    return proportions


@kernel
def _fit_mixes(
    starts: Ints,
    words: Ints,
    counts: Floats,
    by_word: Floats,
    prior: Floats,
    mixes: Floats,
    gradient: Floats,
) -> None:
    width = len(prior)
    for document in range(len(mixes)):
        for k in range(0, width, LANES):
            store(mixes, (document, k), load(prior, k))
        for _ in range(MOST_STEPS):
            for pair in range(starts[document], starts[document + 1]):
                word, chance = words[pair], splat(0)
                for k in range(0, width, LANES):
                    chance += load(by_word, (word, k)) * load(mixes, (document, k))
                scale = counts[pair] / (total(chance) + TINY)
                for k in range(0, width, LANES):
                    store(gradient, k, load(gradient, k) + load(by_word, (word, k)) * scale)
            moved, mass = splat(0), splat(0)
            for k in range(0, width, LANES):
                old = load(mixes, (document, k))
                new = load(prior, k) + old * load(gradient, k)
                moved += (new - old) * (new - old)
                mass += new
                store(mixes, (document, k), new)
                store(gradient, k, splat(0))
            if np.sqrt(total(moved)) < SETTLED * total(mass):
                break
