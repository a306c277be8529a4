"""CSV, TSV and workbooks: rows of cells, under a header that may not be the first row."""

import csv
import logging
import zlib
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from datetime import datetime, time
from itertools import chain, islice
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from topicloom.daemon.intake.entries import MAX_RECORD_BYTES, MEGABYTE, TOO_LARGE, Entry, fold_name
from topicloom.errors import TopicloomError

log = logging.getLogger(__name__)

HEADER_WITHIN_ROWS = 50
MAX_ROW_LINES = 100_000
MAX_WORKBOOK_BYTES = 2048 * MEGABYTE  # unpacked

_Row = tuple[int, list[str]]  # its number in the file, and its cells


def read_delimited(lines: Iterator[str], name: str, known: Collection[str]) -> Iterator[Entry]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    head = list(islice(lines, HEADER_WITHIN_ROWS))
    headers = {mark: _find_header(list(_split(iter(head), mark, name)), known) for mark in ",;\t|"}
    delimiter = max(headers, key=lambda mark: headers[mark][0])
    rows = _split(chain(head, lines), delimiter, name)
    return _under_header(islice(rows, headers[delimiter][1], None), f"{name}, line")


def _split(lines: Iterator[str], delimiter: str, name: str) -> Iterator[_Row]:
    """A line whose quotes do not pair is split as it stands, and swallows no later row."""
    taken: list[str] = []
    returned: deque[str] = deque()

    def feed() -> Iterator[str]:
        while len(taken) < MAX_ROW_LINES and (
            line := returned.popleft() if returned else next(lines, "")
        ):
            taken.append(line)
            yield line

    number, read_again = 1, 0
    while True:
        with suppress(csv.Error):
            for cells in csv.reader(
                feed(), delimiter=delimiter, skipinitialspace=True, strict=True
            ):
                if delimiter == "\t" and len(taken) > 1 and _are_rows(taken, len(cells)):
                    break
                yield number, cells
                number += len(taken)
                taken.clear()
            else:
                return
        read_again += len(taken) - 1
        if read_again > 3 * MAX_ROW_LINES + 10 * number:
            raise TopicloomError(f"{name}, line {number}: too many quotes are never closed")
        yield number, [_unquoted(cell.strip()) for cell in taken[0].split(delimiter)]
        number += 1
        returned.extendleft(reversed(taken[1:]))
        taken.clear()


def _are_rows(lines: list[str], width: int) -> bool:
    """Many programs write TSV with no quoting, where two quotes in the text may seem a pair."""
    return width > 1 and all(line.count("\t") == width - 1 for line in lines)


def _unquoted(cell: str) -> str:
    return cell[1:-1] if cell.count('"') == 2 and cell[0] == cell[-1] == '"' else cell


def _find_header(rows: list[_Row], known: Collection[str]) -> tuple[tuple[int, ...], int]:
    """How much the best row looks like a header, and its index."""
    widths = Counter(len(cells) for _, cells in rows if any(cells))
    filled = [sum(map(bool, cells)) for _, cells in rows]

    def likeness(index: int) -> tuple[int, ...]:
        cells = rows[index][1]
        named = len({fold_name(cell) for cell in cells if len(cell) < 100}.intersection(known))
        usual = widths[len(cells)] if filled[index] else 0
        return named, 2 * filled[index] > max(filled), usual, len(cells)

    best = max(range(len(rows)), key=likeness, default=0)
    return likeness(best) if rows else (), best


def _under_header(rows: Iterator[_Row], place: str) -> Iterator[Entry]:
    _, header = next(rows, (0, []))
    header = [cell.strip() for cell in header]
    names: dict[str, None] = {}
    for position, name in enumerate(header, 1):
        repeated = f"{name} ({position})" if name in names else name
        names[repeated or f"column {position}"] = None
    for number, cells in rows:
        cells = [cell.strip() for cell in cells]
        if not any(cells) or cells == header:
            continue
        origin, size = f"{place} {number}", sum(map(len, cells))
        if size > MAX_RECORD_BYTES:
            yield Entry(origin, fault=TOO_LARGE, raw=" ".join(cells)[:1000])
        elif any(cells[len(names) :]):
            fault = f"{len(cells)} cells under a header of {len(names)}: check the row's quotes"
            yield Entry(origin, cells, fault=fault, size=size)
        else:
            cells += [""] * (len(names) - len(cells))
            yield Entry(origin, dict(zip(names, cells, strict=False)), size=size)


def read_workbook(
    file: IO[bytes], name: str, known: Collection[str], limit: float
) -> Iterator[Entry]:
    """The visible sheet with the best header, and every other that has the same header."""
    from openpyxl import load_workbook

    try:
        limit = min(limit, MAX_WORKBOOK_BYTES)
        if sum(part.file_size for part in ZipFile(file).infolist()) > limit:
            raise ValueError(f"it unpacks to more than {limit / MEGABYTE:.0f} MB")
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        found = []
        for sheet in book.worksheets:
            head = list(islice(_sheet_rows(sheet), HEADER_WITHIN_ROWS))
            if sheet.sheet_state == "visible" and any(any(cells) for _, cells in head):
                likeness, index = _find_header(head, known)
                found.append((likeness, sheet, index, set(map(fold_name, head[index][1])) - {""}))
        for _, sheet, index, header in found:
            if header == max(found, key=lambda candidate: candidate[0])[3]:
                rows = islice(_sheet_rows(sheet), index, None)
                yield from _under_header(rows, f"{name}, sheet {sheet.title}, row")
            else:
                log.warning("%s: sheet %r has other columns and was not read", name, sheet.title)
    except (BadZipFile, KeyError, OSError, SyntaxError, ValueError, zlib.error) as error:
        raise TopicloomError(f"{name} cannot be read as an xlsx workbook: {error}") from None


def _sheet_rows(sheet: Any) -> Iterator[_Row]:
    sheet.reset_dimensions()  # some programs write wrong ones
    rows: Iterable[tuple[object, ...]] = sheet.iter_rows(values_only=True)
    return enumerate((list(map(_as_text, row)) for row in rows), 1)


def _as_text(cell: object) -> str:
    """The cell as a CSV file would hold it."""
    match cell:
        case None:
            return ""
        case float() if cell.is_integer():
            return str(int(cell))
        case datetime():
            return (cell.date() if cell.time() == time() else cell).isoformat()
    return str(cell).replace("_x000D_", "").replace("\r\n", "\n")
