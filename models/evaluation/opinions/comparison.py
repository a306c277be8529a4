"""Fit models to some of a domain's reviews, and measure them on the same held-out fifth."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.ratings import rating_signs
from topicloom.models.evaluation.opinions.baselines import LDA, count_seeds
from topicloom.models.evaluation.opinions.measures import precision_at, sentiment_scores
from topicloom.models.opinions.published.method import PublishedModel
from topicloom.models.opinions.published.sentences import SeededText, section_signs
from topicloom.models.opinions.seeds import speller
from topicloom.models.opinions.types import OpinionInputs, OpinionModel
from topicloom.models.text.review_text import ReviewPart, ReviewText

HELD_OUT = 5  # one review in this many
_SCORED_FROM = 5  # occurrences in the smallest training set

Measures = dict[str, float | None]


class ModelComparison:
    def __init__(
        self,
        inputs: OpinionInputs,
        smallest_share: float = 1.0,
        judged: Mapping[str, Collection[str]] | None = None,
        top: int = 10,
    ) -> None:
        """`judged` lists the right words of some aspects, for precision at `top`."""
        self.inputs, self.top, n = inputs, top, len(inputs.text.texts)
        shuffled = np.random.default_rng(inputs.seed).permutation(n)
        held, self.order = np.split(shuffled, [n // HELD_OUT])
        test = _select(inputs, held)
        self.clause_truth, self.review_truth = section_signs(test.text.clauses), _review_signs(test)
        self.test = replace(test, text=without_sections(test.text), ratings=None)
        # The same words at every size, so that perplexities can be compared.
        corpus = SeededText.of(self.training(smallest_share, 1)).sentences.corpus
        self.scored_words = set(corpus.keep_words(corpus.word_counts() >= _SCORED_FROM).vocabulary)
        spell = speller(inputs.text, inputs.language)
        self.judged = {name: set(map(spell, words)) for name, words in (judged or {}).items()}
        self.seeds = {spell(word) for words in inputs.aspect_seeds.values() for word in words}

    def training(self, share: float, n_aspects: int) -> OpinionInputs:
        """A smaller share is part of a larger one."""
        first = self.order[: max(1, round(share * len(self.order)))]
        return replace(_select(self.inputs, first), n_aspects=n_aspects)

    def measure(self, model: OpinionModel, training: OpinionInputs) -> Measures:
        fit = model.fit(training)
        labels = model.label(fit.parameters, self.test.text)
        measures = self._sentiment(labels.polarity, labels.review_polarity)
        if isinstance(model, PublishedModel):
            found = model.method.perplexity(fit.parameters, self.test.text, self.scored_words)
            measures["perplexity"], measures["perplexity_refitted"] = found or (None, None)
        if self.judged:
            for name, ignored in (("precision", set()), ("precision_less_seeds", self.seeds)):
                measures[name] = precision_at(self.top, fit.aspects, self.judged, ignored)
        return measures

    def measure_lda(self, training: OpinionInputs) -> Measures:
        """LDA has no sentiment to score."""
        measures = self.measure(LDA, replace(training, aspect_seeds={}))
        of_words = ("perplexity", "precision")
        return {name: value for name, value in measures.items() if name.startswith(of_words)}

    def baselines(self) -> dict[str, Measures]:
        training = self.training(1.0, 1)
        usual = section_signs(training.text.clauses).sum(), _review_signs(training).sum()
        majority = (
            np.full(len(truth), 1.0 if votes >= 0 else -1.0)
            for truth, votes in zip((self.clause_truth, self.review_truth), usual, strict=True)
        )
        unigram = self.measure_lda(training)
        return {
            "majority": self._sentiment(*majority),
            "seed counting": self._sentiment(*count_seeds(self.test)),
            "word frequencies": {"perplexity": unigram["perplexity"]},
        }

    def _sentiment(self, by_clause: Floats, by_review: Floats) -> Measures:
        sentence_f1, _ = sentiment_scores(self.clause_truth, by_clause) or (None, None)
        review_f1, accuracy = sentiment_scores(self.review_truth, by_review) or (None, None)
        return {"pros_cons_f1": sentence_f1, "review_f1": review_f1, "review_accuracy": accuracy}


def without_sections(text: ReviewText) -> ReviewText:
    """Pros and cons become ordinary text."""
    clauses = text.clauses.copy()
    clauses["section"][section_signs(clauses) != 0] = ReviewPart.TEXT
    return replace(text, clauses=clauses)


def _select(inputs: OpinionInputs, reviews: Ints) -> OpinionInputs:
    reviews = np.sort(reviews)
    ratings = None if inputs.ratings is None else inputs.ratings[reviews]
    return replace(inputs, text=inputs.text.select(reviews), ratings=ratings)


def _review_signs(inputs: OpinionInputs) -> Ints:
    if inputs.ratings is None:
        return np.zeros(len(inputs.text.texts), int)
    return rating_signs(inputs.ratings)
