"""Fitted matchers, in the store and in memory."""

import io
import threading
from dataclasses import dataclass

import numpy as np

from topicloom.knowledge.database import Database
from topicloom.models.core.arrays import Ints
from topicloom.models.matching.matcher import Index, Matcher

KIND = "matcher"


@dataclass(frozen=True)
class StoredMatcher:
    fit: int
    matcher: Matcher
    keys: Ints  # of its objects
    sure_at: float


# One index serves all of a process's connections. Fit ids repeat between stores; times do not.
_loaded: dict[tuple[int, float], StoredMatcher] = {}
_loading = threading.Lock()


def save_matcher(db: Database, fit: int, matcher: Matcher, keys: Ints, sure_at: float) -> None:
    packed = io.BytesIO()
    np.savez(packed, keys=keys, coefficients=matcher.coefficients, **vars(matcher.index))
    db.run("INSERT INTO matchers VALUES (?, ?, ?)", fit, sure_at, packed.getbuffer())


def current_matcher(db: Database) -> StoredMatcher | None:
    row = db.row("SELECT id, fitted_at FROM fits WHERE current AND kind = ?", KIND)
    if row is None:
        return None
    identity = row["id"], row["fitted_at"]
    with _loading:
        if identity not in _loaded:
            _loaded.clear()
            _loaded[identity] = _read(db, row["id"])
        return _loaded[identity]


def _read(db: Database, fit: int) -> StoredMatcher:
    with db.blobopen("matchers", "arrays", fit, readonly=True) as blob:
        arrays = dict(np.load(io.BytesIO(blob.read())))
    keys, coefficients = arrays.pop("keys"), arrays.pop("coefficients")
    sure_at = db.value("SELECT sure_at FROM matchers WHERE fit = ?", fit)
    return StoredMatcher(fit, Matcher(Index(**arrays), coefficients), keys, sure_at)
