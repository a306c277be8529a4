"""Forward-backward over a review's sentences, and EM around it, for HTMM and HTSM.

States are (sentiment, aspect), the positive half first. Between two sentences one move is made,
and a move that draws weighs its destination by the review's mix. Each state's moves are scaled
to sum to 1. A pass takes time in proportion to the states, not to their square.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.jit import inlined, kernel
from topicloom.models.opinions.published.method import (
    PublishedModel,
    TopicShares,
    Trained,
    published,
)
from topicloom.models.opinions.published.sentences import SeededText, TermSentences, shares_of
from topicloom.models.opinions.types import Parameters

BOTH_CHANGE, ASPECT_CHANGES, SAME_IS_DRAWN, STAY = range(4)
N_MOVES = 4
SWITCH_RANGE = 0.001, 0.999  # a certain switch would rule some texts out

_ALPHA, _BETA = 0.01, 0.001  # pseudo-counts: the published priors, less 1
_FOLD_IN_STEPS = 10
_FAINTEST = -250.0  # log emission below the sentence's best; keeps a path open on any text


@dataclass(frozen=True)
class Posterior:
    topics: Floats  # (sentences, states)
    moves: Floats  # (sentences, N_MOVES), into the sentence; zeros for a review's first
    drawn: Floats  # (reviews, states): expected draws from the review's mix
    log_likelihoods: Floats  # of each sentence, given those before it
    transitions: Floats  # (states, states) expected counts, if they were asked for

    def mixes(self) -> Floats:
        return shares_of(self.drawn + _ALPHA)


@dataclass(frozen=True)
class ReviewChains:
    """Reviews with their sentences' emissions."""

    emissions: Floats  # (sentences, states), each row divided by its largest
    log_scales: Floats
    document_starts: Ints
    n_sentiments: int

    @classmethod
    def of(cls, sentences: TermSentences, topic_word: Floats, signs: Ints, stated: Ints) -> Self:
        """A sentence whose `stated` sign is not 0 cannot take a state of the other sign."""
        logs = sentences.counts @ np.log(topic_word.T, dtype=float)
        barred = stated[:, None] * signs < 0
        logs[barred] = -np.inf
        scales = logs.max(axis=1)
        emissions = np.exp(np.maximum(logs - scales[:, None], _FAINTEST)) * ~barred
        return cls(emissions, scales, sentences.corpus.document_starts, 1 + bool(signs.any()))

    def infer(self, mixes: Floats, moves: Floats, *, transitions: bool = False) -> Posterior:
        """`moves` is (sentences, N_MOVES): the weight of each move into the sentence."""
        n, width = self.emissions.shape
        found = Posterior(
            np.zeros((n, width)),
            np.zeros((n, N_MOVES)),
            np.zeros_like(mixes),
            self.log_scales.copy(),
            np.zeros((width * transitions, width)),
        )
        given = self.emissions, self.document_starts, mixes, moves, width // self.n_sentiments
        results = found.topics, found.moves, found.drawn, found.log_likelihoods, found.transitions
        _forward_backward(*given, *results)
        return found


@dataclass(frozen=True)
class Learned:
    counts: Floats
    topic_word: Floats
    transitions: Floats
    objectives: list[float]  # log likelihood plus log priors, at each step


def learn(
    given: SeededText,
    signs: Ints,
    stated: Ints,
    seeds: Floats,
    moves: Floats,
    refit_moves: Callable[[Posterior], Floats],
    steps: int,
) -> Learned:
    """MAP-EM. `seeds` holds (states, words) pseudo-counts."""
    sentences = given.sentences
    counts = (sentences.counts.T @ _start(given, signs, stated)).T
    mixes = shares_of(np.ones((sentences.corpus.n_documents, len(signs))))
    objectives = []
    for step in range(1, steps + 1):
        words = shares_of(counts + seeds + _BETA)
        chains = ReviewChains.of(sentences, words, signs, stated)
        found = chains.infer(mixes, moves, transitions=step == steps)
        log_priors = np.sum((seeds + _BETA) * np.log(words)) + _ALPHA * np.log(mixes).sum()
        objectives.append(float(found.log_likelihoods.sum() + log_priors))
        counts = (sentences.counts.T @ found.topics).T
        mixes, moves = found.mixes(), refit_moves(found)
    return Learned(counts, shares_of(counts + seeds + _BETA), found.transitions, objectives)


def chained(
    train: Callable[[SeededText], Trained], moves_of: Callable[[Parameters, TermSentences], Floats]
) -> PublishedModel:
    """The model whose fitted parameters give these moves."""

    def chains_of(parameters: Parameters, sentences: TermSentences) -> ReviewChains:
        words, signs = parameters["topic_word"], parameters["topic_signs"]
        return ReviewChains.of(sentences, words, signs, sentences.stated_signs)

    def read(parameters: Parameters, sentences: TermSentences) -> TopicShares:
        chains, moves = chains_of(parameters, sentences), moves_of(parameters, sentences)
        mixes = shares_of(np.ones((sentences.corpus.n_documents, chains.emissions.shape[1])))
        for _ in range(_FOLD_IN_STEPS):
            found = chains.infer(mixes, moves)
            mixes = found.mixes()
        polarity = sentences.sum_by_review(found.topics @ parameters["topic_signs"])
        lengths = np.maximum(np.diff(chains.document_starts), 1)
        return TopicShares(found.topics, mixes, polarity / lengths)

    def score(parameters: Parameters, sentences: TermSentences, mixes: Floats) -> Floats:
        moves = moves_of(parameters, sentences)
        return chains_of(parameters, sentences).infer(mixes, moves).log_likelihoods

    return published(train, read, score)


def _start(given: SeededText, signs: Ints, stated: Ints) -> Floats:
    """Soft random posteriors that respect the seeds: hard ones would hold EM where it starts."""
    shares = np.random.default_rng(given.seed).exponential(size=(len(stated), len(signs)))
    seeded, _ = given.sentences.seed_signs(given.word_signs)
    shares[np.where(stated != 0, stated, seeded)[:, None] * signs < 0] = 0
    aspects = given.seeded_aspects()[:, None]
    shares[(aspects >= 0) & (aspects != np.arange(len(signs)) % given.n_aspects)] = 0
    return shares_of(shares)


@inlined
def _sum_others(values: Floats, n_aspects: int, sums: Floats) -> None:
    """Per state, the sum over the other aspects of its sentiment. Subtracting would cancel."""
    for half in range(0, len(values), n_aspects):
        before = after = 0.0
        for k in range(half, half + n_aspects):
            sums[k] = before
            before += values[k]
        for k in range(half + n_aspects - 1, half - 1, -1):
            sums[k] += after
            after += values[k]


@inlined
def _opposite(state: int, n_aspects: int, width: int) -> int:
    """The same aspect under the other sentiment; with one sentiment, the state itself."""
    return state - n_aspects if state >= n_aspects else state + width - n_aspects


@kernel
def _forward_backward(
    emissions: Floats,
    starts: Ints,
    mixes: Floats,
    moves: Floats,
    n_aspects: int,
    topics: Floats,
    made: Floats,
    drawn: Floats,
    log_likelihoods: Floats,
    transitions: Floats,
) -> None:
    width = emissions.shape[1]
    mix_others, others = np.zeros(width), np.zeros(width)
    backward, arriving, weighted = np.zeros(width), np.zeros(width), np.zeros(width)
    for document in range(len(starts) - 1):
        first, n, mix = starts[document], starts[document + 1] - starts[document], mixes[document]
        _sum_others(mix, n_aspects, mix_others)
        # Row j: 1 over each state's total weight of moves, the forward chance of sentence j - 1
        # times that, and the sums of the latter over other aspects.
        scales, leaving, left = np.zeros((n, width)), np.zeros((n, width)), np.zeros((n, width))
        totals = np.zeros(n)
        for j in range(n):
            i = first + j
            both, aspect, same, stay = moves[i, 0], moves[i, 1], moves[i, 2], moves[i, 3]
            if j:
                for k in range(width):
                    away = both * mix_others[_opposite(k, n_aspects, width)]
                    scales[j, k] = 1 / (away + aspect * mix_others[k] + same * mix[k] + stay)
                    leaving[j, k] = topics[i - 1, k] * scales[j, k]
                _sum_others(leaving[j], n_aspects, left[j])
            for k in range(width):
                inflow = both * left[j, _opposite(k, n_aspects, width)] + aspect * left[j, k]
                prior = mix[k] * (inflow + same * leaving[j, k]) + stay * leaving[j, k]
                topics[i, k] = emissions[i, k] * (prior if j else mix[k])
                totals[j] += topics[i, k]
            for k in range(width):
                topics[i, k] /= totals[j]
            log_likelihoods[i] += np.log(totals[j])

        backward.fill(1.0)
        for j in range(n - 1, -1, -1):
            i = first + j
            both, aspect, same, stay = moves[i, 0], moves[i, 1], moves[i, 2], moves[i, 3]
            for k in range(width):
                topics[i, k] *= backward[k]
                arriving[k] = emissions[i, k] * backward[k] / totals[j]
                weighted[k] = arriving[k] * mix[k]
                by_both = weighted[k] * both * left[j, _opposite(k, n_aspects, width)]
                by_aspect = weighted[k] * aspect * left[j, k]
                by_same = weighted[k] * same * leaving[j, k]
                made[i, BOTH_CHANGE] += by_both
                made[i, ASPECT_CHANGES] += by_aspect
                made[i, SAME_IS_DRAWN] += by_same
                made[i, STAY] += arriving[k] * stay * leaving[j, k]
                drawn[document, k] += by_both + by_aspect + by_same if j else topics[i, k]
            _sum_others(weighted, n_aspects, others)
            for k in range(width):
                outflow = both * others[_opposite(k, n_aspects, width)] + aspect * others[k]
                backward[k] = (outflow + same * weighted[k] + stay * arriving[k]) * scales[j, k]
            for k in range(len(transitions)):
                transitions[k, k] += leaving[j, k] * (same * weighted[k] + stay * arriving[k])
                for to in range(width):
                    if to != k and to != _opposite(k, n_aspects, width):
                        move = aspect if (to < n_aspects) == (k < n_aspects) else both
                        transitions[k, to] += leaving[j, k] * move * weighted[to]
