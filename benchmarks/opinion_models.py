"""ASUM's sampling speed, and every opinion model on real reviews. About a CPU minute by default."""

import random
import time
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import compress

import numpy as np
from datasets import arguments, print_table, read

from topicloom.models.core.ratings import rating_signs
from topicloom.models.evaluation.opinions.comparison import ModelComparison, without_sections
from topicloom.models.opinions.published.asum import Asum
from topicloom.models.opinions.published.sentences import SeededText
from topicloom.models.opinions.registry import OPINION_MODELS
from topicloom.models.opinions.types import OpinionInputs
from topicloom.models.text.reviews import RawReview, tokenise_reviews

RESTAURANT_SEEDS = {
    "food": ["food", "meal", "dish", "taste"],
    "service": ["service", "staff", "waiter", "server"],
    "ambience": ["ambience", "atmosphere", "decor", "setting"],
    "price": ["price", "cost", "bill", "value"],
}


def inputs_of(records, n_aspects, fields=("title", "pros", "cons", "text"), **options):
    text = tokenise_reviews([RawReview(**{f: r.get(f) for f in fields}) for r in records])
    ratings = np.array([r.get("rating", np.nan) for r in records], float)
    return OpinionInputs(text, n_aspects, ratings=ratings, **options)


def balanced(records, n):
    rng = random.Random(0)
    signs = rating_signs([record["rating"] for record in records])
    low, high = (list(compress(records, signs == sign)) for sign in (-1, 1))
    return rng.sample(low, n // 2) + rng.sample(high, n // 2)


def judged_words(records):
    """A term's last word belongs to a category if most of its one-category sentences do."""
    votes = defaultdict(Counter)
    for gold in (record["gold"] for record in records):
        for term in gold["terms"] if len(gold["categories"]) == 1 else ():
            votes[term["term"].lower().split()[-1]][gold["categories"][0]["category"]] += 1
    return {
        name: [word for word, seen in votes.items() if seen.most_common(1)[0][0] == name]
        for name in RESTAURANT_SEEDS
    }


def speed(tablets):
    rows = []
    for n in (2000, len(tablets)):
        model = Asum()
        sampler = model.start(SeededText.of(inputs_of(tablets[:n], 30)))
        for _ in range(20):
            sampler.sweep(30, model.alpha)
        started = time.process_time()
        for _ in range(100):
            sampler.sweep(30, model.alpha)
        rate = 100 * len(sampler.draws) / (time.process_time() - started) / 1e6
        rows.append({"reviews": n, "tokens": len(sampler.draws), "million a CPU second": rate})
    return rows


def trials(folder, tablets, n_splits, large):
    """Each data set's inputs, judged words, columns by measure, and number of splits."""
    meals = [r for r in read("reviews-semeval/semeval2014", folder) if r["domain"] == "restaurant"]
    televisions = [r for r in read("reviews-htsm-stemmed/reviews", folder) if r["domain"] == "tv"]
    if large:
        columns = {"review_f1": "All tablets: F1", "perplexity": "All tablets: perplexity"}
        yield inputs_of(tablets, 15), None, columns, 1
    columns = {"review_accuracy": "1,500 tablets: accuracy"}
    yield inputs_of(balanced(tablets, 1500), 15), None, columns, n_splits
    columns = {"pros_cons_f1": "Cameras: F1", "perplexity": "Cameras: perplexity"}
    yield inputs_of(read("reviews-newegg/reviews", folder), 13), None, columns, n_splits
    yield inputs_of(televisions, 8, ("pros", "cons")), None, {"pros_cons_f1": "TVs: F1"}, n_splits
    columns = {"precision": "Restaurants: p@10", "precision_less_seeds": "p@10 less seeds"}
    yield inputs_of(meals, 9, aspect_seeds=RESTAURANT_SEEDS), judged_words(meals), columns, n_splits


def measure_all(comparison, names):
    training = comparison.training(1.0, comparison.inputs.n_aspects)
    unlabelled = replace(training, text=without_sections(training.text), ratings=None)
    variants = {
        "facet": {"facet, from text alone": unlabelled},
        "asum": {"asum, PARADIGM": replace(training, seed_list="paradigm")},
        "htsm": {"htsm, from text alone": unlabelled},
    }
    yield from comparison.baselines().items()
    yield "lda", comparison.measure_lda(training)
    for name in names:
        for label, given in ({name: training} | variants.get(name, {})).items():
            yield label, comparison.measure(OPINION_MODELS[name], given)


def table(trials, names):
    found = defaultdict(lambda: defaultdict(list))
    headings = []
    for inputs, judged, columns, n_splits in trials:
        headings += columns.values()
        for seed in range(n_splits):
            comparison = ModelComparison(replace(inputs, seed=seed), judged=judged)
            for name, measures in measure_all(comparison, names):
                row = found[name]
                for measure in columns.keys() & measures.keys():
                    row[columns[measure]].append(measures[measure])

    def cell(values):
        digits = 0 if values[0] > 1 else 2
        spread = f" ± {np.ptp(values) / 2:.{digits}f}" if len(values) > 1 else ""
        return f"{np.mean(values):.{digits}f}{spread}"

    return [
        {"Model": name} | {h: cell(row[h]) if h in row else None for h in headings}
        for name, row in found.items()
    ]


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--splits", type=int, default=1, help="splits to average; 0: speed only")
    parser.add_argument("--large", action="store_true", help="add one split of all the tablets")
    parser.add_argument("--models", nargs="+", default=list(OPINION_MODELS))
    options = parser.parse_args()
    tablets = read("reviews-amazon-tablets/reviews", options.data)
    print("ASUM with 60 senti-aspects, on one thread\n")
    print_table(speed(tablets))
    if options.splits:
        print("On a held-out fifth: the mean, and half the range, over the splits\n")
        print_table(
            table(trials(options.data, tablets, options.splits, options.large), options.models)
        )
