"""A slice's articles are grouped into stories, as many as the articles show."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.rows import heaviest, summed, unit
from topicloom.models.news.types import NO_TOPIC

MOST_STORIES = 320
SIGNATURE_TERMS = 100
NEAR_ENOUGH = 0.06  # the cosine that an article needs with a story to be placed in it
BLOCK = 256  # articles compared at a time


def find_stories(vectors: csr_array, n_stories: int | None) -> Ints:
    """Each article's story, by average linkage; the largest story is 0."""
    distances = _distances(vectors)
    usual = 1 - float(distances.mean())
    tree = linkage(distances, "average")
    if n_stories:
        groups = fcluster(tree, n_stories, "maxclust")
    else:
        # Groups join while they are clearly more alike than two articles taken at random.
        groups = fcluster(tree, 1 - min(4 * usual, usual + 0.07, 0.25) - 1e-6, "distance")
    _, first, groups, sizes = np.unique(groups, True, True, True)
    stories = np.argsort(np.lexsort((first, -sizes)))[groups]
    left = np.flatnonzero(stories >= (n_stories or MOST_STORIES))
    if len(left):
        stories[left] = NO_TOPIC
        stories[left], _ = nearest(vectors[left], signatures(vectors, stories, MOST_STORIES))
    return stories


def signatures(vectors: csr_array, stories: Ints, n_stories: int) -> csr_array:
    return heaviest(summed(vectors, stories, n_stories), SIGNATURE_TERMS)


def cosines(vectors: csr_array, signatures: csr_array) -> Floats:
    found: Floats = (vectors @ unit(signatures).T).toarray()
    return found


def nearest(vectors: csr_array, signatures: csr_array) -> tuple[Ints, Floats]:
    """Each article's nearest story if any is near enough, and its cosine with it."""
    near = cosines(vectors, signatures)
    best = near.max(axis=1)
    return np.where(best >= NEAR_ENOUGH, near.argmax(axis=1), NO_TOPIC), best


def _distances(vectors: csr_array) -> Floats:
    """1 - cosine for each pair, in the condensed form that SciPy clusters."""
    n = vectors.shape[0]
    distances, filled = np.empty(n * (n - 1) // 2), 0
    for start in range(0, n, BLOCK):
        block = (vectors[start : start + BLOCK] @ vectors[start:].T).toarray()
        for i, row in enumerate(np.maximum(1 - block, 0), 1):
            distances[filled : filled + len(row) - i] = row[i:]
            filled += len(row) - i
    return distances
