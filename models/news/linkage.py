"""Clustering by average linkage, with a chain of nearest neighbours (Murtagh 1983).

SciPy's gives the same groups, but copies the distances and takes longer to import than to run.
"""

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.jit import inlined, kernel
from topicloom.models.news.products import products

BLOCK = 512  # rows compared at a time


def cosine_distances(rows: csr_array) -> Floats:
    """1 - the product of each pair of rows: the first row's with all later ones, and so on."""
    n = rows.shape[0]
    distances, filled = np.empty(n * (n - 1) // 2), 0
    for start in range(0, n, BLOCK):
        block = products(rows[start : start + BLOCK], rows[start:])
        pairs = block[np.arange(len(block))[:, None] < np.arange(n - start)]
        distances[filled : filled + len(pairs)] = np.maximum(1 - pairs, 0)
        filled += len(pairs)
    return distances


def average_linkage(distances: Floats, furthest: float, n_groups: int | None = None) -> Ints:
    """Each row's group, from 0: groups join up to that mean distance, or until so many are left.

    `distances` is overwritten.

    >>> average_linkage(np.array([0.9, 0.1, 0.8]), 0.5).tolist()
    [1, 0, 1]
    """
    n = int(np.sqrt(2 * len(distances))) + 1
    into, heights = _agglomerate(distances, n)
    if n_groups:
        furthest = np.sort(heights)[n - n_groups - 1] if n_groups < n else -np.inf
    roots = np.where(heights <= furthest, into, np.arange(n))
    while (roots[roots] != roots).any():
        roots = roots[roots]
    return np.unique(roots, return_inverse=True)[1]


@kernel
def _agglomerate(distances: Floats, n: int) -> tuple[Ints, Floats]:
    """The later row that each row's group joined, and at what distance."""
    into, heights, sizes = np.arange(n), np.full(n, np.inf), np.ones(n)
    chain, length, n_left = np.empty(n, np.int64), 0, n
    while n_left > 1:
        if not length:
            chain[0], length = 0, 1
            while not sizes[chain[0]]:
                chain[0] += 1
        one, before, least = chain[length - 1], -1, np.inf
        if length > 1:
            before, least = chain[length - 2], distances[_place(n, one, chain[length - 2])]
        nearest = before
        for other in range(n):
            if sizes[other] and other != one and distances[_place(n, one, other)] < least:
                nearest, least = other, distances[_place(n, one, other)]
        if nearest != before:
            chain[length], length = nearest, length + 1
            continue
        a, b, length, n_left = min(one, nearest), max(one, nearest), length - 2, n_left - 1
        for other in range(n):
            if sizes[other] and other != a and other != b:
                from_a, to_b = distances[_place(n, a, other)], _place(n, b, other)
                total = sizes[a] * from_a + sizes[b] * distances[to_b]
                distances[to_b] = total / (sizes[a] + sizes[b])
        into[a], heights[a] = b, least
        sizes[a], sizes[b] = 0, sizes[a] + sizes[b]
    return into, heights


@inlined
def _place(n: int, one: int, other: int) -> int:
    a, b = min(one, other), max(one, other)
    return n * a - (a * (a + 1) >> 1) + b - a - 1
