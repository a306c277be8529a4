"""The words and phrases that a slice's topics are made of, and each topic told in them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.rows import holders, ranked, scaled, summed
from topicloom.models.news.phrases import find_phrases
from topicloom.models.news.prose import Prose
from topicloom.models.news.repeats import general_terms
from topicloom.models.news.slice_topics import FoundTopics
from topicloom.models.news.types import Rules, TopicSummary
from topicloom.models.news.weighting import weighed
from topicloom.models.topics.quality import npmi

MOST_TERMS = 20_000  # the commonest
LISTED, LISTED_FOR_ONE = 30, 12  # terms of a topic, and of one that has a single article
COHERENT = 0.1  # an NPMI at which a topic is coherent, however it ranks in its slice


@dataclass(frozen=True)
class SliceVocabulary:
    words: Corpus
    phrases: Rules
    shown: list[str]
    uses: csr_array  # (articles, terms): how much each term says of each article


def choose_vocabulary(prose: Prose) -> SliceVocabulary:
    """Phrases are joined; general words, and those of a single article, are left out."""
    phrased, rules = find_phrases(prose)
    counts, _, uses = weighed(phrased)
    spread = holders(counts) * ~general_terms(counts, uses)
    telling = spread > max(1, np.sort(spread)[-MOST_TERMS - 1 : -MOST_TERMS].sum())
    return SliceVocabulary(
        phrased.terms.keep_words(telling),
        rules,
        phrased.shown(telling),
        uses[:, telling],
    )


def summarise_topics(
    chosen: SliceVocabulary, found: FoundTopics, centrality: Floats
) -> list[TopicSummary]:
    terms, shown = chosen.words.vocabulary, chosen.shown
    sizes = np.bincount(found.main + 1, minlength=found.word_counts.shape[0] + 1)[1:]
    n_listed = np.where(sizes > 1, LISTED, LISTED_FOR_ONE)
    shares = scaled(found.word_counts, found.word_counts.sum(axis=1))
    tops = ranked(shares, n_listed, decimals=6)
    coherence = npmi([[terms[i] for i, _ in top[:10]] for top in tops], chosen.words)
    weakest = min(float(np.quantile(coherence, 0.1)), COHERENT)
    used = summed(chosen.uses, found.main, len(tops), np.maximum(centrality, 0.01))
    keywords = ranked(scaled(used, used.max(axis=1).toarray()), n_listed, decimals=3)
    return [
        TopicSummary(
            size,
            score,
            score < weakest,
            [(shown[i], share) for i, share in top],
            [(terms[i], shown[i], weight) for i, weight in telling],
        )
        for size, score, top, telling in zip(
            sizes.tolist(), coherence.tolist(), tops, keywords, strict=True
        )
    ]
