"""Fits one slice: cleans its articles, finds its topics, and describes them."""

import numpy as np

from topicloom.models.core.arrays import Ints
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.rows import TermRows
from topicloom.models.news import repeats, stories
from topicloom.models.news.placing import placements
from topicloom.models.news.prose import Prose
from topicloom.models.news.registry import SLICE_MODELS
from topicloom.models.news.types import NO_TOPIC, Placement, SliceFit, SliceModel
from topicloom.models.news.vocabulary import choose_vocabulary, summarise_topics
from topicloom.models.news.weighting import weighed

THIN = 10  # a slice with no more distinct articles than this gets no topics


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
        prose = prose.select(distinct)
        prose = prose.without(repeats.boilerplate(prose))
        fit = _fit(prose, distinct, model, n_topics, seed, threads) or fit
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
    _, weights, vectors = weighed(prose)
    chosen = choose_vocabulary(prose)
    if not chosen.words.vocabulary:
        return None
    found = SLICE_MODELS[model](chosen.words, vectors, n_topics, seed, threads)
    signatures = stories.signatures(vectors, found.main, found.word_counts.shape[0])
    centrality = stories.cosines(vectors, signatures)[np.arange(len(found.main)), found.main]
    return SliceFit(
        placements(chosen.words, found.mixtures, found.main, centrality),
        summarise_topics(chosen, found, centrality, positions),
        SliceModel(
            TermRows(chosen.words.vocabulary, found.word_counts),
            TermRows.compact(prose.terms.vocabulary, signatures),
            weights[np.unique(signatures.indices)],
            chosen.phrases,
            found.anchored,
        ),
    )
