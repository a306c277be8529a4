"""The words and phrases that a slice's topics are made of, and each topic told in them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, owners, starts_of
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.rows import cut, holders, ranking, scaled, summed
from topicloom.models.news.phrases import find_phrases
from topicloom.models.news.prose import Prose
from topicloom.models.news.repeats import general_terms
from topicloom.models.news.types import FoundTopics, Rules, TopicSummary
from topicloom.models.news.weighting import weighed
from topicloom.models.topics.quality import numbered_npmi

MOST_TERMS = 20_000  # the commonest
LISTED, LISTED_FOR_ONE = 30, 12  # terms of a topic, and of one that has a single article
JUDGED = 10  # the first of them, for its coherence
COHERENT = 0.1  # an NPMI at which a topic is coherent, however it ranks in its slice


@dataclass(frozen=True)
class SliceVocabulary:
    words: Corpus
    phrases: Rules
    shown: np.ndarray  # each word's spelling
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
    terms, shown = np.array(chosen.words.vocabulary, object), chosen.shown
    sizes = np.bincount(found.main + 1, minlength=found.word_counts.shape[0] + 1)[1:]
    n_listed = np.where(sizes > 1, LISTED, LISTED_FOR_ONE)
    top, shares, starts = ranking(
        scaled(found.word_counts, found.word_counts.sum(axis=1)), n_listed, decimals=6
    )
    words = cut(zip(shown[top].tolist(), shares.tolist(), strict=True), starts)
    judged = top[np.arange(len(top)) - starts[owners(starts)] < JUDGED]
    coherence = numbered_npmi(judged, starts_of(np.diff(starts).clip(max=JUDGED)), chosen.words)
    incoherent = coherence < min(float(np.quantile(coherence, 0.1)), COHERENT)

    used = summed(chosen.uses, found.main, len(sizes), np.maximum(centrality, 0.01))
    top, weights, starts = ranking(scaled(used, used.max(axis=1).toarray()), n_listed, decimals=3)
    columns = terms[top].tolist(), shown[top].tolist(), weights.tolist()
    figures = sizes.tolist(), coherence.tolist(), incoherent.tolist()
    return list(map(TopicSummary, *figures, words, cut(zip(*columns, strict=True), starts)))
