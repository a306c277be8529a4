"""Each way of ranking against hotel guests' own aspect ratings; finding aspects; and speed."""

import csv
import json
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from datasets import arguments, print_table, read

import topicloom
from topicloom.daemon.evaluation.ranking import evaluate_finders
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.jobs.tokenise import TokeniseReviews
from topicloom.knowledge.ranking.inputs import load_labelled
from topicloom.models.evaluation.ranking import RANKERS, ndcg

SEEDS = {
    "rooms": ["room", "bed", "bathroom"],
    "location": ["location", "walk", "neighborhood"],
    "cleanliness": ["clean", "dirty", "spotless"],
    "check_in": ["desk", "reception", "check"],
    "service": ["service", "staff", "concierge"],
    "value": ["price", "value", "money"],
}
FIELDS = ("id", "domain", "title", "text", "pros", "cons", "rating", "item")


def add(store, reviews):
    store.add("reviews", ({f: r[f] for f in FIELDS if r.get(f)} for r in reviews))


def hotels(folder):
    """The true weights are those of the rating on the aspect ratings, which no model sees."""
    reviews, aspects = read("reviews-tripadvisor-lara/reviews", folder), list(SEEDS)[:-1]
    rated = [r for r in reviews if set(aspects) <= set(r["gold"]["aspect_ratings"])]
    design = [[1, *(r["gold"]["aspect_ratings"][aspect] for aspect in aspects)] for r in rated]
    true = np.linalg.lstsq(design, [r["rating"] for r in rated])[0][1:]
    grades = dict(zip(aspects, 3 * true / true.max(), strict=True))
    with tempfile.TemporaryDirectory() as scratch, topicloom.open(Path(scratch, "s.db")) as store:
        store.seeds_set("hotel", json.dumps(SEEDS))
        add(store, reviews)
        store.tick(flush=True)
        names, opinions = load_labelled(store.db, "hotel").opinions()
    rows = []
    for model, ranker in RANKERS.items():
        found = ranker(opinions.judged())[[names.index(aspect) for aspect in aspects]]
        order = [aspects[i] for i in np.argsort(-found)]
        scores = {"correlation": np.corrcoef(found, true)[0, 1], "NDCG@5": ndcg(order, grades, 5)}
        rows.append({"model": model, **scores})
    print_table(rows)


def identification(folder):
    """These reviews have no pros and cons, so the one-class SVM is lent some of other products."""
    products, scores = defaultdict(list), defaultdict(list)
    for review in read("reviews-hu-liu/reviews", folder):
        products[review["domain"]].append(review)
    boxes = [r | {"text": None} for r in read("reviews-liu-pros-cons/reviews", folder)[::150]]
    with topicloom.open(":memory:") as store, tempfile.TemporaryDirectory() as scratch:
        for product, reviews in products.items():
            add(store, reviews)
            add(store, (review | {"domain": f"{product}+"} for review in reviews + boxes))
        Runner(store.db, store.configured, [TokeniseReviews()]).tick()
        for product, reviews in products.items():
            said = [o for r in reviews for s in r["gold"]["sentences"] for o in s["opinions"]]
            with (path := Path(scratch, "terms.csv")).open("w", newline="") as file:
                csv.writer(file).writerows([["term"], *([opinion["target"]] for opinion in said)])
            for domain, lent in ((product, False), (f"{product}+", True)):
                for row in evaluate_finders(store.db, domain, path):
                    if (row["model"] == "one-class") == lent:
                        scores[row.pop("model")].append(row)
    print_table(
        [
            {"model": model} | {name: np.mean([row[name] for row in rows]) for name in rows[0]}
            for model, rows in scores.items()
        ]
    )


def speed(folder):
    stars = {"positive": 5, "negative": 1}
    reviews = read("reviews-amazon24/reviews", folder)
    with tempfile.TemporaryDirectory() as scratch, topicloom.open(Path(scratch, "s.db")) as store:
        add(store, (review | {"rating": stars[review["gold"]["sentiment"]]} for review in reviews))
        store.tick(flush=True)
        domains = store.db.column("SELECT name FROM domains")
        began = time.process_time()
        for domain in domains:
            load_labelled(store.db, domain).weigh()
        seconds = time.process_time() - began
    print_table([{"domains": len(domains), "reviews": len(reviews), "CPU s to rank": seconds}])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (hotels, identification, speed)}
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for name, part in parts.items():
        if options.only in (None, name):
            part(options.data)
