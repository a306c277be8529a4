"""Collapsed variational inference of order zero (Asuncion et al., 2009), one pass at a time.

Each (document, word) pair holds every topic's share of it in one byte. The tables of expected
counts are in the same unit, WHOLE to a token, so that taking a share back leaves no residue.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.jit import borrowing
from topicloom.models.core.vectors import (
    LANES,
    aligned_zeros,
    load,
    maximum,
    minimum,
    prefetch,
    splat,
    store,
    total,
    whole,
)
from topicloom.models.lda.params import DEFAULTS, Params
from topicloom.models.lda.tiles import IN_FLIGHT, Tiles

WHOLE = 255
DITHER_ROWS = 64
AHEAD = 2 * IN_FLIGHT  # pairs between fetching rows and needing them
WORTH_A_THREAD = 2**20  # shares in a round; below it, waking a thread costs more than it saves


@dataclass(frozen=True)
class Update:
    """With its defaults, the published update."""

    alpha: float
    beta: float
    stride: float = 1  # 2 steps twice as far as the update asks
    repeats_out: bool = False  # leave out all of a pair's tokens, rather than one


@dataclass(frozen=True)
class Resources:
    random: np.random.Generator
    pool: ThreadPoolExecutor
    threads: int
    params: Params = DEFAULTS


class Shares:
    """The state of a fit to some documents. Their counts are added to `by_word`, in place.

    Only the `live` columns are topics; the others give up their shares in the next pass.
    """

    def __init__(self, corpus: Corpus, by_word: Floats, live: Mask, resources: Resources) -> None:
        width = len(live)
        self.by_word, self.live, self.passes = by_word, live, 0
        self.by_document = aligned_zeros(corpus.n_documents, width)
        self.sizes = np.einsum("wk->k", by_word).astype(np.float64)
        self._tiles = Tiles.of(corpus, _side(len(corpus.tokens) * width))
        self._n_tokens, self._resources = len(corpus.tokens), resources
        n_pairs, side = len(self._tiles.counts), self._tiles.side
        self._shares = aligned_zeros(n_pairs, width // 4).view(np.uint8)
        self._chances = np.empty(n_pairs, np.float32)
        self._growth = aligned_zeros(side, width)
        self._weights = aligned_zeros(side, IN_FLIGHT, width)
        threads = max(1, min(resources.threads, side, self._shares.size // side // WORTH_A_THREAD))
        self._parts = list(pairwise(side * i // threads for i in range(threads + 1)))

    def add(self, words: Ints, topics: Ints, amounts: Floats) -> None:
        """Add counts that belong to no document; negative amounts take them back."""
        np.add.at(self.by_word, (words, topics), amounts)
        self.sizes += np.bincount(topics, amounts, len(self.sizes))

    def sweep(self, update: Update) -> None:
        """Update each pair once."""
        tiles, resources = self._tiles, self._resources
        dither = aligned_zeros(DITHER_ROWS, LANES)
        dither[:] = resources.random.uniform(0, 0.999, dither.shape)
        alpha, beta = update.alpha * WHOLE, update.beta * WHOLE
        numbers = np.array([alpha, beta, update.stride, update.repeats_out], np.float32)
        pairs = tiles.documents, tiles.words, tiles.counts, self._shares, self._chances
        tables = self.by_word, self.by_document, self._growth, self._weights
        for first in range(0, tiles.side**2, tiles.side):
            sizes = np.maximum(self.sizes, 0) + beta * len(self.by_word)
            scales = (self.live / sizes).astype(np.float32)
            given: tuple[Any, ...] = tiles.starts[first:], *pairs, *tables, scales, dither, numbers
            others = [resources.pool.submit(_sweep, *part, *given) for part in self._parts[1:]]
            _sweep(*self._parts[0], *given)
            for other in others:
                other.result()
            self.sizes += self._growth.sum(axis=0)
        self.passes += 1

    def score(self) -> float:
        """A token's mean log chance in the last pass, given the others, up to a constant."""
        return float((np.log(self._chances) * self._tiles.counts).sum()) / self._n_tokens

    def converge(self, update: Update) -> None:
        """Sweep until the score levels off."""
        scores: list[float] = []
        params = self._resources.params
        for _ in range(params.most_passes):
            self.sweep(update)
            scores.append(self.score())
            # A long stride makes alternate passes overshoot, so two are judged together.
            if len(scores) > 2 and scores[-1] - scores[-3] < 2 * params.least_gain:
                return


def _side(n_shares: int) -> int:
    """Larger fits get more tiles, which keeps a tile's rows in cache and more threads busy."""
    return 4 if n_shares < 2**24 else 8 if n_shares < 2**27 else 16


@borrowing
def _sweep(
    first_tile: int,
    end_tile: int,
    starts: Ints,
    documents: Ints,
    words: Ints,
    counts: Floats,
    shares: NDArray[np.uint8],
    chances: Floats,
    by_word: Floats,
    by_document: Floats,
    growth: Floats,
    weights: Floats,
    scales: Floats,
    dither: Floats,
    numbers: Floats,
) -> None:
    alpha, beta, stride, repeats_out = numbers[0], numbers[1], numbers[2], numbers[3]
    width, one = len(scales), np.float32(1)
    for tile in range(first_tile, end_tile):
        for k in range(0, width, LANES):
            store(growth, (tile, k), splat(0))
        for first in range(starts[tile], starts[tile + 1], IN_FLIGHT):
            end = min(first + IN_FLIGHT, starts[tile + 1])
            for pair in range(first, end):
                at = np.uintp(pair)
                document, word, sums = documents[at], words[at], splat(0)
                left_out = counts[at] if repeats_out else one
                for k in range(0, width, LANES):
                    own = load(shares, (pair, k)) * left_out
                    in_word = maximum(load(by_word, (word, k)) - own, 0) + beta
                    in_document = maximum(load(by_document, (document, k)) - own, 0) + alpha
                    weight = in_word * in_document * load(scales, k)
                    store(weights, (tile, pair - first, k), weight)
                    sums += weight
                chances[at] = total(sums)
            for pair in range(first, end):
                at = np.uintp(pair)
                document, word, count = documents[at], words[at], counts[at]
                coming = np.uintp(min(pair + AHEAD, len(words) - 1))
                coming_document, coming_word = documents[coming], words[coming]
                scale = stride * np.float32(WHOLE) / chances[at]
                # Rounding at random keeps small shares right on average.
                rounding = load(dither, (pair % DITHER_ROWS, 0))
                for k in range(0, width, LANES):
                    old = load(shares, (pair, k))
                    kept = old * (one - stride) + rounding
                    new = load(weights, (tile, pair - first, k)) * scale + kept
                    new = whole(minimum(maximum(new, 0), WHOLE))
                    change = (new - old) * count
                    store(shares, (pair, k), new)
                    store(by_word, (word, k), load(by_word, (word, k)) + change)
                    store(by_document, (document, k), load(by_document, (document, k)) + change)
                    store(growth, (tile, k), load(growth, (tile, k)) + change)
                    prefetch(shares, (coming, k))
                    prefetch(by_word, (coming_word, k))
                    prefetch(by_document, (coming_document, k))
