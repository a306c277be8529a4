"""How long Chromium takes to draw each view: on a year of news and 24 domains, and on a made-up
store of 300 slices and over 5,000 chains."""

import shutil
import statistics
import tempfile
from datetime import timedelta
from pathlib import Path
from random import Random
from urllib.parse import urlencode

import psutil
from datasets import arguments, print_table, read
from pipeline import FIRST_DAY, articles, reviews
from playwright.sync_api import sync_playwright
from processes import daemon, learn

import topicloom

REPEATS = 3
EXPERT = "# Battery\nIt lasts all day and charges quickly.\n# Screen\nBright and sharp, but glossy."
SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aiou"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
# From the start of navigation to the frame after the page's scripts have drawn their charts.
DRAWN = (
    "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
)


def real(data, path):
    learn(path, "news", articles(data))
    learn(path, "objects", read("reviews-amazon-tablets/objects", data))
    learn(path, "reviews", reviews(data) + read("reviews-amazon-tablets/reviews", data))


def large(data, path):
    learn(path, "news", invented_articles())


def invented_articles(n_slices=300):
    """Each story has words of its own: 8 never end, 150 run for long, and 5,400 are brief."""
    rng = Random(0)
    lives = [(0, n_slices)] * 8
    lives += [(rng.randrange(n_slices), rng.randint(5, 40)) for _ in range(150)]
    lives += [(rng.randrange(n_slices), 1) for _ in range(5400)]
    for story, (first, length) in enumerate(lives):
        words, size = ["".join(rng.choices(SYLLABLES, k=4)) for _ in range(30)], rng.randint(4, 9)
        for index in range(first, min(first + length, n_slices)):
            size = min(max(size + rng.randint(-2, 2), 4), 16) if length > 1 else size // 2 + 2
            for copy in range(size if length == 1 or rng.random() < 0.93 else 0):
                yield {
                    "id": f"{story}-{index}-{copy}",
                    "published": str(FIRST_DAY + timedelta(10 * index)),
                    "title": " ".join(words[:2] + rng.sample(words[2:], 3)),
                    "tokens": [words[:2] + rng.choices(words, k=30)],
                }


def views(store):
    """Each view, on the largest thing that it can show."""
    first, chains = store.slices()[-1]["starts"], store.chains()
    print(f"{len(store.slices())} slices, {len(chains):,} chains, {len(store.domains())} domains")
    yield "", {}
    yield "", {"since": first}
    yield "", {"since": first, "group": "long"}
    yield "", {"q": chains[0]["label"].split(",")[0]}
    yield "chain", {"id": chains[0]["id"]}
    yield "slice", {"day": first}
    for view in ("operations", "jobs", "slices", "domains", "rejections"):
        yield view, {}
    if domains := store.domains():
        domain = {"domain": max(domains, key=lambda row: row["n_reviews"])["name"]}
        aspect, link = store.aspects(**domain)["aspects"][0], store.links(limit=1)[0]
        yield from (("reviews", {}), ("knowledge", {}))
        for view in ("domain", "items", "compare", "transitions", "topics"):
            yield view, domain
        yield "aspect", domain | {"aspect": aspect["aspect"]}
        yield "review", domain | {"id": aspect["quotes"][0]["review_id"]}
        yield "word", {"word": link["word_a"]}
        yield "link", {"a": link["word_a"], "b": link["word_b"]}
        yield "integrate", domain | {"item": store.items(**domain)[0]["item"], "expert": EXPERT}
        yield "integrate", domain | {"expert": EXPERT}


def cpu_seconds():
    """Of the daemon and of the browser's processes."""
    return sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children(recursive=True))


def measure(path):
    with topicloom.open(path) as store:
        wanted = list(views(store))
    with daemon(path) as (_, address), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page()
        for view, parameters in wanted:
            times, cpu = [], []
            for _ in range(1 + REPEATS):
                before = cpu_seconds()
                response = page.goto(f"{address}/{view}?{urlencode(parameters)}")
                assert response.ok, response.url
                times.append(page.evaluate(DRAWN))
                cpu.append(1000 * (cpu_seconds() - before))
            yield {
                "view": f"/{view}",
                "given": ", ".join(parameters),
                "first ms": times[0],
                "again ms": statistics.median(times[1:]),
                "CPU ms": statistics.median(cpu[1:]),
                "KB": len(response.body()) / 1000,
            }


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=["real", "large"])
    parser.add_argument("--folder", type=Path, help="keep the stores here, and use those it has")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for build in (real, large):
            if options.only in (None, build.__name__):
                path = (options.folder or Path(scratch)) / f"{build.__name__}.db"
                if not path.exists():
                    build(options.data, path)
                print_table(list(measure(path)))
