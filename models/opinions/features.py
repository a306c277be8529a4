"""The features that polarity is learned on, hashed so that every domain and store agrees."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask, runs_of
from topicloom.models.core.corpus import Corpus
from topicloom.models.opinions import evidence
from topicloom.models.text.review_text import ReviewText, clause_of
from topicloom.models.text.terms import checksums, negated

_PAIR_REACH = 2
_SHORT = 5  # added to each length, so that two words do not weigh as a whole review


@dataclass(frozen=True)
class Features:
    """Words, marked if negated; adjacent words; and pairs of nearby terms.

    The pairs hold what a word means for one aspect: "long" beside "battery" or beside "wait".
    """

    hashes: Ints  # ascending
    columns: Ints  # per occurrence, into `hashes`; each token's own comes first
    clauses: Ints  # per occurrence
    lengths: Ints  # words per clause
    adjacent: Mask  # per token but the last, whether the next is in its clause

    @classmethod
    def of(cls, text: ReviewText) -> Self:
        clause, denied = clause_of(text), negated(text)
        words = _codes(text.words)
        adjacent = clause[1:] == clause[:-1]
        found = [_mix(words, denied, 1), _mix(words[:-1], words[1:], 2)[adjacent]]
        clauses = [clause, clause[1:][adjacent]]
        terms = _codes(text.lemmas)[text.content]
        clause, denied = clause[text.content], denied[text.content]
        for gap in range(1, _PAIR_REACH + 1):
            a, b, near = terms[:-gap], terms[gap:], clause[:-gap] == clause[gap:]
            either_denied = denied[:-gap] | denied[gap:]
            found.append(_mix(np.minimum(a, b), np.maximum(a, b) + either_denied, 3)[near])
            clauses.append(clause[gap:][near])
        occurrences = np.concatenate(found)
        column = np.zeros(1 << evidence.FEATURE_BITS, np.int32)
        column[occurrences] = 1
        hashes = np.flatnonzero(column != 0).astype(np.int32)
        column[hashes] = np.arange(len(hashes))
        lengths = np.diff(text.words.sentence_starts)
        return cls(hashes, column.take(occurrences), np.concatenate(clauses), lengths, adjacent)

    def touching(self, tokens: Mask) -> Mask:
        """Per occurrence, whether it may hold one of these tokens. Any pair of terms may."""
        held = np.concatenate([tokens, (tokens[1:] | tokens[:-1])[self.adjacent]])
        return np.pad(held, (0, len(self.columns) - len(held)), constant_values=True)

    def per_clause(self, values: Floats) -> Floats:
        """The sum of its occurrences' values, over its norm."""
        summed = np.bincount(self.clauses, values, len(self.lengths))
        return np.asarray(summed / np.sqrt(self.lengths + _SHORT))

    def matrix(self, row_of_clause: Ints, n_rows: int, *, presence: bool = True) -> csr_array:
        """The features of each group of clauses, over its `norms`. Row -1 leaves a clause out."""
        width = len(self.hashes)
        cells = (row_of_clause.astype(np.int64) * width).take(self.clauses) + self.columns
        cells.sort()
        runs = runs_of(cells)
        cells = cells[runs[:-1]]
        starts = np.searchsorted(cells, np.arange(n_rows + 1) * width)
        left_out, sizes = starts[0], np.diff(starts)
        values = np.repeat(1 / self.norms(row_of_clause, n_rows).astype(np.float32), sizes)
        if not presence:
            values *= np.diff(runs)[left_out:]
        columns = cells[left_out:] - np.repeat(np.arange(n_rows) * width, sizes)
        layout = columns.astype(np.int32), (starts - left_out).astype(np.int32)
        return csr_array((values, *layout), shape=(n_rows, width))

    def norms(self, row_of_clause: Ints, n_rows: int) -> Floats:
        return np.sqrt(np.bincount(row_of_clause + 1, self.lengths, n_rows + 1)[1:] + _SHORT)


def _codes(corpus: Corpus) -> Ints:
    return checksums(corpus.vocabulary).take(corpus.tokens)


def _mix(first: Ints, second: np.ndarray, kind: int) -> Ints:
    """Multiplicative hashing. Stored and exported evidence depends on it staying as it is."""
    mixed = (first * np.uint64(1_000_000_007) + second) * np.uint64(4) + np.uint64(kind)
    spread = mixed * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray((spread >> np.uint64(64 - evidence.FEATURE_BITS)).astype(np.int32))
