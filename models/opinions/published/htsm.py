"""HTSM (Rahman and Wang 2016): logistic switches change the aspect, and with it the sentiment.

Sentences under pros and cons keep their sign, which makes the fit semi-supervised.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from topicloom.models.core.arrays import Floats
from topicloom.models.core.logistic import fit_logistic
from topicloom.models.opinions.published import markov
from topicloom.models.opinions.published.aspects import align, halves
from topicloom.models.opinions.published.markov import Posterior
from topicloom.models.opinions.published.method import SEED_COUNT, Trained
from topicloom.models.opinions.published.sentences import SeededText, TermSentences
from topicloom.models.opinions.published.switches import switch_features
from topicloom.models.opinions.types import Parameters

_STEPS = 50
_L2 = 0.9
_SWITCH_STEPS = 10  # in each M-step, from the weights of the last


def switching(aspect_scores: Floats, sentiment_scores: Floats) -> Floats:
    """The moves, given the switches' log odds. The sentiment never changes on its own."""
    aspect, sentiment = np.clip(expit([aspect_scores, sentiment_scores]), *markov.SWITCH_RANGE)
    moves = np.zeros((len(aspect), markov.N_MOVES))
    moves[:, markov.BOTH_CHANGE] = sentiment * aspect
    moves[:, markov.ASPECT_CHANGES] = (1 - sentiment) * aspect
    moves[:, markov.STAY] = (1 - sentiment) * (1 - aspect)
    return moves


def _train(given: SeededText) -> Trained:
    given = replace(given, n_aspects=max(given.n_aspects, 2))
    sentences, signs = given.sentences, halves(given.n_aspects)
    features = switch_features(sentences, given.word_signs)
    weights: list[Floats] = [np.zeros(columns.shape[1]) for columns in features]
    later = sentences.positions > 0

    def moves() -> Floats:
        return switching(features[0] @ weights[0], features[1] @ weights[1])

    def refit(found: Posterior) -> Floats:
        made = found.moves[later]
        for i, targets in enumerate([1 - made[:, markov.STAY], made[:, markov.BOTH_CHANGE]]):
            weights[i] = fit_logistic(
                features[i][later], targets, l2=_L2, start=weights[i], max_steps=_SWITCH_STEPS
            )
        return moves()

    seeded = np.tile(given.aspect_seeds, 2).T | (signs[:, None] == given.word_signs)
    stated = sentences.stated_signs
    learned = markov.learn(given, signs, stated, SEED_COUNT * seeded, moves(), refit, _STEPS)
    parameters = {"aspect_switch": weights[0], "sentiment_switch": weights[1]}
    aspects = align(learned.counts, given)
    topics = learned.counts, learned.topic_word, aspects, signs
    return Trained(*topics, parameters, learned.transitions, read_sections=bool(stated.any()))


def _moves(parameters: Parameters, sentences: TermSentences) -> Floats:
    aspect, sentiment = switch_features(sentences, parameters["word_signs"])
    return switching(
        aspect @ parameters["aspect_switch"], sentiment @ parameters["sentiment_switch"]
    )


HTSM = markov.chained(_train, _moves)
