"""Faults planted in real reviews, in several wordings each; ids across a re-fit; and CPU time."""

import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from datasets import arguments, print_table, read

import topicloom
from topicloom.knowledge.opinions import themes
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.models.core.arrays import take_runs
from topicloom.models.opinions.themes.finding import search
from topicloom.models.text.encoder_files import load_encoder

FIELDS = ("id", "domain", "title", "text", "rating", "item", "published")
PLANTED = 40  # unhappy reviews that gain a sentence about each fault
FAULTS = {  # model-written
    "hinge": [
        "The hinge snapped within a month.",
        "One of the hinges broke when I closed it.",
        "The hinge cracked on the left side.",
        "Now it has a broken hinge.",
        "The hinge gave way last night.",
    ],
    "bezel": [
        "The bezel is peeling off.",
        "The bezel came unglued at the corner.",
        "It has a loose bezel.",
        "The bezel has started to lift.",
        "After a week the bezel was loose.",
    ],
    "swelling": [
        "The battery swelled up.",
        "The battery is swollen.",
        "A swollen battery pushed the back off.",
        "The battery began to bulge.",
        "My battery has swelled badly.",
    ],
    "speaker": [
        "The speaker crackles at any volume.",
        "There is a crackling from the speakers.",
        "The speakers started crackling.",
        "The left speaker buzzes.",
        "The sound crackles all the time.",
    ],
    "rocker": [
        "The volume rocker is stuck.",
        "The volume button sticks.",
        "My volume button got stuck.",
        "The volume rocker jammed.",
        "It arrived with a sticky volume button.",
    ],
    "tint": [
        "The screen has a yellow tint.",
        "The display turned yellow.",
        "There is an ugly yellow tint along the edge.",
        "The screen is yellowish.",
        "Half of the screen looks yellow.",
    ],
}


def planted(reviews):
    """The sentence that each chosen review gained, by fault and review id."""
    unhappy = [review for review in reviews if review["rating"] <= 2]
    chosen = iter(random.Random(0).sample(unhappy, PLANTED * len(FAULTS)))
    told = {fault: set() for fault in FAULTS}
    for fault, wordings in FAULTS.items():
        for number in range(PLANTED):
            review = next(chosen)
            review["text"] = f"{review.get('text', '')}\n{wordings[number % len(wordings)]}"
            told[fault].add(review["id"])
    return told


def some_of(reviews, chosen):
    clauses, _ = take_runs(reviews.text.words.document_starts, chosen)
    return replace(
        reviews,
        text=reviews.text.select(chosen),
        ratings=reviews.ratings[chosen],
        aspects=reviews.aspects[clauses],
        sides=reviews.sides[clauses],
    )


def main(folder):
    reviews = [
        {field: review[field] for field in FIELDS if review.get(field)}
        for review in read("reviews-amazon-tablets/reviews", folder)
    ]
    told = planted(reviews)
    with tempfile.TemporaryDirectory() as scratch, topicloom.open(Path(scratch, "s.db")) as store:
        store.add("reviews", reviews)
        store.tick(flush=True)
        current = CurrentOpinions.of(store.db, "tablet")
        ids = dict(store.db.execute("SELECT key, id FROM reviews"))
        keys, labelled = themes.load_read(store.db, current.fit, list(ids))
    names, rows, totals = " ".join(current.names).split(), [], []
    for encode in (load_encoder(), None):
        began = time.process_time()
        found, joined = search(labelled, names, encode=encode)
        seconds = time.process_time() - began
        saying = [
            {ids[key] for key in keys[joined[joined[:, 1] == number, 0]].tolist()}
            for number in range(len(found))
        ]
        for fault, own in told.items():
            best = max(range(len(found)), key=lambda k: len(own & saying[k]) ** 2 / len(saying[k]))
            hits = len(own & saying[best])
            row = {
                "theme": found[best].label,
                "recall": hits / PLANTED,
                "other reviews": len(saying[best]) - hits,
            }
            rows.append(
                {"encoder": bool(encode), "fault": fault} | (row if 4 * hits >= PLANTED else {})
            )
        fewer = some_of(labelled, np.flatnonzero(np.arange(len(keys)) % 5))
        earlier = [
            replace(t, id=i) for i, t in enumerate(search(fewer, names, encode=encode)[0], 1)
        ]
        kept = {theme.id for theme in search(labelled, names, (), earlier, encode)[0]}
        totals.append(
            {"encoder": bool(encode), "themes": len(found), "CPU s": seconds}
            | {"ids kept": np.mean([theme.id in kept for theme in earlier])}
        )
    print_table(rows)
    print_table(totals)


if __name__ == "__main__":
    main(arguments(__doc__).parse_args().data)
