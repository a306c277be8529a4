"""The words and phrases that a slice's topics are made of, and each topic told in them."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.rows import holders, ranked, scaled, summed
from topicloom.models.news.phrases import Rules, find_phrases
from topicloom.models.news.prose import Prose
from topicloom.models.news.repeats import general_terms
from topicloom.models.news.slice_topics import FoundTopics
from topicloom.models.news.types import Name, TopicSummary
from topicloom.models.news.weighting import article_vectors, term_counts, weighed
from topicloom.models.topics.quality import npmi

MOST_TERMS = 20_000  # the commonest
HEADLINES = 0.5  # their extra weight in labels
N_WORDS, N_KEYWORDS, N_NAMES = 30, 20, 20
COHERENT = 0.1  # an NPMI at which a topic is coherent, however it ranks in its slice


@dataclass(frozen=True)
class SliceVocabulary:
    words: Corpus
    phrases: Rules
    shown: list[str]
    is_name: Mask
    uses: csr_array  # (articles, terms): how much each term says of each article


def choose_vocabulary(prose: Prose) -> SliceVocabulary:
    """Phrases are joined; general words, and those of a single article, are left out."""
    phrased, rules = find_phrases(prose)
    counts, weights, uses = weighed(phrased)
    spread = holders(counts) * ~general_terms(counts, uses)
    telling = spread > max(1, np.sort(spread)[-MOST_TERMS - 1 : -MOST_TERMS].sum())
    titles = term_counts(phrased.without(~phrased.words["in_title"]))
    return SliceVocabulary(
        phrased.terms.keep_words(telling),
        rules,
        list(compress(phrased.shown(), telling)),
        phrased.names()[telling],
        (uses + HEADLINES * article_vectors(titles, weights))[:, telling],
    )


def summarise_topics(
    chosen: SliceVocabulary, found: FoundTopics, centrality: Floats, positions: Ints
) -> list[TopicSummary]:
    """`positions` says how the caller numbers the articles."""
    terms, shown = chosen.words.vocabulary, chosen.shown
    shares = scaled(found.word_counts, found.word_counts.sum(axis=1))
    tops = ranked(shares, N_WORDS)
    coherence = npmi([[terms[i] for i, _ in top[:10]] for top in tops], chosen.words)
    weakest = min(float(np.quantile(coherence, 0.1)), COHERENT)
    uses = scaled(chosen.uses, 1 / np.maximum(centrality, 0.01))
    used = summed(uses, found.main, len(tops))
    keywords = ranked(scaled(used, used.max(axis=1).toarray()), N_KEYWORDS)
    named = shares.multiply(used.sign()).multiply(chosen.is_name).tocsr()
    named.eliminate_zeros()
    sizes = np.bincount(found.main + 1, minlength=len(tops) + 1)[1:].tolist()
    examples = _best_examples(uses, found.main, chosen.is_name)

    def name(topic: int, term: int, share: float) -> Name:
        return Name(
            terms[term], shown[term], round(share, 6), int(positions[examples[topic, term]])
        )

    return [
        TopicSummary(
            sizes[topic],
            float(coherence[topic]),
            bool(coherence[topic] < weakest),
            [(shown[i], round(share, 6)) for i, share in tops[topic]],
            [(terms[i], shown[i], round(score, 3)) for i, score in keywords[topic]],
            [name(topic, i, share) for i, share in names],
        )
        for topic, names in enumerate(ranked(named, N_NAMES))
    ]


def _best_examples(uses: csr_array, main: Ints, is_name: Mask) -> dict[tuple[int, int], int]:
    """For each topic and name, the topic's article that makes most of the name."""
    entries = uses.tocoo()
    named = np.flatnonzero(is_name[entries.col])
    rising = named[np.argsort(entries.data[named], kind="stable")]
    articles, terms = entries.row[rising], entries.col[rising]
    keys = zip(main[articles].tolist(), terms.tolist(), strict=True)
    return dict(zip(keys, articles.tolist(), strict=True))
