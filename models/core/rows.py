"""Sparse rows over named terms, so that rows from different slices can be compared."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, count, pairwise
from typing import Self, TypeVar, cast

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask, owners, starts_of, take_runs

Rows = TypeVar("Rows", bound=csr_array | Floats)
Entry = TypeVar("Entry")


@dataclass(frozen=True)
class TermRows:
    terms: tuple[str, ...]
    rows: csr_array  # float32

    @classmethod
    def compact(cls, terms: Sequence[str], rows: csr_array) -> Self:
        """With only the terms that some row uses."""
        used = holders(rows) > 0
        columns = starts_of(used).take(rows.indices)
        narrow = csr_array((rows.data, columns, rows.indptr), (rows.shape[0], int(used.sum())))
        return cls(tuple(compress(terms, used.tolist())), narrow)


def aligned(tables: Iterable[TermRows], letters: int | None = None) -> list[csr_array]:
    """The same rows over one set of columns: one for each term, or for its first letters."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    found = []
    for table in tables:
        columns = [numbers[term[:letters]] for term in table.terms]
        found.append((table.rows, np.array(columns, np.int32)))
    wide = [
        csr_array((r.data.copy(), columns[r.indices], r.indptr.copy()), (r.shape[0], len(numbers)))
        for r, columns in found
    ]
    for rows in wide:
        rows.sum_duplicates()
    return wide


def idf(n_documents: int, holders: Ints | Floats) -> Floats:
    """Per term, ln(1 + documents / those that hold it): never 0, and finite for an unseen term.

    >>> idf(3, np.array([3, 1, 0])).round(2).tolist()
    [0.69, 1.39, 1.39]
    """
    return np.asarray(np.log1p(n_documents / np.maximum(holders, 1)))


def holders(rows: csr_array) -> Ints:
    """Per column, the rows that have an entry in it."""
    return np.bincount(rows.indices, minlength=rows.shape[1])


def reweighted(rows: csr_array, weights: Floats) -> csr_array:
    """Each column times its weight."""
    data = np.asarray(rows.data * weights.take(rows.indices), np.float32)
    return csr_array((data, rows.indices.copy(), rows.indptr.copy()), rows.shape)


def lengths(rows: csr_array) -> Floats:
    squares, filled = np.zeros(rows.shape[0]), np.diff(rows.indptr) > 0
    squares[filled] = np.add.reduceat(rows.data**2, rows.indptr[:-1][filled], dtype=float)
    return np.sqrt(squares)


def scaled(rows: csr_array, divisors: Floats | Ints) -> csr_array:
    """Each row divided by its divisor; an empty row stays empty."""
    data = rows.data / np.repeat(np.maximum(divisors, 1e-12), np.diff(rows.indptr))
    return csr_array((data.astype(np.float32), rows.indices, rows.indptr), rows.shape)


def unit(rows: Rows) -> Rows:
    """Each row, sparse or dense, at a length of 1; an empty row stays empty."""
    if isinstance(rows, np.ndarray):
        return cast(Rows, rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12))
    return cast(Rows, scaled(rows, lengths(rows)))


def heaviest(rows: csr_array, n: int | Ints) -> csr_array:
    """Each row's n largest entries, or its own number of them, and any that tie with the last."""
    most, sizes = np.broadcast_to(n, rows.shape[0]), np.diff(rows.indptr)
    least = np.full(len(sizes), -np.inf, rows.dtype)
    # Rows of about one length are padded to one block, which NumPy sorts far faster than singly.
    kinds = np.where(sizes > most, np.frexp(sizes)[1], 0)
    for kind in set(kinds.tolist()) - {0}:
        chosen = np.flatnonzero(kinds == kind)
        block = np.full((len(chosen), 2**kind), -np.inf, rows.dtype)
        entries, _ = take_runs(rows.indptr, chosen)
        block[np.arange(2**kind) < sizes[chosen, None]] = rows.data[entries]
        least[chosen] = np.sort(block)[np.arange(len(chosen)), -most[chosen]]
    return at_least(rows, np.repeat(least, sizes))


def at_least(rows: csr_array, least: float | Floats) -> csr_array:
    """The entries that reach a value, or each its own."""
    kept = np.flatnonzero((rows.data >= least) & (rows.data != 0))
    entries = rows.data.take(kept), rows.indices.take(kept), kept.searchsorted(rows.indptr)
    return csr_array(entries, rows.shape)


def sparse(values: Floats, kept: Mask) -> csr_array:
    """The values where the mask holds. SciPy takes several times as long to find them."""
    rows, columns = np.divmod(np.flatnonzero(kept), max(values.shape[1], 1))
    starts = rows.searchsorted(np.arange(len(values) + 1))
    return csr_array((values[rows, columns], columns, starts), values.shape)


def summed(
    rows: csr_array, groups: Ints, n_groups: int, weights: Floats | None = None
) -> csr_array:
    """The sum of each group's rows. Group -1 is left out."""
    members = np.flatnonzero(groups >= 0)
    values = np.ones(len(members)) if weights is None else weights[members]
    entries = values.astype(np.float32), (groups[members], members)
    return csr_array(entries, (n_groups, len(groups))) @ rows


def ranked(rows: csr_array, n: int | Ints, decimals: int = 16) -> list[list[tuple[int, float]]]:
    """Each row's n largest entries as (column, value), largest first; ties go to the earlier."""
    columns, values, starts = ranking(rows, n, decimals)
    return cut(zip(columns.tolist(), values.tolist(), strict=True), starts)


def ranking(rows: csr_array, n: int | Ints, decimals: int) -> tuple[Ints, Floats, Ints]:
    """The same, with all rows' columns and values end to end, and each row's offset into them."""
    kept = heaviest(rows, n)
    levels, level = np.unique(-kept.data, return_inverse=True)
    cells = (owners(kept.indptr).astype(np.int64) * len(levels) + level) * rows.shape[1]
    starts = starts_of(np.minimum(np.diff(kept.indptr), n))
    places = np.arange(starts[-1]) + np.repeat(kept.indptr[:-1] - starts[:-1], np.diff(starts))
    order = np.argsort(cells + kept.indices)[places]
    return kept.indices[order], kept.data[order].astype(float).round(decimals), starts


def cut(entries: Iterable[Entry], starts: Ints) -> list[list[Entry]]:
    """A list for each row."""
    listed = list(entries)
    return [listed[a:b] for a, b in pairwise(starts.tolist())]
