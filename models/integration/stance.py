"""Which of the expert's points a sentence answers, and whether it agrees.

It must judge the same thing, and the same quality of it or the thing as a whole. So "the screen is
dim" and "awful screen" dispute "the screen is bright", while "the screen cracked" adds to it.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.integration.method import SIMILAR, UNPLACED, Problem
from topicloom.models.integration.sentences import NOUN, Remarks
from topicloom.models.text.en.grammar import PRONOUNS, SUBJECTS
from topicloom.models.text.words import folded_words

_PRONOUNS = (PRONOUNS | SUBJECTS) - {"this", "these"}
_PECULIAR = 0.3  # the share of a word's uses that an aspect must hold, for it to be its own
_RESTATES = 0.45  # the cosine at which sentences of which no opinion can be read say the same
_PAIRS = 2**21  # of a sentence and a point at once, which bounds the memory of a long section


class Stances(NamedTuple):
    """Per sentence."""

    points: Ints  # among the expert's sentences on the aspect, or UNPLACED if it answers none
    sides: Ints  # 1 if it agrees, -1 if it disputes, 0 if it adds
    cosines: Floats  # to the nearest of those sentences


def stances(problem: Problem, aspect: int, members: Ints) -> Stances:
    public = problem.sentences
    expert = problem.expert.select(np.flatnonzero(problem.expert.records == aspect))
    if not len(expert):
        return Stances(np.full(len(members), UNPLACED), 0 * members, np.zeros(len(members)))
    # What the expert says under "Staff" is said of the staff, though the word is not repeated.
    named = _linked(problem, problem.headings[aspect, None] > 0)[0]
    statements = public.weighted(expert.presence + csr_array(named[None])[[0] * len(expert)])

    subjects = _linked(problem, _subjects(public, expert))
    implicit, whole = ~subjects.any(1), (subjects & named).any(1)
    whole[0] |= not whole.any() and problem.headings[aspect].sum() == 1  # "Sound": "The speakers"
    subjects[whole | implicit] |= named
    things, said = csr_array(subjects).T, _qualities(public, expert.judged)
    # A word that is seldom used elsewhere, as "tasty" is outside food, needs no subject.
    peculiar = public.judged[members].sum(axis=0) > _PECULIAR * public.times_judged

    def taken_by(some: Ints) -> Stances:
        judged, signs = public.judged[some], public.signs[some]
        cosines = (public.weighted(public.presence[some]) @ statements.T).toarray()
        same_thing = (judged @ things).toarray() > 0
        own, telling = _qualities(public, judged), _qualities(public, judged * peculiar)
        same_quality = own[:, 1:] @ said[:, 1:].T
        any_quality = _overall(said) | _overall(own)[:, None] & ~implicit
        answers = same_thing & (same_quality | any_quality | (cosines >= _RESTATES) & ~implicit)
        answers |= telling[:, 1:] @ said[:, 1:].T & (whole | implicit)
        sides = np.outer(signs, expert.signs) * answers
        if not public.opinionated:
            sides += (signs == 0)[:, None] & (expert.signs == 0) & (cosines >= _RESTATES)
        best = ((sides != 0) * (1 + 2 * same_quality + same_thing + cosines)).argmax(1)
        side = sides[np.arange(len(best)), best]
        return Stances(np.where(side, best, UNPLACED), side, cosines.max(1))

    blocks = np.array_split(members, len(members) * len(expert) // _PAIRS + 1)
    return Stances(*map(np.concatenate, zip(*map(taken_by, blocks), strict=True)))


def likeness(problem: Problem, aspect: int, members: Ints, taken: Stances) -> Floats:
    """Per sentence, from 0 to 1; SIMILAR or more if it agrees with the expert."""
    return np.asarray(SIMILAR * ((taken.sides > 0) + 0.99 * taken.cosines * (taken.sides >= 0)))


def _subjects(public: Remarks, expert: Remarks) -> Mask:
    """(points, words): the first nouns of each, unless it opens with "it" or the like."""
    nouns = (public.nouns >= NOUN) & public.specific & (public.qualities.sum(axis=1) == 0)
    found = np.zeros((len(expert), len(nouns)), bool)
    points = np.split(expert.terms.tokens, expert.terms.sentence_starts[1:-1])
    for row, words, text in zip(found, points, map(expert.quoted, range(len(expert))), strict=True):
        if len(words) and not _PRONOUNS.intersection(folded_words(text)[:1]):
            first = nouns[words].argmax()
            row[words[first : first + 2]] = True
    return np.asarray(found & nouns)


def _linked(problem: Problem, words: Mask) -> Mask:
    """Each row's words, and those that a verified must-link joins to them."""
    (known, other), widened = problem.synonyms.T, words.copy()
    np.logical_or.at(widened.T, other, words.T[known])
    return widened


def _qualities(public: Remarks, words: csr_array) -> Mask:
    """(rows, qualities): those that each row's words speak of."""
    return np.asarray((words @ public.qualities).toarray() > 0)


def _overall(qualities: Mask) -> Mask:
    """Per row, whether it passes a verdict on the whole and speaks of no one quality."""
    return np.asarray(qualities[:, 0] & ~qualities[:, 1:].any(1))
