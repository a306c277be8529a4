"""Articles that a fit did not see are placed in its topics."""

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.rows import TermRows, aligned
from topicloom.models.lda.fold_in import fold_in
from topicloom.models.news import stories
from topicloom.models.news.phrases import join_phrases
from topicloom.models.news.prose import Prose
from topicloom.models.news.slice_topics import ALPHA, BETA
from topicloom.models.news.types import NO_TOPIC, Placement, SliceModel
from topicloom.models.news.weighting import article_vectors, term_counts

MIXTURE_TOPICS, LEAST_SHARE = 5, 0.05  # what is kept of a mixture, beside its largest share


def place_articles(articles: Corpus, model: SliceModel | None) -> list[Placement]:
    """Each article's place depends on that article and the model alone."""
    prose = Prose.from_tokens(articles)
    empty = (np.diff(prose.terms.token_starts) == 0).tolist()
    if model is None or all(empty):
        return [Placement(NO_TOPIC, 0, [], empty=none) for none in empty]
    known = dict(zip(model.signatures.terms, model.weights.tolist(), strict=True))
    other = float(np.median(model.weights))
    weights = np.array([known.get(term, other) for term in prose.terms.vocabulary], np.float32)
    own = TermRows(prose.terms.vocabulary, article_vectors(term_counts(prose), weights))
    signatures, vectors = aligned([model.signatures, own])
    main, centrality = stories.nearest(vectors, signatures)

    words = join_phrases(prose, model.phrases).terms.onto(model.word_counts.terms)
    mixtures = fold_in(words, smoothed(model.word_counts.rows.toarray()), ALPHA)
    if model.anchored:
        mixtures[main != NO_TOPIC] /= 2
        mixtures[main != NO_TOPIC, main[main != NO_TOPIC]] += 0.5
    else:
        main = np.where(np.diff(words.token_starts) > 0, mixtures.argmax(axis=1), NO_TOPIC)
    placed = placements(words, mixtures, main, centrality)
    return [place._replace(empty=none) for place, none in zip(placed, empty, strict=True)]


def smoothed(word_counts: Floats) -> Floats:
    """Topics as distributions, from their counts."""
    weights = word_counts + np.float32(BETA)
    topic_word: Floats = weights / weights.sum(axis=1, keepdims=True)
    return topic_word


def placements(words: Corpus, mixtures: Floats, main: Ints, centrality: Floats) -> list[Placement]:
    largest = np.argsort(-mixtures, axis=1, kind="stable")[:, :MIXTURE_TOPICS]
    shares = np.take_along_axis(mixtures, largest, axis=1).astype(float).round(4)
    n_kept = np.maximum((shares >= LEAST_SHARE).sum(axis=1), 1)
    columns = (main, centrality, largest, shares, n_kept * (np.diff(words.token_starts) > 0))
    return [
        Placement(topic, near, list(zip(topics[:n], weights, strict=False)) or _all_in(topic))
        for topic, near, topics, weights, n in zip(*(c.tolist() for c in columns), strict=True)
    ]


def _all_in(topic: int) -> list[tuple[int, float]]:
    """The mixture of an article that shares no word with the topics."""
    return [] if topic == NO_TOPIC else [(topic, 1.0)]
