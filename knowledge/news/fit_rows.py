"""A slice's fit as the store holds it. Workers make these rows, so the runner only inserts them."""

import io
import json
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import zstandard
from pydantic_core import to_json
from scipy.sparse import csr_array

from topicloom.knowledge.vocabulary import FLOAT32, to_blob
from topicloom.models.core.rows import TermRows
from topicloom.models.news.types import NO_TOPIC, Placement, SliceFit, SliceModel

Columns = tuple[object, ...]  # of a row, less its key


class FitRows(NamedTuple):
    n_shared: int | None
    model: Columns | None
    topics: list[Columns]
    texts: list[Columns]
    placements: list[Columns]


def fit_rows(fit: SliceFit) -> FitRows:
    return FitRows(
        fit.model.n_shared if fit.model else None,
        _model_row(fit.model) if fit.model else None,
        [(topic.n_distinct, topic.coherence, topic.incoherent) for topic in fit.topics],
        [(_json(topic.keywords), _json(topic.words)) for topic in fit.topics],
        placement_rows(fit.placements),
    )


def placement_rows(placements: Iterable[Placement]) -> list[Columns]:
    return [
        (None if topic == NO_TOPIC else topic, round(centrality, 4), empty, _json(mixture))
        for topic, centrality, mixture, empty in placements
    ]


def packed(table: TermRows) -> bytes:
    archive, rows = io.BytesIO(), table.rows
    terms = np.frombuffer(to_json(table.terms), np.uint8)
    columns = rows.indices.astype(np.min_scalar_type(len(table.terms)))
    values = rows.data.clip(max=np.finfo(np.float16).max).astype(np.float16)
    np.savez(archive, terms=terms, values=values, columns=columns, starts=rows.indptr)
    return zstandard.compress(archive.getbuffer(), 1)


def unpacked(blob: bytes) -> TermRows:
    compressed = blob.startswith(zstandard.FRAME_HEADER)  # those of 0.1.0 are not
    arrays = np.load(io.BytesIO(zstandard.decompress(blob) if compressed else blob))
    terms, starts = tuple(json.loads(arrays["terms"].tobytes())), arrays["starts"]
    entries = arrays["values"].astype(np.float32), arrays["columns"].astype(np.int32), starts
    return TermRows(terms, csr_array(entries, (len(starts) - 1, len(terms))))


def _model_row(model: SliceModel) -> Columns:
    return (
        model.n_shared is not None,
        packed(model.signatures),
        to_blob(model.weights, FLOAT32),
        _json(model.phrases),
        packed(model.word_counts),
    )


def _json(value: object) -> str:
    return to_json(value).decode()
