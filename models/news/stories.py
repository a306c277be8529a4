"""A slice's events are grouped into stories, as many as the articles show."""

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.rows import heaviest, scaled, summed, unit
from topicloom.models.news.linkage import average_linkage, cosine_distances
from topicloom.models.news.params import STORIES
from topicloom.models.news.products import products
from topicloom.models.news.types import NO_TOPIC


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
