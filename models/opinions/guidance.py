"""What seeds, nuclei and verified links say of words before the text is read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.links import VerifiedLinks, WordLink, link_arrays
from topicloom.models.opinions.discovery import Nucleus
from topicloom.models.opinions.seeds import SeededTerms, widen
from topicloom.models.opinions.types import OpinionInputs, Weighted

_STOP_WORD_WEIGHT = 0.4  # "she" and "us" hint at service, but there are many such words
_LINKED_SEED = 0.3  # how surely a word means the aspect of a seed that it is must-linked to
_LENT = 2.0  # clauses' worth of evidence that crosses a must-link


@dataclass(frozen=True)
class Guidance:
    """The words are the domain's terms, and then its stop words."""

    seeds: Floats  # (words, aspects): how surely a word means an aspect, 0 to 1
    barred: Mask  # (words, aspects)
    weights: Floats  # per word, the power of its likelihood
    related: csr_array  # (words, words): clauses' worth of evidence that a row takes from a column
    from_knowledge: tuple[frozenset[str], ...]  # per aspect


def guide_by(
    seeded: SeededTerms, nuclei: Sequence[Nucleus], links: VerifiedLinks, n_stop_words: int
) -> Guidance:
    vocabulary = seeded.corpus.vocabulary
    index = {word: i for i, word in enumerate(vocabulary)}
    groups = [*seeded.aspects.values(), *(nucleus.words for nucleus in nuclei)]
    linked = [*seeded.from_knowledge.values(), *(nucleus.linked for nucleus in nuclei)]
    owner = {word: k for k, group in enumerate(groups) for word in group}
    for word, k in widen(owner, links).items():
        if k >= len(seeded.aspects) and word in index:
            owner[word], linked[k] = k, linked[k] | {word}

    size = len(vocabulary) + n_stop_words
    pinned = {word for link in _pins(links.must) for word in (link.word_a, link.word_b)}
    seeds = np.zeros((size, len(groups)), np.float32)
    for word, k in owner.items():
        seeds[index[word], k] = _LINKED_SEED if word in linked[k] - pinned else 1

    barred = np.zeros(seeds.shape, bool)
    # A learned cannot-link only keeps words from becoming one aspect's seeds. As a bar it does
    # harm: it mostly pairs a seed with a word, such as "product", that may stand anywhere.
    pairs, _ = link_arrays(_pins(links.cannot), vocabulary)
    np.logical_or.at(barred, pairs.ravel(), seeds[pairs[:, ::-1].ravel()] == 1)

    pairs, _ = link_arrays(links.must, vocabulary)
    related = _graph(pairs, size) * _LENT
    weights = np.where(np.arange(size) < len(vocabulary), 1, _STOP_WORD_WEIGHT).astype(np.float32)
    return Guidance(seeds, barred & (seeds == 0), weights, related, tuple(linked))


def corrected(
    guide: Guidance,
    words: Sequence[Weighted],
    affinity: Floats,
    terms: Corpus,
    inputs: OpinionInputs,
) -> Guidance | None:
    """Guidance that enforces the pins which a first fit broke; None if it broke none.

    `affinity` is of each word for each aspect, and `words` has each aspect's leading terms.
    """
    if not guide.seeds.any():
        return None
    mended = _parted(_joined(guide, affinity, terms, inputs), words, terms, inputs.links)
    same = np.array_equal(mended.seeds, guide.seeds) and np.array_equal(mended.barred, guide.barred)
    return None if same else mended


def _joined(guide: Guidance, affinity: Floats, terms: Corpus, inputs: OpinionInputs) -> Guidance:
    """Words that are pinned together become seeds where the surest of them belongs."""
    seeds, barred, linked = guide.seeds.copy(), guide.barred.copy(), list(guide.from_knowledge)
    by_person = (seeds[:, : len(inputs.aspect_seeds)] == 1).any(axis=1)
    pins, _ = link_arrays(_pins(inputs.links.must), terms.vocabulary)
    _, group_of = connected_components(_graph(pins, len(terms.vocabulary)))
    counts = terms.word_counts()
    for group in np.unique(group_of[pins]):
        members = np.flatnonzero(group_of == group).tolist()
        leader = max(members, key=lambda word: (by_person[word], seeds[word].max(), counts[word]))
        home = (seeds[leader] if seeds[leader].any() else affinity[leader]).argmax()
        for word in members:
            if not by_person[word] and seeds[word, home] < 1:
                seeds[word], barred[word] = np.arange(len(linked)) == home, False
                spelled = {terms.vocabulary[word]}
                linked = [
                    old | spelled if k == home else old - spelled for k, old in enumerate(linked)
                ]
    return replace(guide, seeds=seeds, barred=barred, from_knowledge=tuple(linked))


def _parted(
    guide: Guidance, words: Sequence[Weighted], terms: Corpus, links: VerifiedLinks
) -> Guidance:
    """Of two words pinned apart that lead one aspect, the lesser leaves, unless it is a seed."""
    seeds, barred, linked = guide.seeds.copy(), guide.barred.copy(), list(guide.from_knowledge)
    for k, weighted in enumerate(words):
        rank = {word: i for i, (word, _) in enumerate(weighted)}
        for link in _pins(links.cannot):
            if link.word_a in rank and link.word_b in rank:
                for spelling in sorted((link.word_a, link.word_b), key=rank.__getitem__)[::-1]:
                    word = terms.vocabulary.index(spelling)
                    if seeds[word, k] < 1:
                        seeds[word, k], barred[word, k] = 0, True
                        linked[k] -= {spelling}
                        break
    return replace(guide, seeds=seeds, barred=barred, from_knowledge=tuple(linked))


def _pins(links: Sequence[WordLink]) -> list[WordLink]:
    return [link for link in links if link.pinned]


def _graph(pairs: Ints, size: int) -> csr_array:
    return csr_array((np.ones(pairs.size), (pairs.ravel(), pairs[:, ::-1].ravel())), (size, size))
