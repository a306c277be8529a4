"""Texts are cut into numbered chunks, so that Python reads each distinct one only once.

A chunk is a word with any punctuation inside it, or a run of punctuation between words.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from topicloom.models.core.arrays import Ints, starts_of
from topicloom.models.core.jit import kernel

SPACE, LETTER, PUNCTUATION = 0, 1, 2
CLASSIFIED = 0x3000  # later code points count as letters here, and are judged chunk by chunk


def cut_into_chunks(texts: Sequence[str]) -> tuple[list[str], Ints, Ints]:
    """The distinct chunks, the number of each chunk in turn, and each text's offset into those.

    >>> chunks, numbers, starts = cut_into_chunks(["it's on, on", "(on)"])
    >>> chunks, numbers.tolist(), starts.tolist()
    (["it's", 'on', ',', '(', ')'], [0, 1, 2, 1, 3, 1, 4], [0, 4, 7])
    """
    whole = " ".join([*texts, " "])
    letters = np.frombuffer(whole.encode("utf-32-le", "surrogatepass"), np.uint32)
    spans, hashes = np.empty((len(letters), 2), np.int64), np.empty(len(letters), np.uint64)
    # No result depends on it; being unknown, no text can be written to make hashes collide.
    factor = np.random.default_rng().integers(2**63, dtype=np.uint64) * np.uint64(2) + np.uint64(1)
    n = _cut(letters, _classes(), factor, spans, hashes)
    numbers, firsts = np.empty(n, np.int32), np.empty(n, np.int64)
    n_distinct = _number(hashes[:n], np.zeros(2 << n.bit_length(), np.int32), numbers, firsts)
    chunks = [whole[start:end] for start, end in spans[firsts[:n_distinct]].tolist()]
    starts = np.searchsorted(spans[:n, 0], starts_of([len(text) + 1 for text in texts]))
    return chunks, numbers, starts


@cache
def _classes() -> Ints:
    def class_of(letter: str) -> int:
        if letter == "\n" or (unicodedata.category(letter)[0] in "PS" and letter != "/"):
            return PUNCTUATION
        return SPACE if letter.isspace() else LETTER

    return np.array([*(class_of(chr(code)) for code in range(CLASSIFIED)), LETTER], np.uint8)


@kernel
def _cut(letters: Ints, classes: Ints, factor: np.uint64, spans: Ints, hashes: Ints) -> int:
    """The text ends in a space."""
    n, run, mixed = 0, SPACE, np.uint64(0)
    for i in range(len(letters) - 1):
        kind = classes[min(letters[i], CLASSIFIED)]
        if kind != run and not (
            run == LETTER
            and kind == PUNCTUATION
            and letters[i] != 10
            and classes[min(letters[i + 1], CLASSIFIED)] == LETTER
        ):
            if run != SPACE:
                spans[n, 1], hashes[n] = i, mixed
                n += 1
            spans[n, 0], run, mixed = i, kind, factor
        mixed = (mixed ^ mixed >> np.uint64(32) ^ np.uint64(letters[i])) * factor
    return n


@kernel
def _number(hashes: Ints, table: Ints, numbers: Ints, firsts: Ints) -> int:
    """Equal 64-bit hashes are taken for equal chunks."""
    n, mask = 0, len(table) - 1
    for i in range(len(hashes)):
        slot = np.int64(hashes[i] >> np.uint64(32)) & mask
        while table[slot] and hashes[firsts[table[slot] - 1]] != hashes[i]:
            slot = (slot + 1) & mask
        if not table[slot]:
            firsts[n] = i
            n += 1
            table[slot] = n
        numbers[i] = table[slot] - 1
    return n
