"""The words that say what an aspect is, and how it is praised and faulted."""

from collections.abc import Sequence

import numpy as np

from topicloom.models.core.arrays import Floats
from topicloom.models.core.rows import summed
from topicloom.models.opinions.aspects.finding import DomainAspects
from topicloom.models.opinions.types import ClauseLabels, Weighted, heaviest, sides
from topicloom.models.text.en.lexicon import lexicon_polarity, sentiment_words
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.terms import NEGATED, opinion_terms

_TELLING = 0.25
_NOT_ITS_OWN = 0.25  # the weight of a term that only hints at an aspect
_NAMING_WORDS = 3  # an aspect's first words name it, so they are not opinions of it


def aspect_words(found: DomainAspects, meanings: Floats) -> list[Weighted]:
    """Per aspect, the terms that mean it: its own, then the commonest. Weights sum to 1 at most."""
    vocabulary, words = found.grouping.vocabulary, []
    telling = np.where(meanings >= _TELLING, meanings, 0).astype(float)
    judgement = sentiment_words(vocabulary.terms)
    for k, group in enumerate(found.aspects):
        own = np.isin(np.arange(len(telling)), group.terms + group.claimed)
        weights = telling[:, k] ** 2 * (vocabulary.reviews + 3 * found.grouping.weight)
        weights *= np.where(own, 1, _NOT_ITS_OWN * ~judgement)
        if group.terms and vocabulary.reviews[group.terms[0]]:
            weights[group.terms[0]] = 1.01 * weights.max()
        words.append(heaviest(vocabulary.terms, weights / max(weights.sum(), 1e-9)))
    return words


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
