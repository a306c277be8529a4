"""A slice's events are grouped into stories, as many as the articles show."""

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.rows import heaviest, scaled, summed, unit
from topicloom.models.news.params import STORIES
from topicloom.models.news.products import products
from topicloom.models.news.types import NO_TOPIC

BLOCK = 512  # rows compared at a time


def find_stories(vectors: csr_array, episodes: Ints, n_stories: int | None) -> Ints:
    """Each article's story, by average linkage of the episodes; the largest story is 0.

    `episodes` numbers the articles' from 0. With `n_stories`, there are at most so many.
    """
    sizes = np.bincount(episodes)
    distances = cosine_distances(scaled(summed(vectors, episodes, len(sizes)), sizes))
    groups = average_linkage(distances, 1 - STORIES.grouping, n_stories)[episodes]
    _, first, sizes = np.unique(groups, return_index=True, return_counts=True)
    stories = np.argsort(np.lexsort((first, -sizes)))[groups]
    return np.where(stories < STORIES.most_stories, stories, NO_TOPIC)


def signatures(vectors: csr_array, stories: Ints, n_stories: int) -> csr_array:
    return heaviest(summed(vectors, stories, n_stories), STORIES.signature)


def nearest(vectors: csr_array, signatures: csr_array) -> tuple[Ints, Floats]:
    """Each article's nearest story if any is near enough, and its cosine with it."""
    near = products(vectors, unit(signatures))
    best = near.max(axis=1)
    return np.where(best >= STORIES.placing, near.argmax(axis=1), NO_TOPIC), best


def average_linkage(distances: Floats, furthest: float, n_groups: int | None = None) -> Ints:
    """Each row's group, from 0: groups join up to that mean distance, or until so many are left."""
    if not len(distances):
        return np.zeros(1, int)
    from scipy.cluster.hierarchy import fcluster, linkage  # slow, and only workers need it

    cut = (n_groups, "maxclust") if n_groups else (furthest, "distance")
    return np.asarray(fcluster(linkage(distances, "average"), *cut) - 1)


def cosine_distances(rows: csr_array) -> Floats:
    """1 - the product of each pair of rows, in the condensed form that SciPy clusters."""
    n = rows.shape[0]
    distances, filled = np.empty(n * (n - 1) // 2), 0
    for start in range(0, n, BLOCK):
        block = products(rows[start : start + BLOCK], rows[start:])
        for i, row in enumerate(np.maximum(1 - block, 0), 1):
            distances[filled : filled + len(row) - i] = row[i:]
            filled += len(row) - i
    return distances
