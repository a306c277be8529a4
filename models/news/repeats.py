"""What repeats without being news: boilerplate and general words."""

import numpy as np
from scipy.sparse import csr_array, vstack

from topicloom.models.core.arrays import Ints, Mask, owners
from topicloom.models.core.rows import holders, scaled
from topicloom.models.news.products import products
from topicloom.models.news.prose import Prose
from topicloom.models.news.weighting import weighed

FEWEST_REPEATS, FEWEST_WORDS = 4, 3  # for a sentence to be boilerplate
OWN_WORDS = 30  # outside recurring sentences: this many can speak for an article
RELATED = 0.05  # a mean cosine, above the slice's
COMPARED = 700  # articles that general words are judged on
GENERAL_SHARE = 0.15  # of the articles, for a word to be general


def boilerplate(prose: Prose) -> Mask:
    """The words of sentences that recur, in articles that can speak for themselves without them.

    Articles that are mostly recurring sentences lose only those shared with unrelated articles.
    """
    if not len(prose.words):
        return np.zeros(0, bool)
    starts, n_articles = prose.sentence_starts(), prose.terms.n_documents
    article_of, lengths = owners(prose.terms.token_starts), np.diff(starts)
    pairs = _hashed_pairs(prose.terms.tokens, starts).astype(np.int64)
    _, sentence = np.unique(np.add.reduceat(pairs**2, starts[:-1]), return_inverse=True)
    entries = (lengths >= FEWEST_WORDS).astype(np.float32), (sentence, article_of[starts[:-1]])
    found_in = csr_array(entries, (sentence.max() + 1, n_articles)).sign()
    found_in.eliminate_zeros()
    recurring = np.flatnonzero(np.diff(found_in.indptr) > 1)
    found_in = found_in[recurring]
    repeated = np.repeat(np.isin(sentence, recurring), lengths)
    if not repeated.any():
        return repeated

    own = np.bincount(article_of, ~repeated, n_articles)
    enough = own >= OWN_WORDS
    sizes = np.diff(found_in.indptr)
    needless = found_in @ enough > sizes / 2
    if (doubtful := ~needless & (sizes >= FEWEST_REPEATS)).any():
        needless[doubtful] = _unrelated(found_in[doubtful], prose)
    dropped = np.repeat(np.isin(sentence, recurring[needless]), lengths)
    # A form has lines too short or too varied to recur: between those that do, or of their words.
    dropped |= _enclosed(dropped, article_of) & (own >= 2 * OWN_WORDS)[article_of]
    tokens = prose.terms.tokens
    theirs = np.bincount(tokens, dropped) >= np.maximum(np.bincount(tokens) / 2, FEWEST_REPEATS)
    dropped |= theirs[tokens] & (np.bincount(article_of, dropped) > 0)[article_of]
    has_more = np.bincount(article_of[~dropped], minlength=n_articles) > 0
    return dropped & has_more[article_of]


def general_terms(counts: csr_array, vectors: csr_array) -> Mask:
    """Frequent terms whose articles are no more alike than any others: "people", not "Gaza"."""
    general = holders(counts) >= max(GENERAL_SHARE * counts.shape[0], 20)
    step = 1 + counts.shape[0] // COMPARED
    compared = vectors[::step]
    found_in = counts[::step][:, general].sign().toarray().T
    own = compared[:, general].toarray().T
    alike = products(compared, compared)
    np.fill_diagonal(alike, 0)
    sizes = found_in.sum(axis=1)
    by_itself = own.sum(axis=1) ** 2 - (own**2).sum(axis=1)
    among = (((found_in @ alike) * found_in).sum(axis=1) - by_itself) / (sizes * (sizes - 1) + 1e-9)
    # A slice whose articles are all alike has few stories, and its frequent terms name them.
    general[general] = (among < 1.4 * alike.mean()) & (alike.mean() < 0.1)
    return general


def _enclosed(dropped: Mask, article_of: Ints) -> Mask:
    """The short runs of words that lie between dropped ones in one article."""
    at = np.flatnonzero(dropped)
    short = (np.diff(at) <= OWN_WORDS) & (np.diff(article_of[at]) == 0)
    after_short: Mask = np.concatenate([[False], short, [False]])[: len(at) + 1][np.cumsum(dropped)]
    return after_short


def _hashed_pairs(tokens: Ints, starts: Ints) -> Ints:
    """A 32-bit hash of each token with the one before it in its run."""
    before = np.roll(tokens, 1).astype(np.uint64) + np.uint64(2)
    before[starts[starts < len(tokens)]] = 1
    mixed = (before << np.uint64(32) | tokens.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(32)).astype(np.uint32)


def _unrelated(groups: csr_array, prose: Prose) -> Mask:
    """Whether each group's articles are hardly more alike than the slice's.

    By their mean cosine, less the terms that nearly all of the group has.
    """
    counts, _, vectors = weighed(prose)
    groups = vstack([groups, csr_array(np.ones((1, counts.shape[0]), np.float32))], format="csr")
    sizes = np.diff(groups.indptr)
    rest = scaled(groups @ vectors.sign(), sizes)
    rest.data = (rest.data < 0.9).astype(np.float32)
    squares = rest.multiply(groups @ vectors.power(2)).sum(axis=1)
    across = rest.multiply(groups @ vectors).power(2).sum(axis=1) - squares
    cohesion = across / np.maximum((sizes - 1) * squares, 1e-9)
    unrelated: Mask = cohesion[:-1] < cohesion[-1] + RELATED
    return unrelated
