"""How good topics are: on unseen text, and to a reader."""

from collections.abc import Iterator, Sequence
from itertools import chain, count

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, owners, starts_of
from topicloom.models.core.corpus import Corpus

WordLists = Sequence[Sequence[str]]

_BLOCK = 8192  # tokens scored at once


def perplexity(topic_word: Floats, corpus: Corpus, alpha: float = 0.1) -> float | None:
    """By document completion: proportions are fitted on even tokens, and odd ones are scored.

    The corpus is over the topics' vocabulary (`Corpus.onto`). None if it has no token to score.
    """
    from topicloom.models.lda.fold_in import fold_in  # it loads numba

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
    return numbered_npmi(*_numbered(topics, corpus))


def numbered_npmi(words: Ints, starts: Ints, corpus: Corpus) -> Floats:
    """The same, given the topics' words end to end, by number, and each topic's offset."""
    means, n = np.zeros(len(starts) - 1), corpus.n_documents
    for topics, both, first, second in _pairs(words, starts, corpus):
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = np.log(both * n / (first * second)) / np.log(n / both)
        means[topics] = np.select([both == 0, both == n], [-1.0, 1.0], scores).mean(axis=1)
    return means


def umass(topics: WordLists, corpus: Corpus) -> Floats:
    """Each topic's coherence as Mimno et al. (2011) sum it; words are given best first.

    A word that the corpus lacks counts as seen in every document, and never with another.
    """
    sums = np.zeros(len(topics))
    for alike, both, first, _ in _pairs(*_numbered(topics, corpus)):
        holders = np.where(first > 0, first, max(corpus.n_documents, 1))
        sums[alike] = np.log((both + 1) / holders).sum(axis=1)
    return sums


def diversity(topics: WordLists) -> float:
    """The share of the listed words that are distinct."""
    words = [word for topic in topics for word in topic]
    return len(set(words)) / max(len(words), 1)


def _numbered(topics: WordLists, corpus: Corpus) -> tuple[Ints, Ints, Corpus]:
    words = list(chain.from_iterable(topics))
    index = dict(zip(dict.fromkeys(words), count()))
    numbers = np.fromiter(map(index.__getitem__, words), np.int64)
    return numbers, starts_of(list(map(len, topics))), corpus.onto(list(index))


def _pairs(
    words: Ints, starts: Ints, text: Corpus
) -> Iterator[tuple[Ints, Floats, Floats, Floats]]:
    """Topics of one size, and for each of their pairs the documents with both words, and each."""
    blocks, places = np.divmod(owners(text.token_starts), 64)
    n_blocks = text.n_documents // 64 + 1
    held_by = np.zeros((n_blocks, len(text.vocabulary)), np.uint64)  # a bit for each document
    bits = np.uint64(1) << places.astype(np.uint64)
    cells = blocks.astype(np.int64) * len(text.vocabulary) + text.tokens
    np.bitwise_or.at(held_by.ravel(), cells, bits)
    holders, sizes = np.bitwise_count(held_by).sum(axis=0, dtype=float), np.diff(starts)
    for size in set(sizes.tolist()) - {0, 1}:
        alike, pairs = np.flatnonzero(sizes == size), np.triu_indices(size, 1)
        for topics in np.array_split(alike, 1 + len(alike) * size**2 * n_blocks // 2**22):
            first, second = (words[starts[topics, None] + side] for side in pairs)
            shared = held_by.take(first, axis=1) & held_by.take(second, axis=1)
            both = np.bitwise_count(shared).sum(axis=0, dtype=float)
            yield topics, both, holders[first], holders[second]
