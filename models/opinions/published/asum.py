"""ASUM (Jo and Oh 2011), and Sentence-LDA, which is ASUM with one sentiment."""

from dataclasses import dataclass, replace

import numpy as np

from topicloom.models.core.arrays import Ints
from topicloom.models.opinions.published.aspects import align, halves
from topicloom.models.opinions.published.gibbs import SentenceSampler
from topicloom.models.opinions.published.method import SEED_COUNT, Reading, Trained, published
from topicloom.models.opinions.published.mixtures import (
    document_prior,
    read_chances,
    score_sentences,
)
from topicloom.models.opinions.published.sentences import Sentences, Study
from topicloom.models.opinions.types import Parameters

_FORBIDDEN = 1e-7  # the pseudo-count that stands for 0 when a held-out sentence is scored


@dataclass(frozen=True)
class Asum:
    n_sentiments: int = 2
    alpha: float = 0.1
    beta: float = 0.001
    gamma: float = 1.0
    sweeps: int = 1000

    def __call__(self, study: Study) -> Trained:
        sampler = self.start(study)
        for _ in range(self.sweeps):
            sampler.sweep(study.n_aspects, self.alpha, self.gamma)
        counts, (topic_signs, slots) = sampler.counts(), self._topics(study)
        aspects = align(counts, study) if topic_signs.any() else slots
        words = np.maximum(sampler.table[: counts.shape[1], : len(counts)].T, _FORBIDDEN)
        words /= words.sum(axis=1, keepdims=True)
        anchors = {"word_aspects": study.word_aspects, "topic_slots": slots}
        parameters = document_prior(self.alpha, self.gamma) | anchors
        return Trained(counts, words, aspects, topic_signs, parameters)

    def start(self, study: Study) -> SentenceSampler:
        """A seed has no chance under the other sentiment, so it fixes its sentence's sign.

        A sentence with seeds of both signs is therefore impossible, and is left out. Aspect seeds,
        which the paper does not have, hold their sentences likewise, or the names would drift.
        """
        word_signs = study.word_signs * (self.n_sentiments > 1)
        signs, mixed = study.sentences.seed_signs(word_signs)
        study, signs = replace(study, sentences=study.sentences.keep(~mixed)), signs[~mixed]
        priors = np.tile(self.beta + SEED_COUNT * study.aspect_seeds, self.n_sentiments)
        priors[word_signs[:, None] * self._topics(study)[0] < 0] = 0
        priors[:, ~priors.any(axis=0)] = _FORBIDDEN  # an urn cannot be empty
        corpus = study.sentences.corpus
        text = corpus.tokens, corpus.sentence_starts, corpus.document_starts
        topics = study.start_topics(signs, study.seeded_aspects(), self.n_sentiments)
        allowed = study.sentences.open_topics(word_signs, study.word_aspects, *self._topics(study))
        one_urn = np.zeros(len(priors), int)
        return SentenceSampler.start(*text, allowed, topics, priors, one_urn, study.seed)

    def _topics(self, study: Study) -> tuple[Ints, Ints]:
        """Each topic's sign, and its aspect's number within that sentiment."""
        slots = np.tile(np.arange(study.n_aspects), self.n_sentiments)
        return halves(study.n_aspects) if self.n_sentiments > 1 else 0 * slots, slots


def _read(parameters: Parameters, sentences: Sentences) -> Reading:
    """Seeds hold their sentences, as in the fit. Sentiment seeds of both signs are ignored."""
    word_signs, signs = (
        parameters["word_signs"] * parameters["topic_signs"].any(),
        parameters["topic_signs"],
    )
    log_words = np.log(parameters["topic_word"].T, dtype=float)
    logs = sentences.counts @ log_words
    _, mixed = sentences.seed_signs(word_signs)
    logs[mixed] = sentences.counts[mixed] @ (log_words * (word_signs == 0)[:, None])
    allowed = sentences.open_topics(
        word_signs, parameters["word_aspects"], signs, parameters["topic_slots"]
    )
    return read_chances(parameters, sentences, np.where(allowed, logs, -np.inf))


ASUM = published(Asum(), _read, score_sentences)
SLDA = published(Asum(n_sentiments=1), _read, score_sentences)
