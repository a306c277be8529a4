"""A corpus's (document, word) pairs, in the order that they are swept.

Documents and words are each dealt into `side` groups, which cuts the pairs into a square of
tiles. A round is a diagonal of the square: its tiles share no document and no word, so they can
be swept at once, by any number of threads, with the same result.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.corpus import Corpus

IN_FLIGHT = 8  # pairs weighed before any is applied, so that their latencies overlap


@dataclass(frozen=True)
class Tiles:
    side: int
    starts: Ints  # of each tile's pairs, round by round, with the total last
    documents: NDArray[np.uint32]
    words: NDArray[np.uint32]
    counts: Floats

    @classmethod
    def of(cls, corpus: Corpus, side: int) -> Self:
        """`side` is a power of two."""
        document_bits, word_bits = (
            n.bit_length() for n in (corpus.n_documents, len(corpus.vocabulary))
        )
        tile_shift = document_bits + word_bits
        documents = np.repeat(np.arange(corpus.n_documents), np.diff(corpus.token_starts))
        keys = ((corpus.tokens - documents) & (side - 1)) * side + (documents & (side - 1))
        keys <<= word_bits
        keys |= corpus.tokens
        keys <<= document_bits
        keys |= documents
        keys.sort()
        bounds = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))
        keys, counts = keys[bounds[:-1]], np.diff(bounds).astype(np.float32)
        starts = np.searchsorted(keys, np.arange(side * side + 1) << tile_shift)
        for column in (keys, counts):
            _interleave(column, starts)
        words = (keys >> document_bits).astype(np.uint32) & np.uint32(2**word_bits - 1)
        return cls(
            side, starts, keys.astype(np.uint32) & np.uint32(2**document_bits - 1), words, counts
        )


def _interleave(column: Ints | Floats, starts: Ints) -> None:
    """Draw each flight from distant parts of its tile, so that its pairs have different words."""
    for start, end in pairwise(starts.tolist()):
        flights = column[start : end - (end - start) % IN_FLIGHT]
        flights[:] = flights.reshape(IN_FLIGHT, -1).T.ravel()
