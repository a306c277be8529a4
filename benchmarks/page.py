"""How long Chromium takes to draw each view: on a year of news and 26 domains, and on a made-up
store of 300 slices and over 5,000 chains."""

import shutil
import statistics
import tempfile
from collections import Counter
from datetime import timedelta
from pathlib import Path
from random import Random
from urllib.parse import parse_qs, urlsplit

import httpx2
import psutil
from datasets import arguments, print_table, read
from pipeline import FIRST_DAY, articles, reviews
from playwright.sync_api import sync_playwright
from processes import daemon, learn
from selectolax.lexbor import LexborHTMLParser

import topicloom
from topicloom.daemon.pages.links import address
from topicloom.daemon.pages.views import SECTIONS, views

REPEATS = 3
ADDRESSES = 6  # of each view, each with other parameters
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
    learn(path, "reviews", read("reviews-tripadvisor-lara/reviews", data))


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


def starts(store):
    """The largest things that the store can show."""
    first, chains = store.slices()[-1]["starts"], store.chains()
    print(f"{len(store.slices())} slices, {len(chains):,} chains, {len(store.domains())} domains")
    largest = max(chains, key=lambda chain: chain["n_articles"])
    word = largest["label"].split()[0].strip(",")
    yield address("chain", id=largest["id"])
    yield address("stories", since=first)
    yield address("stories", q=word)
    for domain in sorted(store.domains(), key=lambda row: -row["n_reviews"])[:2]:
        yield address("domain", domain=domain["name"])
        yield address("domain", domain=domain["name"], stars="1-2", by="year")
    yield address("watch", q=word)
    yield from map(address, SECTIONS.values())


def slowest_addresses(root, waiting):
    """Follows links to every view, and finds the address of each that the server takes longest on.

    Returns it with the milliseconds of that first answer.
    """
    seen, tried, slowest = set(), Counter(), {}
    with httpx2.Client(base_url=root, timeout=60) as client:
        for url in waiting:  # which grows
            view, query = urlsplit(url).path.removeprefix("./"), parse_qs(urlsplit(url).query)
            shape = (view, *sorted(query), *query.get("domain", ()))
            if view not in (*views(), "") or "download" in query:
                continue
            if shape in seen or tried[view] == ADDRESSES:
                continue
            seen.add(shape)
            tried[view] += 1
            answer = client.get(url[1:])
            assert answer.is_success, url
            took = answer.elapsed.total_seconds() * 1000
            slowest[view] = max(slowest.get(view, (0, "")), (took, url[1:]))
            links = LexborHTMLParser(answer.text).css("a[href^='./']")
            waiting += [link.attributes["href"].partition("#")[0] for link in links]
    print("Not reached:", ", ".join(sorted(views().keys() - slowest.keys())) or "none")
    return sorted(slowest.values(), key=lambda found: found[1])


def cpu_seconds():
    """Of the daemon and of the browser's processes."""
    return sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children(recursive=True))


def measure(path):
    with topicloom.open(path) as store:
        wanted = list(starts(store))
    with daemon(path, "serve") as (_, root), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page()
        page.goto(f"{root}/load")  # the first request of a server, and of a browser, loads code
        for first, url in slowest_addresses(root, wanted):
            times, before = [], cpu_seconds()
            for _ in range(REPEATS):
                response = page.goto(root + url)
                times.append(page.evaluate(DRAWN))
            yield {
                "view": f"`{urlsplit(url).path}`",
                "given": ", ".join(parse_qs(urlsplit(url).query)),
                "first answer, ms": first,
                "drawn, ms": statistics.median(times),
                "CPU ms": 1000 * (cpu_seconds() - before) / REPEATS,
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
