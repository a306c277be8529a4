"""A sentence encoder: texts that mean much the same get vectors that point the same way."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from typing import Any

import numpy as np

from topicloom.models.core.arrays import Floats, Ints

DIMENSIONS = 384
LONGEST = 64  # word pieces read of a text, which bounds its cost
_CHARACTERS = 16 * LONGEST  # more than those pieces ever span
_BATCH = 256  # word pieces at once, whose activations stay in the cache
_KEPT = 64  # batches, about 6 MB: a small domain that is taught and fitted again has the same words

# From n English texts to (n, DIMENSIONS) float32 unit rows. Models take one, or None without it.
Encode = Callable[[Sequence[str]], Floats]


class Network:
    """MiniLM (Wang et al. 2020) as tuned by sentence-transformers: the mean of its last layer."""

    def __init__(self, session: Any, tokenizer: Any) -> None:
        self.session, self.tokenizer = session, tokenizer
        self._summed = lru_cache(_KEPT)(self._run)

    def __call__(self, texts: Sequence[str], threads: int = 1) -> Floats:
        """Being quantised, it scales by its whole batch, which moves a vector by about a hundredth.

        Texts of one length make a batch, in the order given, so that none needs padding.
        """
        pieces = [tuple(self.tokenizer.encode(text[:_CHARACTERS]).ids) for text in texts]
        lengths = np.array(list(map(len, pieces)))
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        batches = []
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            batches += np.array_split(alike, ceil(len(alike) * length / _BATCH))

        def read(batch: Ints) -> None:
            vectors[batch] = self._summed(tuple(pieces[i] for i in batch))

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(read, batches) if threads > 1 else map(read, batches))
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    def _run(self, batch: tuple[tuple[int, ...], ...]) -> Floats:
        ids = np.array(batch, np.int64)
        given = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.asarray(self.session.run(None, {"input_ids": ids, **given})[0].sum(axis=1))


@dataclass(frozen=True)
class Encoder:
    """The network, and its vectors of the 22,000 words that it reads whole, which cost nothing."""

    network: Network
    rows: Mapping[str, int]  # of those words, in the table
    table: Floats

    def __call__(self, texts: Sequence[str], threads: int = 1) -> Floats:
        """The result follows from the set of texts, whatever its order."""
        listed = [text for text in set(texts) if text in self.rows]
        rest = sorted(set(texts).difference(listed))
        looked_up = self.table[[self.rows[word] for word in listed]]
        vectors = np.vstack([looked_up, self.network(rest, threads)], dtype=np.float32)
        places = {text: place for place, text in enumerate([*listed, *rest])}
        return vectors[[places[text] for text in texts]]
