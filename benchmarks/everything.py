"""Times every feature through each interface, on small and large inputs, and ends with a table of
the targets. It needs Apache Kafka, as `streams.py` says, and two cores with nothing else to do."""

import shutil
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import commands
import intake
import large_store
import latency
import lda
import numpy as np
import queries
from asking import Asker, Question, client_of
from datasets import arguments, print_table, read
from pipeline import articles, in_domains, reviews
from processes import daemon, learn, run, watch
from streams import apache_kafka, headlines, send

import topicloom

QUERY_MILLISECONDS = 150
REFITS = 5


@dataclass
class Inputs:
    """The records and the stores. A store that is in the folder already is not made again."""

    data: Path
    folder: Path
    scale: float
    release: Path | None

    def thinned(self, records):
        return records[:: round(1 / self.scale)]

    @cached_property
    def year(self):
        return self.thinned(articles(self.data))

    @cached_property
    def domains(self):
        return self.thinned(reviews(self.data))

    @cached_property
    def hotels(self):
        kept = ("id", "domain", "text", "rating", "item", "published")
        records = read("reviews-tripadvisor-lara/reviews", self.data)
        return [{name: r[name] for name in kept} for r in self.thinned(records)]

    def fresh(self, name, copy_of=None):
        for left in self.folder.glob(f"{name}.db*"):
            left.unlink()
        path = self.folder / f"{name}.db"
        return Path(shutil.copy(copy_of, path)) if copy_of else path

    def demo(self):
        if not (path := self.folder / "demo/topicloom.db").exists():
            run(self.folder / "warm", "demo", "--no-serve", "--folder", path.parent)
        return path

    def both(self):
        """The year and the 24 domains."""
        if not (path := self.folder / "both.db").exists():
            learn(path, "news", self.year)
            learn(path, "reviews", self.domains)
        return path

    def mixed(self):
        """Those and the hotels, which have items and dates."""
        if not (path := self.folder / "mixed.db").exists():
            learn(self.fresh("mixed", self.both()), "reviews", self.hotels)
        return path

    def large(self):
        if not (path := self.folder / "large.db").exists():
            large_store.enlarge(self.mixed(), path, int(1_000_000 * self.scale))
        return path


def target(work, measured, limit, holds):
    return {"work": work, "measured": measured, "limit": limit, "holds": "yes" if holds else "no"}


def file_row(name, cost, store):
    multiple = store.stat().st_size / 2**20 / cost.input_mb
    return {"input": name, **cost.row(), "store / input": multiple}


def released(inputs):
    """The same files through an earlier release, which shows how fast the machine is today."""
    if not inputs.release:
        return
    loads = {"the year": ("news", inputs.year), "24 domains": ("reviews", inputs.domains)}
    with chdir(inputs.release), tempfile.TemporaryDirectory() as folder:
        run(Path(folder, "warm"), "demo", "--no-serve", "--folder", Path(folder, "demo"))
        for name, (kind, records) in loads.items():
            store = Path(folder, f"{kind}.db")
            yield file_row(f"{name}, released", learn(store, kind, records), store)


def files(inputs):
    """From a file to every result, as one command."""
    year, domains = inputs.fresh("year"), inputs.fresh("domains")
    news, rated = learn(year, "news", inputs.year), learn(domains, "reviews", inputs.domains)
    costs = {"the year": (news, year), "24 domains": (rated, domains)}
    rows = [file_row(name, *made) for name, made in costs.items()]
    sizes = {row["input"]: row["store / input"] for row in rows}
    print_table([*rows, *released(inputs)])
    work = "A year of news, file to events, chains and subjects"
    yield target(work, f"{news.cpu_seconds:.1f} CPU s", "20 CPU s", news.cpu_seconds <= 20)
    work = "24 domains, file to themes and ranks, with the encoder"
    yield target(work, f"{rated.seconds:.1f} s", "25 s", rated.seconds <= 25)
    measured = ", ".join(f"{size:.2f} for {name}" for name, size in sizes.items())
    yield target("The store, as a multiple of its input", measured, 2.5, max(sizes.values()) <= 2.5)


def kafka(inputs):
    """Intake alone. Then a daemon reads the year and the 24 domains, and after them a stream."""
    with apache_kafka("news", "reviews") as broker:
        rates = [
            intake.measure(broker, inputs.data, load, inputs.scale, 3 if load == "headlines" else 1)
            for load in intake.LOADS
        ]
        print_table(rates)
        rate, share = rates[0]["intake, a second"], rates[0]["share of the bare loop"]
        yield target(
            "Intake of headlines on Apache Kafka",
            f"{rate:,.0f} a second, {share:.2f} of a bare read loop",
            "50,000, or 0.5",
            rate >= 50_000 or share >= 0.5,
        )
        yield from with_daemon(inputs, broker)


def with_daemon(inputs, broker):
    send(broker, "news", inputs.year)
    send(broker, "reviews", inputs.domains)
    path, total = inputs.fresh("live"), len(inputs.year) + len(inputs.domains)
    with topicloom.open(path) as store, daemon(path, **broker.settings) as (process, address):

        def catch_up():
            while sum(row["next_offset"] for row in store.status()["kafka_partitions"]) < total:
                time.sleep(0.2)
            store.tick(flush=True)

        with ThreadPoolExecutor(1) as thread:
            cost = watch(process, (caught_up := thread.submit(catch_up)).done)
        caught_up.result()
        print_table([{"work": "the year and 24 domains, from Kafka to every result"} | cost.row()])
        peak = cost.peak_mb * 2**20 / 1e9
        work = "Peak memory of the daemon and its workers, for the year and 24 domains"
        yield target(work, f"{peak:.2f} GB", "1.4 GB", peak <= 1.4)
        store.backup(inputs.fresh("both"))

        tablets = read("reviews-amazon-tablets/reviews", inputs.data)
        small = in_domains(tablets, REFITS, 100)
        store.add("reviews", small)
        store.tick(flush=True)
        # Several in turn, since the encoder keeps the words of the last one that it read.
        refits = [
            Question("refit", {"what": "domain", "name": name, "wait": True})
            for name in dict.fromkeys(review["domain"] for review in small)
        ]
        with client_of(address) as client:
            ask = Asker(store, client).milliseconds
            python, command = (
                np.median([ask(interface, refit) for refit in refits]) / 1000
                for interface in ("Python", "command line")
            )
        measured = f"{python:.2f} s from Python, {command:.2f} s as a command"
        work = "`refit domain` on 100 reviews, beside a daemon"
        yield target(work, measured, "0.5 s", command <= 0.5)

        delays = latency.delays(broker, store, inputs.data, max(20 * inputs.scale, 3))
    print_table(delays)
    measured = ", ".join(f"{row['95%']:.2f} s for {row['records']}" for row in delays)
    work = "From a Kafka message to being queryable, 95%"
    yield target(work, measured, "2 s", max(row["95%"] for row in delays) <= 2)


def tenfold(inputs):
    """CPU seconds of whole commands, for some work and for ten times as much."""
    size = max(int(2000 * inputs.scale), 200)
    stream = [a | {"published": "2030-01-01"} for a in headlines(inputs.data)[:size]]
    rated = reviews(inputs.data)

    def watched(n):
        with topicloom.open(path := inputs.fresh("tenfold", inputs.demo())) as store:
            for number in range(n):
                store.add_watch(f"watch {number}", max(stream[number]["title"].split(), key=len))
        return learn(path, "news", stream)

    def learned(kind, records):
        return learn(inputs.fresh("tenfold"), kind, records)

    def of_items(n):
        records = enumerate(inputs.hotels[:size])
        return learned("reviews", (r | {"item": f"hotel {number % n}"} for number, r in records))

    cases = {  # how many, and what takes that many
        "articles": (len(inputs.year) // 10, lambda n: learned("news", inputs.year[:n])),
        "reviews": (size // 2, lambda n: learned("reviews", inputs.hotels[:n])),
        "domains": (size // 200, lambda n: learned("reviews", in_domains(rated, n, 100))),
        "items": (size // 20, of_items),
        "watches": (10, watched),
    }
    rows = []
    for name, (n, cost_of) in cases.items():
        small, large = cost_of(n).cpu_seconds, cost_of(10 * n).cpu_seconds
        rows.append(
            {"of": name, "count": n, "CPU s": small, "ten times": large, "ratio": large / small}
        )
    print_table(rows)
    measured = ", ".join(f"{row['of']} {row['ratio']:.1f}" for row in rows)
    worst = max(row["ratio"] for row in rows)
    yield target("Ten times as many, as a multiple of the time", measured, 11, worst <= 11)


def asked(inputs):
    """Queries, in milliseconds: on the demo's store, and then on a million records."""
    small = queries.time_queries(inputs.fresh("small", inputs.demo()), inputs.data, 1)
    print_table(queries.as_table(small))
    times = queries.time_queries(inputs.large(), inputs.data, 2)
    print_table(queries.as_table(times))
    filtered = {case: own for case, own in times.items() if case[1] != queries.GROUPED}
    calls = {case: own["Python"] + own["HTTP"] for case, own in filtered.items()}
    medians = {case: np.median(taken) for case, taken in calls.items()}
    slow = sum(median > QUERY_MILLISECONDS for median in medians.values())
    usual, worst = np.percentile([*calls.values()], 95), max(medians, key=medians.get)
    work, limit = "Queries at a million records, during intake", f"{QUERY_MILLISECONDS} ms"
    yield target(f"{work}, 95% of all calls", f"{usual:.0f} ms", limit, usual <= QUERY_MILLISECONDS)
    measured = f"{medians[worst]:.0f} ms for `{worst[0]}`, {worst[1]}; {slow} of {len(calls)} over"
    yield target(f"{work}, the slowest query and filter", measured, limit, not slow)


def others(inputs):
    """Other commands, in milliseconds: on the demo's store, and then on the year and 25 domains."""
    for path in (inputs.demo(), inputs.mixed()):
        print_table(commands.time_commands(path))
    return ()


def topics(inputs):
    """LDA with 50 topics. `lda.py` compares it with other libraries."""
    lda.fit_topicloom([["compile"]], 1, 0)
    documents = inputs.thinned(lda.word_lists(inputs.data, "news-reuters21578/news", 5000, 120))
    print_table(lda.race(documents, 50, peers=(), seeds=1))
    return ()


PARTS = {
    "files": files,
    "kafka": kafka,
    "tenfold": tenfold,
    "queries": asked,
    "commands": others,
    "lda": topics,
}

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the stores")
    parser.add_argument("--scale", type=float, default=1, help="a share of each input, as a trial")
    parser.add_argument("--release", type=Path, help="a checkout of an earlier release, to compare")
    options, targets, began = parser.parse_args(), [], time.monotonic()
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        shared = Inputs(options.data, options.keep or Path(scratch), options.scale, options.release)
        shared.folder.mkdir(exist_ok=True)
        shared.demo()  # which compiles the kernels, outside any clock
        for name in options.parts or PARTS:
            print(f"## {name}\n\n{PARTS[name].__doc__}\n", flush=True)
            try:
                targets += PARTS[name](shared)
            except (Exception, SystemExit):  # the other parts' figures are still wanted
                traceback.print_exc()
                failed.append(name)
            print(f"That was after {time.monotonic() - began:.0f} s.\n", flush=True)
    if targets:
        print("## Targets\n" if options.scale == 1 else "## A trial, on smaller inputs\n")
        print_table(targets)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
