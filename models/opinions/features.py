"""The features that polarity is learned on, hashed so that every domain and store agrees."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.core.corpus import Corpus
from topicloom.models.opinions.evidence import FEATURE_BITS
from topicloom.models.text.review_text import ReviewText, clause_of
from topicloom.models.text.terms import checksums, negated

_PAIR_REACH = 2
_FEW = 10_000  # occurrences, which are sorted sooner than a table of all features is made
_BLOCK = 2**19  # occurrences at once, which bounds the memory of a large domain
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
        content = np.flatnonzero(text.content)
        terms = _codes(text.lemmas).take(content)
        clause, denied = clause.take(content), denied.take(content)
        for gap in range(1, _PAIR_REACH + 1):
            a, b, near = terms[:-gap], terms[gap:], clause[:-gap] == clause[gap:]
            either_denied = denied[:-gap] | denied[gap:]
            found.append(_mix(np.minimum(a, b), np.maximum(a, b) + either_denied, 3)[near])
            clauses.append(clause[gap:][near])
        occurrences = np.concatenate(found, dtype=np.intp)
        columns: Ints
        if len(occurrences) < _FEW:
            hashes, columns = np.unique(occurrences, return_inverse=True)
        else:
            used = np.zeros(1 << FEATURE_BITS, bool)
            used[occurrences] = True
            hashes, column = np.flatnonzero(used).astype(np.int32), np.empty(len(used), np.int32)
            column[hashes] = np.arange(len(hashes))
            columns = column.take(occurrences)
        lengths = np.diff(text.words.sentence_starts)
        return cls(hashes, columns, np.concatenate(clauses), lengths, adjacent)

    def touching(self, tokens: Mask) -> Mask:
        """Per occurrence, whether it may hold one of these tokens. Any pair of terms may."""
        held = np.concatenate([tokens, (tokens[1:] | tokens[:-1])[self.adjacent]])
        return np.pad(held, (0, len(self.columns) - len(held)), constant_values=True)

    def per_clause(
        self, weights: Floats, rows: Ints | int = 0, counted: Mask | None = None
    ) -> Floats:
        """The sum of its features' weights over its norm, of only the `counted` occurrences.

        `weights` is (rows, features), and `rows` has each clause's.
        """
        sums = np.zeros(len(self.lengths))
        firsts = np.broadcast_to(rows, len(sums)) * len(self.hashes)
        for first in range(0, len(self.columns), _BLOCK):
            block = slice(first, first + _BLOCK)
            clauses = self.clauses[block].astype(np.intp)
            found = weights.take(firsts.take(clauses) + self.columns[block])
            sums += np.bincount(
                clauses, found if counted is None else found * counted[block], len(sums)
            )
        return np.asarray(sums / np.sqrt(self.lengths + _SHORT))

    def matrix(self, row_of_clause: Ints, n_rows: int, *, presence: bool = True) -> csr_array:
        """The features of each group of clauses, over its `norms`. Row -1 leaves a clause out."""
        cells = (row_of_clause.astype(np.int64) << FEATURE_BITS)[self.clauses]
        cells += self.columns
        cells.sort()
        cells = cells[np.searchsorted(cells, 0) :]
        opens = np.ones(len(cells) + 1, bool)
        opens[1:-1] = cells[1:] != cells[:-1]
        cells = cells[opens[:-1]]
        starts = np.searchsorted(cells, np.arange(n_rows + 1) << FEATURE_BITS).astype(np.int32)
        cells &= (1 << FEATURE_BITS) - 1
        values = np.repeat(
            1 / self.norms(row_of_clause, n_rows).astype(np.float32), np.diff(starts)
        )
        if not presence:
            values *= np.diff(np.flatnonzero(opens))
        return csr_array((values, cells.astype(np.int32), starts), shape=(n_rows, len(self.hashes)))

    def norms(self, row_of_clause: Ints, n_rows: int) -> Floats:
        return np.sqrt(np.bincount(row_of_clause + 1, self.lengths, n_rows + 1)[1:] + _SHORT)


def _codes(corpus: Corpus) -> Ints:
    return checksums(corpus.vocabulary).take(corpus.tokens)


def _mix(first: Ints, second: np.ndarray, kind: int) -> Ints:
    """Multiplicative hashing. Stored and exported evidence depends on it staying as it is."""
    mixed = np.multiply(first, np.uint64(1_000_000_007), dtype=np.uint64)
    mixed += second
    mixed *= np.uint64(4)
    mixed += np.uint64(kind)
    mixed *= np.uint64(0x9E3779B97F4A7C15)
    mixed >>= np.uint64(64 - FEATURE_BITS)
    return np.asarray(mixed.astype(np.int32))
