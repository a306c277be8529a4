"""HTMM (Gruber, Rosen-Zvi and Weiss 2007): a sentence keeps the last topic, or draws anew."""

import numpy as np

from topicloom.models.core.arrays import Floats
from topicloom.models.opinions.published import markov
from topicloom.models.opinions.published.markov import Learned, Posterior
from topicloom.models.opinions.published.method import SEED_COUNT, Trained
from topicloom.models.opinions.published.sentences import SeededText, TermSentences
from topicloom.models.opinions.types import Parameters


def redrawing(chance: float, n_sentences: int) -> Floats:
    """The moves, given epsilon."""
    moves = np.zeros((n_sentences, markov.N_MOVES))
    moves[:, [markov.ASPECT_CHANGES, markov.SAME_IS_DRAWN]] = chance
    moves[:, markov.STAY] = 1 - chance
    return moves


def learn_htmm(given: SeededText, steps: int = 50) -> tuple[Learned, float]:
    n, epsilon = given.sentences.corpus.n_sentences, 0.5

    def refit(found: Posterior) -> Floats:
        nonlocal epsilon
        if boundaries := found.moves.sum():
            stays = found.moves[:, markov.STAY].sum()
            epsilon = float(np.clip(1 - stays / boundaries, *markov.SWITCH_RANGE))
        return redrawing(epsilon, n)

    unsigned = np.zeros(given.n_aspects, int), np.zeros(n, int)
    seeds = SEED_COUNT * given.aspect_seeds.T
    learned = markov.learn(given, *unsigned, seeds, redrawing(epsilon, n), refit, steps)
    return learned, epsilon


def _train(given: SeededText) -> Trained:
    learned, epsilon = learn_htmm(given)
    topics = np.arange(given.n_aspects), np.zeros(given.n_aspects, int)
    parameters = {"epsilon": np.array(epsilon)}
    return Trained(learned.counts, learned.topic_word, *topics, parameters, learned.transitions)


def _moves(parameters: Parameters, sentences: TermSentences) -> Floats:
    return redrawing(float(parameters["epsilon"]), sentences.corpus.n_sentences)


HTMM = markov.chained(_train, _moves)
