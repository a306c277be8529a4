"""JST (Lin and He 2009): every token has a sentiment and an aspect of its own."""

from dataclasses import dataclass

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, owners
from topicloom.models.core.jit import kernel
from topicloom.models.core.random import State, new_state, uniform
from topicloom.models.core.vectors import LANES, aligned_copy, draw, load, prefetch, store
from topicloom.models.opinions.published.aspects import align, halves
from topicloom.models.opinions.published.method import SEED_COUNT, Trained, published
from topicloom.models.opinions.published.mixtures import document_prior, read_tokens, score_tokens
from topicloom.models.opinions.published.sentences import SeededText, shares_of

_OWN_SIGN, _OTHER_SIGN = 0.9, 0.05  # beta's factors for a sentiment seed
_DOCUMENT_PRIOR = 0.05  # of the mean document's length, in all
_AHEAD = 4  # tokens


@dataclass(frozen=True)
class Jst:
    beta: float = 0.01
    sweeps: int = 800

    def __call__(self, given: SeededText) -> Trained:
        sampler = TokenSampler(given, self.beta)
        for _ in range(self.sweeps):
            sampler.sweep()
        counts = sampler.counts[:, : 2 * given.n_aspects].T.astype(float)
        words = shares_of(counts + sampler.priors[:, : len(counts)].T)
        prior = document_prior(sampler.alpha, sampler.gamma)
        return Trained(counts, words, align(counts, given), halves(given.n_aspects), prior)


class TokenSampler:
    """JST's gamma is n_aspects * alpha, so the two levels of a document's prior cancel to one."""

    def __init__(self, given: SeededText, beta: float) -> None:
        corpus, signs = given.sentences.corpus, halves(given.n_aspects)
        self.tokens, self.starts = corpus.tokens.astype(np.int32), corpus.token_starts
        self.gamma = _DOCUMENT_PRIOR * len(self.tokens) / corpus.n_documents / 2
        self.alpha = self.gamma / given.n_aspects
        factors = np.array([_OTHER_SIGN, 1, _OWN_SIGN])[given.word_signs[:, None] * signs + 1]
        is_seed = given.word_aspects >= 0  # an aspect's seed has next to no chance in another
        by_aspect = np.where(is_seed[:, None], 1e-9 + SEED_COUNT * given.aspect_seeds, beta)
        priors = factors * np.tile(by_aspect, 2)
        nearby = given.seeded_aspects()[owners(corpus.sentence_starts)]
        aspects = np.where(is_seed[self.tokens], given.word_aspects[self.tokens], nearby)
        self.topics = given.start_topics(given.word_signs[self.tokens], aspects, 2)
        self.priors, self.counts = aligned_copy(priors), aligned_copy(np.zeros_like(priors))
        np.add.at(self.counts, (self.tokens, self.topics), 1)
        self.totals = priors.sum(axis=0) + np.bincount(self.topics, minlength=len(signs))
        self.state = new_state(given.seed)

    def sweep(self) -> None:
        tables = self.counts, self.priors, self.totals
        _sweep(self.tokens, self.starts, self.topics, *tables, self.alpha, self.state)


@kernel
def _sweep(
    tokens: Ints,
    starts: Ints,
    topics: Ints,
    counts: Floats,
    priors: Floats,
    totals: Floats,
    alpha: float,
    state: State,
) -> None:
    width = counts.shape[1]
    weights, factors = np.zeros(width, np.float32), np.zeros(width, np.float32)
    in_document = np.zeros(len(totals))

    def change(word: int, topic: int, step: int) -> None:
        counts[word, topic] += step
        totals[topic] += step
        in_document[topic] += step
        factors[topic] = (in_document[topic] + alpha) / totals[topic]

    for document in range(len(starts) - 1):
        in_document.fill(0.0)
        for i in range(starts[document], starts[document + 1]):
            in_document[topics[i]] += 1
        for k in range(len(totals)):
            factors[k] = (in_document[k] + alpha) / totals[k]
        for i in range(starts[document], starts[document + 1]):
            word = tokens[i]
            change(word, topics[i], -1)
            coming = tokens[min(i + _AHEAD, len(tokens) - 1)]
            for k in range(0, width, LANES):
                chances = load(counts, (word, k)) + load(priors, (word, k))
                store(weights, k, chances * load(factors, k))
                prefetch(counts, (coming, k))
                prefetch(priors, (coming, k))
            topics[i] = draw(weights, uniform(state))
            change(word, topics[i], 1)


JST = published(Jst(), read_tokens, score_tokens)
