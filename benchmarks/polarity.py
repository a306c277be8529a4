"""How well the default model reads polarity, in a new store and after earlier rated domains.

Two classes are balanced accuracy of the sign. Three add neutral, which is within 0.3 of zero.
"""

import csv
import time
from collections import defaultdict
from functools import reduce
from pathlib import Path

import numpy as np
from datasets import arguments, print_table, read
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from topicloom.models.core.ratings import rating_signs
from topicloom.models.opinions.evidence import LearnedPolarity
from topicloom.models.opinions.polarity import UNTAUGHT, fit_polarity, learn_polarity, read_polarity
from topicloom.models.opinions.types import sides
from topicloom.models.text.reviews import RawReview, tokenise_reviews

UNSEEN_DOMAIN = "Electronics"
SIDES = {"positive": 1, "neutral": 0, "negative": -1, "+": 1, "0": 0, "-": -1}


def amazon_domains(data):
    domains = defaultdict(list)
    for review in read("reviews-amazon24/reviews", data):
        domains[review["domain"]].append((review["text"], SIDES[review["gold"]["sentiment"]]))
    return domains


def labelled_sets(data, amazon):
    """Texts with their sides. A sentence counts only if all its opinions agree."""
    sets = defaultdict(list)
    for sentence in read("reviews-semeval/semeval2014", data):
        said = {
            each["polarity"] for each in sentence["gold"]["terms"] + sentence["gold"]["categories"]
        }
        if len(said) == 1 and (side := said.pop()) in SIDES:
            sets[f"{sentence['domain']} sentences"].append((sentence["text"], SIDES[side]))
    with Path(__file__).with_name("polarity_cases.tsv").open(encoding="utf-8") as lines:
        for case in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            if case["half"] == "held-out":
                sets["held-out wordings"].append((case["text"], SIDES[case["side"]]))
    hotels = read("reviews-tripadvisor-lara/reviews", data)[::12]
    sets["hotel reviews"] = [(r["text"], s) for r in hotels if (s := rating_signs(r["rating"]))]
    sets["electronics reviews"] = amazon[UNSEEN_DOMAIN]
    return sets


def tokenised(labelled):
    return tokenise_reviews([RawReview(text=text) for text, _ in labelled])


def accuracy(said, true, classes):
    return float(np.mean([(said[true == side] == side).mean() for side in classes]))


def main(data):
    amazon, vader = amazon_domains(data), SentimentIntensityAnalyzer().polarity_scores
    earlier = (
        learn_polarity(tokenised(reviews), np.array([3.0 + 2 * side for _, side in reviews]))
        for name, reviews in amazon.items()
        if name != UNSEEN_DOMAIN
    )
    known, rows = reduce(LearnedPolarity.plus, earlier), []
    for name, labelled in labelled_sets(data, amazon).items():
        text, true = tokenised(labelled), np.array([side for _, side in labelled])
        found = {
            "VADER": np.array([vader(said)["compound"] for said, _ in labelled]),
            "wording alone": read_polarity(UNTAUGHT, text).reviews,
            "new store": fit_polarity(text, None, LearnedPolarity(), {})[0].reviews,
        }
        began = time.process_time()
        found["experienced"] = fit_polarity(text, None, known, {})[0].reviews
        speed = len(text.words.tokens) / (time.process_time() - began)
        scores = {source: accuracy(np.sign(p), true, (-1, 1)) for source, p in found.items()}
        rows.append({"set": name, "n": len(true), "classes": 2, **scores, "words/CPU s": speed})
        if (true == 0).any():
            scores = {source: accuracy(sides(p), true, (-1, 0, 1)) for source, p in found.items()}
            rows.append({"set": name, "n": len(true), "classes": 3, **scores})
    print_table(rows)


if __name__ == "__main__":
    main(arguments(__doc__).parse_args().data)
