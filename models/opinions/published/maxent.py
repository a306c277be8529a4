"""ME-SAS's switch: the chance that a token is a sentiment word, learned with no hand labels."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from topicloom.models.core.arrays import Floats, Ints, Mask, owners, starts_of
from topicloom.models.core.logistic import fit_logistic
from topicloom.models.opinions.published.sentences import SeededText
from topicloom.models.text.en.lexicon import lexicon_polarity
from topicloom.models.text.en.tags import word_tags

_TERMS = 1000
_FREQUENT = 20
_OCCURRENCES = 50


def in_lexicon(given: SeededText) -> Mask:
    """Per word: whether the general lexicon or the seeds call it a sentiment word."""
    listed = lexicon_polarity(given.sentences.corpus.vocabulary) != 0
    return np.asarray(listed | (given.word_signs != 0))


def sentiment_chances(given: SeededText) -> Floats:
    """Per token. Frequent terms teach it: as sentiment words if the lexicon has them."""
    corpus, rng = given.sentences.corpus, np.random.default_rng(given.seed)
    polar = in_lexicon(given)
    counts = corpus.word_counts()
    frequent = np.flatnonzero(counts >= _FREQUENT)
    if len(np.unique(polar[frequent])) < 2:  # a small domain needs every word it has
        frequent = np.arange(len(counts))
    terms = rng.permutation(frequent)[:_TERMS]
    by_word = np.lexsort([rng.random(len(corpus.tokens)), corpus.tokens])
    ranks = np.arange(len(by_word)) - starts_of(counts)[corpus.tokens[by_word]]
    examples = by_word[(ranks < _OCCURRENCES) & np.isin(corpus.tokens[by_word], terms)]
    features = _features(given)
    weights = fit_logistic(features[examples], polar[corpus.tokens[examples]] * 1.0)
    return np.asarray(np.clip(expit(features @ weights), 0.001, 0.999))


def _features(given: SeededText) -> csr_array:
    """A bias, and the previous, current and next word with their tags, stop words included."""
    text = given.sentences.text
    words, places = text.whole_sentences(text.words), given.term_positions
    tag_names, tags = np.unique(word_tags(words.vocabulary), return_inverse=True)
    sentence = owners(words.sentence_starts)[places]
    first, end = words.sentence_starts[sentence], words.sentence_starts[sentence + 1]
    columns: list[Ints] = [np.zeros(len(places), int)]
    width = 1
    for place in (places - 1, places, places + 1):
        word = words.tokens.take(place, mode="clip")
        for values, size in ((word, len(words.vocabulary)), (tags[word], len(tag_names))):
            columns.append(width + np.where((place >= first) & (place < end), values, size))
            width += size + 1
    indices = np.column_stack(columns).ravel()
    entries = np.ones(len(indices)), indices, np.arange(len(places) + 1) * len(columns)
    return csr_array(entries, shape=(len(places), width))
