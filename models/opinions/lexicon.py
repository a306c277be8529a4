"""The general English sentiment lexicon: VADER's, by Hutto and Gilbert (2014)."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from topicloom.models.arrays import Floats
from topicloom.models.opinions.terms import NEGATED

_STRONGEST = 4  # VADER's scale


@cache
def general_lexicon() -> Mapping[str, float]:
    """Words and their polarity, -1 to 1."""
    lines = files("vaderSentiment").joinpath("vader_lexicon.txt").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    return {word: float(score) / _STRONGEST for word, score, *_ in rows if word.isalpha()}


def lexicon_polarity(terms: Sequence[str]) -> Floats:
    """Per term, -1 to 1, reversed for a negated one; 0 if the lexicon lacks it."""
    lexicon = general_lexicon()
    return np.array(
        [
            lexicon.get(term.removeprefix(NEGATED), 0.0) * (-1 if term.startswith(NEGATED) else 1)
            for term in terms
        ]
    )
