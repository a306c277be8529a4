"""English words that do not mean what they usually do."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from topicloom.models.core.arrays import Mask, starts_of
from topicloom.models.text.composition import Wording
from topicloom.models.text.en.aspect_words import IDIOMS
from topicloom.models.text.phrases import PhraseFinder
from topicloom.models.text.review_text import ReviewText, remembered
from topicloom.models.text.reviews import RawReview, tokenise_reviews


@cache
def _finder() -> PhraseFinder:
    return PhraseFinder(IDIOMS, ())


@remembered
def in_idiom(text: ReviewText) -> Mask:
    """Per token, as "costs" is in "avoid at all costs"."""
    return _finder().find(text, {}).covered(len(text.content))


def are_set_phrases(phrases: Sequence[str]) -> Mask:
    """Whether each is known to pass no judgement, though its words would.

    >>> are_set_phrases(["hard drive", "no question", "no hot water", "hard bed"]).tolist()
    [True, True, False, False]
    """
    text = tokenise_reviews([RawReview(text=phrase, language="en") for phrase in phrases])
    wording = Wording(text, {})
    telling = starts_of(wording.free | (wording.grades != 0) | (wording.roles != 0))
    return np.asarray(np.diff(telling[text.words.token_starts]) == 0)
