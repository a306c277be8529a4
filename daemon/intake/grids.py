"""CSV and TSV: rows of cells, under a header that may not be the first row."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import chain, islice

from topicloom.daemon.intake.entries import (
    MAX_COLUMNS,
    MAX_RECORD_BYTES,
    TOO_LARGE,
    Entry,
    Lookout,
    fold_name,
)
from topicloom.errors import TopicloomError

HEADER_WITHIN_ROWS = 50
MAX_ROW_LINES = 100_000
_CELL_BYTES = 32  # that even an empty cell takes in memory

GridRow = tuple[int, list[str]]  # its number in the file, and its cells

_DIGITS, _LETTERS = re.compile(r"\d+(?:[.,]\d+)?"), re.compile(r"[^\W\d]+")


def read_delimited(lines: Iterator[str], name: str, lookout: Lookout) -> Iterator[Entry]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    head = list(islice(lines, HEADER_WITHIN_ROWS))
    headers = {
        mark: find_header(list(_split(iter(head), mark, name, lambda note: None)), lookout.known)
        for mark in ",;\t|"
    }
    delimiter = max(headers, key=lambda mark: headers[mark][0])
    rows = _split(chain(head, lines), delimiter, name, lookout.note)
    return under_header(islice(rows, headers[delimiter][1], None), f"{name}, line")


def _split(
    lines: Iterator[str], delimiter: str, name: str, note: Callable[[str], None]
) -> Iterator[GridRow]:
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
                if len(taken) > 1 and _are_rows(taken, cells, delimiter):
                    break
                yield number, cells
                number += len(taken)
                taken.clear()
            else:
                return
        if len(taken) > 1:
            note(f"{name}, line {number}: a quote is not closed, so the row ends with its line")
        read_again += len(taken) - 1
        if read_again > 3 * MAX_ROW_LINES + 10 * number:
            raise TopicloomError(f"{name}, line {number}: too many quotes are never closed")
        yield number, _as_it_stands(taken[0], delimiter)
        number += 1
        returned.extendleft(reversed(taken[1:]))
        taken.clear()


def _are_rows(lines: list[str], cells: list[str], delimiter: str) -> bool:
    """Whether a cell of several lines is really rows, between two quotes that pair by chance.

    Programs that write no quoting cause that: one text opens a quotation, and a later one ends
    in inches. Each line is then as wide as the table, and like the first outside that cell.
    """
    if len(cells) < 2 or any(line.count(delimiter) < len(cells) - 1 for line in lines):
        return False
    if delimiter == "\t":
        return all(line.count("\t") == len(cells) - 1 for line in lines)
    at = next((place for place, cell in enumerate(cells) if "\n" in cell), 0)
    after = len(cells) - at - 1
    rows = [line.split(delimiter) for line in lines]
    around = [[cell.strip() for cell in row[:at] + row[len(row) - after :]] for row in rows]
    alike = any(
        len(set(column)) == 1 or (_DIGITS.search(column[0]) and len(set(map(_shape, column))) == 1)
        for column in zip(*around, strict=True)
        if all(column)
    )
    return alike or (len(cells) > 3 and all(len(row) == len(cells) for row in rows))


def _shape(cell: str) -> str:
    return _LETTERS.sub("a", _DIGITS.sub("0", cell))


def _as_it_stands(line: str, delimiter: str) -> list[str]:
    """Quotes count only where they enclose a whole cell."""
    mark = re.escape(delimiter)
    cell = rf'{mark}(?: *"([^"]*)" *(?={mark}|$)|([^{mark}]*))'
    return [quoted or bare for quoted, bare in re.findall(cell, delimiter + line.rstrip("\n"))]


def find_header(rows: list[GridRow], known: Collection[str]) -> tuple[tuple[int, ...], int]:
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


def under_header(rows: Iterator[GridRow], place: str) -> Iterator[Entry]:
    number, header = next(rows, (0, []))
    header = [cell.strip() for cell in header]
    names: dict[str, None] = {}
    for position, name in enumerate(header[:MAX_COLUMNS], 1):
        repeated = f"{name} ({position})" if name in names else name
        names[repeated or f"column {position}"] = None
    if any(header[MAX_COLUMNS:]):
        raise TopicloomError(f"{place} {number}: a table may have up to {MAX_COLUMNS:,} columns")
    width = len(_trimmed(header))  # columns past it have no name, and count only where filled
    for number, cells in rows:
        cells = _trimmed([cell.strip() for cell in cells])
        if not cells or cells == header:
            continue
        origin, size = f"{place} {number}", sum(map(len, cells))
        if size > MAX_RECORD_BYTES:
            yield Entry(origin, fault=TOO_LARGE, raw=" ".join(cells)[:1000])
        elif len(cells) > len(names):
            fault = f"{len(cells)} cells under a header of {len(names)}: check the row's quotes"
            yield Entry(origin, cells, fault=fault, size=size)
        else:
            cells += [""] * (width - len(cells))
            size += _CELL_BYTES * len(cells)
            yield Entry(origin, dict(zip(names, cells, strict=False)), size=size)


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells
