"""Articles as unit vectors of the terms that set them apart."""

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Mask
from topicloom.models.core.rows import heaviest, holders, idf, reweighted, unit
from topicloom.models.news.params import STORIES, Weighting
from topicloom.models.news.prose import Prose


def term_counts(prose: Prose, weighting: Weighting = STORIES.weighting) -> csr_array:
    """(articles, terms): ln(1 + count), and more for a term of the title."""
    in_title = prose.terms.keep_tokens(prose.words["in_title"]).counts().sign()
    return prose.terms.counts().log1p() + np.float32(weighting.title) * in_title


def term_weights(counts: csr_array, is_name: Mask, weighting: Weighting) -> Floats:
    """(terms,). A term of one article is no rarer than a term of two: it cannot join any."""
    rarity = idf(counts.shape[0], np.maximum(holders(counts), 2)) ** weighting.rarity_power
    return np.asarray(rarity * np.where(is_name, weighting.name, 1), np.float32)


def article_vectors(
    counts: csr_array, weights: Floats, weighting: Weighting = STORIES.weighting
) -> csr_array:
    return unit(heaviest(reweighted(counts, weights), weighting.terms))


def weighed(prose: Prose) -> tuple[csr_array, Floats, csr_array]:
    """The counts, the terms' weights, and the vectors."""
    counts = term_counts(prose)
    weights = term_weights(counts, prose.names(), STORIES.weighting)
    return counts, weights, article_vectors(counts, weights)
