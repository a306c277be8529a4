"""Accuracy of each way of matching, and speed with a catalogue as large as the study's."""

import random
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from datasets import arguments, print_table, read

import topicloom
from topicloom.daemon.jobs.matching import STAGES
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.jobs.tokenise import TokeniseReviews

KINDS = ["Restaurant", "Pizza", "Cafe", "Grill", "Bar", "Kitchen", "House", "Inn", "Hotel", "Deli"]


def fill(store, objects, reviews):
    fields = ("id", "domain", "title", "pros", "cons", "text", "item")
    store.add("objects", ({f: o[f] for f in ("id", "name", "attributes")} for o in objects))
    store.add("reviews", ({f: r[f] for f in fields if r.get(f)} for r in reviews))
    Runner(store.db, store.configured, [TokeniseReviews(), *STAGES]).tick(time.time() + 1e6)


def accuracy(name, folder):
    with topicloom.open(":memory:") as store:
        fill(store, read(f"{name}/objects", folder), read(f"{name}/reviews", folder))
        scores = store.evaluate_matching()
    print(f"{name}, {scores['objects']:,} objects\n")
    print_table([row for row in scores["accuracy"] if row["words"] == "all"])
    print_table(scores["calibration"])


def invented(hotels, reviews, count):
    """Places named with words that reviews use, so that a review touches many long lists."""
    rng = random.Random(0)
    running = [word for r in reviews[::5] for word in r.get("text", "").split() if word.isalpha()]
    distinct = sorted(set(running))
    towns = [hotel["attributes"]["city"] for hotel in hotels] + rng.sample(distinct, 9000)
    for number in range(count):
        words = [rng.choice(distinct), rng.choice(running), rng.choice(KINDS)]
        yield {
            "id": f"invented-{number}",
            "name": " ".join(words[rng.random() < 0.2 :]),
            "attributes": {
                "street": f"{rng.randrange(1, 3000)} {rng.choice(distinct)} Street",
                "city": rng.choice(towns),
            },
        }


def speed(folder, size):
    hotels = read("reviews-opinrank-hotels/objects", folder)
    reviews = read("reviews-opinrank-hotels/reviews", folder)
    asked = [(f"{r.get('title', '')}\n{r.get('text', '')}", r["item"]) for r in reviews[1::20]]
    with tempfile.TemporaryDirectory() as scratch, topicloom.open(Path(scratch, "s.db")) as store:
        store.add("objects", invented(hotels, reviews, size - len(hotels)))
        fill(store, hotels, reviews[::2])
        store.match("load the index")
        wall, cpu = time.perf_counter(), time.process_time()
        found = [store.match(text, top=1) for text, _ in asked]
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        began = time.perf_counter()
        command = ["topicloom", "match", asked[0][0], "--db", store.path]
        subprocess.run(command, check=True, capture_output=True)
        hits = [f[0]["object_id"] == item for f, (_, item) in zip(found, asked, strict=True) if f]
        row = {
            "objects": f"{size:,}",
            "ms a match": 1000 * wall / len(asked),
            "CPU ms a match": 1000 * cpu / len(asked),
            "whole command, s": time.perf_counter() - began,
            "accuracy": sum(hits) / len(asked),
            "index, MB": store.db.value("SELECT length(arrays) / 1e6 FROM matchers"),
            "fit, s": store.db.value("SELECT seconds FROM fits WHERE kind = 'matcher'"),
            "peak of this process, MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        }
    print_table([row])


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=["accuracy", "speed"])
    parser.add_argument("--objects", type=int, default=681_000)
    options = parser.parse_args()
    if options.only != "speed":
        for name in ("reviews-opinrank-hotels", "reviews-amazon-tablets"):
            accuracy(name, options.data)
    if options.only != "accuracy":
        speed(options.data, options.objects)
