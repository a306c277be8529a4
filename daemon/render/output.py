"""Results as a table, JSON or CSV. Users' text stays text in each."""

import csv
import json
import math
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeGuard

from topicloom.knowledge.database import Row

Table = Sequence[Mapping[str, object]]

CELL_CHARACTERS = 600  # in a terminal; JSON and CSV hold the whole text

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MARKUP = re.compile(r"[\\`*_\[\]<>|#&~!$]|^[-+=]|(?<=^\d)[.)]|:(?=//)")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def counted(value: int, noun: str, plural: str = "") -> str:
    return f"{value:,} {noun if value == 1 else plural or noun + 's'}"


def for_terminal(text: str) -> str:
    """Spell control characters out, so that a record cannot move the cursor or reorder a line."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def for_markdown(text: str) -> str:
    """On one line, and with nothing that Markdown would act on."""
    return _MARKUP.sub(lambda found: f"\\{found[0]}", " ".join(text.split()))


def markdown_table(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    def cell(value: object) -> str:
        return (
            for_markdown(value) if isinstance(value, str) else "" if value is None else str(value)
        )

    lines = [headings, ["---"] * len(headings), *(map(cell, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def without_empty_columns(rows: Sequence[Mapping[str, Any]]) -> Table:
    held = {name for row in rows for name, value in row.items() if value not in (None, "", [])}
    return [{name: value for name, value in row.items() if name in held} for row in rows]


def plain(value: Any) -> Any:
    """The value as strict JSON can hold it."""
    match value:
        case float() if not math.isfinite(value):
            return None
        case bytes():
            return value.decode("utf-8", "backslashreplace")
        case Mapping():
            return {key: plain(inner) for key, inner in value.items()}
        case list() | tuple():
            return [plain(inner) for inner in value]
    return value


def as_json(result: object, *, indent: int | None = None) -> str:
    try:  # few results hold bytes or an infinity, and looking for them takes longer than this
        return json.dumps(result, allow_nan=False, indent=indent)
    except (TypeError, ValueError):
        return json.dumps(plain(result), indent=indent, default=str)


def write_csv(result: object, file: Any) -> None:
    """Rows as they are; of a result that holds several tables, the first."""
    if isinstance(result, Mapping):
        result = next(filter(_is_table, result.values()), [result])
    rows = result if isinstance(result, list) else [{"text": result}]
    writer = csv.DictWriter(file, _columns(rows))
    if rows:
        writer.writerow({name: _csv_cell(name) for name in writer.fieldnames})
    writer.writerows({name: _csv_cell(value) for name, value in row.items()} for row in rows)


def print_text(result: object) -> None:
    if _is_table(result):
        _print_table(result)
    elif isinstance(result, Mapping):
        tables = {name: value for name, value in result.items() if _is_table(value)}
        for name, value in result.items():
            if name not in tables and (cell := _cell(value)):
                print(f"{_heading(name)}: {cell}")
        for name, rows in tables.items():
            print(f"\n{_heading(name).capitalize()}")
            _print_table(rows)
    elif result:
        print(for_terminal(str(result)))


def _is_table(value: object) -> TypeGuard[list[Row]]:
    return isinstance(value, list) and bool(value) and isinstance(value[0], Mapping)


def _columns(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _heading(name: object) -> str:
    return for_terminal(str(name).replace("_", " "))


def _print_table(rows: list[Row]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    names = _columns(rows)
    for name in names:
        numeric = all(isinstance(row.get(name), int | float | None) for row in rows)
        table.add_column(
            Text(_heading(name)), justify="right" if numeric else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(_cell(row.get(name))) for name in names))
    Console(width=shutil.get_terminal_size((160, 24)).columns).print(table)


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}"
        case Mapping():
            return ", ".join(f"{_heading(name)} {_cell(inner)}" for name, inner in value.items())
        case list() | tuple():
            long = _is_table(value) or any(len(str(inner)) > 40 for inner in value)
            return ("\n" if long else ", ").join(map(_cell, value))
    text = str(plain(value))
    return for_terminal(text if len(text) <= CELL_CHARACTERS else f"{text[:CELL_CHARACTERS]}…")


def _csv_cell(value: object) -> object:
    value = plain(value)
    if isinstance(value, list) and all(isinstance(inner, str) for inner in value):
        value = "; ".join(value)
    elif isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if isinstance(value, str):  # a spreadsheet would run what looks like a formula
        return ("'" if _FORMULA.match(value) else "") + for_terminal(value.replace("\r\n", "\n"))
    return value
