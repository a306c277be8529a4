"""How good topics are: on unseen text, and to a reader."""

from collections.abc import Callable, Sequence

import numpy as np

from topicloom.models.core.arrays import Floats, owners
from topicloom.models.core.corpus import Corpus
from topicloom.models.lda.fold_in import fold_in

WordLists = Sequence[Sequence[str]]

_BLOCK = 8192  # tokens scored at once


def perplexity(topic_word: Floats, corpus: Corpus, alpha: float = 0.1) -> float | None:
    """By document completion: proportions are fitted on even tokens, and odd ones are scored.

    The corpus is over the topics' vocabulary (`Corpus.onto`). None if it has no token to score.
    """
    starts = corpus.token_starts
    documents = owners(starts)
    odd = (np.arange(len(documents)) - starts[documents]) % 2 == 1
    if not odd.any():
        return None
    mixes = fold_in(corpus.keep_tokens(~odd), topic_word, alpha)
    scored, by_word, log_chance = np.flatnonzero(odd), np.ascontiguousarray(topic_word.T), 0.0
    for block in np.split(scored, range(_BLOCK, len(scored), _BLOCK)):
        chances = np.einsum("tk,tk->t", mixes[documents[block]], by_word[corpus.tokens[block]])
        log_chance += np.log(np.maximum(chances, np.finfo(np.float32).tiny)).sum(dtype=np.float64)
    return float(np.exp(-log_chance / len(scored)))


def npmi(topics: WordLists, corpus: Corpus) -> Floats:
    """Each topic's mean normalised PMI over its word pairs, by the documents that hold both.

    A pair never seen together, or with a word that the corpus lacks, scores -1.
    """

    def score(both: Floats, first: Floats, second: Floats) -> Floats:
        n = corpus.n_documents
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = np.log(both * n / (first * second)) / np.log(n / both)
        return np.select([both == 0, both == n], [-1.0, 1.0], scores)

    return np.array([pairs.mean() if len(pairs) else 0 for pairs in _pairs(topics, corpus, score)])


def umass(topics: WordLists, corpus: Corpus) -> Floats:
    """Each topic's coherence as Mimno et al. (2011) sum it; words are given best first.

    A word that the corpus lacks counts as seen in every document, and never with another.
    """

    def score(both: Floats, first: Floats, _second: Floats) -> Floats:
        return np.log((both + 1) / np.where(first > 0, first, max(corpus.n_documents, 1)))

    return np.array([pairs.sum() for pairs in _pairs(topics, corpus, score)])


def diversity(topics: WordLists) -> float:
    """The share of the listed words that are distinct."""
    words = [word for topic in topics for word in topic]
    return len(set(words)) / max(len(words), 1)


def _pairs(
    topics: WordLists, corpus: Corpus, score: Callable[[Floats, Floats, Floats], Floats]
) -> list[Floats]:
    """For each topic, its pairs' scores from the documents with both words, and with each."""
    index = {word: i for i, word in enumerate({word: 0 for topic in topics for word in topic})}
    text = corpus.onto(list(index))
    blocks, places = np.divmod(owners(text.token_starts), 64)
    held_by = np.zeros((len(index), corpus.n_documents // 64 + 1), np.uint64)  # a bit a document
    np.bitwise_or.at(held_by, (text.tokens, blocks), np.uint64(1) << places.astype(np.uint64))
    sizes = np.array([len(topic) for topic in topics], int)
    scores: dict[int, Floats] = {}
    for size in np.unique(sizes).tolist():
        alike, (first, second) = np.flatnonzero(sizes == size), np.triu_indices(size, 1)
        for block in np.array_split(alike, 1 + len(alike) * size**2 * held_by.shape[1] // 2**22):
            words = np.array([[index[word] for word in topics[i]] for i in block], int)
            rows = held_by[words.reshape(len(block), size)]
            both = np.bitwise_count(rows[:, :, None] & rows[:, None]).sum(axis=3, dtype=np.float64)
            pairs = score(both[:, first, second], both[:, first, first], both[:, second, second])
            scores.update(zip(block.tolist(), pairs, strict=True))
    return [scores[i] for i in range(len(topics))]
