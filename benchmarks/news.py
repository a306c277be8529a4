"""News from file to chains, through the real commands: cost, agreement with editors' labels, and
the study's two experiments. Name the trials to run; `study` and `large` take minutes."""

import random
import tempfile
import time
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean, median

from datasets import arguments, print_table, read
from processes import learn

import topicloom
from topicloom.daemon.jobs.news.summarising import refresh
from topicloom.knowledge.news import linking
from topicloom.models.news.linking import Rule, link_slices

FIRST_DAY = date(2025, 3, 3)  # a slice starts here
PUBLISHED = {"news__topic_model": "lda", "news__similarity": "js", "news__threshold": 0.4}
WIKIPEDIA_SECTIONS = {
    *("Armed conflicts and attacks", "Arts and culture", "Business and economy", "Sports"),
    *("Disasters and accidents", "Health and environment", "International relations"),
    *("Law and crime", "Politics and elections", "Science and technology"),
}
# Each data set, and which of an article's labels is its story.
LABELLED = {
    "news-guardian/fulltext": lambda labels: labels[1:],
    "news-guardian/headlines": lambda labels: labels[1:],
    "news-wikipedia-events/news": lambda labels: [x for x in labels if x not in WIKIPEDIA_SECTIONS],
    "news-reuters21578/news": lambda labels: labels,
}


def unlabelled(articles):
    return ({f: a[f] for f in ("id", "published", "title", "text") if a.get(f)} for a in articles)


def agreement(store, articles, story_of):
    """B-cubed F1 over the stories of 20 articles or more, and the largest chain's share."""
    with topicloom.open(store) as opened:
        chain = dict(opened.db.execute("SELECT article_id, chain_id FROM article_chains"))
    story = {a["id"]: found[0] for a in articles if (found := story_of(a["labels"]))}
    sizes = Counter(story.values())
    pairs = [(chain.get(id_, id_), name) for id_, name in story.items() if sizes[name] >= 20]
    both, chains = Counter(pairs), Counter(one for one, _ in pairs)
    precision = fmean(both[pair] / chains[pair[0]] for pair in pairs)
    recall = fmean(both[pair] / sizes[pair[1]] for pair in pairs)
    return {
        "B-cubed F1": 2 * precision * recall / (precision + recall),
        "largest chain": max(Counter(chain.values()).values()) / len(articles),
    }


def scored(data, store, name, **settings):
    articles = read(name, data)
    cost = learn(store, "news", unlabelled(articles), **settings)
    return {"articles": len(articles)} | agreement(store, articles, LABELLED[name]) | cost.row()


def year(data, folder):
    """A year of full articles, on default settings."""
    return [scored(data, folder / "year.db", "news-guardian/fulltext")]


def quality(data, folder):
    """Each labelled data set, on default settings and as published."""
    return [
        {"data": name, "method": method}
        | scored(data, folder / f"{number}-{method}.db", name, **settings)
        for number, name in enumerate(LABELLED)
        for method, settings in (("default", {}), ("published", PUBLISHED))
    ]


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


TRIALS = {trial.__name__: trial for trial in (year, quality, experiments, history, study, large)}

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("trials", nargs="*", help=f"of {', '.join(TRIALS)}; default: all")
    options = parser.parse_args()
    for name in options.trials or TRIALS:
        print(TRIALS[name].__doc__, end="\n\n")
        with tempfile.TemporaryDirectory() as folder:
            print_table(TRIALS[name](options.data, Path(folder)))
