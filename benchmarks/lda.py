"""LDA beside tomotopy (1,000 Gibbs sweeps) and topica (100 CVB0 passes), on one thread each.

Times run from lists of words to topics. Perplexity is by document completion on a held-out
tenth, and NPMI is over each topic's top ten words. The whole table takes about three CPU minutes.
"""

import os
import re
import time
import tracemalloc
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from datasets import arguments, print_table, read

from topicloom import models
from topicloom.models.core.corpus import Corpus
from topicloom.models.topics.result import top_indices

ALPHA, BETA = 0.1, 0.01
TEXTS = {  # the latest records of a data set, less its commonest words
    "headlines": ("news-guardian/headlines", 8000, 40),
    "articles": ("news-guardian/fulltext", 800, 120),
}
HASWELL = "64bit avx avx2 bmi bmi2 cmov cx16 f16c fma lzcnt movbe popcnt sse4.2"


def word_lists(folder, name, n_records, n_common):
    records = sorted(read(name, folder), key=lambda record: record["published"])[-n_records:]
    texts = (f"{record['title']} {record.get('text') or ''}".lower() for record in records)
    documents = [re.findall("[a-z]{3,}", text) for text in texts]
    spread = Counter(word for words in documents for word in sorted(set(words)))
    kept = {word for word, n in spread.most_common()[n_common:] if n >= 3}
    return [words for document in documents if (words := [w for w in document if w in kept])]


def fit_topicloom(documents, n_topics, seed):
    model = models.LDA(n_topics, ALPHA, BETA, seed).fit(documents)
    return model.topic_word, model.vocabulary


def fit_tomotopy(documents, n_topics, seed):
    import tomotopy

    model = tomotopy.LDAModel(k=n_topics, alpha=ALPHA, eta=BETA, seed=seed)
    model.optim_interval = 0
    for words in documents:
        model.add_doc(words)
    model.train(1000, workers=1)
    return np.array([model.get_topic_word_dist(k) for k in range(n_topics)]), model.used_vocabs


def fit_topica(documents, n_topics, seed):
    import topica

    priors = {"alpha_sum": ALPHA * n_topics, "beta": BETA, "optimize_interval": 0}
    model = topica.LDA(n_topics, **priors, seed=seed, sampler="cvb0")
    model.fit(documents, iters=100, keep_theta_draws=False, progress=False)
    return np.asarray(model.topic_word), model.vocabulary


PEERS = {"tomotopy": fit_tomotopy, "topica": fit_topica}


def race(documents, n_topics, peers, seeds):
    from topicloom.models.topics.quality import npmi, perplexity

    train = [words for i, words in enumerate(documents) if i % 10]
    unseen, everything = Corpus.from_documents(documents[::10]), Corpus.from_documents(documents)

    def measure(fit, seed):
        began = time.process_time()
        topic_word, vocabulary = fit(train, n_topics, seed)
        seconds, words = time.process_time() - began, list(vocabulary)
        tops = [[words[i] for i in row] for row in top_indices(topic_word, 10)]
        coherence = npmi(tops, everything).mean()
        return seconds, perplexity(topic_word, unseen.onto(words), ALPHA), coherence

    rows = []
    for name, fit in ({"topicloom": fit_topicloom} | {peer: PEERS[peer] for peer in peers}).items():
        figures = np.mean([measure(fit, seed) for seed in range(1, seeds + 1)], axis=0)
        row = dict(zip(("CPU seconds", "perplexity", "NPMI"), figures.tolist(), strict=True))
        ratio = row["CPU seconds"] / rows[0]["CPU seconds"] if rows else None
        rows.append({"LDA": name, **row, "times slower": ratio})
    return rows


def timed_fit(corpus, n_topics, threads=1):
    from topicloom.models.lda.estimator import fit_lda

    began = time.perf_counter()
    fit_lda(corpus, n_topics, threads=threads)
    return time.perf_counter() - began


def two_cores(corpus, n_topics):
    """Wall times, so the machine must be otherwise idle."""
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        list(pool.map(timed_fit, [corpus] * 2, [2, 2]))  # starts both, and loads their kernels
        alone = pool.submit(timed_fit, corpus, n_topics).result()
        threaded = pool.submit(timed_fit, corpus, n_topics, 2).result()
        side_by_side = max(pool.map(timed_fit, [corpus] * 2, [n_topics] * 2))
    return {
        "topics": n_topics,
        "seconds on one core": alone,
        "speed-up, two threads": alone / threaded,
        "speed-up, two fits at once": 2 * alone / side_by_side,
    }


def large_fit(articles, n_topics):
    """100,000 articles drawn from these, with repeats. Memory is what the fit itself allocates."""
    corpus = articles.select(np.random.default_rng(0).integers(articles.n_documents, size=100_000))
    tracemalloc.start()
    seconds = timed_fit(corpus, n_topics, threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    sizes = {"tokens": len(corpus.tokens), "words": len(corpus.vocabulary), "topics": n_topics}
    return {**sizes, "seconds on two threads": seconds, "peak MB": peak // 2**20}


def main():
    parser = arguments(__doc__)
    parser.add_argument("--texts", nargs="+", choices=TEXTS, default=list(TEXTS))
    parser.add_argument("--topics", nargs="+", type=int, default=[20, 50, 200])
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--seeds", type=int, default=1, help="average this many fits of each")
    parser.add_argument("--without-avx512", action="store_true", help="for topicloom only")
    parser.add_argument("--cores", action="store_true", help="instead, two cores against one")
    parser.add_argument("--large", action="store_true", help="instead, 100,000 articles")
    options = parser.parse_args()
    if options.without_avx512:  # numba reads these when it is first imported, below
        features = ",".join(f"+{feature}" for feature in HASWELL.split())
        os.environ.update(NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES=features)
    fit_topicloom([["compile"]], 1, 0)

    if options.cores or options.large:
        trial, n_articles = (two_cores, 4000) if options.cores else (large_fit, 20_000)
        articles = word_lists(options.data, "news-guardian/fulltext", n_articles, 120)
        corpus = Corpus.from_documents(articles)
        print_table([trial(corpus, n_topics) for n_topics in options.topics])
        return
    for text in options.texts:
        documents = word_lists(options.data, *TEXTS[text])
        print(f"{len(documents):,} {text}, {sum(map(len, documents)):,} tokens\n")
        print_table(
            [
                {"topics": n_topics, **row}
                for n_topics in options.topics
                for row in race(documents, n_topics, options.peers, options.seeds)
            ]
        )


if __name__ == "__main__":
    main()
