"""Data frames, and the Parquet and Arrow files that they are saved as.

No frame library is imported for a frame: whoever has one has its library.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import IO, Any

from topicloom.daemon.intake.entries import BATCH_RECORDS, MEGABYTE, Entry, Lookout
from topicloom.errors import TopicloomError, UsageError

_PLAIN = frozenset((str, int, float, bool, type(None)))


def is_frame(records: object) -> bool:
    """A lazy Polars frame warns if it is asked for its columns, so they are tried last."""
    return any(hasattr(records, sign) for sign in ("collect_schema", "read_next_batch", "columns"))


def rows_of(records: Any) -> Iterator[object]:
    """Of a pandas, Polars or Arrow table, or of any iterable, with only Python's own types."""
    if isinstance(records, Mapping | str | bytes):
        raise UsageError("give a list of records or a data frame, not one record")
    for row in _frame_rows(records) if is_frame(records) else records:
        yield _plain(row, 8) if isinstance(row, Mapping) else row


def _frame_rows(frame: Any) -> Iterable[Any]:
    if hasattr(frame, "iloc"):
        return _pandas_rows(frame)
    if hasattr(frame, "collect_schema"):
        return frame.lazy().collect().iter_rows(named=True)  # type: ignore[no-any-return]
    if hasattr(frame, "read_next_batch"):
        return (row for batch in frame for row in batch.to_pylist())
    if hasattr(frame, "to_pylist"):
        starts = range(0, len(frame), BATCH_RECORDS)
        return (row for start in starts for row in frame.slice(start, BATCH_RECORDS).to_pylist())
    raise UsageError(f"a {type(frame).__name__} is not a pandas, Polars or Arrow table")


def _pandas_rows(frame: Any) -> Iterator[Any]:
    """An index counts as columns if it has names of its own, or holds dates."""
    if any(name and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif frame.index.inferred_type == "datetime64" and "date" not in frame.columns:
        frame = frame.rename_axis("date").reset_index()
    for start in range(0, len(frame), BATCH_RECORDS):
        part = frame.iloc[start : start + BATCH_RECORDS]
        columns = [column.tolist() for _, column in part.items()]
        names = list(frame.columns)
        yield from (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))


def _plain(value: Any, depth: int) -> Any:
    if isinstance(value, Mapping) and depth:
        return {
            key if type(key) is str else str(key): (
                inner if type(inner) in _PLAIN else _plain(inner, depth - 1)
            )
            for key, inner in value.items()
        }
    if isinstance(value, bytes):  # older Parquet writers store text so; a picture is left out
        with suppress(UnicodeDecodeError):
            return value.decode()
        return None
    if (pandas := sys.modules.get("pandas")) and (value is pandas.NaT or value is pandas.NA):
        return None
    return value.tolist() if hasattr(value, "tolist") else value  # NumPy's arrays and numbers


def read_arrow(file: IO[bytes], name: str, lookout: Lookout) -> Iterator[Entry]:
    """A Parquet file, or Arrow's own, which is also called Feather."""
    try:
        import pyarrow
        from pyarrow import ipc, parquet
    except ImportError:
        raise TopicloomError(
            f"{name} is Parquet or Arrow: install the `parquet` extra (`pip install pyarrow`)"
        ) from None
    file.seek(0)
    number = unpacked = 0
    try:
        if file.read(4) == b"PAR1":
            # Repeated values unpack to far more than the file says, so few rows are taken at once.
            batches = parquet.ParquetFile(file).iter_batches(256, use_threads=False)
        else:
            reader = ipc.open_file(file)
            batches = map(reader.get_batch, range(reader.num_record_batches))
        for batch in batches:
            if (unpacked := unpacked + batch.nbytes + len(batch)) > lookout.limit:
                raise TopicloomError(f"{name} is larger than {lookout.limit / MEGABYTE:.0f} MB")
            size = batch.nbytes // max(len(batch), 1)
            for row in rows_of(batch):
                number += 1
                yield Entry(f"{name}, row {number}", row, size=size)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise TopicloomError(f"{name} cannot be read as Parquet or Arrow: {error}") from None
