"""HTMM (Gruber, Rosen-Zvi and Weiss 2007): a sentence keeps the last topic, or draws anew."""

import numpy as np

from topicloom.models.core.arrays import Floats
from topicloom.models.opinions.published import markov
from topicloom.models.opinions.published.markov import Learned, Posterior
from topicloom.models.opinions.published.method import SEED_COUNT, Trained
from topicloom.models.opinions.published.sentences import Sentences, Study
from topicloom.models.opinions.types import Parameters


def redrawing(chance: float, n_sentences: int) -> Floats:
    """The moves, given epsilon."""
    moves = np.zeros((n_sentences, markov.N_MOVES))
    moves[:, [markov.ASPECT_CHANGES, markov.SAME_IS_DRAWN]] = chance
    moves[:, markov.STAY] = 1 - chance
    return moves


def learn_htmm(study: Study, steps: int = 50) -> tuple[Learned, float]:
    n, epsilon = study.sentences.corpus.n_sentences, 0.5

    def refit(found: Posterior) -> Floats:
        nonlocal epsilon
        if boundaries := found.moves.sum():
            stays = found.moves[:, markov.STAY].sum()
            epsilon = float(np.clip(1 - stays / boundaries, *markov.SWITCH_RANGE))
        return redrawing(epsilon, n)

    unsigned = np.zeros(study.n_aspects, int), np.zeros(n, int)
    seeds = SEED_COUNT * study.aspect_seeds.T
    learned = markov.learn(study, *unsigned, seeds, redrawing(epsilon, n), refit, steps)
    return learned, epsilon


def _train(study: Study) -> Trained:
    learned, epsilon = learn_htmm(study)
    topics = np.arange(study.n_aspects), np.zeros(study.n_aspects, int)
    parameters = {"epsilon": np.array(epsilon)}
    return Trained(learned.counts, learned.topic_word, *topics, parameters, learned.transitions)


def _moves(parameters: Parameters, sentences: Sentences) -> Floats:
    return redrawing(float(parameters["epsilon"]), sentences.corpus.n_sentences)


HTMM = markov.chained(_train, _moves)
