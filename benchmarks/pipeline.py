"""Records to results through the real commands: from files, from Kafka, at ten times the size,
on one core and two, and through a long replay."""

import shutil
import sys
import tempfile
from collections import defaultdict
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path

import psutil
from datasets import arguments, print_table, read
from processes import daemon, learn, run, watch, write_lines

import topicloom

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from brokers import Noida, wait_until

STARS = {"positive": 5, "negative": 1}
FIRST_DAY = date(2010, 1, 1) - timedelta((date(2010, 1, 1) - date(1970, 1, 1)).days % 10)


def articles(data, name="news-guardian/fulltext"):
    return [{f: a[f] for f in ("id", "published", "title", "text")} for a in read(name, data)]


def reviews(data):
    return [
        {f: r[f] for f in ("id", "domain", "text")} | {"rating": STARS[r["gold"]["sentiment"]]}
        for r in read("reviews-amazon24/reviews", data)
    ]


def in_slices(records, n_slices, size):
    """Consecutive articles, so many to a slice."""
    return [
        record | {"published": str(FIRST_DAY + timedelta(number // size * 10))}
        for number, record in enumerate(records[: n_slices * size])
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


def kafka(data, scratch):
    """Both data sets from a broker, with the default settings but for a shorter quiet period."""
    broker, sent = Noida(scratch / "broker"), {"news": articles(data), "reviews": reviews(data)}
    for topic, records in sent.items():
        broker.produce(broker.create(topic), records)
    path, settings = scratch / "kafka.db", broker.settings | {"schedule__quiet_seconds": 5}
    with topicloom.open(path) as store, daemon(path, **settings) as (process, _):

        def done():
            counts = """SELECT (SELECT count(*) FROM slices WHERE state = 'fitted'),
                (SELECT count(*) FROM fits WHERE current AND kind = 'ranks')"""
            return store.db.execute(counts).fetchone() == (37, 24)

        cost = watch(process, done)
        own = sum(psutil.Process(process.pid).cpu_times()[:2])
    broker.stop()
    yield (
        {"work": "the year and the 24 domains, from Kafka"}
        | cost.row()
        | {
            "of which in the daemon": own,
            "store MB": path.stat().st_size / 2**20,
        }
    )


def tenfold(data, scratch):
    """Each size, and ten times it."""
    full, headlines = articles(data), articles(data, "news-guardian/headlines")
    rated = reviews(data)
    hotels = [
        {f: r[f] for f in ("id", "domain", "text", "rating")}
        for r in read("reviews-tripadvisor-lara/reviews", data)
    ]
    cases = {
        "articles in one slice": ("news", 1700, lambda n: in_slices(full, 1, n)),
        "slices of 350 headlines": ("news", 20, lambda n: in_slices(headlines, n, 350)),
        "reviews in one domain": ("reviews", 2000, lambda n: hotels[:n]),
        "domains of 150 reviews": ("reviews", 20, lambda n: in_domains(rated, n, 150)),
    }
    for number, (name, (kind, size, make)) in enumerate(cases.items()):
        small, large = (learn(scratch / f"{number}-{n}", kind, make(n)) for n in (size, 10 * size))
        yield {
            "work": f"{size:,} {name}",
            "seconds": small.seconds,
            "ten times as many": large.seconds,
            "ratio": large.seconds / small.seconds,
            "peak MB": small.peak_mb,
            "at ten times": large.peak_mb,
        }


def cores(data, scratch):
    """A backlog of 37 slices, from stored articles to chains."""
    stored = scratch / "backlog.db"
    run(stored, "ingest", "news", write_lines(scratch / "backlog.jsonl", articles(data)))
    one, two = (
        run(shutil.copy(stored, scratch / f"{n}.db"), "tick", "--flush", cores=n) for n in (1, 2)
    )
    yield {"one core": one.seconds, "two cores": two.seconds, "ratio": one.seconds / two.seconds}


def replay(data, scratch):
    """One daemon's memory while 300 slices and 200 domains arrive, in ten parts."""
    news = in_slices(articles(data, "news-wikipedia-events/news"), 300, 149)
    rated, path = in_domains(reviews(data), 200, 150), scratch / "replay.db"
    with topicloom.open(path) as store, daemon(path) as (process, _):
        root = psutil.Process(process.pid)
        wait_until(lambda: store.status()["last_tick"])
        for part in range(10):
            store.add("news", news[part * 4470 : (part + 1) * 4470])
            store.add("reviews", rated[part * 3000 : (part + 1) * 3000])
            store.tick(flush=True)
            yield {
                "slices": len(store.slices()),
                "domains": len(store.domains()),
                "daemon MB": root.memory_info().rss / 2**20,
                "workers MB": sum(child.memory_info().rss for child in root.children()) / 2**20,
            }


PARTS = {part.__name__: part for part in (files, kafka, tenfold, cores, replay)}

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    options = parser.parse_args()
    for name in options.parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            run(Path(folder) / "warm", "demo", "--no-serve")  # compile outside the clock
            print(PARTS[name].__doc__)
            print_table(list(PARTS[name](options.data, Path(folder))))
