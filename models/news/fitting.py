"""Fits one slice: cleans its articles, finds its topics, and describes them."""

from collections.abc import Iterable

import numpy as np

from topicloom.models.core.arrays import Ints
from topicloom.models.core.rows import TermRows, holders, unit
from topicloom.models.news import repeats, stories
from topicloom.models.news.params import STEM, tokens_read
from topicloom.models.news.placing import placements
from topicloom.models.news.prose import Prose
from topicloom.models.news.registry import SLICE_MODELS
from topicloom.models.news.types import NO_TOPIC, Placement, SliceFit, SliceModel, SliceText
from topicloom.models.news.vocabulary import choose_vocabulary, summarise_topics
from topicloom.models.news.weighting import weighed
from topicloom.models.text.article_text import RawArticle

THIN = 10  # a slice with no more distinct articles than this gets no topics


def fit_slice(
    articles: Iterable[RawArticle],
    model: str = SLICE_MODELS.default,
    n_topics: int | None = None,
    seed: int = 0,
    threads: int = 1,
    episodes: Ints | None = None,
    language: str = "en",
) -> SliceFit:
    """`articles` has no copies.

    Articles with the same number in `episodes` stay together under the default model.
    """
    prose = Prose.read(articles, language, tokens_read(by_stories=model == SLICE_MODELS.default))
    empty = np.diff(prose.terms.token_starts) == 0
    everyone = [Placement(NO_TOPIC, 0, [], none) for none in empty.tolist()]
    worded = np.flatnonzero(~empty)
    if len(worded) <= THIN:
        return SliceFit(everyone)
    prose = prose.select(worded)
    prose = prose.without(repeats.boilerplate(prose))
    chosen = choose_vocabulary(prose)
    if not chosen.words.vocabulary:
        return SliceFit(everyone)
    prose = prose.stemmed(STEM)
    _, weights, vectors = weighed(prose)
    together = _renumbered(worded if episodes is None else episodes[worded])
    found = SLICE_MODELS[model](SliceText(chosen.words, vectors, together), n_topics, seed, threads)
    signatures = stories.signatures(vectors, found.main, found.word_counts.shape[0])
    centrality = vectors.multiply(unit(signatures)[found.main]).sum(axis=1)
    placed = placements(found.mixtures, found.main, centrality, empty[worded])
    for position, place in zip(worded.tolist(), placed, strict=True):
        everyone[position] = place
    return SliceFit(
        everyone,
        summarise_topics(chosen, found, centrality),
        SliceModel(
            TermRows(chosen.words.vocabulary, found.word_counts),
            TermRows.compact(prose.terms.vocabulary, signatures),
            weights[holders(signatures) > 0],
            chosen.phrases,
            found.n_shared,
        ),
    )


def _renumbered(groups: Ints) -> Ints:
    """From 0, in order of appearance: the store's own numbers depend on the order of arrival."""
    _, first, which = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[which]
