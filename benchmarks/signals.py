"""Faults planted in real reviews; false alarms when dates are shuffled; and CPU time."""

import random
import tempfile
import time
import tomllib
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from datasets import arguments, print_table, read
from threadpoolctl import threadpool_limits

import topicloom
from topicloom.daemon.encoder import encoder_for
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.signals import inputs
from topicloom.knowledge.signals.periods import Period
from topicloom.models.signals import news, reviews

FAULTS = tomllib.loads(Path(__file__).with_name("signal_faults.toml").read_text())
FIELDS = ("id", "domain", "title", "text", "rating", "item", "published")
PLANTED, DAYS = 12, 30


def planted_reviews(folder):
    """Tablets, and two in five hotels since March 2007; and the ids that got each day's fault."""
    tablets = read("reviews-amazon-tablets/reviews", folder)
    hotels = read("reviews-tripadvisor-lara/reviews", folder)
    hotels = [r for r in hotels if r.get("published", "") > "2007-03" and int(r["item"]) % 5 < 2]
    records = [{f: r[f] for f in FIELDS if r.get(f) is not None} for r in tablets + hotels]
    rng, planted = random.Random(7), {}
    for domain, faults in FAULTS.items():
        for day, lines in faults.items():
            first, last = Period(date.fromisoformat(day), DAYS).ends
            own = [r for r in records if r["domain"] == domain]
            chosen = rng.sample([r for r in own if first <= r["published"][:10] <= last], PLANTED)
            for i, review in enumerate(chosen):
                review["text"] = f"{review.get('text', '')} {lines[i % len(lines)]}"
            planted[domain, day] = {review["id"] for review in chosen}
    return records, planted


def of_reviews(store, planted):
    encode, rng = encoder_for(store.configured.encoder), np.random.default_rng(0)
    for (domain, day), ids in planted.items():
        started = time.process_time()
        found = store.signals(domain=domain, until=day, days=DAYS)
        seconds = time.process_time() - started
        best = max(found, key=lambda s: len(ids.intersection(s["record_ids"])), default=None)
        caught = len(ids.intersection(best["record_ids"])) if best else 0
        period = Period(date.fromisoformat(day), DAYS)
        _, read_ = inputs.load_reviews(CurrentOpinions.of(store.db, domain), period)
        shuffled = replace(read_.timeline, ages=rng.permutation(read_.timeline.ages))
        yield {
            "fault": FAULTS[domain][day][0],
            "wordings": len(FAULTS[domain][day]),
            "reviews": read_.timeline.sizes[0],
            "caught": caught,
            "in a signal of": best["n"] if caught else None,
            "other signals": len(found) - bool(caught),
            "shuffled": len(reviews.find_signals(replace(read_, timeline=shuffled), encode)),
            "CPU s": seconds,
        }


def of_news(store, first, last):
    """Articles trade places, but events cannot, so the shuffled search tests only words."""
    rng, counts, alarms, seconds = np.random.default_rng(0), [], [], []
    for back in range(0, (last - first).days, 16):
        period, started = Period(last - timedelta(back), 4), time.process_time()
        counts.append(len(store.signals(until=str(period.until), days=period.days)))
        seconds.append(time.process_time() - started)
        _, read_ = inputs.load_news(store.db, period)
        order = rng.permutation(len(read_.times))
        moved = {
            "openings": read_.openings.select(order),
            "title_lengths": read_.title_lengths[order],
        }
        one = np.ones(len(order), int)
        alarms.append(bool(news.find_signals(replace(read_, **moved, events=0 * one, chains=one))))
    return {
        "periods": len(counts),
        "signals, mean": float(np.mean(counts)),
        "most": max(counts),
        "periods with none": counts.count(0),
        "shuffled periods with any": sum(alarms),
        "CPU s, median": float(np.median(seconds)),
    }


def main():
    folder = arguments(__doc__).parse_args().data
    records, planted = planted_reviews(folder)
    with tempfile.TemporaryDirectory() as scratch, topicloom.open(f"{scratch}/s.db") as store:
        store.add("reviews", records)
        fields = ("id", "published", "title", "text", "source")
        articles = read("news-guardian/fulltext", folder)
        store.add("news", [{field: a.get(field) for field in fields} for a in articles])
        store.tick(flush=True)
        threadpool_limits(1)  # as the command does
        print_table(list(of_reviews(store, planted)))
        print_table([of_news(store, date(2025, 6, 20), date(2026, 5, 31))])


if __name__ == "__main__":
    main()
