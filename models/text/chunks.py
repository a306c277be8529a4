"""Texts are cut into numbered chunks, so that Python reads each distinct one only once.

A chunk is a word with any punctuation inside it, or a run of punctuation between words.
"""

import os
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

import numpy as np

from topicloom.models.core.arrays import Ints
from topicloom.models.core.jit import kernel
from topicloom.models.text.numbering import Numbering

SPACE, LETTER, PUNCTUATION = 0, 1, 2
CLASSIFIED = 0x3000  # later code points count as letters here, and are judged chunk by chunk
BLOCK = 12  # letters that are hashed at once


class Chunks:
    """Numbers chunks as they first appear.

    >>> chunks = Chunks()
    >>> new, numbers, starts = chunks.cut(["it's on, on", "(on)"])
    >>> new, numbers.tolist(), starts.tolist()
    (["it's", 'on', ',', '(', ')'], [0, 1, 2, 1, 3, 1, 4], [0, 4, 7])
    >>> chunks.cut(["on time"])[0]
    ['time']
    """

    def __init__(self) -> None:
        # No result depends on them; being unknown, no text can be written to make hashes collide.
        factors = np.frombuffer(os.urandom(8 * BLOCK * (BLOCK + 1)), np.uint64) | np.uint64(1)
        self._factors = np.tril(factors.reshape(-1, BLOCK), -1)  # row n is for n letters
        self._numbering = Numbering()

    def cut(self, texts: Sequence[str]) -> tuple[list[str], Ints, Ints]:
        """The chunks that are new, the number of each chunk in turn, and each text's offset."""
        whole = " ".join(["", *texts, " " * BLOCK])
        letters = np.frombuffer(whole.encode("utf-32-le", "surrogatepass"), np.uint32)
        begins, ends, hashes = _cut(letters, _classes(), self._factors)
        numbers, firsts = self._numbering.of(hashes)
        spans = map(slice, begins[firsts].tolist(), ends[firsts].tolist())
        offsets = np.array([0, *accumulate(len(text) + 1 for text in texts)], np.uint32)
        return list(map(whole.__getitem__, spans)), numbers, begins.searchsorted(offsets)


@cache
def _classes() -> Ints:
    def class_of(letter: str) -> int:
        if letter == "\n" or (unicodedata.category(letter)[0] in "PS" and letter != "/"):
            return PUNCTUATION
        return SPACE if letter.isspace() else LETTER

    return np.array([*(class_of(chr(code)) for code in range(CLASSIFIED)), LETTER], np.uint8)


@kernel
def _cut(letters: Ints, classes: Ints, factors: Ints) -> tuple[Ints, Ints, Ints]:
    """Each chunk's beginning, end and hash. The text has spaces at both ends."""
    begins, ends = _spans(_kinds(letters, classes))
    hashes, block = np.empty(len(begins), np.uint64), np.uint64(BLOCK)
    for i in range(len(hashes)):
        at, end = np.uint64(begins[i]), np.uint64(ends[i])
        mixed = end - at
        while at < end:
            mixed, size = (mixed ^ mixed >> np.uint64(32)) * factors[1, 0], min(end - at, block)
            for k in range(block):
                mixed += factors[size, k] * np.uint64(letters[at + k])
            at += block
        hashes[i] = mixed
    return begins, ends, hashes


@kernel
def _kinds(letters: Ints, classes: Ints) -> Ints:
    """Each letter's class, except that a mark between two letters counts as one."""
    own = np.empty(len(letters), np.uint8)
    for i in range(len(letters)):
        own[i] = classes[min(letters[i], np.uint32(CLASSIFIED))]
    kinds = np.zeros(len(letters), np.uint8)
    for i in range(len(letters) - 2):
        between = (own[i] == LETTER) & (own[i + 2] == LETTER) & (letters[i + 1] != 10)
        kinds[i + 1] = own[i + 1] - (between & (own[i + 1] == PUNCTUATION))
    return kinds


@kernel
def _spans(kinds: Ints) -> tuple[Ints, Ints]:
    """Of the runs that are not space. It never branches on a word's end, which is unpredictable."""
    begins, ends = np.empty(len(kinds), np.uint32), np.empty(len(kinds), np.uint32)
    n_runs, n, last = np.uint64(0), np.uint64(0), kinds[0]
    for i in range(len(kinds)):
        begins[n_runs] = i
        n_runs, last = n_runs + np.uint64(kinds[i] != last), kinds[i]
    for run in range(np.int64(n_runs) - 1):
        begins[n], ends[n] = begins[run], begins[run + 1]
        n += np.uint64(kinds[begins[run]] != SPACE)
    return begins[:n], ends[:n]
