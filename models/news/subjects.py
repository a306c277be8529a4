"""Chains are grouped into subjects by the terms that they use."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.corpus import Corpus
from topicloom.models.core.rows import holders, idf, reweighted, unit
from topicloom.models.news.linkage import average_linkage, cosine_distances
from topicloom.models.news.params import STEM, SUBJECTS


def find_subjects(chains: Sequence[Mapping[str, float]]) -> list[int]:
    """Each chain's subject, from 0, by average linkage of the chains' weighted terms."""
    if not chains:
        return []
    words = [
        [(word[:STEM].lower(), weight) for term, weight in terms.items() for word in term.split()]
        for terms in chains
    ]
    stems = Corpus.from_documents([stem for stem, _ in own] for own in words)
    weights = np.array([weight for own in words for _, weight in own], np.float32)
    rows = csr_array(
        (weights, stems.tokens, stems.token_starts), (len(chains), len(stems.vocabulary))
    )
    rows.sum_duplicates()
    rarity = idf(len(chains), holders(rows)) ** SUBJECTS.rarity_power
    distances = cosine_distances(unit(reweighted(rows.power(SUBJECTS.weight_power), rarity)))
    usual = float(np.median(distances)) if len(distances) else 1
    return list(average_linkage(distances, usual - SUBJECTS.grouping).tolist())
