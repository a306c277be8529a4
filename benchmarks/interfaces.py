"""Each query through Python, HTTP and the command line while records arrive, on the demo's store
and on a million records; a tick with nothing due; a restart; and each model's re-fit."""

import json
import multiprocessing
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import httpx2 as httpx
import numpy as np
from datasets import arguments, print_table, read
from processes import COMMAND, daemon, environment, learn, run

import topicloom
from topicloom.daemon.commands.command import parameters_of
from topicloom.daemon.jobs.pipeline import STAGES
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.settings import Settings
from topicloom.daemon.store import Store

PAGE = 100
ARRIVING_PER_SECOND = 500
METHODS = {command.name: method for command, method in Store.commands().items()}
REVIEW_SETS = (
    "reviews-chen-liu/amc-1000",
    "reviews-chen-liu/amc-100",
    "reviews-liu-pros-cons/reviews",
    "reviews-amazon24/reviews",
    "reviews-tripadvisor-lara/reviews",
    "reviews-opinrank-hotels/reviews",
    "reviews-amazon-tablets/reviews",
)


def build_million(path, data):
    """The headlines seven times over, 570 days apart, and half a million reviews."""
    headlines = read("news-guardian/headlines", data)
    news = (
        {
            "id": f"{lap}-{a['id']}",
            "published": str(date.fromisoformat(a["published"][:10]) - timedelta(570 * lap)),
            "title": a["title"],
            "text": a["text"],
        }
        for lap in range(7)
        for a in headlines
    )
    reviews = (
        {f: r[f] for f in ("domain", "title", "text", "rating", "item", "published") if f in r}
        | {"id": f"{number}-{r['id']}"}
        for number, name in enumerate(REVIEW_SETS)
        for r in read(name, data)
    )
    cost = learn(path, "news", news) + learn(path, "reviews", reviews)
    print_table([{"work": "a million records, file to results"} | cost.row()])


def questions(store):
    """Each query of stored results, about the largest chain and the largest domain with items."""
    db = store.db
    domain = db.value("SELECT domain FROM reviews WHERE item NOTNULL GROUP BY 1 ORDER BY -count(*)")
    chain, day = store.chains(limit=1)[0], store.slices(limit=2)[1]["starts"]
    a, b = (row["item"] for row in store.items(domain, limit=2))
    aspect = store.aspects(domain)["aspects"][0]["aspect"]
    review = db.value("SELECT id FROM reviews WHERE domain = ? LIMIT 1", domain)
    asked = {
        "slice": [day],
        "chain": [chain["id"]],
        "search": [chain["label"].split(",")[0]],
        "links": ["price"],
        "compare": [domain, a, b],
        "quotes": [domain, aspect],
        "review": [domain, review],
        "sql": ["SELECT * FROM chains ORDER BY n_articles DESC"],
    }
    asked |= {
        name: [domain] for name in ("topics", "aspects", "items", "trends", "transitions", "rank")
    }
    plain = ("status", "jobs", "rejections", "slices", "chains", "timeline", "domains", "links")
    return [(name, []) for name in plain] + list(asked.items())


def send_records(address, stop):
    with httpx.Client(base_url=address, headers={"Authorization": "Bearer benchmark"}) as client:
        while not stop.wait(0.1):
            batch = [
                {"id": uuid.uuid4().hex, "published": time.time(), "title": "Talks resume today"}
                for _ in range(ARRIVING_PER_SECOND // 10)
            ]
            client.post("/api/ingest/news", content=json.dumps(batch)).raise_for_status()


@contextmanager
def intake(address):
    stop = multiprocessing.Event()
    sender = multiprocessing.Process(target=send_records, args=(address, stop))
    sender.start()
    try:
        yield
    finally:
        stop.set()
        sender.join()


def milliseconds(call, repeats, percentile=95):
    def once():
        began = time.perf_counter()
        call()
        return 1000 * (time.perf_counter() - began)

    return float(np.percentile([once() for _ in range(repeats)], percentile))


def time_queries(path, store, client):
    for name, values in questions(store):
        parameters = {parameter.name: parameter for parameter, *_ in parameters_of(METHODS[name])}
        paged = "limit" in parameters and parameters["limit"].default is None
        in_python = partial(METHODS[name], store, *values, **({"limit": PAGE} if paged else {}))
        request = client.build_request(
            "GET", f"/api/{name}", params=dict(zip(parameters, values, strict=False))
        )
        command = [*COMMAND, name, *map(str, values)]
        as_command = partial(
            subprocess.run, command, env=environment(path), capture_output=True, check=True
        )
        yield {
            "query": f"{name} WORD" if name == "links" and values else name,
            "Python, 95%": milliseconds(in_python, 20),
            "HTTP, 95%": milliseconds(lambda r=request: client.send(r).raise_for_status(), 20),
            "command, median": milliseconds(as_command, 3, 50),
        }


def time_store(path):
    with topicloom.open(path) as store:
        store.tick(flush=True)
        status = store.status()
        print(f"{status['articles']:,} articles and {status['reviews']:,} reviews, in milliseconds")
        idle = milliseconds(Runner(store.db, Settings(), STAGES).tick, 20)
        began = time.perf_counter()
        with daemon(path) as (_, address), httpx.Client(base_url=address, timeout=60) as client:
            client.get("/readyz").raise_for_status()
            ready = 1000 * (time.perf_counter() - began)
            with intake(address):
                print_table(list(time_queries(path, store, client)))
    print_table([{"a tick with nothing due, 95%": idle, "a restart, until ready": ready}])


def time_models(path, data):
    tablets = read("reviews-amazon-tablets/reviews", data)
    for size in (100, 2000):
        learn(path, "reviews", (r | {"domain": f"tablet {size}"} for r in tablets[:size]))
    for model in (model for stage in STAGES if stage.subject == "domain" for model in stage.models):
        refit = partial(run, path, "refit", "domain", "--model", model)
        refit("tablet 100")  # compile outside the clock
        small, large = refit("tablet 100"), refit("tablet 2000")
        yield {
            "refit --model": model,
            "100 reviews, s": small.seconds,
            "2,000 reviews, s": large.seconds,
            "peak MB": large.peak_mb,
        }


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", help="any of demo, million, models; default: all")
    parser.add_argument("--million", type=Path, help="keep the large store here, and reuse it")
    options = parser.parse_args()
    parts = options.parts or ("demo", "million", "models")
    with tempfile.TemporaryDirectory() as folder:
        demo = Path(folder) / "demo/topicloom.db"
        run(Path(folder) / "warm", "demo", "--no-serve", "--folder", demo.parent)
        if "demo" in parts:
            time_store(demo)
        if "million" in parts:
            million = options.million or Path(folder) / "million.db"
            if not million.exists():
                build_million(million, options.data)
            time_store(million)
        if "models" in parts:
            print_table(list(time_models(demo, options.data)))
