"""The words that say what an aspect is, and how it is praised and faulted."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.rows import summed
from topicloom.models.opinions.guidance import Guidance
from topicloom.models.opinions.mixture import Assignment
from topicloom.models.opinions.types import ClauseLabels, Weighted, heaviest, sides
from topicloom.models.text.en.lexicon import lexicon_polarity, sentiment_words
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.terms import NEGATED, opinion_terms

_NAMING_WORDS = 3  # an aspect's first words name it, so they are not opinions of it


def aspect_words(
    clauses: csr_array, assigned: Assignment, terms: Corpus, guide: Guidance
) -> list[Weighted]:
    """Words that are common in the aspect and rare outside it. Weights sum to at most 1."""
    size, n_aspects = len(terms.vocabulary), guide.seeds.shape[1]
    placed = np.where(assigned.confidence > 0, assigned.aspects, -1)
    counts = summed(clauses, placed, n_aspects, assigned.confidence).toarray()
    own = counts / (counts.sum(axis=0) + 3)
    seeds = guide.seeds[:size].T
    excess = own - counts.sum(axis=1, keepdims=True) / max(counts.sum(), 1)
    sure = seeds == 1  # such a word is shown here, and only here, wherever its clauses went
    weights = np.maximum(counts * np.maximum(excess, 0), sure * counts.sum(axis=0) / 4)
    elsewhere = sentiment_words(terms.vocabulary) | guide.barred[:size].T | sure.any(axis=0)
    weights *= (1 + seeds) * (sure | ~elsewhere)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    return [heaviest(terms.vocabulary, row) for row in weights]


def opinion_words(
    text: ReviewText, labels: ClauseLabels, about: Sequence[Weighted]
) -> list[tuple[Weighted, Weighted]]:
    """Per aspect, its words of praise and of complaint: "long" may be either."""
    terms = opinion_terms(text)
    clauses = terms.by_sentence().counts()
    mentioned, leans = np.where(labels.mentions(), labels.aspects, -1), sides(labels.polarity)
    praise, complaint = (
        summed(clauses, mentioned, len(about), leans == side).toarray() for side in (1, -1)
    )
    index = {term: i for i, term in enumerate(terms.vocabulary)}
    everywhere = praise.sum(axis=0) + complaint.sum(axis=0)
    bare = [term.removeprefix(NEGATED) for term in terms.vocabulary]
    known = np.sign(lexicon_polarity(terms.vocabulary))
    judges = sentiment_words(bare)

    def leaning(these: Floats, others: Floats, named: Weighted, side: int) -> Weighted:
        share = (these + 0.5) / (these + others + 1)
        usual = max((these.sum() + 1) / (these.sum() + others.sum() + 2), 0.5)
        lean = np.maximum(share - usual, 0) / (1 - usual)
        weights = np.sqrt(these) * lean**2 * (these / (everywhere + 3)) ** 0.3 * (1 + judges)
        weights[judges & (known == -side)] = 0  # "good", from "does not take good photos"
        weights[[index[word] for word, _ in named[:_NAMING_WORDS] if word in index]] = 0
        return heaviest(terms.vocabulary, weights / max(weights.sum(), 1e-9))

    return [
        (leaning(good, bad, named, 1), leaning(bad, good, named, -1))
        for good, bad, named in zip(praise, complaint, about, strict=True)
    ]
