"""What every topic model's estimator does, but for finding the topics."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_non_negative, validate_data

from topicloom.errors import UsageError
from topicloom.models.core.arrays import Floats
from topicloom.models.core.corpus import Corpus
from topicloom.models.lda.fold_in import fold_in
from topicloom.models.library import documents as given
from topicloom.models.library.saving import Estimator
from topicloom.models.topics import quality
from topicloom.models.topics.result import Topics

_COUNTED = ("counts", "pairs")


class TopicEstimator(ClassNamePrefixFeaturesOutMixin, Estimator, ABC):  # type: ignore[misc]
    """`X` is texts, lists of words, lists of sentences, (word, count) pairs, or a count matrix."""

    language: str

    @abstractmethod
    def _find_topics(self, corpus: Corpus, *, ordered: bool) -> Topics:
        """Over the corpus's vocabulary. Unless `ordered`, its words' order says nothing."""

    @property
    @abstractmethod
    def _alpha(self) -> float:
        """The prior count of each topic in a document."""

    def fit(
        self, X: Any, y: None = None, *, vocabulary: Sequence[str] | Mapping[int, str] | None = None
    ) -> Self:
        """`vocabulary` names a matrix's columns, or the ids of pairs. A frame has its own names."""
        form, documents = given.form_of(X)
        self._forget_fit()
        unit = 1.0
        if form in _COUNTED:
            counts, words = self._counts(form, documents, _names(vocabulary), fitting=True)
            corpus = given.spelled_out(counts, words, unit := given.unit_of(counts))
        elif vocabulary is not None:
            raise UsageError("vocabulary names the columns of counts, and these are words")
        else:
            corpus = given.corpus_of(form, documents, self.language)
            if form == "texts" and 0 < np.diff(corpus.token_starts).max(initial=0) < 2:
                raise UsageError(
                    "each string has at most one word, so this may be one document: give whole "
                    "texts, or each document as a list of words"
                )
        if not corpus.vocabulary:
            raise UsageError("the documents hold no words to fit topics to")
        found = self._find_topics(corpus, ordered=form not in _COUNTED)
        self.form_, self.unit_, self.vocabulary_ = form, unit, list(corpus.vocabulary)
        self.topic_word_, self.doc_topic_ = found.topic_word, found.doc_topic
        self.sizes_, self.n_iter_ = found.sizes, found.passes
        self.word_counts_, self.lengths_ = corpus.word_counts(), np.diff(corpus.token_starts)
        return self

    def transform(self, X: Any) -> Floats:
        """(documents, topics) proportions of any documents; unknown words are left out."""
        return fold_in(self._read(X), self.topic_word, self._alpha).astype(np.float64)

    def perplexity(self, X: Any) -> float:
        """By document completion: half of each document's words must predict the other half."""
        found = quality.perplexity(self.topic_word, given.shuffled(self._read(X)), self._alpha)
        if found is None:
            raise UsageError("no document has two known words to be scored on")
        return found

    def score(self, X: Any, y: None = None) -> float:
        """The mean log-likelihood of a predicted word. Higher is better, as a search expects."""
        return float(-np.log(self.perplexity(X)))

    def for_pyldavis(self) -> dict[str, Any]:
        """The keyword arguments of `pyLDAvis.prepare`."""
        return {
            "topic_term_dists": self.topic_word,
            "doc_topic_dists": self.doc_topic,
            "doc_lengths": self.lengths_,
            "vocab": self.vocabulary,
            "term_frequency": self.word_counts_,
        }

    @property
    def topics(self) -> Topics:
        self._check_fitted()
        arrays = self.topic_word_, self.doc_topic_, self.sizes_
        return Topics(tuple(self.vocabulary_), *arrays, self.n_iter_)

    @property
    def vocabulary(self) -> tuple[str, ...]:
        """In order of spelling; of a matrix, in the order of its columns."""
        return self.topics.vocabulary

    @property
    def topic_word(self) -> Floats:
        """(topics, words); rows sum to 1."""
        return self.topics.topic_word

    @property
    def doc_topic(self) -> Floats:
        """(documents, topics), of those that were fitted; rows sum to 1."""
        return self.topics.doc_topic

    @property
    def components_(self) -> Floats:
        """(topics, words) counts, as scikit-learn has them."""
        return self.topic_word * np.maximum(self.sizes_, 1)[:, None]

    @property
    def _n_features_out(self) -> int:
        return len(self.topic_word)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = tags.input_tags.sparse = True
        return tags

    def _read(self, given_documents: Any) -> Corpus:
        words, (form, documents) = self.vocabulary, given.form_of(given_documents)
        if form in _COUNTED:
            counts, _ = self._counts(form, documents, words, fitting=False)
            return given.spelled_out(counts, words, self.unit_)
        if form == "texts" and self.form_ != "texts" and documents:
            raise UsageError(
                "this model was not fitted on texts: split them as you did for its fit"
            )
        unnamed = self.form_ in _COUNTED and list(words) == given.column_names(len(words))
        if unnamed and any(documents):
            raise UsageError("this model's columns have no words: give counts, or fit a vocabulary")
        return given.corpus_of(form, documents, self.language).onto(words)

    def _counts(
        self, form: given.Form, documents: Any, words: Sequence[str] | None, *, fitting: bool
    ) -> tuple[csr_array, Sequence[str]]:
        if form == "pairs":
            documents, words = given.counts_of(documents, words)
        counts = csr_array(
            validate_data(self, documents, reset=fitting, accept_sparse="csr", dtype="float64")
        )
        check_non_negative(counts, type(self).__name__)
        if words is None:
            words = list(getattr(self, "feature_names_in_", given.column_names(counts.shape[1])))
        return counts, words


def _names(vocabulary: Sequence[str] | Mapping[Any, Any] | None) -> list[str] | None:
    """From a list, from ids to words as gensim has it, or from words to ids as scikit-learn has."""
    if not isinstance(vocabulary, Mapping):
        return None if vocabulary is None else list(map(str, vocabulary))
    by_id = {
        (b if isinstance(a, str) else a): (a if isinstance(a, str) else b)
        for a, b in vocabulary.items()
    }
    if set(by_id) != set(range(len(by_id))):
        raise UsageError("the vocabulary's ids must run from 0 without gaps")
    return [str(by_id[place]) for place in range(len(by_id))]
