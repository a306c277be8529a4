"""What seeds, anchors and verified links say of words before the text is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.arrays import Floats, Mask
from topicloom.models.lifelong.links import VerifiedLinks, link_arrays
from topicloom.models.opinions.anchors import Anchor
from topicloom.models.opinions.seeds import SeededTerms, widen
from topicloom.models.opinions.types import Weighted

_STOP_WORD_SAY = 0.4  # "she" and "us" hint at service, but there are many such words
_LINKED_SEED = 0.3  # how surely a word means the aspect of a seed that it is must-linked to
_LENT = 2.0  # clauses' worth of evidence that crosses a must-link
_PROMINENT = 10  # top words of an aspect, among which a cannot-link is a conflict


@dataclass(frozen=True)
class Guidance:
    """The words are the domain's terms, and then its stop words."""

    seeds: Floats  # (words, aspects): how surely a word means an aspect, 0 to 1
    barred: Mask  # (words, aspects)
    say: Floats  # per word, the power of its likelihood
    related: csr_array  # (words, words): clauses' worth of evidence that a row takes from a column
    from_knowledge: tuple[frozenset[str], ...]  # per aspect


def guide_by(
    seeded: SeededTerms, anchors: Sequence[Anchor], links: VerifiedLinks, n_stop_words: int
) -> Guidance:
    vocabulary = seeded.corpus.vocabulary
    index = {word: i for i, word in enumerate(vocabulary)}
    groups = [*seeded.aspects.values(), *(anchor.words for anchor in anchors)]
    linked = [*seeded.from_knowledge.values(), *(anchor.linked for anchor in anchors)]
    owner = {word: k for k, group in enumerate(groups) for word in group}
    for word, k in widen(owner, links).items():
        if k >= len(seeded.aspects) and word in index:
            owner[word], linked[k] = k, linked[k] | {word}

    size = len(vocabulary) + n_stop_words
    pinned = {word for link in links.must if link.pinned for word in (link.word_a, link.word_b)}
    seeds = np.zeros((size, len(groups)), np.float32)
    for word, k in owner.items():
        seeds[index[word], k] = _LINKED_SEED if word in linked[k] - pinned else 1

    barred = np.zeros(seeds.shape, bool)
    pairs, _ = link_arrays(links.cannot, vocabulary)
    np.logical_or.at(barred, pairs.ravel(), seeds[pairs[:, ::-1].ravel()] == 1)

    pairs, scores = link_arrays(links.must, vocabulary)
    is_pin = np.isin(pairs, [index[word] for word in pinned & index.keys()]).all(1) & (scores == 1)
    # Across a pin the commoner word outvotes the other's own clauses.
    lent = np.where(is_pin[:, None], 4 * seeded.corpus.word_counts()[pairs[:, ::-1]], _LENT)
    related = csr_array((lent.ravel(), (pairs.ravel(), pairs[:, ::-1].ravel())), (size, size))
    say = np.where(np.arange(size) < len(vocabulary), 1, _STOP_WORD_SAY).astype(np.float32)
    return Guidance(seeds, barred & (seeds == 0), say, related, tuple(linked))


def parted(
    guide: Guidance, words: Sequence[Weighted], links: VerifiedLinks, vocabulary: Sequence[str]
) -> Mask:
    """Of two cannot-linked words that lead one aspect, the lesser is barred from it."""
    barred = np.zeros(guide.barred.shape, bool)
    for (k, weighted), link in product(enumerate(words), links.cannot):
        weights = dict(weighted if link.pinned else weighted[:_PROMINENT])
        if link.word_a in weights and link.word_b in weights:
            lesser = min(link.word_a, link.word_b, key=weights.__getitem__)
            barred[vocabulary.index(lesser), k] = True
    return np.asarray(barred & (guide.seeds == 0))
