"""From a domain's reviews to its evidence, and to its topics."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.links import Rules
from topicloom.models.lda.fold_in import fold_in
from topicloom.models.lifelong import TOPIC_MODELS, WITHOUT_KNOWLEDGE
from topicloom.models.lifelong.evidence import (
    COUNT,
    MOST_WORDS,
    EarlierDomain,
    Evidence,
    TopicWords,
)
from topicloom.models.lifelong.pairs import PairCounts, commonest
from topicloom.models.lifelong.params import PARAMS
from topicloom.models.lifelong.task import DomainTopics, Task, as_sentences, ruled_words
from topicloom.models.topics.result import top_indices

FEWEST_REVIEWS = 3  # a word of fewer could give a review away, and teaches nothing


def fit_topics(
    model: str,
    reviews: Corpus,
    n_topics: int | None,
    seed: int,
    earlier: Sequence[EarlierDomain],
    rules: Rules,
) -> DomainTopics | None:
    """None if the reviews hold no word to make a topic of."""
    task = task_for(reviews, n_topics, seed, earlier, rules)
    return TOPIC_MODELS[model](task) if task else None


def mixtures_of(reviews: Corpus, fitted: DomainTopics | None) -> Floats:
    """(reviews, topics) proportions: 0 for a review with none of the topics' words."""
    if fitted is None:
        return np.zeros((reviews.n_documents, 0))
    known = reviews.onto(fitted.vocabulary)
    has_words = np.diff(known.token_starts)[:, None] > 0
    return fold_in(known, fitted.topic_word, PARAMS.alpha) * has_words


def task_for(
    reviews: Corpus, n_topics: int | None, seed: int, earlier: Sequence[EarlierDomain], rules: Rules
) -> Task | None:
    sentences = as_sentences(reviews, ruled_words(rules))
    if not len(sentences.tokens):
        return None
    return Task(sentences, n_topics or choose_topic_count(sentences), seed, earlier, rules)


def choose_topic_count(sentences: Corpus) -> int:
    """One more than the directions in which words' pairing stands clear of noise, size allowing.

    Noise spreads the eigenvalues over a semicircle, whose edge its quartile tells.
    """
    counts = PairCounts.count(sentences, commonest(sentences, PARAMS.spectrum_words))
    excess = (counts.together - counts.by_chance) / np.sqrt(np.outer(counts.mass, counts.mass))
    spectrum = np.linalg.eigvalsh(excess.astype(np.float64))
    clear = int(np.count_nonzero(spectrum > PARAMS.noise_edge * abs(np.quantile(spectrum, 0.25))))
    by_size = round(2 * len(sentences.tokens) ** 0.25)
    most = min(by_size, PARAMS.most_topics, len(counts.words) // PARAMS.words_per_topic)
    return max(min(max(clear + 1, PARAMS.fewest_topics), most), 1)


def find_evidence(reviews: Corpus, n_topics: int | None, seed: int) -> Evidence:
    """`reviews` has a document for each review, cut into sentences."""
    sentences = as_sentences(reviews)
    spread = np.bincount(
        reviews.onto(sentences.vocabulary).counts().indices, minlength=len(sentences.vocabulary)
    )
    shared = sentences.keep_tokens(spread[sentences.tokens] >= FEWEST_REVIEWS)
    chosen = np.intersect1d(commonest(shared, MOST_WORDS), np.flatnonzero(shared.word_counts()))
    counts = PairCounts.count(sentences, chosen)
    first, second = np.divmod(np.flatnonzero(np.triu(counts.together > 0)), len(chosen))
    pairs = np.column_stack([first, second, counts.together[first, second]]).astype(COUNT)
    topics: TopicWords = []
    links: Ints = np.zeros((0, 3), COUNT)
    if len(sentences.tokens):
        task = Task(sentences, n_topics or choose_topic_count(sentences), seed)
        fitted = TOPIC_MODELS[WITHOUT_KNOWLEDGE](task)
        topics, links = fitted.topic_words(), _links(fitted, chosen, counts)
    frequencies = counts.frequencies.astype(COUNT)
    return Evidence(
        reviews.n_documents, sentences.n_documents, topics, counts.words, frequencies, links, pairs
    )


def _links(fitted: DomainTopics, chosen: Ints, counts: PairCounts) -> Ints:
    """Pairs that are typical of one topic, and share far more sentences than chance would give."""
    joint = fitted.topic_word[:, chosen] * fitted.shares[:, None]
    close = counts.together >= np.maximum(
        PARAMS.must_lift * counts.by_chance, PARAMS.link_sentences
    )
    links = [
        (a, b, topic)
        for topic, words in enumerate(
            top_indices(joint / np.sqrt(joint.sum(axis=0)), PARAMS.link_words)
        )
        for a, b in combinations(sorted(words), 2)
        if close[a, b]
    ]
    return np.array(links, COUNT).reshape(-1, 3)
