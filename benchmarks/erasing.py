"""What an erasure costs beside its re-fits, and the server's memory under queries that compute."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2 as httpx
import psutil
from datasets import arguments, print_table, read
from processes import daemon, learn

import topicloom
from topicloom.daemon.jobs.pipeline import STAGES
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.settings import Settings

EXPERT = "The battery lasts all day.%0A%0AThe screen is sharp.%0A%0AThe speakers are weak."


def erasing(path):
    with topicloom.open(path) as store:
        store.forget_article(store.db.value("SELECT min(id) FROM articles"))
        began, cpu = time.perf_counter(), time.process_time()
        Runner(store.db, Settings(), STAGES[-1:]).tick()
        return {
            "store, MB": path.stat().st_size / 2**20,
            "seconds": time.perf_counter() - began,
            "CPU seconds": time.process_time() - cpu,
        }


def twelve_at_once(pid, url):
    server = psutil.Process(pid)

    def megabytes():
        return sum(p.memory_info().rss for p in [server, *server.children()]) / 2**20

    before = peak = megabytes()
    with ThreadPoolExecutor(12) as threads:
        asked = [threads.submit(httpx.get, url, timeout=600) for _ in range(12)]
        while not all(future.done() for future in asked):
            peak = max(peak, megabytes())
            time.sleep(0.05)
    answered = sum(future.result().is_success for future in asked)
    alone = server.memory_info().rss / 2**20
    return {"answered": answered, "before, MB": before, "peak": peak, "the server after": alone}


if __name__ == "__main__":
    data = arguments(__doc__).parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        news, reviews = Path(folder) / "news.db", Path(folder) / "reviews.db"
        learn(news, "news", read("news-guardian/fulltext", data))
        print_table([erasing(news)])
        tablets = read("reviews-amazon-tablets/reviews", data)
        learn(reviews, "reviews", tablets)
        with daemon(reviews) as (process, address):
            url = f"{address}/api/integrate?domain={tablets[0]['domain']}&expert={EXPERT}"
            print_table([twelve_at_once(process.pid, url)])
