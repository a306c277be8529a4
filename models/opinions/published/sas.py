"""SAS and ME-SAS (Mukherjee and Liu 2012): seed sets group aspect terms.

A sentence takes one aspect, and each of its tokens is an aspect word or a sentiment word. An
aspect draws a seed by first drawing its whole set, which is what pulls a set's words together.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from topicloom.models.core.arrays import Floats, Ints, Mask, starts_of
from topicloom.models.core.jit import borrowing
from topicloom.models.core.random import State, uniform
from topicloom.models.opinions.published.gibbs import SentenceSampler, move
from topicloom.models.opinions.published.maxent import in_lexicon, sentiment_chances
from topicloom.models.opinions.published.method import Trained, published
from topicloom.models.opinions.published.mixtures import (
    document_prior,
    read_sentences,
    score_sentences,
)
from topicloom.models.opinions.published.sentences import SeededText

_ASPECT_PRIOR, _SENTIMENT_PRIOR = 2.35, 3.44  # of the switch in each sentence


@dataclass(frozen=True)
class Sas:
    max_ent: bool = False
    beta: float = 0.1
    gamma: float = 250.0
    sweeps: int = 2000

    def __call__(self, given: SeededText) -> Trained:
        sampler = SwitchSampler(given, self, sentiment_chances(given) if self.max_ent else None)
        for _ in range(self.sweeps):
            sampler.sweep()
        counts, chances = sampler.sentences.counts(), sampler.sentences.chances()
        order = _named_first(chances[:, sampler.set_symbols])
        counts, chances, n_words = counts[order], chances[order], len(sampler.symbols)
        as_aspect, as_sentiment = counts[:, sampler.own_balls], counts[:, :n_words]
        totals = as_aspect.sum(axis=1) + _ASPECT_PRIOR, as_sentiment.sum(axis=1) + _SENTIMENT_PRIOR
        rate = (totals[0] / sum(totals))[:, None]
        within_set = np.where(sampler.is_seed, chances[:, sampler.own_balls], 1)
        words = rate * chances[:, sampler.symbols] * within_set
        words += (1 - rate) * chances[:, :n_words]
        topics = np.arange(given.n_aspects), np.zeros(given.n_aspects, int)
        prior = document_prior(sampler.alpha)
        return Trained(as_aspect, words, *topics, prior, sentiment_counts=as_sentiment)


def _named_first(set_chances: Floats) -> Ints:
    """Nothing binds set l to topic l, so match them one to one afterwards."""
    _, named = linear_sum_assignment(set_chances.T, maximize=True)
    return np.concatenate([named, np.setdiff1d(np.arange(len(set_chances)), named)])


class SwitchSampler:
    """The balls are the sentiment words, the symbols (other words, then sets), and the seeds.

    A seed takes two draws: its set's symbol, and then itself. It is always an aspect word: left
    free, a frequent seed escapes the near-equal chances within its set by turning sentiment word.
    """

    def __init__(self, given: SeededText, model: Sas, leanings: Floats | None) -> None:
        corpus, sets, n_sets = given.sentences.corpus, given.word_aspects, len(given.names)
        self.is_seed = is_seed = sets >= 0
        n_words, n_plain = len(sets), int((~is_seed).sum())
        self.set_symbols = n_words + n_plain + np.arange(n_sets)
        self.symbols = n_words + np.where(is_seed, n_plain + sets, np.cumsum(~is_seed) - 1)
        members = n_words + n_plain + n_sets + np.cumsum(is_seed) - 1
        self.own_balls = np.where(is_seed, members, self.symbols)  # of each word as aspect word
        urns = np.concatenate([np.repeat([0, 1], [n_words, n_plain + n_sets]), 2 + sets[is_seed]])
        priors = np.tile(np.where(urns < 2, model.beta, model.gamma)[:, None], given.n_aspects)

        self.tokens, self.token_starts = corpus.tokens.astype(np.int32), corpus.sentence_starts
        self.slots = starts_of(1 + is_seed[self.tokens])
        draws = np.empty(self.slots[-1], np.int32)
        draws[self.slots[1:] - 1] = self.own_balls[self.tokens]
        first = np.where(in_lexicon(given) & ~is_seed, np.arange(n_words), self.symbols)
        draws[self.slots[:-1]] = first[self.tokens]

        topics = given.start_topics(np.zeros(corpus.n_sentences, int), given.seeded_aspects(), 1)
        text = draws, self.slots[self.token_starts], corpus.document_starts
        free = np.ones((corpus.n_sentences, given.n_aspects), bool)
        self.sentences = SentenceSampler(*text, free, topics, priors, urns, given.seed)
        self.leanings = np.zeros(0) if leanings is None else leanings
        self.alpha = 50 / given.n_aspects

    def sweep(self) -> None:
        sampler = self.sentences
        sampler.sweep(sampler.n_topics, self.alpha)
        _switch(
            self.tokens,
            self.token_starts,
            self.slots,
            self.leanings,
            self.symbols,
            self.is_seed,
            sampler.draws,
            sampler.topics,
            sampler.table,
            sampler.urns,
            sampler.state,
        )


@borrowing
def _switch(
    tokens: Ints,
    starts: Ints,
    slots: Ints,
    leanings: Floats,
    symbols: Ints,
    is_seed: Mask,
    draws: Ints,
    topics: Ints,
    table: Floats,
    urns: Ints,
    state: State,
) -> None:
    """Draw each token's kind anew. With no `leanings`, its sentence's other tokens set the odds."""
    for sentence in range(len(starts) - 1):
        first, last, topic = starts[sentence], starts[sentence + 1], topics[sentence]
        n_sentiment = 0
        for i in range(first, last):
            n_sentiment += draws[slots[i]] == tokens[i]
        for i in range(first, last):
            word, slot = tokens[i], slots[i]
            if is_seed[word]:
                continue
            symbol = symbols[word]
            n_sentiment -= draws[slot] == word
            move(table, urns, draws[slot], topic, -1.0)
            if len(leanings):
                sentiment, aspect = leanings[i], 1 - leanings[i]
            else:
                sentiment = n_sentiment + _SENTIMENT_PRIOR
                aspect = last - first - 1 - n_sentiment + _ASPECT_PRIOR
            # Each side is multiplied by the other's divisors.
            sentiment *= table[word, topic] * table[urns[symbol], topic]
            aspect *= table[symbol, topic] * table[urns[word], topic]
            is_sentiment = uniform(state) * (sentiment + aspect) < sentiment
            n_sentiment += is_sentiment
            draws[slot] = word if is_sentiment else symbol
            move(table, urns, draws[slot], topic, 1.0)


SAS = published(Sas(), read_sentences, score_sentences)
ME_SAS = published(Sas(max_ent=True), read_sentences, score_sentences)
