"""Articles as unit vectors of the terms that set them apart."""

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.rows import heaviest, idf, unit
from topicloom.models.news.prose import Prose

TITLE_WEIGHT = 2
NAME_WEIGHT = 1.5
RARITY_POWER = 0.75  # plain inverse document frequency splits a story by its passing details
TERMS_KEPT = 64  # of each article


def term_counts(prose: Prose) -> csr_array:
    """(articles, terms), with a title's words counted more."""
    terms = prose.terms
    weights = np.where(prose.words["in_title"], np.float32(TITLE_WEIGHT), np.float32(1))
    shape = terms.n_documents, len(terms.vocabulary)
    counts = csr_array((weights, terms.tokens.copy(), terms.token_starts), shape)
    counts.sum_duplicates()
    return counts


def holders(counts: csr_array) -> Ints:
    """How many articles hold each term."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


def term_weights(prose: Prose, counts: csr_array) -> Floats:
    rarity = idf(counts.shape[0], np.maximum(holders(counts), 2)) ** RARITY_POWER
    return np.asarray(rarity * np.where(prose.names(), NAME_WEIGHT, 1), np.float32)


def article_vectors(counts: csr_array, weights: Floats) -> csr_array:
    data = np.log1p(counts.data) * weights[counts.indices]
    return unit(
        heaviest(csr_array((data, counts.indices, counts.indptr), counts.shape), TERMS_KEPT)
    )


def weighed(prose: Prose) -> tuple[csr_array, Floats, csr_array]:
    """The counts, the terms' weights, and the vectors."""
    counts = term_counts(prose)
    weights = term_weights(prose, counts)
    return counts, weights, article_vectors(counts, weights)
