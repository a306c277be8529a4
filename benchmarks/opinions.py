"""What the default model's polarity gains from each source of knowledge, by switching it off.

Polarity is balanced accuracy, where only a verdict above zero is praise.
"""

from collections import defaultdict
from functools import reduce
from pathlib import Path
from unittest.mock import patch

import numpy as np
from datasets import arguments, print_table, read
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from topicloom.models.opinions import features, polarity
from topicloom.models.opinions.evidence import LearnedPolarity
from topicloom.models.text.reviews import RawReview, tokenise_reviews

UNSEEN_DOMAINS = ("Electronics", "Baby")


def tokenised(records: list[dict]):
    return tokenise_reviews([RawReview(text=record["text"]) for record in records])


def amazon_domains(data: Path) -> dict[str, list[dict]]:
    domains = defaultdict(list)
    for review in read("reviews-amazon24/reviews", data):
        stars = 5 if review["gold"]["sentiment"] == "positive" else 1
        domains[review["domain"]].append(review | {"rating": stars})
    return domains


def polar_sets(data: Path, amazon: dict[str, list[dict]]) -> dict[str, list[dict]]:
    """Records with a text and a rating. A sentence's is 5 or 1 where all its opinions agree."""

    def rated(text: str, verdicts: set) -> list[dict]:
        stars = {frozenset(["positive"]): 5, frozenset(["negative"]): 1}.get(frozenset(verdicts))
        return [{"text": text, "rating": stars}] if stars else []

    hotels = read("reviews-tripadvisor-lara/reviews", data)[::12]
    return {
        "laptop sentences": [
            record
            for r in read("reviews-semeval/semeval2014", data)
            if r["domain"] == "laptop"
            for record in rated(r["text"], {term["polarity"] for term in r["gold"]["terms"]})
        ],
        "gadget sentences": [
            record
            for r in read("reviews-hu-liu/reviews", data)
            for s in r["gold"]["sentences"]
            for record in rated(
                s["text"], {"positive" if o["score"] > 0 else "negative" for o in s["opinions"]}
            )
        ],
        "hotel reviews": [review for review in hotels if review["rating"] != 3],
        **{f"{name.lower()} reviews": amazon[name] for name in UNSEEN_DOMAINS},
    }


def ratings_of(records: list[dict]) -> np.ndarray:
    return np.array([record.get("rating", np.nan) for record in records], float)


def polarity_table(data: Path, amazon: dict[str, list[dict]], n_earlier: int) -> list[dict]:
    sets = polar_sets(data, amazon)
    texts = {name: tokenised(records) for name, records in sets.items()}
    earlier = [records for name, records in amazon.items() if name not in UNSEEN_DOMAINS]
    earlier = [(tokenised(records), ratings_of(records)) for records in earlier[:n_earlier]]

    def learn(domains: list) -> LearnedPolarity:
        return reduce(LearnedPolarity.plus, (polarity.learn_polarity(*each) for each in domains))

    def row(title: str, score) -> dict:
        found = {"Polarity from": title}
        for name, records in sets.items():
            verdicts, good = np.array(score(name)), ratings_of(records) > 3
            found[name] = float((verdicts[good] > 0).mean() + (verdicts[~good] <= 0).mean()) / 2
        return found

    def ours(title: str, learned: LearnedPolarity, *, rated: bool = False) -> dict:
        def score(name: str) -> np.ndarray:
            ratings = ratings_of(sets[name]) if rated else None
            return polarity.fit_polarity(texts[name], ratings, learned, {})[0].reviews

        return row(title, score)

    vader = SentimentIntensityAnalyzer().polarity_scores
    boxes = read("reviews-liu-pros-cons/reviews", data)[::3]
    boxes = tokenise_reviews([RawReview(pros=r.get("pros"), cons=r.get("cons")) for r in boxes])
    nothing, known = LearnedPolarity(), learn(earlier)
    rows = [row("VADER", lambda name: [vader(r["text"])["compound"] for r in sets[name]])]
    with patch.object(polarity, "_GUESS", 0):
        rows.append(ours("the lexicon and rules", nothing))
    rows += [
        ours("and the domain's unrated text (a new store)", nothing),
        ours("and earlier pros and cons", learn([(boxes, np.full(len(boxes.texts), np.nan))])),
        ours("or 2 earlier rated domains", learn(earlier[:2])),
        ours(f"or {len(earlier)} earlier rated domains", known),
    ]
    with patch.object(features, "_PAIR_REACH", 0):
        rows.append(ours("the same, without per-aspect word pairs", learn(earlier)))
    return [*rows, ours("the same, with pairs and the other reviews' labels", known, rated=True)]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--earlier", type=int, default=22, help="rated domains to learn from")
    options = parser.parse_args()
    amazon = amazon_domains(options.data)
    print_table(polarity_table(options.data, amazon, options.earlier))


if __name__ == "__main__":
    main()
