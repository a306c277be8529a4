"""From topics to aspects, and each aspect's own sentiment words (Jo and Oh 2011)."""

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.core.rows import unit
from topicloom.models.opinions.published.sentences import SeededText
from topicloom.models.opinions.types import NO_ASPECT, Aspect, heaviest
from topicloom.models.topics.result import top_indices

_ALIKE = 0.3  # cosine
_PROMINENT = 50  # top words
_ONE_SIDED = 3  # ratio of chances


def halves(n_aspects: int) -> Ints:
    """The signs of 2 * n_aspects senti-aspects."""
    return np.repeat([1, -1], n_aspects)


def align(counts: Floats, given: SeededText) -> Ints:
    """Each row's aspect, for (2K, words) counts. Unless seeded, rows k and K + k are unrelated.

    The most alike pairs are joined first, and a senti-aspect with no counterpart stands alone.
    """
    half, n_seeded = len(counts) // 2, len(given.names)
    units = unit(counts * (given.word_signs == 0))
    cosines = units[:half] @ units[half:].T
    cosines[range(n_seeded), range(n_seeded)] = 2
    aspects = np.arange(len(counts))
    while cosines.max() > _ALIKE:
        positive, negative = divmod(int(cosines.argmax()), half)
        aspects[half + negative] = positive
        cosines[positive] = cosines[:, negative] = 0
    return aspects


def describe(
    given: SeededText, aspect: int, counts: Floats, topic_aspects: Ints, topic_signs: Ints
) -> Aspect:
    """Its words, from the (topics, words) counts. A signed topic with no aspect serves them all."""
    vocabulary, is_seed = given.sentences.corpus.vocabulary, given.word_signs != 0
    own, shared = topic_aspects == aspect, topic_aspects == NO_ASPECT
    about = _chances(counts, own)
    positive, negative = (_chances(counts, own & (topic_signs == sign)) for sign in (1, -1))
    named = given.word_aspects >= 0
    if positive.any() and negative.any():
        praise, praising = _one_sided(positive, negative, counts[own].sum())
        complaint, complaining = _one_sided(negative, positive, counts[own].sum())
        praise[is_seed | named] = complaint[is_seed | named] = 0
        about[(praising | complaining) & ~named] = 0
    else:
        praise, complaint = (
            _chances(counts, shared & (topic_signs == sign)) + about * (given.word_signs == sign)
            for sign in (1, -1)
        )
    about[is_seed & ~named] = 0
    words = heaviest(vocabulary, about) or heaviest(vocabulary, _chances(counts, own))
    lifts = np.log((about + 1e-12) / (counts.sum(axis=0) / (counts.sum() or 1) + 1e-12))
    title = next((word for word, _ in heaviest(vocabulary, about * lifts, 1)), None)
    return Aspect(words, heaviest(vocabulary, praise), heaviest(vocabulary, complaint), title=title)


def _chances(counts: Floats, topics: Mask) -> Floats:
    pooled = counts[topics].sum(axis=0)
    return np.asarray(pooled / (pooled.sum() or 1))


def _one_sided(own: Floats, other: Floats, n_tokens: float) -> tuple[Floats, Mask]:
    """The words prominent on this side and not common to both: their ranking, and the clearest."""
    prominent = np.zeros((2, len(own)), bool)
    np.put_along_axis(prominent, top_indices(np.stack([own, other]), _PROMINENT), True, axis=1)
    ratios = (own + 1 / n_tokens) / (other + 1 / n_tokens)
    clear = prominent[0] & (ratios >= _ONE_SIDED)
    return own * np.log(ratios) * (clear | (prominent[0] & ~prominent[1])), clear
