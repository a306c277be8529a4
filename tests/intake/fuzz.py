"""Fuzzes the readers of files and dates. Needs the `fuzz` extra; not part of the test suite.

    python tests/intake/fuzz.py files -max_total_time=60 -rss_limit_mb=1500 -timeout=10
    python tests/intake/fuzz.py dates -max_total_time=20

Further options are libFuzzer's. Whatever it finds should become a test.
"""

import io
import logging
import re
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["topicloom"], enable_loader_override=False):
    import topicloom
    from topicloom.daemon.intake import files  # noqa: F401
    from topicloom.daemon.intake.dates import parse_date

import openpyxl

DATES = [
    "2025-03-04T14:30:00+01:00",
    "Tue, 04 Mar 2025 09:30:00 EST",
    "March 4th, 2025 at 2:30 PM",
    "25/03/25 14:30",
    "1741098600.5",
    "202503041430",
]
FILES = [
    'id,date,stars,Hotel Name,text\n1,25/03/2025,4/5,Inn,"Fine, ""so""\nfine"\n2,,9,Inn,[Removed]',
    "posted\tverdict\twords\n2025-03-04\tThumbs up\tDie Lampe ist hell… [+12 chars]",
    '{"id": 1, "title": "A", "date": 1741098600, "tokens": [["a"]], "language": "de"}\n{"x": [1]}',
    '{"feed": {"title": "T", "entry": [{"content": {"label": "a"}, "im:rating": {"label": "5"}}]}}',
    '[{"node": {"id": 1, "body": ["a b", "c"], "createdAt": "2025-03-04", "score": 0.5}},\n{}]',
    '{"text": {"0": "a", "1": "b"}, "rating": {"0": 1, "1": null}}',
    '{"columns": ["text", "date"], "data": [["a", "2025-03-04"]]}',
    "<rss version='2.0'><channel><title>T</title><item><title>a &#233;</title>"
    "<pubDate>4 Mar 2025 09:30 GMT</pubDate><category>c</category></item></channel></rss>",
    "<row r='1'><c t='inlineStr'><is><t>text</t></is></c></row><row><c r='A2'><v>4</v></c></row>",
]


def as_workbook(rows):
    """Changing a zip file's bytes only breaks its checksums, so the rows are packed here."""
    changed = io.BytesIO()
    with zipfile.ZipFile(changed, "w") as new:
        for name in EMPTY_BOOK.namelist():
            filled = b"<sheetData>" + rows + b"</sheetData>"
            part = re.split(b"<sheetData ?/>|<sheetData></sheetData>", EMPTY_BOOK.read(name))
            new.writestr(name, filled.join(part))
    return changed.getvalue()


def read_date(data):
    with suppress(ValueError):
        stored = parse_date(data.decode("utf-8", "replace"), "dmy" if len(data) % 2 else None)
        assert parse_date(stored) == stored


def read_file(data):
    body = as_workbook(data) if data.startswith(b"<row") else data
    kind, domain = (("news", None), ("reviews", "x"), ("objects", None))[len(data) % 3]
    with suppress(topicloom.UsageError):
        STORE.add_body(kind, body, domain=domain)


if __name__ == "__main__":
    logging.disable()
    openpyxl.Workbook().save(saved := io.BytesIO())
    EMPTY_BOOK, STORE = zipfile.ZipFile(saved), topicloom.open(":memory:")
    target, seeds = {"files": (read_file, FILES), "dates": (read_date, DATES)}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seed + " " * pad for seed in seeds for pad in range(3)):
            Path(corpus, str(number)).write_text(seed, "utf-8")
        atheris.Setup([sys.argv[0], corpus, *sys.argv[2:]], target)
        atheris.Fuzz()
