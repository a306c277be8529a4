"""A vector for each term, of what it means in this domain. All rows are of unit length or empty."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Mask
from topicloom.models.core.rows import unit
from topicloom.models.core.synonyms import context_vectors
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.text.en.aspect_words import FEATURES, THINGS, VERDICTS
from topicloom.models.text.encoder import DIMENSIONS, Encode

_VERDICT_DIMENSIONS = 3
_FEW = 20  # terms, whose mean says little of a domain


def contexts_of(clauses: csr_array, written: Sequence[str]) -> Floats:
    """(terms, terms): what shares each one's clauses beyond chance. A rare term's row is short."""
    together = (clauses.T @ clauses).toarray()
    uses = together.diagonal().copy()
    np.fill_diagonal(together, 0)
    together[:, np.isin(written, [*VERDICTS, "quality"])] = 0  # they are said of every aspect
    trust = uses / (uses + np.float32(PARAMS.smoothing))
    return np.asarray(context_vectors(together, uses, PARAMS.by_chance) * trust[:, None])


def from_contexts(contexts: Floats) -> Floats:
    """Without the encoder. A term is part of its own context, so that two which meet are alike."""
    return unit(np.eye(len(contexts), dtype=np.float32) + PARAMS.context_alone * contexts)


def from_encoder(
    encode: Encode,
    own: Floats,
    nouns: Mask,
    contexts: Floats,
    senses: Floats,
) -> tuple[Floats, Floats, Mask]:
    """The vectors; those of the bare terms; and which are general verdicts, unlike "delicious"."""
    verdicts = encode(VERDICTS)
    # The nouns' mean would take the food out of a restaurant's words, as most are dishes.
    common = (own[~nouns].sum(axis=0) + _FEW * own.mean(axis=0)) / (int(np.sum(~nouns)) + _FEW)
    own = unit(own - common)
    trust = np.linalg.norm(contexts, axis=1, keepdims=True)
    vectors = own + PARAMS.context * trust * _centred(unit(contexts @ own))
    vectors += PARAMS.sense * senses
    verdict = np.linalg.svd(verdicts - common, full_matrices=False)[2][:_VERDICT_DIMENSIONS]
    general = np.linalg.norm(own @ verdict.T, axis=1) > PARAMS.general
    return unit(vectors - vectors @ verdict.T @ verdict), own, general


def senses_of(encode: Encode, topic: str, written: Sequence[str], weight: Floats) -> Floats:
    """The weightiest terms are read beside the `topic`, so that a book's "plot" is no graph."""
    chosen = np.argsort(-weight, kind="stable")[: min(PARAMS.most_senses, np.count_nonzero(weight))]
    senses = np.zeros((len(written), DIMENSIONS), np.float32)
    senses[chosen] = encode([f"{topic} {written[term]}" for term in chosen])
    return _centred(senses) * np.float32(len(chosen) / (len(chosen) + _FEW))


def thingness(encode: Encode, words: Floats) -> Floats:
    """Per vector, about 1 for a thing such as "hose" and 0 for a feature, by ridge regression."""
    examples = encode([*FEATURES, *THINGS])
    things, mean = np.arange(len(examples)) >= len(FEATURES), examples.mean(axis=0)
    examples -= mean
    dual = np.linalg.solve(examples @ examples.T + np.eye(len(examples)), things - things.mean())
    return np.asarray((words - mean) @ (dual @ examples).astype(np.float32) + things.mean())


def among_neighbours(vectors: Floats, nouns: Mask) -> Floats:
    """Each is drawn towards the nouns nearest to it, which say what kind of thing it is."""
    n = min(PARAMS.neighbours, int(nouns.sum()) // 10)
    if n < 2:
        return vectors
    likeness = vectors @ vectors[nouns].T
    likeness[nouns, np.arange(nouns.sum())] = 0
    near = (likeness >= np.partition(likeness, -n, axis=1)[:, -n, None]) & (likeness > 0)
    return np.asarray(unit(vectors + PARAMS.neighbourhood * unit(csr_array(near) @ vectors[nouns])))


def _centred(vectors: Floats) -> Floats:
    """Less what all have in common, which is the domain."""
    filled = vectors.any(axis=1, keepdims=True)
    return np.asarray(unit(vectors - filled * vectors.sum(axis=0) / max(int(filled.sum()), 1)))
