"""How well each model aligns sentences with an expert's aspects, and how fast.

The expert texts here are model-written. The sentences' labels are those of SemEval-2015 Task 12.
"""

import csv
import tempfile
import time
from pathlib import Path

from datasets import arguments, print_table, read

import topicloom
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.jobs.tokenise import TokeniseReviews

EXPERTS = {
    "restaurant": """
# Cooking
We started with dumplings and a beet salad, then lamb and a tuna steak. The food is tasty, if
salty, and the chef has a way with spices. Skip the cake.
# Service
Servers are attentive without hovering. We waited twenty minutes for a table despite a reservation,
but the staff were polite and the bill came promptly.
# Setting
It is a cosy, romantic space with brick walls, candles and a view of the river from the patio. The
ambience is relaxed, although tables are cramped and it can be loud.
# Drinks
The wine list is long, with many bottles by the glass. Cocktails are strong and there is beer on
tap.
# Prices
At about 40 dollars a head it is not cheap, but lunch is a bargain and good value for the money.
""",
    "laptop": """
# Display
The 15-inch screen is bright and sharp, with a high resolution and vivid colours, though the glossy
panel shows glare.
# Battery life
It lasted seven hours on a charge in our test. The charger is compact.
# Keyboard and touchpad
The backlit keys are comfortable for typing. The trackpad is jumpy and its buttons are stiff, so
bring a mouse.
# Performance
The processor is fast and it boots in seconds. With 8 GB of memory it runs several programs without
slowing down, but games lag.
# Software
It ships with Windows and a trial of Office. There is a lot of bloatware to remove.
# Support
The warranty covers one year. Customer service answered our call quickly, but a repair means that
you send it away for weeks.
# Price
For the money it is a good deal, and costs less than its rivals.
# Portability
It is thin and light, weighs three pounds, and is easy to carry in a bag for travel.
""",
}
ASPECTS = {  # by category, or else by its entity
    "restaurant": {
        **dict.fromkeys(["FOOD#PRICES", "DRINKS#PRICES", "RESTAURANT#PRICES"], "Prices"),
        "FOOD": "Cooking",
        "SERVICE": "Service",
        "AMBIENCE": "Setting",
        "DRINKS": "Drinks",
    },
    "laptop": {
        **dict.fromkeys(["BATTERY", "POWER_SUPPLY"], "Battery life"),
        **dict.fromkeys(["KEYBOARD", "MOUSE"], "Keyboard and touchpad"),
        **dict.fromkeys(["LAPTOP#OPERATION_PERFORMANCE", "CPU", "MEMORY"], "Performance"),
        **dict.fromkeys(["OS", "SOFTWARE"], "Software"),
        **dict.fromkeys(["SUPPORT", "WARRANTY"], "Support"),
        "DISPLAY": "Display",
        "LAPTOP#PRICE": "Price",
        "LAPTOP#PORTABILITY": "Portability",
    },
}
PARTS = """screen battery camera speaker keyboard charger case storage processor browser email game
book video wifi price support weight button"""


def filled(reviews):
    store = topicloom.open(":memory:")
    store.add("reviews", ({f: r[f] for f in ("id", "domain", "text")} for r in reviews))
    Runner(store.db, store.configured, [TokeniseReviews()]).tick()
    return store


def labels(reviews, aspects):
    """The sentences of one aspect, and as extra those that judge something else."""
    for sentence in (s for review in reviews for s in review["gold"]["sentences"]):
        categories = [opinion["category"] for opinion in sentence["opinions"]]
        found = {aspects.get(c) or aspects.get(c.split("#")[0], "extra") for c in categories}
        if len(found) == 1:
            yield sentence["text"], found.pop()


def quality(folder):
    reviews, rows = read("reviews-semeval/semeval2015", folder), []
    with filled(reviews) as store, tempfile.TemporaryDirectory() as scratch:
        for domain, expert in EXPERTS.items():
            own = [review for review in reviews if review["domain"] == domain]
            with (path := Path(scratch, "labels.csv")).open("w", newline="") as file:
                csv.writer(file).writerows([("text", "aspect"), *labels(own, ASPECTS[domain])])
            for row in store.evaluate_integration(domain, expert, path):
                rows.append({"domain": domain} | {k: v for k, v in row.items() if v is not None})
    print_table(rows)


def speed(folder):
    reviews, rows = read("reviews-amazon-tablets/reviews", folder), []
    expert = "\n".join(f"# {part}\nThe {part} works well in daily use." for part in PARTS.split())
    for step, models in ((24, ("anchored", "plsa")), (1, ("anchored",))):
        with filled([review for review in reviews[::step] if review.get("text")]) as store:
            for model in models:
                store.integrate("tablet", expert, model=model, query="screen")  # imports, kernels
                wall, cpu = time.perf_counter(), time.process_time()
                summary = store.integrate("tablet", expert, model=model)
                seconds = {"s": time.perf_counter() - wall, "CPU s": time.process_time() - cpu}
                sizes = {"sentences": summary["sentences"], "aspects": len(summary["aspects"])}
                rows.append({"model": model, **sizes, **seconds})
    print_table(rows)


if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    quality(options.data)
    speed(options.data)
