"""The files in a folder, and folders of plain documents."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from topicloom.daemon.intake.entries import ENCODING_HINT, MAX_RECORD_BYTES, TOO_LARGE, Entry
from topicloom.errors import TopicloomError, UsageError

_TABLES = (
    *(".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson"),
    *(".parquet", ".feather", ".arrow", ".xml", ".rss", ".atom"),
)
_DOCUMENTS = (".txt", ".md", ".html", ".htm")
_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_/.]?(0[1-9]|1[0-2])[-_/.]?([0-3]\d)(?!\d)")


def files_in(folder: Path, note: Callable[[str], None]) -> tuple[list[Path], list[Path]]:
    """Its tables or, if it has none, its documents, at any depth and in order of name."""
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(part.startswith((".", "_", "~$")) for part in path.relative_to(folder).parts)
    )
    tables = [path for path in files if path.name.lower().removesuffix(".gz").endswith(_TABLES)]
    documents = [] if tables else [path for path in files if path.suffix.lower() in _DOCUMENTS]
    if not tables and not documents:
        raise TopicloomError(
            f"{folder} holds no file that ends in {', '.join(_TABLES + _DOCUMENTS)}"
        )
    if others := sorted(set(files) - {*tables, *documents}):
        note(f"{folder}: {len(others)} other files were not read, such as {others[0].name!r}")
    return tables, documents


def read_documents(folder: Path, paths: list[Path], encoding: str | None) -> Iterator[Entry]:
    """Each is one record. Its path is its id, and a day in the path is its date."""
    for path in paths:
        origin = str(path).encode("utf-8", "replace").decode()
        name = path.relative_to(folder).as_posix().encode("utf-8", "replace").decode()
        if path.stat().st_size > MAX_RECORD_BYTES:
            yield Entry(origin, raw="", fault=TOO_LARGE)
            continue
        try:
            text = path.read_text(encoding or "utf-8").removeprefix("\ufeff")
        except UnicodeError:
            yield Entry(origin, raw=path.read_bytes(), fault=f"not text: {ENCODING_HINT}")
        except LookupError:
            raise UsageError(f"{encoding!r} is not an encoding: {ENCODING_HINT}") from None
        else:
            day = _DAY.search(name)
            dated = {"published": "-".join(day.groups())} if day else {}
            yield Entry(origin, {"id": name, "text": text, **dated}, size=len(text))
