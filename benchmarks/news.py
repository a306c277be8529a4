"""News from file to events, chains and subjects, through the real commands: cost, agreement with
editors' labels, and the study's two experiments. Name the trials to run; most take minutes."""

import json
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean, median

import httpx2 as httpx
from datasets import arguments, print_table, read
from processes import daemon, learn, watch

import topicloom
from topicloom.daemon.jobs.news.summarising import refresh
from topicloom.knowledge.news import linking
from topicloom.models.news.linking import Rule, link_slices

FIRST_DAY = date(2025, 3, 3)  # a slice starts here
PUBLISHED = {"news__topic_model": "lda", "news__similarity": "js", "news__threshold": 0.4}
ALWAYS = ("0000", "9999")
GROUP_OF = {
    "events": "SELECT article_id, event_id FROM article_events",
    "chains": "SELECT article_id, chain_id FROM article_chains",
    "subjects": "SELECT article_id, subject_id FROM article_chains JOIN chains ON id = chain_id",
}
# The data and its dates; the level; an article's labels at that level; the least size that counts.
LABELLED = [
    ("news-uci-aggregator/news", ALWAYS, "events", lambda labels: labels, 1),
    ("news-wikipedia-events/news", ("2024", "2025"), "chains", lambda labels: labels[-1:], 3),
    ("news-guardian/fulltext", ALWAYS, "subjects", lambda labels: labels[1:], 20),
    ("news-guardian/headlines", ("2025-06", "2025-12"), "subjects", lambda labels: labels[1:], 20),
]
PER_SECOND, STREAM_SECONDS = 1000, 30


def unlabelled(articles):
    fields = ("id", "published", "title", "text", "source")
    return ({field: a[field] for field in fields if a.get(field)} for a in articles)


def agreement(store, articles, level, labels_of, least):
    """B-cubed F1, and the largest group's share. An article in no group is a group of its own."""
    with topicloom.open(store) as opened:
        group = dict(opened.db.execute(GROUP_OF[level]))
    label = {a["id"]: found[0] for a in articles if (found := labels_of(a["labels"]))}
    sizes = Counter(label.values())
    pairs = [(group.get(id_, id_), name) for id_, name in label.items() if sizes[name] >= least]
    both, groups = Counter(pairs), Counter(one for one, _ in pairs)
    precision = fmean(both[pair] / groups[pair[0]] for pair in pairs)
    recall = fmean(both[pair] / sizes[pair[1]] for pair in pairs)
    return {
        "B-cubed F1": 2 * precision * recall / (precision + recall),
        "precision": precision,
        "recall": recall,
        "largest": max(Counter(group.values()).values()) / len(articles),
    }


def year(data, folder):
    """A year of full articles, on default settings."""
    articles = read("news-guardian/fulltext", data)
    cost = learn(folder / "year.db", "news", unlabelled(articles))
    return [{"articles": len(articles)} | cost.row()]


def quality(data, folder):
    """Each labelled data set, on default settings and as published."""
    rows = []
    for number, (name, dates, level, *scoring) in enumerate(LABELLED):
        articles = [a for a in read(name, data) if dates[0] <= a["published"] < dates[1]]
        articles = [a for a in articles if a["title"] or len(a["text"]) > 100]
        for method, settings in (("default", {}), ("published", PUBLISHED)):
            store = folder / f"{number}-{method}.db"
            learn(store, "news", unlabelled(articles), **settings)
            row = {"data": name, "level": level, "method": method, "articles": len(articles)}
            rows.append(row | agreement(store, articles, level, *scoring))
    return rows


def stream(data, folder):
    """Headlines, each dated now, are posted to the daemon: how long until they are in events."""
    titles = [a["title"] for a in read("news-guardian/headlines", data)]
    store, sent, waits = folder / "stream.db", [], []

    def send(address):
        began = time.monotonic()
        for second in range(STREAM_SECONDS):
            time.sleep(max(0, began + second - time.monotonic()))
            numbers = range(second * PER_SECOND, (second + 1) * PER_SECOND)
            batch = [{"id": i, "published": time.time(), "title": titles[i]} for i in numbers]
            sent.append(time.monotonic())
            answer = httpx.post(
                f"{address}/api/ingest/news",
                content=json.dumps(batch),
                headers={"Authorization": "Bearer benchmark"},
                timeout=60,
            )
            answer.raise_for_status()

    def all_filed():
        if sending.done():
            sending.result()
        filed = opened.db.value("SELECT count(*) FROM filings WHERE event NOTNULL")
        waits.extend(time.monotonic() - at for at in sent[len(waits) : filed // PER_SECOND])
        return len(waits) == STREAM_SECONDS

    with (
        daemon(store) as (process, address),
        topicloom.open(store) as opened,
        ThreadPoolExecutor(1) as thread,
    ):
        sending = thread.submit(send, address)
        cost = watch(process, all_filed)
    return [{"median wait": median(waits), "last wait": waits[-1]} | cost.row()]


def experiments(data, folder):
    """The replace-five test and the window's effect, on the year's 50-topic LDA fits."""
    store = folder / "experiments.db"
    learn(store, "news", unlabelled(read("news-guardian/fulltext", data)), **PUBLISHED)
    with topicloom.open(store) as opened:
        print_table(opened.evaluate_similarity(slices=37))
        return opened.evaluate_window(similarity="js", slices=37)


def history(data, folder):
    """CPU time to link and store the latest slices, as eight years of events accumulate."""
    events = sorted(read("news-wikipedia-events/news", data), key=lambda a: a["published"])
    store, rows = folder / "history.db", []
    for start, end in (("2018", "2019"), ("2019", "2022"), ("2022", "2026")):
        learn(store, "news", unlabelled(a for a in events if start <= a["published"] < end))
        with topicloom.open(store) as opened:
            seconds = []
            for last in opened.slices(limit=2)[-1:] * 5:
                began = time.process_time()
                relink(opened.db, last["starts"])
                seconds.append(time.process_time() - began)
            sizes = {"slices": len(opened.slices()), "chains": len(opened.chains())}
            rows.append(sizes | {"CPU ms for the last two slices": 1000 * median(seconds)})
    return rows


def relink(db, since):
    with db.transaction():
        span = linking.span_from(db, since, Rule().reach)
        linked = link_slices(linking.load_span(db, span, by_words=False), Rule())
        linking.save_linking(db, span, linked)
        refresh(db)


def multiplied(data, n_articles, n_slices):
    """The year's articles, each retold with a fifth of its words replaced: not a copy."""
    source = sorted(read("news-guardian/fulltext", data), key=lambda a: a["published"])
    chance = random.Random(0)
    for i in range(n_articles):
        article = source[i * len(source) // n_articles]
        words = article["text"].split(" ")
        for place in chance.sample(range(len(words)), len(words) // 5):
            words[place] = chance.choice(words)
        day = FIRST_DAY + timedelta(i * n_slices * 10 // n_articles)
        yield {"id": i, "published": str(day), "title": article["title"], "text": " ".join(words)}


def at_scale(data, store, n_articles, n_slices):
    cost = learn(store, "news", multiplied(data, n_articles, n_slices))
    with topicloom.open(store) as opened:
        placed = opened.db.value("SELECT count(*) FROM article_chains")
        copies = opened.db.value("SELECT count(*) FROM article_copies")
    sizes = {"articles": n_articles, "slices": n_slices, "in chains": placed, "copies": copies}
    return [sizes | cost.row()]


def study(data, folder):
    """The study's scale: 130,000 full articles in 28 slices."""
    return at_scale(data, folder / "study.db", 130_000, 28)


def large(data, folder):
    """One slice of 100,000 full articles."""
    return at_scale(data, folder / "large.db", 100_000, 1)


TRIALS = {
    trial.__name__: trial for trial in (year, quality, stream, experiments, history, study, large)
}

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("trials", nargs="*", help=f"of {', '.join(TRIALS)}; default: all")
    options = parser.parse_args()
    for name in options.trials or TRIALS:
        print(TRIALS[name].__doc__, end="\n\n")
        with tempfile.TemporaryDirectory() as folder:
            print_table(TRIALS[name](options.data, Path(folder)))
