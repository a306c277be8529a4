"""`LDA` in place of scikit-learn's and gensim's: the same count matrix in, on one thread each.

Perplexity is by document completion on a held-out tenth, and NPMI is over ten words a topic.
"""

import time

from datasets import arguments, print_table
from gensim.matutils import Sparse2Corpus
from gensim.models import LdaModel
from lda import ALPHA, BETA, TEXTS, word_lists
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from threadpoolctl import threadpool_limits

from topicloom.models import LDA
from topicloom.models.core.corpus import Corpus
from topicloom.models.topics.quality import npmi, perplexity
from topicloom.models.topics.result import top_indices

TOPICS = 50
SHARED = {
    "n_components": TOPICS,
    "doc_topic_prior": ALPHA,
    "topic_word_prior": BETA,
    "random_state": 1,
}


def fit_gensim(counts):
    pairs = list(Sparse2Corpus(counts, documents_columns=False))
    return LdaModel(pairs, TOPICS, passes=10, alpha=ALPHA, eta=BETA, random_state=1).get_topics()


FITS = {
    "topicloom": lambda counts: LDA(**SHARED).fit(counts).components_,
    "scikit-learn, 20 passes": lambda counts: (
        LatentDirichletAllocation(**SHARED, max_iter=20).fit(counts).components_
    ),
    "gensim, 10 passes": fit_gensim,
}


def race(documents):
    vectorizer = CountVectorizer(analyzer=list)
    counts = vectorizer.fit_transform(words for i, words in enumerate(documents) if i % 10)
    words = vectorizer.get_feature_names_out().tolist()
    unseen, everything = Corpus.from_documents(documents[::10]), Corpus.from_documents(documents)
    for name, fit in FITS.items():
        began = time.process_time()
        weights = fit(counts)
        seconds, topic_word = time.process_time() - began, weights / weights.sum(1, keepdims=True)
        tops = [[words[i] for i in row] for row in top_indices(topic_word, 10)]
        yield {
            "LDA": name,
            "CPU seconds": seconds,
            "perplexity": perplexity(topic_word, unseen.onto(words), ALPHA),
            "NPMI": float(npmi(tops, everything).mean()),
        }


if __name__ == "__main__":
    folder = arguments(__doc__).parse_args().data
    LDA(1).fit([["compile"]])
    with threadpool_limits(1):
        print_table(
            [
                {"text": text} | row
                for text in TEXTS
                for row in race(word_lists(folder, *TEXTS[text]))
            ]
        )
