"""What repeats without being news: copies of one article, boilerplate, and general words."""

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.arrays import Floats, Ints, Mask, owners
from topicloom.models.chains.prose import Prose
from topicloom.models.chains.term_rows import scaled
from topicloom.models.chains.weighting import holders
from topicloom.models.corpus import Corpus

COPY_OVERLAP = 0.75  # Jaccard's coefficient of two articles' pairs of neighbouring words
BANDS, BAND_WIDTH = 10, 3  # of minimum hashes: 99.6% of pairs at that overlap share a band
FEWEST_REPEATS, FEWEST_WORDS = 5, 3  # for a sentence to be boilerplate
GENERAL_SHARE = 0.15  # of the articles, for a word to be general


def find_originals(terms: Corpus) -> Ints:
    """For each article, the first one that it nearly equals: itself, unless it is a copy."""
    originals, starts = np.arange(terms.n_documents), terms.token_starts
    worded = np.flatnonzero(np.diff(starts))
    if not len(worded):
        return originals
    pairs = _hashed_pairs(terms.tokens, starts)
    factors = np.random.default_rng(0).integers(2**31, size=BANDS * BAND_WIDTH, dtype=np.uint32)
    hashes = [np.minimum.reduceat(pairs * (2 * factor + 1), starts[worded]) for factor in factors]
    sketches = np.column_stack(hashes)
    for band in np.split(sketches, BANDS, axis=1):
        _, first, bucket = np.unique(band, axis=0, return_index=True, return_inverse=True)
        earlier = first[bucket]
        likely = (sketches == sketches[earlier]).mean(axis=1) >= COPY_OVERLAP - 0.25
        for a, b in zip(worded[earlier[likely]].tolist(), worded[likely].tolist(), strict=True):
            if a < originals[b]:
                one, other = (set(pairs[starts[i] : starts[i + 1]].tolist()) for i in (a, b))
                if len(one & other) >= COPY_OVERLAP * len(one | other):
                    originals[b] = a
    while (originals[originals] != originals).any():
        originals = originals[originals]
    return originals


def boilerplate(prose: Prose, vectors: csr_array) -> Mask:
    """The words of sentences that recur in articles with nothing else in common.

    A quotation or a line of background recurs too, but within one story, and stays.
    """
    starts, terms = prose.sentence_starts(), prose.terms
    article_of = owners(terms.token_starts)
    sums = np.add.reduceat(_hashed_pairs(terms.tokens, starts).astype(np.int64) ** 2, starts[:-1])
    _, sentence = np.unique(sums, return_inverse=True)
    long = np.diff(starts) >= FEWEST_WORDS
    found_in = csr_array(
        (long.astype(np.float32), (sentence, article_of[starts[:-1]])),
        (sentence.max() + 1, terms.n_documents),
    ).sign()
    found_in.eliminate_zeros()
    recurring = np.flatnonzero(np.diff(found_in.indptr) >= FEWEST_REPEATS)
    unrelated = _cohesion(found_in[recurring], vectors) < _slice_cohesion(vectors) + 0.05
    dropped = np.repeat(np.isin(sentence, recurring[unrelated]), np.diff(starts))
    has_more = np.bincount(article_of[~dropped], minlength=terms.n_documents) > 0
    return dropped & has_more[article_of]


def general_terms(counts: csr_array, vectors: csr_array) -> Mask:
    """Frequent terms whose articles are no more alike than any others: "people", not "Gaza"."""
    general = holders(counts) >= max(GENERAL_SHARE * counts.shape[0], 20)
    usual = _slice_cohesion(vectors)
    found_in = counts[:, np.flatnonzero(general)].T.tocsr().sign()
    # A slice whose articles are all alike has one story, and its frequent terms name it.
    general[general] = (_cohesion(found_in, vectors) < 1.4 * usual) & (usual < 0.1)
    return general


def _hashed_pairs(tokens: Ints, starts: Ints) -> Ints:
    """A 32-bit hash of each token with the one before it in its run."""
    before = np.roll(tokens, 1).astype(np.uint64) + np.uint64(2)
    before[starts[starts < len(tokens)]] = 1
    mixed = (before << np.uint64(32) | tokens.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(32)).astype(np.uint32)


def _cohesion(groups: csr_array, vectors: csr_array) -> Floats:
    """The mean cosine within each group of articles, less the terms that nearly all of it has."""
    sizes = np.diff(groups.indptr)
    own = scaled(groups @ vectors.sign(), sizes)
    own.data = (own.data < 0.9).astype(np.float32)
    squares = own.multiply(groups @ vectors.power(2)).sum(axis=1)
    across = own.multiply(groups @ vectors).power(2).sum(axis=1) - squares
    cohesion: Floats = across / np.maximum((sizes - 1) * squares, 1e-9)
    return cohesion


def _slice_cohesion(vectors: csr_array) -> float:
    return float(_cohesion(csr_array(np.ones((1, vectors.shape[0]), np.float32)), vectors)[0])
