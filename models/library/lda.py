"""Latent Dirichlet allocation as an estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import TypeVar

import numpy as np

from topicloom.models.core.corpus import Corpus
from topicloom.models.lda.estimator import fit_lda
from topicloom.models.library.topics import TopicEstimator
from topicloom.models.topics.result import Topics

Value = TypeVar("Value")


@dataclass(eq=False, repr=False)
class LDA(TopicEstimator):
    """Topics of documents. The fit stops by itself when it has converged.

    `alpha` is the prior count of each topic in a document, and `beta` of each word in a topic.
    A seed gives the same topics whatever the number of `threads`. The last four parameters are
    scikit-learn's names for the first four, and take their place when given.

    >>> model = LDA(n_topics=2).fit([["tea", "pot", "tea"], ["goal", "net", "goal"]] * 20)
    >>> sorted(model.topics.top_words(2))
    [['goal', 'net'], ['tea', 'pot']]
    >>> model.transform([["tea", "and", "pot"]]).shape
    (1, 2)
    """

    n_topics: int = 50
    alpha: float = 0.1
    beta: float = 0.01
    seed: int = 0
    threads: int = 1
    _: KW_ONLY
    language: str = "en"  # of texts
    n_components: int | None = None
    doc_topic_prior: float | None = None
    topic_word_prior: float | None = None
    random_state: int | np.random.RandomState | None = None

    def _find_topics(self, corpus: Corpus, *, ordered: bool) -> Topics:
        state, beta = self.random_state, _either(self.topic_word_prior, self.beta)
        drawn = int(state.randint(2**31)) if isinstance(state, np.random.RandomState) else state
        n_topics, seed = _either(self.n_components, self.n_topics), _either(drawn, self.seed)
        return fit_lda(
            corpus, n_topics, alpha=self._alpha, beta=beta, seed=seed, threads=self.threads
        )

    @property
    def _alpha(self) -> float:
        return _either(self.doc_topic_prior, self.alpha)


def _either(theirs: Value | None, ours: Value) -> Value:
    return ours if theirs is None else theirs
