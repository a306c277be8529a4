"""Aspect and sentiment models as estimators."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from typing_extensions import TypedDict

from topicloom.errors import UsageError
from topicloom.models.core.arrays import Floats, owners
from topicloom.models.library import documents as given
from topicloom.models.library.knowledge import Knowledge
from topicloom.models.library.saving import Estimator
from topicloom.models.opinions.outline import outline
from topicloom.models.opinions.registry import OPINION_MODELS
from topicloom.models.opinions.types import MOST_FOUND, ClauseLabels, OpinionInputs
from topicloom.models.text.encoder import Encode
from topicloom.models.text.review_text import ReviewText

_PARAMETER = "parameter_{}_"  # the attribute that holds one of a fit's arrays


class LabelledClause(TypedDict):
    review: int
    text: str
    aspects: list[str]
    polarity: float


@dataclass(eq=False, repr=False)
class _OpinionEstimator(Estimator):
    """`X` is reviews' texts. `seeds` names aspects by their words, and counts in `n_aspects`."""

    _name: ClassVar[str]

    n_aspects: int = 12
    _: KW_ONLY
    seeds: Mapping[str, Sequence[str]] | None = None
    seed: int = 0
    language: str = "en"

    def fit(self, X: Any, y: Iterable[float] | None = None) -> Self:
        """`y` is the reviews' ratings from 1 to 5, with NaN or None where there is none."""
        text, seeds = self._read(X), dict(self.seeds or {})
        if not len(text.clauses):
            raise UsageError("the reviews hold no words to find aspects in")
        if self.n_aspects not in range(max(len(seeds), 1), 501):
            raise UsageError("n_aspects must be from 1 to 500, and no fewer than the seeded ones")
        if any(isinstance(words, str) for words in seeds.values()):
            raise UsageError('seeds are lists of words, as in {"battery": ["battery", "charge"]}')
        ratings = given.ratings_of(y, len(text.texts))
        inputs = OpinionInputs(
            text, self.n_aspects, seeds, ratings=ratings, language=self.language, seed=self.seed
        )
        inputs = self._helped(inputs)
        fit = OPINION_MODELS[self._name].fit(inputs)
        shown = outline(inputs, fit, {})
        self._forget_fit()
        self.aspects_ = {
            name: [word for word, _ in aspect.words]
            for name, aspect in zip(shown.names, shown.aspects, strict=True)
        }
        self.parameters_ = list(fit.parameters)
        for name, array in fit.parameters.items():
            setattr(self, _PARAMETER.format(name), np.asarray(array))
        return self

    @property
    def aspects(self) -> dict[str, list[str]]:
        """Each aspect's name and words, in the order of `transform`'s columns."""
        self._check_fitted()
        return self.aspects_

    def transform(self, X: Any) -> Floats:
        """(reviews, aspects): the mean polarity of the mentions, from -1 to 1, or 0 with none."""
        text, labels = self._labelled(X)
        clauses, aspects = labels.mention_pairs()
        cells = owners(text.words.document_starts)[clauses], aspects
        sums, counts = np.zeros((2, len(text.texts), len(self.aspects)))
        np.add.at(sums, cells, labels.polarity[clauses])
        np.add.at(counts, cells, 1)
        return np.asarray(sums / np.maximum(counts, 1))

    def predict(self, X: Any) -> Floats:
        """Each review's polarity, from -1 to 1."""
        return self._labelled(X)[1].review_polarity

    def label(self, X: Any) -> list[LabelledClause]:
        """A row for each clause, with the place of its review in `X`."""
        (text, labels), names = self._labelled(X), list(self.aspects)
        reviews = owners(text.words.document_starts).tolist()
        spans = text.clauses[["start", "end"]].tolist()
        rows = [
            LabelledClause(
                review=review, text=text.texts[review][slice(*span)], aspects=[], polarity=polarity
            )
            for review, span, polarity in zip(reviews, spans, labels.polarity.tolist(), strict=True)
        ]
        for clause, aspect in zip(*labels.mention_pairs(), strict=True):
            rows[clause]["aspects"].append(names[aspect])
        return rows

    def get_feature_names_out(self, input_features: None = None) -> np.ndarray:
        return np.array(list(self.aspects), object)

    def _helped(self, inputs: OpinionInputs) -> OpinionInputs:
        return inputs

    def _read(self, reviews: Any) -> ReviewText:
        return given.reviews_of(*given.form_of(reviews), self.language)

    def _labelled(self, reviews: Any) -> tuple[ReviewText, ClauseLabels]:
        self._check_fitted()
        arrays = {name: getattr(self, _PARAMETER.format(name)) for name in self.parameters_}
        text = self._read(reviews)
        return text, OPINION_MODELS[self._name].label(arrays, text)


@dataclass(eq=False, repr=False)
class Facet(_OpinionEstimator):
    """The default. It finds at most `n_aspects`, and `domain` names the thing that is reviewed.

    `encoder` is True for the daemon's, which is fetched on first use, False for none, or a function
    from texts to unit vectors.
    """

    _name = "facet"

    n_aspects: int = MOST_FOUND
    _: KW_ONLY
    domain: str = ""
    knowledge: Knowledge | None = None
    encoder: bool | Encode = True

    def _helped(self, inputs: OpinionInputs) -> OpinionInputs:
        knowledge = self.knowledge or Knowledge()
        return replace(
            inputs,
            domain=self.domain,
            encode=given.encoder_of(self.encoder),
            known=[knowledge.aspects[name] for name in sorted(knowledge.aspects)],
            polarity=knowledge.total_polarity(),
        )


class SLDA(_OpinionEstimator):
    """Sentence-LDA: one aspect a sentence (Jo and Oh, 2011)."""

    _name = "slda"


class ASUM(_OpinionEstimator):
    """A sentiment and an aspect a sentence (Jo and Oh, 2011)."""

    _name = "asum"


class JST(_OpinionEstimator):
    """A sentiment and an aspect a word (Lin and He, 2009)."""

    _name = "jst"


class TSM(_OpinionEstimator):
    """The topic-sentiment mixture (Mei et al., 2007)."""

    _name = "tsm"


class HTMM(_OpinionEstimator):
    """The hidden topic Markov model (Gruber, Rosen-Zvi and Weiss, 2007)."""

    _name = "htmm"


class HTSM(_OpinionEstimator):
    """The hidden topic sentiment model (Rahman and Wang, 2016)."""

    _name = "htsm"


class SAS(_OpinionEstimator):
    """The seeded aspect and sentiment model (Mukherjee and Liu, 2012)."""

    _name = "sas"


class MESAS(_OpinionEstimator):
    """SAS with a Max-Ent switch (Mukherjee and Liu, 2012)."""

    _name = "me-sas"
