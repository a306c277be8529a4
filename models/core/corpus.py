"""The one corpus type: flat tokens, cut into sentences, grouped into documents."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, count, repeat
from typing import TYPE_CHECKING, Self

import numpy as np

from topicloom.models.core.arrays import Ints, Mask, runs_of, starts_of, take_runs

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Corpus:
    """Sentences and documents may be empty, so that they stay aligned with their records.

    >>> corpus = Corpus.from_documents([["tea", "pot"], [], ["tea"]])
    >>> corpus.vocabulary, corpus.tokens.tolist(), corpus.token_starts.tolist()
    (('pot', 'tea'), [1, 0, 1], [0, 2, 2, 3])
    """

    vocabulary: tuple[str, ...]  # in order of spelling, so that no fit depends on arrival order
    tokens: Ints  # int32, into vocabulary
    sentence_starts: Ints  # int64, into tokens, with the total last
    document_starts: Ints  # int64, into sentences, with the total last

    @classmethod
    def from_documents(cls, documents: Iterable[Sequence[str]]) -> Self:
        """Each document is a list of words, and counts as one sentence."""
        return cls.from_sentences([words] for words in documents)

    @classmethod
    def from_sentences(cls, documents: Iterable[Sequence[Sequence[str]]]) -> Self:
        """Each document is a list of sentences, each a list of words."""
        listed = list(documents)
        sentences = list(chain.from_iterable(listed))
        sentence_starts = starts_of(list(map(len, sentences)))
        vocabulary = tuple(sorted(set(chain.from_iterable(sentences))))
        index = {word: i for i, word in enumerate(vocabulary)}
        ids = map(index.__getitem__, chain.from_iterable(sentences))
        tokens = np.fromiter(ids, np.int32, int(sentence_starts[-1]))
        return cls(vocabulary, tokens, sentence_starts, starts_of(list(map(len, listed))))

    @property
    def n_documents(self) -> int:
        return len(self.document_starts) - 1

    @property
    def n_sentences(self) -> int:
        return len(self.sentence_starts) - 1

    @property
    def token_starts(self) -> Ints:
        """Each document's offset into `tokens`, with the total last."""
        return self.sentence_starts[self.document_starts]

    def word_counts(self) -> Ints:
        return np.bincount(self.tokens, minlength=len(self.vocabulary))

    def counts(self) -> "csr_array":
        """The (documents, words) matrix of counts, as float32, with sorted indices."""
        from scipy.sparse import csr_array  # slow to import, and not every reader needs it

        # One sort of all tokens, in vector instructions, is far quicker than SciPy's of each row.
        size = max(len(self.vocabulary), 1)
        firsts = np.arange(self.n_documents + 1, dtype=np.int64) * size
        cells = np.repeat(firsts[:-1], np.diff(self.token_starts)) + self.tokens
        cells.sort()
        runs = runs_of(cells)
        cells = cells[runs[:-1]]
        entries = np.diff(runs).astype(np.float32), cells % size, np.searchsorted(cells, firsts)
        return csr_array(entries, shape=(self.n_documents, len(self.vocabulary)))

    def by_sentence(self) -> Self:
        """The same text, with each sentence as a document."""
        return replace(self, document_starts=np.arange(self.n_sentences + 1))

    def select(self, documents: Ints) -> Self:
        """These documents, in this order, over the same vocabulary."""
        sentences, document_starts = take_runs(self.document_starts, documents)
        tokens, sentence_starts = take_runs(self.sentence_starts, sentences)
        return type(self)(self.vocabulary, self.tokens[tokens], sentence_starts, document_starts)

    def keep_tokens(self, kept: Mask) -> Self:
        """Drop the tokens outside the mask; the vocabulary stays."""
        if kept.all():
            return self
        starts = starts_of(kept).take(self.sentence_starts)
        return replace(self, tokens=self.tokens.compress(kept), sentence_starts=starts)

    def keep_words(self, kept: Mask) -> Self:
        """Drop the words outside the mask, from the vocabulary and from the text."""
        ids = (np.cumsum(kept, dtype=np.int32) * kept - 1).take(self.tokens)
        vocabulary = tuple(compress(self.vocabulary, kept.tolist()))
        return replace(self, vocabulary=vocabulary, tokens=ids).keep_tokens(ids >= 0)

    def compact(self) -> Self:
        """Drop the words that never occur."""
        return self.keep_words(self.word_counts() > 0)

    def onto(self, vocabulary: Sequence[str]) -> Self:
        """The text in another vocabulary, such as a fitted model's, less the words it lacks."""
        index = dict(zip(vocabulary, count()))
        ids = np.fromiter(map(index.get, self.vocabulary, repeat(-1)), np.int32).take(self.tokens)
        return replace(self, vocabulary=tuple(vocabulary), tokens=ids).keep_tokens(ids >= 0)

    def respell(self, spellings: Sequence[str]) -> Self:
        """Give word i the i-th spelling; words that end up alike are merged."""
        vocabulary, ids = in_order(spellings)
        return replace(self, vocabulary=vocabulary, tokens=ids.take(self.tokens))


def in_order(spellings: Sequence[str]) -> tuple[tuple[str, ...], Ints]:
    """The distinct ones, sorted, and the place of each among them."""
    vocabulary = tuple(sorted(dict.fromkeys(spellings)))  # unlike a set, nearly in order
    index = dict(zip(vocabulary, count()))
    return vocabulary, np.fromiter(map(index.__getitem__, spellings), np.int32, len(spellings))
