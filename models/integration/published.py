"""Opinion integration by semi-supervised PLSA, in the three passes of Lu and Zhai (2008)."""

from math import ceil

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.plsa import BackgroundModel, Priors, fit_plsa
from topicloom.models.core.rows import unit
from topicloom.models.integration.exemplars import PARAMS
from topicloom.models.integration.method import UNPLACED, Integrator, Problem
from topicloom.models.integration.sentences import NOUN
from topicloom.models.integration.stance import Stances

_BACKGROUND = 0.5  # as stop words are gone already
_DECAY = 0.9
_LINKED = 0.5  # the share of a prior that crosses a must-link
_STEPS = 100


def _affinities(problem: Problem, members: Ints, topics: int, priors: Floats | None) -> Floats:
    """Per sentence and topic, the sum of its words' probabilities."""
    counts = problem.sentences.terms.select(members).counts()
    everywhere = problem.sentences.frequency + 0.1
    fitted = fit_plsa(
        counts,
        topics,
        background=BackgroundModel(everywhere / everywhere.sum(), _BACKGROUND),
        priors=None if priors is None else Priors(priors, float(counts.sum()), _DECAY),
        max_steps=_STEPS,
    )
    return np.asarray(counts @ fitted.topic_word.T)


def align(problem: Problem) -> Ints:
    words = problem.headings + problem.bodies
    nouns = words * ((problem.sentences.nouns >= NOUN) | (problem.headings > 0))
    priors = np.where(nouns.any(1, keepdims=True), nouns, words)
    known, other = problem.synonyms.T
    np.maximum.at(priors.T, other, _LINKED * problem.synonym_scores[:, None] * nouns.T[known])
    spoken_of = np.flatnonzero(priors.any(1))
    aspects = np.concatenate([spoken_of, len(priors) + np.arange(problem.extra)])
    everything = np.arange(len(problem.sentences))
    affinities = _affinities(problem, everything, len(aspects), priors[spoken_of])
    return np.where(affinities.max(1) > 1e-9, aspects[affinities.argmax(1)], UNPLACED)


def likeness(problem: Problem, aspect: int, members: Ints, _: Stances) -> Floats:
    """Two topics: one has the expert's opinion words as its prior, and the other is free."""
    opinion_words = problem.bodies[aspect] * (problem.sentences.nouns < NOUN)
    if not opinion_words.any():
        return np.zeros(len(members))
    affinities = _affinities(problem, members, 2, opinion_words[None])
    return np.asarray(affinities[:, 0] / affinities.sum(1).clip(1e-30))


def represent(problem: Problem, members: Ints) -> Ints:
    """Clusters by PLSA without priors; the sentence nearest to its centroid stands for each."""
    topics = min(ceil(len(members) / 3), PARAMS.most)
    clusters = _affinities(problem, members, topics, None).argmax(1)
    counts, chosen = problem.sentences.terms.select(members).counts(), np.empty_like(members)
    vectors = unit(counts.sign())
    for cluster in np.unique(clusters):
        inside = np.flatnonzero(clusters == cluster)
        chosen[inside] = members[inside[(vectors[inside] @ counts[inside].sum(axis=0)).argmax()]]
    return chosen


PLSA = Integrator(align, likeness, represent)
