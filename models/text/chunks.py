"""Texts are cut into numbered chunks, so that Python reads each distinct one only once.

A chunk is a word with any punctuation inside it, or a run of punctuation between words.
"""

import secrets
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from topicloom.models.core.arrays import Ints, starts_of
from topicloom.models.core.jit import kernel

SPACE, LETTER, PUNCTUATION = 0, 1, 2
CLASSIFIED = 0x3000  # later code points count as letters here, and are judged chunk by chunk


class Chunks:
    """Numbers chunks as they first appear. Equal 64-bit hashes are taken for equal chunks.

    >>> chunks = Chunks()
    >>> new, numbers, starts = chunks.cut(["it's on, on", "(on)"])
    >>> new, numbers.tolist(), starts.tolist()
    (["it's", 'on', ',', '(', ')'], [0, 1, 2, 1, 3, 1, 4], [0, 4, 7])
    >>> chunks.cut(["on time"])[0]
    ['time']
    """

    def __init__(self) -> None:
        # No result depends on it; being unknown, no text can be written to make hashes collide.
        self._factor = np.uint64(secrets.randbits(64) | 1)
        self._hashes, self._n_known = np.empty(0, np.uint64), 0
        self._table = np.zeros(0, np.uint32)

    def cut(self, texts: Sequence[str]) -> tuple[list[str], Ints, Ints]:
        """The chunks that are new, the number of each chunk in turn, and each text's offset."""
        whole = " ".join([*texts, " "])
        letters = np.frombuffer(whole.encode("utf-32-le", "surrogatepass"), np.uint32)
        begins, ends = np.empty((2, len(letters)), np.uint32)
        hashes = np.empty(len(letters), np.uint64)
        n = _cut(letters, _classes(), self._factor, begins, ends, hashes)
        self._make_room(n)
        numbers, firsts = self._number(hashes[:n])
        spans = map(slice, begins[firsts].tolist(), ends[firsts].tolist())
        offsets = starts_of([len(text) + 1 for text in texts]).astype(np.uint32)
        return list(map(whole.__getitem__, spans)), numbers, np.searchsorted(begins[:n], offsets)

    def _make_room(self, n_more: int) -> None:
        if (wanted := self._n_known + n_more) >= len(self._hashes):
            known, self._n_known = self._hashes[: self._n_known], 0
            self._hashes = np.empty(1 << wanted.bit_length(), np.uint64)
            self._table = np.zeros(2 * len(self._hashes), np.uint32)
            self._number(known)

    def _number(self, hashes: Ints) -> tuple[Ints, Ints]:
        """Each one's number, and the places of those that are new."""
        numbers, firsts = np.empty((2, len(hashes)), np.uint32)
        n_new = _look_up(hashes, self._table, self._hashes, self._n_known, numbers, firsts)
        self._n_known += n_new
        return numbers, firsts[:n_new]


@cache
def _classes() -> Ints:
    def class_of(letter: str) -> int:
        if letter == "\n" or (unicodedata.category(letter)[0] in "PS" and letter != "/"):
            return PUNCTUATION
        return SPACE if letter.isspace() else LETTER

    return np.array([*(class_of(chr(code)) for code in range(CLASSIFIED)), LETTER], np.uint8)


@kernel
def _cut(
    letters: Ints, classes: Ints, factor: np.uint64, begins: Ints, ends: Ints, hashes: Ints
) -> int:
    """The text ends in a space. It has no branches, as where a word ends cannot be predicted."""
    n, begin, mixed, last = np.uint64(0), np.uint64(0), np.uint64(0), np.uint32(CLASSIFIED)
    run, ahead = SPACE, classes[min(letters[0], last)]
    for i in range(np.uint64(len(letters) - 1)):
        letter, own, ahead = letters[i], ahead, classes[min(letters[i + np.uint64(1)], last)]
        inner = (run == LETTER) & (own == PUNCTUATION) & (ahead == LETTER) & (letter != 10)
        kind = np.int64(own) - inner * (PUNCTUATION - LETTER)
        begins[n], ends[n], hashes[n] = begin, i, mixed
        n += np.uint64((kind != run) & (run != SPACE))
        kept = np.uint64(kind != run) - np.uint64(1)  # all ones within a chunk
        begin, mixed, run = begin & kept | i & ~kept, mixed & kept | factor & ~kept, kind
        mixed = (mixed ^ mixed >> np.uint64(32) ^ np.uint64(letter)) * factor
    return np.int64(n)  # type: ignore[return-value]


@kernel
def _look_up(
    hashes: Ints, table: Ints, known: Ints, n_known: int, numbers: Ints, firsts: Ints
) -> int:
    """`table` holds each known hash's number plus one, at the first free slot from its own."""
    n_new, mask, one = 0, np.uint64(len(table) - 1), np.uint64(1)
    for i, hashed in enumerate(hashes):
        slot = hashed >> np.uint64(32) & mask
        while table[slot] and known[table[slot] - one] != hashed:
            slot = (slot + one) & mask
        if not table[slot]:
            known[n_known + n_new], firsts[n_new] = hashed, i
            n_new += 1
            table[slot] = n_known + n_new
        numbers[i] = table[slot] - one
    return n_new
