"""A daemon under a steady mixed load: whether its memory, SQLite's log and the outbox level off.

It reads headlines and reviews from Apache Kafka, answers queries over HTTP, keeps two watches, and
sends to a results topic and to a webhook on loopback. Slices and domains are fitted again every
five minutes. After the first third, messages correct earlier records, so that the work stops
growing and any further rise is a leak. Each row gives the largest of its stretch's readings.
"""

import shutil
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import cycle
from pathlib import Path

import httpx2 as httpx
import psutil
from datasets import arguments, print_table
from latency import stored_reviews
from processes import daemon
from streams import apache_kafka, headlines, streaming

import topicloom

STRETCHES = 10
MEGABYTE = 1e6


@contextmanager
def webhook():
    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.server.n_posts += 1
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.n_posts = 0
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def reading(root, store):
    workers = 0
    for worker in root.children(recursive=True):
        with suppress(psutil.Error):
            workers += worker.memory_info().rss
    return {
        "daemon, MB": root.memory_info().rss / MEGABYTE,
        "workers, MB": workers / MEGABYTE,
        "SQLite's log, MB": Path(f"{store.path}-wal").stat().st_size / MEGABYTE,
        "outbox, rows": store.db.value("SELECT count(*) FROM outbox"),
        "open files": root.num_fds(),
        "threads": root.num_threads(),
    }


def soak(path, data, minutes, per_second):
    with (
        apache_kafka("news", "reviews", "results") as kafka,
        webhook() as hook,
        topicloom.open(path) as store,
    ):
        records = {"news": headlines(data), "reviews": stored_reviews(store)}
        domain = records["reviews"][0]["domain"]
        store.add_watch("Banks", "bank OR fed")
        store.add_watch("Faults", "broke OR dirty", domain=domain)
        settings = kafka.settings | {
            "kafka__results_topic": "results",
            "alerts__webhooks": f"http://127.0.0.1:{hook.server_port}/",
            "schedule__max_wait_seconds": 300,
        }
        asked = ["chains", "events", "brief", "search?words=market", "alerts", "status"]
        asked += [f"{name}?domain={domain}" for name in ("aspects", "themes", "brief")]
        with (
            daemon(path, **settings) as (process, address),
            streaming(kafka, records, per_second, round(20 * minutes * per_second)) as sent,
            httpx.Client(base_url=f"{address}/api/", timeout=60) as client,
        ):
            root, began, queries = psutil.Process(process.pid), time.monotonic(), cycle(asked)
            for stretch in range(1, STRETCHES + 1):
                readings = []
                while time.monotonic() < began + 60 * minutes * stretch / STRETCHES:
                    time.sleep(1)
                    client.get(next(queries)).raise_for_status()
                    readings.append(reading(root, store))
                    sent.clear()
                status = store.status()
                yield {
                    "minute": minutes * stretch / STRETCHES,
                    "records": status["articles"] + status["reviews"],
                    **{name: max(each[name] for each in readings) for name in readings[0]},
                    "sent": store.db.value("SELECT sum(n_sent) FROM destinations"),
                    "to the webhook": hook.n_posts,
                    "problems": len(status["problems"]),
                }


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("store", type=Path, help="one with fitted domains; a copy is used")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--rate", type=float, default=2, help="of each kind of record, a second")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copy(given.store, folder))
        rows = []
        for row in soak(copy, given.data, given.minutes, given.rate):
            print(row, file=sys.stderr, flush=True)
            rows.append(row)
        print_table(rows)
