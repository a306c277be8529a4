"""Words whose sign must be learned.

A word of degree takes it from what it measures: a long battery life, a long wait. A describing word
that the lexicon lacks, such as a trade's own slang, is a scale by itself with only an upper end.
"""

from itertools import compress
from typing import NamedTuple

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.text.en.grammar import LINKING_WORDS, MERE_MEASURES
from topicloom.models.text.en.lexicon import degree_scales, judges, review_lexicon
from topicloom.models.text.en.tags import are_listed
from topicloom.models.text.review_text import ReviewText, clause_of
from topicloom.models.text.terms import checksums, distance_from, is_one_of, listed_in, tags_of

_AHEAD, _BEHIND = 3, 6  # words from a degree word to what it may measure


class Degrees(NamedTuple):
    """One entry for each use of such a word."""

    tokens: Ints
    directions: Ints  # 1 for the upper end of its scale, as "long" is; -1 for the lower
    pairs: Ints  # the checksum of the scale and the lemma measured, as "length wait"; or the word's
    expected: Floats  # 1 if the lexicon holds that more is better, -1 if worse, else 0
    paired: Mask  # it is a word of degree
    teaches: Mask  # it is that, or it is said of something, as in "the lid is wonky"


def find_degrees(text: ReviewText) -> Degrees:
    tags = tags_of(text.words).astype("U2")
    both = zip(_measuring(text, tags), _describing(text, tags), strict=True)
    return Degrees._make(map(np.concatenate, both))


def _describing(text: ReviewText, tags: np.ndarray) -> Degrees:
    words, lexicon = text.words, review_lexicon()
    scaled = {word for scale in degree_scales().values() for word in scale.upper + scale.lower}
    unknown = tags_of(words) == "NN"
    unknown[unknown] = ~are_listed([*compress(words.vocabulary, unknown.tolist())])
    fitting = ((tags == "JJ") | unknown) & ~listed_in(words, lexicon) & ~listed_in(words, scaled)
    read = np.repeat(text.english, np.diff(words.token_starts))
    tokens = np.flatnonzero(fitting.take(words.tokens) & text.content & read)
    said_of = distance_from(words, is_one_of(text.lemmas, LINKING_WORDS))[tokens] == 1
    # "The screen is black" teaches nothing of "a black case".
    kept = said_of | unknown[words.tokens[tokens]]
    tokens, said_of = tokens[kept], said_of[kept]
    pairs = checksums(map(words.vocabulary.__getitem__, words.tokens[tokens].tolist()))
    ones = np.ones(len(tokens), int)
    return Degrees(tokens, ones, pairs, np.zeros(len(tokens)), ones == 0, said_of)


def _measuring(text: ReviewText, tags: np.ndarray) -> Degrees:
    """A word measures the noun that it stands before, or else the nearest fitting word behind."""
    scales, lemmas = degree_scales(), text.lemmas
    ends = {
        word: (number, direction)
        for number, scale in enumerate(scales.values())
        for direction, words in ((1, scale.upper), (-1, scale.lower))
        for word in words
    }
    tokens = np.flatnonzero(is_one_of(text.words, ends))
    found = [ends[text.words.vocabulary[word]] for word in text.words.tokens[tokens].tolist()]
    scale, direction = np.array(found, int).reshape(-1, 2).T
    index = {lemma: i for i, lemma in enumerate(lemmas.vocabulary)}
    known = np.zeros((len(scales), len(index) + 1))
    for row, each in zip(known, scales.values(), strict=True):
        for sign, words in ((1, each.better), (-1, each.worse)):
            row[[index.get(word, -1) for word in words]] = sign

    nouns = (tags == "NN").take(text.words.tokens) & text.content
    nouns &= ~judges(lemmas)  # a small problem is a problem
    clause = clause_of(text)
    offsets = np.array([*range(_AHEAD, 0, -1), *range(-1, -_BEHIND - 1, -1)])
    near = (tokens[:, None] + offsets).clip(0, len(clause) - 1)
    usable = (clause[near] == clause[tokens, None]) & (near == tokens[:, None] + offsets)
    ahead = (usable & text.content[near] & ~text.pauses[near])[:, _AHEAD - 1 :: -1]
    usable[:, :_AHEAD] = np.logical_and.accumulate(ahead, axis=1)[:, ::-1]
    things = usable & (nouns & ~is_one_of(lemmas, MERE_MEASURES))[near]
    usable[things[:, :_AHEAD].any(axis=1), _AHEAD:] = False
    expected = known[scale[:, None], lemmas.tokens[near]] * usable
    fitness = 2 * np.abs(expected) + (things & usable) * (expected == 0)
    best, kept = (np.arange(len(near)), fitness.argmax(axis=1)), fitness.any(axis=1)
    names, measured = list(scales), lemmas.tokens[near[best]]
    pairs = zip(scale[kept].tolist(), measured[kept].tolist(), strict=True)
    return Degrees(
        tokens[kept],
        direction[kept],
        checksums(f"{names[n]} {lemmas.vocabulary[lemma]}" for n, lemma in pairs),
        expected[best][kept],
        kept[kept],
        kept[kept],
    )
