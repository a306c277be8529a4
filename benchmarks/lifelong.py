"""Topics of small review domains after earlier ones: quality, cost and scale.

models   every model on Chen and Liu's 100-review domains, scored on their other 900 reviews
raw      the same on 100-review samples of raw Amazon reviews, and after hotel reviews alone
curve    the default against the number of earlier domains, and LDA against the number of reviews
scale    the time to learn one domain in a store of 50 and of 500 (not run by default)
"""

import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from datasets import arguments, print_table, read

import topicloom
from topicloom.daemon.jobs import lifelong
from topicloom.daemon.jobs.runner import Runner
from topicloom.daemon.jobs.tokenise import TokeniseReviews
from topicloom.knowledge import queue
from topicloom.models import Knowledge
from topicloom.models.core.corpus import Corpus
from topicloom.models.evaluation.lifelong import controls, scores
from topicloom.models.lifelong import TOPIC_MODELS
from topicloom.models.lifelong.fitting import find_evidence, task_for
from topicloom.models.lifelong.pairs import PairCounts
from topicloom.models.text.reviews import RawReview, tokenise_reviews

TOPICS = 15


def by_domain(records):
    texts = defaultdict(list)
    for record in records:
        if record["text"]:
            texts[record["domain"].replace(" ", "")].append(record["text"])
    return dict(sorted(texts.items()))


def sentences(texts):
    return Corpus.from_documents(text.split() for text in texts)


def beyond(large, small):
    """The large set's sentences, less those of the small one, which dropped other rare words."""
    shared = set(sentences(large).vocabulary) & set(sentences(small).vocabulary)

    def key(text):
        return tuple(word for word in text.split() if word in shared)

    taken, rest = Counter(filter(None, map(key, small))), []
    for text in large:
        taken[key(text)] -= 1
        rest += [text] * (taken[key(text)] < 0)
    return rest


def terms(texts):
    text = tokenise_reviews([RawReview(text=text) for text in texts])
    return text.whole_sentences(text.terms())


class Trial:
    """Every fourth domain is small. The others are learned first, in full."""

    def __init__(self, large, small, unseen):
        self.small, self.unseen = small, unseen
        self.evidence = [
            find_evidence(large[name], TOPICS, 0) for name in large if name not in small
        ]

    def tasks(self, earlier=None):
        earlier = self.evidence if earlier is None else earlier
        knowledge = Knowledge({f"{i:03}": each for i, each in enumerate(earlier)})
        for name, reviews in self.small.items():
            sources = knowledge.nearest(reviews)
            yield task_for(reviews, TOPICS, 1, sources, {}), self.unseen[name].by_sentence()

    def measure(self, model, earlier=None):
        rows = []
        for task, unseen in self.tasks(earlier):
            if not rows:
                model(task)  # compile outside the clock
            began = time.process_time()
            fitted = model(task)
            seconds = time.process_time() - began
            rows.append(scores(fitted, task, unseen) | {"CPU s": seconds})
        return {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}

    def compare(self):
        rows = [{"model": name} | self.measure(model) for name, model in TOPIC_MODELS.items()]
        for name in ("random words", "frequent words"):
            rows.append(
                {"model": name} | self.measure(lambda task, name=name: controls(task)[name])
            )
        print_table(rows)


def verdicts(trial):
    """A pair is close if it shares over 1.5 times the unseen sentences that chance gives."""
    rows = []
    for name in ("weave", "amc"):
        close = defaultdict(list)
        for task, unseen in trial.tasks():
            text = unseen.onto(task.sentences.vocabulary)
            counts = PairCounts.count(text, np.arange(len(text.vocabulary)))
            for check in TOPIC_MODELS[name](task).checks:
                pair = counts.index[check.word_a], counts.index[check.word_b]
                is_close = counts.together[pair] > 1.5 * counts.by_chance[pair]
                close[check.kind, check.accepted].append(is_close)
        for (kind, accepted), found in sorted(close.items(), reverse=True):
            row = {"model": name, "kind": kind, "verdict": "accepted" if accepted else "rejected"}
            row["links a domain"] = len(found) / len(trial.small)
            rows.append(row | {"close in unseen text": float(np.mean(found))})
    print_table(rows)


def chen_liu(options, only=None):
    large, small = (by_domain(read(f"reviews-chen-liu/amc-{n}", options.data)) for n in (1000, 100))
    chosen = [only] if only else list(small)[options.first :: 4]
    return Trial(
        {name: sentences(texts) for name, texts in large.items()},
        {name: sentences(small[name]) for name in chosen},
        {name: sentences(beyond(large[name], small[name])) for name in chosen},
    )


def amazon(options):
    """The trial, and each small domain's reviews in the shuffled order that samples come in."""
    texts = by_domain(read("reviews-amazon24/reviews", options.data))
    large = {name: terms(reviews) for name, reviews in texts.items()}
    shuffled = {
        name: large[name].select(np.random.default_rng(0).permutation(large[name].n_documents))
        for name in list(large)[options.first :: 4]
    }
    unseen = {
        name: text.select(np.arange(800, text.n_documents)) for name, text in shuffled.items()
    }
    return Trial(large, first_reviews(shuffled, 100), unseen), shuffled


def first_reviews(domains, n):
    return {name: text.select(np.arange(n)).compact() for name, text in domains.items()}


def after_hotels(trials, options):
    texts = [record["text"] for record in read("reviews-tripadvisor-lara/reviews", options.data)]
    hotels, rows = [find_evidence(terms(texts[:2000]), TOPICS, 0)], []
    for domain, trial in trials.items():
        pasts = {"nothing": [], "hotels": hotels, "products": trial.evidence}
        for name, past in (pasts | {"products and hotels": trial.evidence + hotels}).items():
            row = {"domain": domain, "learned first": name}
            rows.append(row | trial.measure(TOPIC_MODELS["weave"], past))
    print_table(rows)


def learning_curve(trial):
    order = np.random.default_rng(0).permutation(len(trial.evidence))
    sizes = [n for n in (0, 1, 2, 4, 8, 16) if n < len(order)] + [len(order)]
    pasts = {n: [trial.evidence[i] for i in order[:n]] for n in sizes}
    weave = TOPIC_MODELS["weave"]
    print_table([{"earlier domains": n} | trial.measure(weave, pasts[n]) for n in sizes])


def lda_with_more_reviews(trial, shuffled):
    """Perplexity is left out: it is not comparable across vocabularies."""
    rows = [{"model": "weave", "reviews": 100} | trial.measure(TOPIC_MODELS["weave"])]
    for n in (100, 200, 300, 400, 600, 800):
        trial.small = first_reviews(shuffled, n)
        rows.append({"model": "lda", "reviews": n} | trial.measure(TOPIC_MODELS["lda"], []))
    print_table([{k: row[k] for k in ("model", "reviews", "npmi", "diversity")} for row in rows])


def scale(options):
    """Each large domain is dealt into ten. Then ten small ones are learned, one at a time."""
    large, small = (by_domain(read(f"reviews-chen-liu/amc-{n}", options.data)) for n in (1000, 100))
    rows = []
    with tempfile.TemporaryDirectory() as folder, topicloom.open(Path(folder, "store.db")) as store:
        runner = Runner(store.db, store.configured, [TokeniseReviews(), *lifelong.STAGES])

        def learn(domains):
            for name, texts in domains.items():
                records = [
                    {"id": str(i), "text": t, "tokens": [t.split()]} for i, t in enumerate(texts)
                ]
                store.add("reviews", records, domain=name)
            queue.request_tick(store.db, flush=True)
            began = time.perf_counter()
            runner.tick()
            return time.perf_counter() - began

        def timed(query, *words):
            began = time.perf_counter()
            query(*words)
            return 1000 * (time.perf_counter() - began)

        for parts in (range(1), range(1, 10)):
            learn({f"{name} {i}": texts[i::10] for name, texts in large.items() for i in parts})
            row, seconds = {"domains": len(store.domains())}, []
            for name in list(small)[::5]:
                seconds.append(learn({name: small[name]}))
                store.forget_domain(name)
            row["s to learn one more"] = float(np.median(seconds))
            row["ms for links battery"] = timed(lambda: store.links("battery", limit=100))
            row["ms for domains"] = timed(store.domains)
            rows.append(row | {"ms for topics": timed(store.topics, "Camera 0")})
    print_table(rows)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", default=["models", "raw", "curve"])
    parser.add_argument("--first", type=int, default=0, choices=range(4), help="which are small")
    options = parser.parse_args()
    if {"models", "curve"} & set(options.parts):
        published = chen_liu(options)
    if {"raw", "curve"} & set(options.parts):
        raw, shuffled = amazon(options)
    if "models" in options.parts:
        published.compare()
        verdicts(published)
    if "raw" in options.parts:
        raw.compare()
        after_hotels({"raw samples": raw, "camera": chen_liu(options, "Camera")}, options)
    if "curve" in options.parts:
        learning_curve(published)
        lda_with_more_reviews(raw, shuffled)
    if "scale" in options.parts:
        scale(options)
