"""Things are numbered by their 64-bit hashes, as they first appear."""

import numpy as np

from topicloom.models.core.arrays import Ints
from topicloom.models.core.jit import kernel


class Numbering:
    """Equal hashes are taken for equal things. Their high bits must be well mixed.

    >>> numbers, firsts = Numbering().of(np.array([7, 9, 7, 8], np.uint64))
    >>> numbers.tolist(), firsts.tolist()
    ([0, 1, 0, 2], [0, 1, 3])
    """

    def __init__(self) -> None:
        self._hashes, self._n_known = np.empty(0, np.uint64), 0
        self._table = np.zeros(0, np.uint32)

    def __len__(self) -> int:
        return self._n_known

    def of(self, hashes: Ints) -> tuple[Ints, Ints]:
        """Each one's number, and the places of those that are new."""
        if (wanted := self._n_known + len(hashes)) >= len(self._hashes):
            known, self._n_known = self._hashes[: self._n_known], 0
            self._hashes = np.empty(1 << wanted.bit_length(), np.uint64)
            self._table = np.zeros(2 * len(self._hashes), np.uint32)
            self.of(known)
        numbers, firsts = np.empty((2, len(hashes)), np.uint32)
        n_new = _look_up(hashes, self._table, self._hashes, self._n_known, numbers, firsts)
        self._n_known += n_new
        return numbers, firsts[:n_new]


@kernel
def _look_up(
    hashes: Ints, table: Ints, known: Ints, n_known: int, numbers: Ints, firsts: Ints
) -> int:
    """`table` holds each known hash's number plus one, at the first free slot from its own."""
    n_new, mask, one = 0, np.uint64(len(table) - 1), np.uint64(1)
    for i in range(len(hashes)):  # with no branch, so that the waits for memory overlap
        numbers[i] = table[hashes[i] >> np.uint64(32) & mask]
    for i, hashed in enumerate(hashes):
        if not numbers[i] or known[numbers[i] - one] != hashed:
            slot = hashed >> np.uint64(32) & mask
            while table[slot] and known[table[slot] - one] != hashed:
                slot = (slot + one) & mask
            if not table[slot]:
                known[n_known + n_new], firsts[n_new] = hashed, i
                n_new += 1
                table[slot] = n_known + n_new
            numbers[i] = table[slot]
        numbers[i] -= one
    return n_new
