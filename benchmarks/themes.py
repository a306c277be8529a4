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
FAULTS = {  # model-written, after the constants were set
    "kickstand": [
        "The kickstand broke on the second day.",
        "The kickstand snapped off.",
        "Its kickstand is already wobbly.",
        "Mine came with a bent kickstand.",
        "The kickstand fell off in my bag.",
    ],
    "paint": [
        "The paint is chipping.",
        "The paint rubbed off within days.",
        "There is chipped paint on every corner.",
        "The paint flakes off on my fingers.",
        "The paint started peeling.",
    ],
    "adapter": [
        "The adapter melted.",
        "My power adapter has melted at the plug.",
        "I woke up to a melted adapter.",
        "The adapter got scorching hot and melted.",
        "The charger melted overnight.",
    ],
    "lens": [
        "The camera lens fogs up.",
        "The lens is foggy inside.",
        "It has a foggy lens.",
        "The lens fogged after a week.",
        "The camera lens is cloudy.",
    ],
    "rattle": [
        "Something rattles inside it.",
        "It rattles when I pick it up.",
        "There is a rattling noise.",
        "The back cover rattles.",
        "I can hear a rattle when I move it.",
    ],
    "clock": [
        "The clock resets itself.",
        "The clock keeps resetting.",
        "The clock is always wrong.",
        "It has a clock that drifts.",
        "Every night the clock resets to noon.",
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
    names, rows, totals = current.names, [], []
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
