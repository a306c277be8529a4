"""ASUM (Jo and Oh 2011), and Sentence-LDA, which is ASUM with one sentiment."""

from dataclasses import dataclass, replace

import numpy as np

from topicloom.models.core.arrays import Ints
from topicloom.models.opinions.published.aspects import align, halves
from topicloom.models.opinions.published.gibbs import SentenceSampler
from topicloom.models.opinions.published.method import SEED_COUNT, TopicShares, Trained, published
from topicloom.models.opinions.published.mixtures import (
    document_prior,
    read_chances,
    score_sentences,
)
from topicloom.models.opinions.published.sentences import SeededText, TermSentences, shares_of
from topicloom.models.opinions.types import Parameters

_FORBIDDEN = 1e-7  # the pseudo-count that stands for 0 when a held-out sentence is scored


@dataclass(frozen=True)
class Asum:
    n_sentiments: int = 2
    alpha: float = 0.1
    beta: float = 0.001
    gamma: float = 1.0
    sweeps: int = 1000

    def __call__(self, given: SeededText) -> Trained:
        sampler = self.start(given)
        for _ in range(self.sweeps):
            sampler.sweep(given.n_aspects, self.alpha, self.gamma)
        counts, (topic_signs, slots) = sampler.counts(), self._topics(given)
        aspects = align(counts, given) if topic_signs.any() else slots
        words = shares_of(np.maximum(sampler.table[: counts.shape[1], : len(counts)].T, _FORBIDDEN))
        seeding = {"word_aspects": given.word_aspects, "topic_slots": slots}
        parameters = document_prior(self.alpha, self.gamma) | seeding
        return Trained(counts, words, aspects, topic_signs, parameters)

    def start(self, given: SeededText) -> SentenceSampler:
        """A seed has no chance under the other sentiment, so it fixes its sentence's sign.

        A sentence with seeds of both signs is therefore impossible, and is left out. Aspect seeds,
        which the paper does not have, hold their sentences likewise, or the names would drift.
        """
        word_signs = given.word_signs * (self.n_sentiments > 1)
        signs, mixed = given.sentences.seed_signs(word_signs)
        given, signs = replace(given, sentences=given.sentences.keep(~mixed)), signs[~mixed]
        priors = np.tile(self.beta + SEED_COUNT * given.aspect_seeds, self.n_sentiments)
        priors[word_signs[:, None] * self._topics(given)[0] < 0] = 0
        priors[:, ~priors.any(axis=0)] = _FORBIDDEN  # an urn cannot be empty
        corpus = given.sentences.corpus
        text = corpus.tokens, corpus.sentence_starts, corpus.document_starts
        topics = given.start_topics(signs, given.seeded_aspects(), self.n_sentiments)
        allowed = given.sentences.open_topics(word_signs, given.word_aspects, *self._topics(given))
        one_urn = np.zeros(len(priors), int)
        return SentenceSampler(*text, allowed, topics, priors, one_urn, given.seed)

    def _topics(self, given: SeededText) -> tuple[Ints, Ints]:
        """Each topic's sign, and its aspect's number within that sentiment."""
        slots = np.tile(np.arange(given.n_aspects), self.n_sentiments)
        return halves(given.n_aspects) if self.n_sentiments > 1 else 0 * slots, slots


def _read(parameters: Parameters, sentences: TermSentences) -> TopicShares:
    """Seeds hold their sentences, as in the fit. Sentiment seeds of both signs are ignored."""
    signs = parameters["topic_signs"]
    word_signs = parameters["word_signs"] * signs.any()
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
