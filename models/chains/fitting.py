"""Fits one slice: cleans its articles, finds its topics, and describes them."""

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.arrays import Ints
from topicloom.models.chains import repeats, stories
from topicloom.models.chains.phrases import find_phrases
from topicloom.models.chains.placing import placements
from topicloom.models.chains.prose import Prose
from topicloom.models.chains.registry import SLICE_MODELS
from topicloom.models.chains.results import (
    NO_TOPIC,
    Name,
    Placement,
    SliceFit,
    SliceModel,
    TopicSummary,
)
from topicloom.models.chains.term_rows import TermRows, ranked, scaled, summed
from topicloom.models.chains.weighting import article_vectors, holders, term_counts, weighed
from topicloom.models.corpus import Corpus
from topicloom.models.topics.quality import npmi

THIN = 10  # a slice with no more distinct articles than this gets no topics
N_WORDS, N_KEYWORDS, N_NAMES = 30, 12, 20
HEADLINES = 0.5  # their extra weight in labels
LEAST_COUNT = 0.2  # of a word in a topic, to be stored
COHERENT = 0.1  # an NPMI at which a topic is coherent, however it ranks in its slice


def fit_slice(
    articles: Corpus,
    model: str = SLICE_MODELS.default,
    n_topics: int | None = None,
    seed: int = 0,
    threads: int = 1,
) -> SliceFit:
    """`articles` is what `tokenise_articles` gives. Copies take their original's place."""
    prose = Prose.from_tokens(articles)
    originals = repeats.find_originals(prose.terms)
    worded = np.diff(prose.terms.token_starts) > 0
    distinct = np.flatnonzero(worded & (originals == np.arange(len(originals))))
    fit = SliceFit([Placement(NO_TOPIC, 0, [])] * len(distinct))
    if len(distinct) > THIN:
        fit = _fit(prose.select(distinct), distinct, model, n_topics, seed, threads) or fit
    placed = dict(zip(distinct.tolist(), fit.placements, strict=True))
    empty = Placement(NO_TOPIC, 0, [], empty=True)
    everyone = [
        placed.get(i, empty) if original == i else placed[original]._replace(original=original)
        for i, original in enumerate(originals.tolist())
    ]
    return SliceFit(everyone, fit.topics, fit.model)


def _fit(
    prose: Prose, positions: Ints, model: str, n_topics: int | None, seed: int, threads: int
) -> SliceFit | None:
    prose = prose.without(repeats.boilerplate(prose))
    _, weights, vectors = weighed(prose)

    phrased, rules = find_phrases(prose)
    counts, phrase_weights, uses = weighed(phrased)
    telling = (holders(counts) > 1) & ~repeats.general_terms(counts, uses)
    if not telling.any():
        return None
    words = phrased.terms.keep_words(telling)
    found = SLICE_MODELS[model](words, vectors, n_topics, seed, threads)

    signatures = stories.signatures(vectors, found.main, len(found.word_counts))
    centrality = stories.cosines(vectors, signatures)[np.arange(len(found.main)), found.main]
    word_counts = csr_array(np.where(found.word_counts >= LEAST_COUNT, found.word_counts, 0))
    kept = np.flatnonzero(telling)
    titles = term_counts(phrased.without(~phrased.words["in_title"]))
    uses = uses + HEADLINES * article_vectors(titles, phrase_weights)
    shown = phrased.shown()
    topics = _summaries(
        words,
        [shown[i] for i in kept.tolist()],
        phrased.names()[kept],
        word_counts,
        found.main,
        scaled(uses[:, kept], 1 / np.maximum(centrality, 0.01)),
        positions,
    )
    fitted = SliceModel(
        TermRows(words.vocabulary, word_counts),
        TermRows.compact(prose.terms.vocabulary, signatures),
        weights[np.unique(signatures.indices)],
        rules,
        found.anchored,
    )
    return SliceFit(placements(words, found.mixtures, found.main, centrality), topics, fitted)


def _summaries(
    words: Corpus,
    shown: list[str],
    is_name: np.ndarray,
    word_counts: csr_array,
    main: Ints,
    uses: csr_array,
    positions: Ints,
) -> list[TopicSummary]:
    """`uses` weighs each article's terms by how much they, and it, say of its topic."""
    terms, n_topics = words.vocabulary, word_counts.shape[0]
    shares = scaled(word_counts, word_counts.sum(axis=1))
    tops = ranked(shares, N_WORDS)
    coherence = npmi([[terms[i] for i, _ in top[:10]] for top in tops], words)
    weakest = min(float(np.quantile(coherence, 0.1)), COHERENT)
    used = summed(uses, main, n_topics)
    keywords = ranked(scaled(used, used.max(axis=1).toarray()), N_KEYWORDS)
    named = shares.multiply(used.sign()).multiply(is_name).tocsr()
    named.eliminate_zeros()
    summaries = []
    for topic, names in enumerate(ranked(named, N_NAMES)):
        members = np.flatnonzero(main == topic)
        columns = [i for i, _ in names]
        best = members[uses[members][:, columns].toarray().argmax(axis=0)] if names else members[:0]
        summaries.append(
            TopicSummary(
                len(members),
                float(coherence[topic]),
                bool(coherence[topic] < weakest),
                [(shown[i], round(share, 6)) for i, share in tops[topic]],
                [(terms[i], shown[i], round(score, 3)) for i, score in keywords[topic]],
                [
                    Name(terms[i], shown[i], round(share, 6), article)
                    for (i, share), article in zip(names, positions[best].tolist(), strict=True)
                ],
            )
        )
    return summaries
