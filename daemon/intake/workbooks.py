"""Workbooks in the xlsx format."""

import io
import zlib
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from functools import partial
from itertools import islice
from typing import Any
from zipfile import BadZipFile, ZipFile

from topicloom.daemon.intake.entries import MEGABYTE, Entry, Lookout, fold_name
from topicloom.daemon.intake.grids import HEADER_WITHIN_ROWS, GridRow, find_header, under_header
from topicloom.errors import TopicloomError

MAX_UNPACKED_BYTES = 2048 * MEGABYTE
MAX_PACKING = 200  # times smaller; real sheets pack to about a tenth
MAX_ROWS = 1 << 20  # as in Excel
MAX_EMPTY_CELLS = 2_000_000  # formatted but empty. Each takes as long to read as a full one
_MAX_GAPS = 50_000_000  # cells that are passed over to reach one far to the right

# What zipfile, the XML parser and openpyxl raise on a damaged part.
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, SyntaxError, NotImplementedError, RuntimeError),
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError),
)


def read_workbook(content: bytes, name: str, lookout: Lookout) -> Iterator[Entry]:
    """The visible sheet with the best header, and every other that has the same header."""
    from openpyxl import load_workbook

    try:
        _check_size(content, min(lookout.limit, MAX_UNPACKED_BYTES))
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
        found = []
        for sheet in book.worksheets:
            head = list(islice(_sheet_rows(sheet), HEADER_WITHIN_ROWS))
            if sheet.sheet_state == "visible" and any(any(cells) for _, cells in head):
                likeness, index = find_header(head, lookout.known)
                found.append((likeness, sheet, index, set(map(fold_name, head[index][1])) - {""}))
        for _, sheet, index, header in found:
            if header == max(found, key=lambda candidate: candidate[0])[3]:
                rows = islice(_sheet_rows(sheet), index, None)
                yield from under_header(rows, f"{name}, sheet {sheet.title}, row")
            else:
                lookout.note(f"{name}: sheet {sheet.title!r} has other columns and was not read")
    except _DAMAGE as error:
        raise TopicloomError(f"{name} cannot be read as an xlsx workbook: {error}") from None


def _check_size(content: bytes, limit: float) -> None:
    archive = ZipFile(io.BytesIO(content))
    if "[Content_Types].xml" not in archive.namelist():
        raise ValueError("it is some other zip file; unpack it, and give its files or folder")
    unpacked = sum(part.file_size for part in archive.infolist())
    if unpacked > limit:
        raise ValueError(f"it unpacks to more than {limit / MEGABYTE:.0f} MB")
    remedy = "delete the empty rows and columns, or save it as CSV"
    if unpacked > MAX_PACKING * len(content) + MEGABYTE:
        raise ValueError(f"it unpacks to over {MAX_PACKING} times its size; {remedy}")
    empty = 0
    for part in archive.infolist():
        with archive.open(part) as file:
            for chunk in iter(partial(file.read, MEGABYTE), b""):
                empty += chunk.count(b"<c ") + chunk.count(b"<c/") + chunk.count(b"<c>")
                empty -= chunk.count(b"</v>") + chunk.count(b"</is>")
                if empty > MAX_EMPTY_CELLS:
                    raise ValueError(f"it has over {MAX_EMPTY_CELLS:,} empty cells; {remedy}")


def _sheet_rows(sheet: Any) -> Iterator[GridRow]:
    sheet.reset_dimensions()  # some programs write wrong ones
    rows: Iterable[tuple[object, ...]] = sheet.iter_rows(values_only=True)
    gaps = 0
    for number, row in enumerate(rows, 1):
        gaps += row.count(None)
        if number > MAX_ROWS or gaps > _MAX_GAPS:
            raise ValueError(f"sheet {sheet.title!r} has cells far outside its table")
        yield number, ["" if cell is None else _as_text(cell) for cell in row]


def _as_text(cell: object) -> str:
    """The cell as a CSV file would hold it."""
    match cell:
        case float() if cell.is_integer():
            return str(int(cell))
        case datetime():
            return (cell.date() if cell.time() == time() else cell).isoformat()
    return str(cell).replace("_x000D_", "").replace("\r\n", "\n")
