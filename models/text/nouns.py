"""Which words are nouns: by a tagger's lexicon, corrected by how the text itself uses them."""

import numpy as np

from topicloom.models.core.arrays import Floats, Mask
from topicloom.models.text.review_text import ReviewText, clause_of
from topicloom.models.text.terms import is_one_of, tags_of

_DETERMINERS = {"the", "a", "an", "its", "their", "my", "our", "your", "his", "her"}
_BEFORE_VERBS = {"to", "i", "you", "we", "they", "it", "not", "can", "will", "would", "could"}
_PREPOSITIONS = {"at", "for", "in", "from", "by", "during"}
_TYPICAL = 0.3  # of a noun's uses, this share head a phrase that a determiner opens
_POINTED_AT = 0.06


def after(text: ReviewText, words: set[str]) -> Mask:
    """Per token, whether it directly follows one of the words in its clause."""
    follows = np.roll(is_one_of(text.words, words), 1)
    follows[text.words.sentence_starts[:-1]] = False
    return follows


def used_as_verbs(text: ReviewText) -> Mask:
    """Per token: "to zoom", "arrived", and "locks" in "the lens locks focus"."""
    words = text.words
    tags = tags_of(words)
    inflected = np.isin(tags, ("VBD", "VBN", "VBZ"))[words.tokens]
    goes_on = np.roll(text.content | is_one_of(words, _DETERMINERS), -1)
    goes_on[words.sentence_starts[1:] - 1] = False
    between = np.roll((tags == "NN")[words.tokens], 1) & (tags == "NNS")[words.tokens] & goes_on
    return np.asarray(after(text, _BEFORE_VERBS) | inflected | between)


def subject_words(text: ReviewText) -> Mask:
    """Per lemma, whether it names the thing reviewed, as in "this laptop" and "this place"."""
    adverbial = np.roll(after(text, _PREPOSITIONS), 1)  # "at this price"
    times = _per_lemma(text, after(text, {"this"}) & ~adverbial & _run_ends(text))
    return times > _POINTED_AT * text.lemmas.word_counts() + 1


def noun_scores(text: ReviewText) -> Floats:
    """Per lemma, from 0 for what is never a noun to 1. Words of other languages get about 1."""
    words, uses = text.words, text.lemmas.word_counts()
    kinds = tags_of(words).astype("U2")
    listed = _per_lemma(text, (kinds == "NN").take(words.tokens)) / uses.clip(1)
    describes = _per_lemma(text, np.isin(kinds, ("JJ", "RB")).take(words.tokens)) / uses.clip(1)
    acts = _per_lemma(text, after(text, _BEFORE_VERBS)) / (uses + 1)

    before = np.maximum.accumulate(np.where(text.content, 0, np.arange(len(words.tokens))))
    clause = clause_of(text)
    heads = _run_ends(text) & is_one_of(words, _DETERMINERS)[before] & (clause[before] == clause)
    headed = np.minimum(_per_lemma(text, heads) / (uses + 1) / _TYPICAL, 1)
    return np.asarray(np.maximum(listed * (1 - 3 * acts), headed * (1 - 0.7 * describes)))


def _run_ends(text: ReviewText) -> Mask:
    """Per token, whether it is the last of a run of content words in its clause."""
    ends = text.content.copy()
    ends[:-1] &= ~text.content[1:] | (np.diff(clause_of(text)) != 0)
    return ends


def _per_lemma(text: ReviewText, counted: Mask) -> np.ndarray:
    return np.bincount(text.lemmas.tokens.compress(counted), minlength=len(text.lemmas.vocabulary))
