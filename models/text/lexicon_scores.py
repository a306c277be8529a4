"""How clauses lean before anything is learned: by their wording and by their box."""

from collections.abc import Collection, Mapping

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.text.composition import ClauseGrades, Wording
from topicloom.models.text.en import grammar
from topicloom.models.text.review_text import ReviewPart, ReviewText, remembered
from topicloom.models.text.terms import listed_in

_STRONGEST = 4  # grades that add up to this give a score of 0.76
_BOX = 1.5  # standing among pros or cons outweighs any wording


def clause_scores(text: ReviewText, seeds: Mapping[str, int]) -> Floats:
    """Per clause, from -1 to 1, or beyond in pros and cons."""
    return scores_of(text, Wording(text, seeds).compose())


def scores_of(text: ReviewText, grades: ClauseGrades) -> Floats:
    worded = np.tanh((grades.stated + grades.hinted / 2) / _STRONGEST) * ~says_none(text)
    return np.asarray(worded + box_signs(text) * _BOX)


def clause_weights(text: ReviewText, concession: float = 0.5) -> Floats:
    """How much each clause says of its whole review: a title much, what precedes "but" little."""
    turns = _opens_with(text, grammar.TURNS)
    weights = np.where(turns, 1.2, 1.0) * np.where(
        text.clauses["section"] == ReviewPart.TITLE, 2, 1
    )
    turns[text.sentence_starts()[:-1]] = False
    weights[:-1][turns[1:]] *= concession
    return weights


@remembered
def says_none(text: ReviewText) -> Mask:
    """Per clause, whether it only leaves a box blank, as in "Cons: none so far"."""
    blank = _opens_with(text, grammar.BLANKS)
    return blank & np.isin(text.clauses["section"], (ReviewPart.PROS, ReviewPart.CONS))


@remembered
def box_signs(text: ReviewText) -> Ints:
    """Per clause: 1 in pros, -1 in cons, 0 elsewhere."""
    sections = text.clauses["section"]
    return np.asarray(
        ((sections == ReviewPart.PROS).astype(int) - (sections == ReviewPart.CONS))
        * ~says_none(text)
    )


def _opens_with(text: ReviewText, words: Collection[str]) -> Mask:
    """Per clause."""
    return listed_in(text.words, words)[text.words.tokens[text.words.sentence_starts[:-1]]]
