"""What is known of English sentiment before any review has been read."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from topicloom.models.core.arrays import Floats, Mask
from topicloom.models.text.terms import NEGATED

_STRONGEST = 4  # VADER's scale


@cache
def general_lexicon() -> Mapping[str, float]:
    """VADER's words (Hutto and Gilbert 2014) and their polarity, -1 to 1."""
    rated = SentimentIntensityAnalyzer().lexicon
    return {word: score / _STRONGEST for word, score in rated.items() if word.isalpha()}


@cache
def review_lexicon() -> Mapping[str, float]:
    """The general lexicon, corrected for reviews, with phrases such as `fell_apart`."""
    graded = files(__package__).joinpath("review_lexicon.toml").read_text("utf-8")
    grades = tomllib.loads(graded).items()
    own = {term: int(grade) / _STRONGEST for grade, terms in grades for term in terms.split()}
    return {**general_lexicon(), **own}


def lexicon_polarity(terms: Sequence[str]) -> Floats:
    """Per term, -1 to 1, reversed for a negated one; 0 if the general lexicon lacks it."""
    scores = np.array([general_lexicon().get(term.removeprefix(NEGATED), 0.0) for term in terms])
    return np.asarray(scores * [-1 if term.startswith(NEGATED) else 1 for term in terms])


def sentiment_words(vocabulary: Sequence[str]) -> Mask:
    """Per word, whether it passes judgement on whatever it is said of."""
    lexicon = review_lexicon()
    return np.abs([lexicon.get(word, 0.0) for word in vocabulary]) >= 0.4
