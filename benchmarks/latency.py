"""From a Kafka message to its event, or its review's clauses, being in the documented views."""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from datasets import arguments, print_table
from processes import daemon
from streams import apache_kafka, headlines, streaming

import topicloom

PER_SECOND = 50  # of each kind
FOLLOWED = 5  # one message in so many; it is odd, since the kinds alternate
WARM_SECONDS, PATIENCE_SECONDS = 10, 30
READY = {
    "news": "SELECT 1 FROM article_events WHERE article_id = :id",
    "reviews": "SELECT 1 FROM opinions WHERE domain = :domain AND review_id = :id LIMIT 1",
}


def stored_reviews(store):
    """Those of its fitted domains, mixed, to be sent again."""
    return store.db.rows(
        """SELECT domain, text, rating FROM reviews WHERE text NOTNULL
        AND domain IN (SELECT target FROM fits WHERE current) ORDER BY digest LIMIT 20000"""
    )


def delays(broker, store, data, seconds):
    """Beside a daemon that reads the broker's `news` and `reviews`, once its workers are warm."""
    taken, waiting, number = {topic: [] for topic in READY}, [], 0
    records = {"news": headlines(data), "reviews": stored_reviews(store)}
    with streaming(broker, records, PER_SECOND) as sent:
        first = time.monotonic() + WARM_SECONDS
        while waiting or time.monotonic() < first + seconds:
            time.sleep(0.05)
            while sent:
                message, number = sent.popleft(), number + 1
                if not number % FOLLOWED and first <= message[2] < first + seconds:
                    waiting.append(message)
            for topic, record, at in waiting.copy():
                is_ready = store.db.value(READY[topic], **record)
                if (delay := time.monotonic() - at) > PATIENCE_SECONDS or is_ready:
                    taken[topic].append(delay)
                    waiting.remove((topic, record, at))
    return [
        {"records": topic, "followed": len(own)}
        | dict(zip(("median, s", "95%", "most"), np.percentile(own, [50, 95, 100]), strict=True))
        for topic, own in taken.items()
    ]


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("store", type=Path, help="one with fitted domains; a copy is used")
    parser.add_argument("--seconds", type=float, default=30)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, apache_kafka(*READY) as kafka:
        path = Path(shutil.copy(given.store, folder))
        with topicloom.open(path) as opened, daemon(path, **kafka.settings):
            opened.tick(flush=True)
            print_table(delays(kafka, opened, given.data, given.seconds))
