"""The study's six measures, each as a distance between later and earlier topics.

Each takes two sets of word distributions over the same columns, and gives (later, earlier).
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats
from topicloom.models.core.rows import ranked, scaled, unit

Measure = Callable[[csr_array, csr_array], Floats]

TOP_WORDS = 100  # for the measures of rank
JACCARD_MASS = 0.3
UNSEEN = 0.01  # the share of an earlier topic spread over all words, so that KL is finite


def distributions(counts: csr_array) -> csr_array:
    return scaled(counts, counts.sum(axis=1))


def js(later: csr_array, earlier: csr_array) -> Floats:
    """Jensen-Shannon divergence, from 0 to log 2. Only shared words lower it."""
    by_word, distances = earlier.T.tocsr(), []
    for topic in range(later.shape[0]):
        words, weights = _row(later, topic)
        shared = by_word[words]
        p, q = np.repeat(weights, np.diff(shared.indptr)), shared.data.astype(float)
        gains = _x_log_x(p + q) - _x_log_x(p) - _x_log_x(q)
        distances.append(np.log(2) - np.bincount(shared.indices, gains, earlier.shape[0]) / 2)
    return np.maximum(distances, 0)


def kl(later: csr_array, earlier: csr_array) -> Floats:
    floor = UNSEEN / later.shape[1]
    own = np.array([_x_log_x(p).sum() for p in np.split(later.data, later.indptr[1:-1])])
    above_floor = (earlier * ((1 - UNSEEN) / floor)).log1p()
    distances: Floats = own[:, None] - np.log(floor) - (later @ above_floor.T).toarray()
    return distances


def cosine(later: csr_array, earlier: csr_array) -> Floats:
    distances: Floats = 1 - (unit(later) @ unit(earlier).T).toarray()
    return distances


def kendall(later: csr_array, earlier: csr_array) -> Floats:
    """1 - tau-b over the union of both top lists, where words outside a list tie for last."""
    p, q = _ranks(later), _ranks(earlier)
    n_p, n_q = np.diff(p.indptr)[:, None], np.diff(q.indptr)[None, :]
    n_both = (p.sign() @ q.sign().T).toarray()
    only_p, only_q = n_p - n_both, n_q - n_both
    agreement = n_both * (only_p + only_q) - only_p * only_q.astype(float)
    by_word = q.T.tocsr()
    for topic in range(p.shape[0]):
        words, ranks = _row(p, topic)
        theirs = by_word[words[np.argsort(ranks)]].toarray().T  # their ranks, in our order
        shared = theirs > 0
        later_in_ours = np.triu(np.ones((len(words),) * 2, bool), 1)
        swapped = (theirs[:, :, None] > theirs[:, None, :]) & shared[:, None, :] & later_in_ours
        both = n_both[topic]
        pairs = both * (both - 1) / 2
        # A shared word disagrees with each unshared word that its list ranks above it.
        above = shared @ np.arange(len(words)) - pairs + theirs.sum(axis=1) - both - pairs
        agreement[topic] += pairs - 2 * swapped.sum(axis=(1, 2)) - 2 * above
    union = n_p + only_q
    all_pairs = union * (union - 1) / 2
    untied = (all_pairs - only_q * (only_q - 1) / 2) * (all_pairs - only_p * (only_p - 1) / 2)
    distances: Floats = 1 - agreement / np.sqrt(np.maximum(untied, 1))
    return distances


def dcg(later: csr_array, earlier: csr_array) -> Floats:
    """1 - the later topic's gain down the earlier one's ranking, over that down its own."""
    own, theirs = _ranks(later), _ranks(earlier)
    for ranks in (own, theirs):
        ranks.data = 1 / np.log2(ranks.data + 1)
    ideal = np.maximum(later.multiply(own).sum(axis=1), 1e-12)
    distances: Floats = 1 - (later @ theirs.T).toarray() / ideal[:, None]
    return distances


def jaccard(later: csr_array, earlier: csr_array) -> Floats:
    """Of the shortest top lists that reach JACCARD_MASS."""
    p, q = (_ranks(rows, None, JACCARD_MASS).sign() for rows in (later, earlier))
    both = (p @ q.T).toarray()
    either = np.add.outer(np.diff(p.indptr), np.diff(q.indptr)) - both
    distances: Floats = 1 - both / np.maximum(either, 1)
    return distances


def _x_log_x(values: Floats) -> Floats:
    return values * np.log(np.where(values > 0, values, 1))


def _row(rows: csr_array, i: int) -> tuple[np.ndarray, Floats]:
    span = slice(rows.indptr[i], rows.indptr[i + 1])
    return rows.indices[span], rows.data[span]


def _ranks(rows: csr_array, most: int | None = TOP_WORDS, mass: float = np.inf) -> csr_array:
    """Each row's top words by their rank from 1: so many, or as few as reach this mass."""
    entries = []
    for i, top in enumerate(ranked(rows, most or rows.shape[1])):
        enough = np.searchsorted(np.cumsum([p for _, p in top]), mass) + 1
        entries += [(rank, i, word) for rank, (word, _) in enumerate(top[:enough], 1)]
    ranks, topics, words = np.array(entries, int).reshape(-1, 3).T
    return csr_array((ranks.astype(np.float32), (topics, words)), rows.shape)
