"""The articles' vocabulary, and arrays of its ids. It is never held in memory whole."""

import json
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from topicloom.knowledge.database import Database
from topicloom.models.core.arrays import Ints

INT32 = np.dtype("<i4")
FLOAT32 = np.dtype("<f4")


def to_blob(values: ArrayLike, dtype: DTypeLike = INT32) -> bytes:
    return np.ascontiguousarray(values, dtype).tobytes()


def to_blobs(values: np.ndarray, starts: Ints, dtype: DTypeLike = INT32) -> list[bytes]:
    """One blob for each run."""
    whole = to_blob(values, dtype)
    return [whole[a:b] for a, b in pairwise((starts * np.dtype(dtype).itemsize).tolist())]


def from_blobs(blobs: Iterable[bytes], dtype: DTypeLike = INT32) -> np.ndarray:
    """The blobs' values end to end, writable: numba compiles anew for a read-only array."""
    return np.frombuffer(bytearray().join(blobs), dtype)


def word_ids(db: Database, words: Sequence[str]) -> Ints:
    """Each word's id, adding those that are new."""
    ids = _known_ids(db, words)
    if new := [words[i] for i in np.flatnonzero(ids == 0).tolist()]:
        db.run(
            "INSERT OR IGNORE INTO words (spelling) SELECT value FROM json_each(?)", json.dumps(new)
        )
        ids[ids == 0] = _known_ids(db, new)
    return ids


def _known_ids(db: Database, words: Sequence[str]) -> Ints:
    """Or 0, for a word that the store has never seen."""
    sql = """SELECT json_group_array(ifnull(words.id, 0))
        FROM json_each(?) LEFT JOIN words ON spelling = value"""
    return np.array(json.loads(db.value(sql, json.dumps(words))), np.int32)


def spellings(db: Database, ids: Ints) -> list[str]:
    sql = "SELECT json_group_array((SELECT spelling FROM words WHERE id = value)) FROM json_each(?)"
    return list(json.loads(db.value(sql, json.dumps(ids.tolist()))))


def drop_unused_words(db: Database) -> None:
    """Keep only the words of articles that still have their tokens."""
    unused = np.ones(db.value("SELECT ifnull(max(id), 0) + 1 FROM words"), bool)
    blobs = db.execute("SELECT words FROM article_tokens")
    while some := blobs.fetchmany(1000):
        unused[from_blobs(blob for (blob,) in some)] = False
    ids = json.dumps(np.flatnonzero(unused).tolist())
    db.run("DELETE FROM words WHERE id IN (SELECT value FROM json_each(?))", ids)


def localise(db: Database, ids: Ints) -> tuple[tuple[str, ...], Ints]:
    """A vocabulary of these words alone, in order of spelling, and the ids as indices into it."""
    local = np.zeros(int(ids.max(initial=0)) + 1, np.int32)
    local[ids] = 1
    used = np.flatnonzero(local)
    words = spellings(db, used)
    order = sorted(range(len(words)), key=words.__getitem__)
    local[used[order]] = np.arange(len(words))
    return tuple(map(words.__getitem__, order)), local[ids]
