"""CPU time of `ingest` for each record, by format.

    python benchmarks/files.py reviews reviews.jsonl [--records 30000]

The records are written again as JSON lines, with and without ids, and as CSV.
"""

import argparse
import csv
import gzip
import json
import tempfile
import time
from itertools import islice
from pathlib import Path

import topicloom

FIELDS = ("id", "domain", "item", "rating", "published", "title", "text", "source", "url")


def write_files(records: list[dict[str, object]], folder: Path) -> dict[str, Path]:
    files = {name: folder / name for name in ("ids.jsonl", "no-ids.jsonl", "ids.csv")}
    files["ids.jsonl"].write_text("\n".join(map(json.dumps, records)))
    nameless = ({k: v for k, v in record.items() if k != "id"} for record in records)
    files["no-ids.jsonl"].write_text("\n".join(map(json.dumps, nameless)))
    with files["ids.csv"].open("w", newline="", encoding="utf-8") as table:
        writer = csv.DictWriter(table, [f for f in FIELDS if any(f in r for r in records)])
        writer.writeheader()
        writer.writerows(records)
    return files


def cpu_seconds(kind: str, file: Path) -> float:
    with tempfile.TemporaryDirectory() as folder, topicloom.open(Path(folder) / "s.db") as store:
        start = time.process_time()
        store.ingest(kind, [file])
        return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["news", "reviews"])
    parser.add_argument("file", type=Path, help="JSON lines, gzipped or not")
    parser.add_argument("--records", type=int, default=30_000)
    options = parser.parse_args()
    with (gzip.open if options.file.suffix == ".gz" else open)(options.file, "rb") as lines:
        given = map(json.loads, islice(lines, options.records))
        records = [
            {field: record[field] for field in FIELDS if field in record} for record in given
        ]
    with tempfile.TemporaryDirectory() as folder:
        for name, file in write_files(records, Path(folder)).items():
            seconds = min(cpu_seconds(options.kind, file) for _ in range(2))
            print(f"{name}: {len(records)} records, {seconds / len(records) * 1e6:.1f} µs each")


if __name__ == "__main__":
    main()
