"""What the benchmarks share: public data sets as JSON lines, and a way to print figures."""

import argparse
import gzip
import json
from pathlib import Path

DEFAULT_FOLDER = Path("../shared/data")


def arguments(description: str | None) -> argparse.ArgumentParser:
    """A parser that already takes `--data`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER, help="the data sets' folder")
    return parser


def read(name: str, folder: Path = DEFAULT_FOLDER) -> list[dict]:
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def print_table(rows: list[dict]) -> None:
    """As Markdown, ready for the manual."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.3g}" if abs(value) < 100 else f"{value:,.0f}"
        return "" if value is None else str(value)

    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, ["---"] * len(names), *([cell(row.get(n)) for n in names] for row in rows)]
    print(*(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True)
