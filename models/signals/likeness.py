"""How alike sentences are in meaning, and which may tell of a fault."""

from collections.abc import Callable, Sequence

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.rows import holders, idf, reweighted, unit
from topicloom.models.signals.sentences import Sentences
from topicloom.models.signals.types import PARAMS
from topicloom.models.text.encoder import DIMENSIONS, Encode

Some = Sequence[int] | Ints
_SAMPLE = 100  # sentences


class Likeness:
    """Roughly, a sentence is the sum of its words' vectors, weighted by IDF.

    The encoder reads whole sentences only when asked, since a history's would take it minutes.
    With no encoder, each word is like itself alone.
    """

    def __init__(self, sentences: Sentences, encode: Encode | None) -> None:
        self.sentences, n = sentences, holders(sentences.has)
        self.weights = idf(len(sentences.reviews), n)
        known = np.argsort(-n, kind="stable")[: min(PARAMS.most_words, np.sum(n > 1))]
        self.encode = encode if len(known) > 1 else None
        self.near, self.fellow = PARAMS.near if self.encode else PARAMS.near_in_words
        self.rows = unit(reweighted(sentences.has, self.weights))
        if self.encode:
            words = self.encode([sentences.words[word] for word in known.tolist()])
            self.rows = rows = self.rows[:, known] @ unit(words - words.mean(axis=0))
            # In place, since they take hundreds of megabytes.
            rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(1e-12)[:, None]
        self._read: dict[int, Floats] = {}
        complains = sentences.sides < 0
        # Per sentence, how like the complaints it is: from 0 for the least to 1 for the most.
        self.lean = _ranks(self.rows @ ((complains - complains.mean()).astype("f4") @ self.rows))
        # A fault is often told as a plain fact: "a green line runs down the screen".
        self.faultlike = complains | ((sentences.sides == 0) & (self.lean >= PARAMS.least_lean))

    def roughly(self, some: Some, others: Ints | None = None) -> Floats:
        """Cosines, (some, others); with every sentence unless others are given."""
        return self.roughly_with(others)(some)

    def roughly_with(self, others: Ints | None) -> Callable[[Some], Floats]:
        """For many comparisons with the same sentences, whose rows are then gathered once."""
        right = (self.rows if others is None else self.rows[others]).T

        def cosines(some: Some) -> Floats:
            products = self.rows[some] @ right
            return np.asarray(products if self.encode else products.toarray())

        return cosines

    def closely(self, some: Some, others: Ints) -> Floats:
        if not self.encode:
            return self.roughly(some, others)
        if new := sorted({*some, *others.tolist()} - self._read.keys()):
            self._read |= zip(new, self.encode(list(map(self.sentences.text, new))), strict=True)
        left, right = (
            np.reshape([self._read[i] for i in side], (-1, DIMENSIONS)) for side in (some, others)
        )
        return np.asarray(left @ right.T)

    def complain(self, some: Ints) -> bool:
        """Whether they are complaints, or by their words and the encoder more like them than
        "I bought it for Christmas" is."""
        sides, some = self.sentences.sides, _sample(some)
        if np.mean(sides[some] < 0) >= PARAMS.faultlike:
            return True
        leans = [self.lean[some].mean()]
        complaints, plain = (_sample(np.flatnonzero(sides == side)) for side in (-1, 0))
        if self.encode and len(complaints) and len(plain):
            own, usual = (
                self.closely(each, complaints).mean(axis=1) - self.closely(each, plain).mean(axis=1)
                for each in (some, plain)
            )
            leans.append(np.mean(usual < own.mean()))
        return bool(np.mean(leans) >= PARAMS.burst_lean)

    def central(self, some: Ints) -> int:
        """The one with most others very like it."""
        some = _sample(some)
        return int(some[(self.roughly(some, some) ** 3).sum(axis=1).argmax()])

    def telling_words(self, some: Ints) -> tuple[str, ...]:
        """Those that several of them have, and few others."""
        n = holders(self.sentences.has[some])
        best = np.argsort(-n * self.weights * (n > 1), kind="stable")[: PARAMS.n_words]
        return tuple(self.sentences.words[word] for word in best[n[best] > 1].tolist())


def _sample(some: Ints) -> Ints:
    return some[:: len(some) // _SAMPLE + 1]


def _ranks(scores: Floats) -> Floats:
    return np.searchsorted(np.sort(scores), scores, "right") / len(scores)
