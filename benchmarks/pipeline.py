"""Records to results through the real commands: from files, and on one core and two."""

import shutil
import tempfile
from collections import defaultdict
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path

from datasets import arguments, print_table, read
from processes import learn, run, write_lines

STARS = {"positive": 5, "negative": 1}
FIRST_DAY = date(2010, 1, 1) - timedelta((date(2010, 1, 1) - date(1970, 1, 1)).days % 10)


def articles(data, name="news-guardian/fulltext"):
    return [{f: a[f] for f in ("id", "published", "title", "text")} for a in read(name, data)]


def reviews(data):
    return [
        {f: r[f] for f in ("id", "domain", "text")} | {"rating": STARS[r["gold"]["sentiment"]]}
        for r in read("reviews-amazon24/reviews", data)
    ]


def in_domains(records, n_domains, size):
    """Each category's reviews, cut into domains of this size."""
    parts = defaultdict(list)
    for name, members in groupby(records, lambda record: record["domain"]):
        for number, record in enumerate(members):
            parts[number // size, name].append(record | {"domain": f"{name} {number // size}"})
    whole = [part for _, part in sorted(parts.items()) if len(part) == size]
    return [record for part in whole[:n_domains] for record in part]


def files(data, scratch):
    """From a file to every result."""
    yield {"work": "24 domains, 41,386 reviews"} | learn(
        scratch / "a", "reviews", reviews(data)
    ).row()
    yield {"work": "a year, 17,686 full articles"} | learn(
        scratch / "b", "news", articles(data)
    ).row()


def cores(data, scratch):
    """A backlog of 37 slices, from stored articles to chains."""
    stored = scratch / "backlog.db"
    run(stored, "ingest", "news", write_lines(scratch / "backlog.jsonl", articles(data)))
    one, two = (
        run(shutil.copy(stored, scratch / f"{n}.db"), "tick", "--flush", cores=n) for n in (1, 2)
    )
    yield {"one core": one.seconds, "two cores": two.seconds, "ratio": one.seconds / two.seconds}


PARTS = {part.__name__: part for part in (files, cores)}

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    options = parser.parse_args()
    for name in options.parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            run(Path(folder) / "warm", "demo", "--no-serve")  # compile outside the clock
            print(PARTS[name].__doc__)
            print_table(list(PARTS[name](options.data, Path(folder))))
