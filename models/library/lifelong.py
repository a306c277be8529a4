"""Topic models that learn from earlier domains, as estimators."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np

from topicloom.errors import UsageError
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.links import Check
from topicloom.models.lda.fold_in import fold_in
from topicloom.models.library import documents as given
from topicloom.models.library.knowledge import Knowledge
from topicloom.models.library.topics import TopicEstimator
from topicloom.models.lifelong import TOPIC_LIMIT
from topicloom.models.lifelong.fitting import fit_topics
from topicloom.models.lifelong.pairs import places
from topicloom.models.lifelong.params import PARAMS
from topicloom.models.topics.result import Topics


@dataclass(eq=False, repr=False)
class _Lifelong(TopicEstimator):
    """Without `n_topics`, their number follows the text."""

    _name: ClassVar[str]

    n_topics: int | None = None
    _: KW_ONLY
    knowledge: Knowledge | None = None
    seed: int = 0
    language: str = "en"  # of texts

    @property
    def links(self) -> list[Check]:
        """The model's verdict on each link that the earlier domains offered."""
        self._check_fitted()
        return [Check(*check) for check in self.links_]

    def _find_topics(self, corpus: Corpus, *, ordered: bool) -> Topics:
        if self.n_topics is not None and self.n_topics not in range(1, TOPIC_LIMIT + 1):
            raise UsageError(f"n_topics must be from 1 to {TOPIC_LIMIT}, not {self.n_topics!r}")
        text = corpus if ordered else given.shuffled(corpus).respell(corpus.vocabulary)
        earlier = self.knowledge.nearest(text) if self.knowledge else []
        fitted = fit_topics(self._name, text, self.n_topics, self.seed, earlier, {})
        if fitted is None:
            raise UsageError("the documents hold no words to fit topics to")
        self.links_ = list(fitted.checks)
        topic_word = np.zeros((len(fitted.shares), len(corpus.vocabulary)), np.float32)
        columns = places(fitted.vocabulary, {word: i for i, word in enumerate(corpus.vocabulary)})
        topic_word[:, columns] = fitted.topic_word  # words seen once were left out
        doc_topic = fold_in(corpus, topic_word, self._alpha)
        return Topics(
            corpus.vocabulary, topic_word, doc_topic, fitted.shares * len(corpus.tokens), 0
        )

    def _read(self, given_documents: Any) -> Corpus:
        corpus = super()._read(given_documents)
        return corpus.keep_tokens(self.topic_word.sum(axis=0)[corpus.tokens] > 0)

    @property
    def _alpha(self) -> float:
        return PARAMS.alpha


class Weave(_Lifelong):
    """The default for review domains: verified links, and all else known of each pair of words."""

    _name = "weave"


class AMC(_Lifelong):
    """Automatically mined must-links and cannot-links (Chen and Liu, KDD 2014)."""

    _name = "amc"


class AMCM(_Lifelong):
    """AMC with must-links only."""

    _name = "amc-m"


class LTM(_Lifelong):
    """Each topic takes links from the earlier topics near it (Chen and Liu, ICML 2014)."""

    _name = "ltm"


class GKLDA(_Lifelong):
    """LDA with general knowledge (Chen et al., CIKM 2013), fed with mined links."""

    _name = "gk-lda"


class MCLDA(_Lifelong):
    """A reconstruction of LDA with m-sets and c-sets (Chen et al., EMNLP 2013)."""

    _name = "mc-lda"


class DFLDA(_Lifelong):
    """Links as a Dirichlet forest prior (Andrzejewski, Zhu and Craven, ICML 2009)."""

    _name = "df-lda"
