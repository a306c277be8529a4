"""Copies of one article are known by minimum hashes of their runs of eight letters."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from topicloom.models.core.arrays import Ints, starts_of
from topicloom.models.core.jit import inlined, kernel
from topicloom.models.news.types import BINS, Sketches

BAND = 4  # bins: 99% of pairs at the overlap below share one of the 16 bands
OVERLAP = 0.72  # Jaccard's coefficient, from which two texts are copies
RUN = 8  # bytes
LETTERS = 2000  # compared of each text


def sketch(texts: Sequence[str]) -> Sketches:
    """By one-permutation hashing, blind to punctuation and ASCII case."""
    encoded = [text[:LETTERS].encode("utf-8", "replace") for text in texts]
    letters = np.frombuffer(bytearray().join(encoded).lower(), np.uint8)
    sketches = np.zeros((len(texts), BINS), np.uint8)
    _sketch(letters, starts_of(list(map(len, encoded))), sketches)
    return sketches


def find_originals(sketches: Sketches, n_known: int = 0) -> Ints:
    """For each text, the earliest that it nearly equals: itself, unless it is a copy.

    The first `n_known` are taken to be originals.

    >>> story = "The harbour wall gave way in the storm on Monday night, and three boats sank."
    >>> find_originals(sketch([story, "Rail fares rise", story.upper() + " (AP)"])).tolist()
    [0, 1, 0]
    """
    originals = np.arange(len(sketches))
    new = np.flatnonzero(sketches[n_known:].any(axis=1)) + n_known
    for band in sketches.view(f"u{BAND}").T:
        _, first, bucket = np.unique(band, return_index=True, return_inverse=True)
        earlier = first[bucket[new]]
        alike = (sketches[new] == sketches[earlier]).mean(axis=1) >= OVERLAP
        originals[new] = np.minimum(originals[new], np.where(alike, earlier, new))
    while (originals[originals] != originals).any():
        originals = originals[originals]
    return originals


@kernel
def _sketch(letters: NDArray[np.uint8], starts: Ints, sketches: Sketches) -> None:
    empty, bins = np.uint64(2**64 - 1), np.uint64(BINS)
    least = np.empty(BINS, np.uint64)
    for text in range(len(sketches)):
        least[:], run, seen = empty, np.uint64(0), 0
        for letter in letters[starts[text] : starts[text + 1]]:
            if 97 <= letter <= 122 or 48 <= letter <= 57 or letter > 127:
                run, seen = run << np.uint64(8) | np.uint64(letter), seen + 1
                if seen >= RUN:
                    hashed = _mixed(run)
                    least[hashed % bins] = min(least[hashed % bins], hashed)
        if not seen:
            continue
        if seen < RUN:
            least[0] = _mixed(run) % empty
        for place in range(BINS):
            # An empty bin borrows in an order of its own, so that bins stay independent.
            lender, tries = np.uint64(place), 0
            while least[lender] == empty:
                tries += 1
                lender = _mixed(np.uint64(tries * BINS + place)) % bins
            sketches[text, place] = 1 + _mixed(least[lender] + np.uint64(place)) % np.uint64(255)


@inlined
def _mixed(value: np.uint64) -> np.uint64:
    value = (value ^ value >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ value >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return value ^ value >> np.uint64(32)
