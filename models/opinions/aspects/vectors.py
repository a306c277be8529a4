"""A vector for each term, of what it means in this domain. All rows are of unit length or empty."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Mask, owners
from topicloom.models.core.rows import lengths, scaled, unit
from topicloom.models.core.synonyms import excess_of
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.text.en.aspect_words import FEATURES, THINGS, VERDICTS
from topicloom.models.text.en.lexicon import sentiment_words
from topicloom.models.text.encoder import Encode

_VERDICT_DIMENSIONS = 3
_FEW = 20  # terms, whose mean says little of a domain


class Embedded(NamedTuple):
    vectors: Floats
    literal: Floats | None  # from the encoder alone
    verdicts: Mask  # the term is a general one, unlike "delicious"
    thingness: Floats  # about 1 for a thing such as "hose", and 0 for a feature or if unknown


def embed(
    encode: Encode | None,
    topic: str,
    written: Sequence[str],
    clauses: csr_array,
    nouns: Mask,
    weight: Floats,
) -> Embedded:
    """`clauses` is the terms' presence, and `topic` says in a word or two what is reviewed."""
    contexts = _contexts(clauses, written)
    if not encode or not clauses.nnz:
        # A term is part of its own context, so that two which meet are alike.
        alone = np.eye(len(written), dtype=np.float32) + PARAMS.context_alone * contexts.toarray()
        return Embedded(unit(alone), None, sentiment_words(written), np.zeros(len(written)))
    bare = encode([word.removesuffix(" quality") for word in written])
    # The nouns' mean would take the food out of a restaurant's words, as most are dishes.
    common = (bare[~nouns].sum(axis=0) + _FEW * bare.mean(axis=0)) / (int(np.sum(~nouns)) + _FEW)
    own, trust = unit(bare - common), lengths(contexts).astype(np.float32)[:, None]
    vectors = own + PARAMS.context * trust * _centred(unit(contexts @ own))
    vectors += PARAMS.sense * _senses(encode, topic, written, weight, own.shape[1])
    verdict = np.linalg.svd(encode(VERDICTS) - common, full_matrices=False)[2][:_VERDICT_DIMENSIONS]
    general = np.linalg.norm(own @ verdict.T, axis=1) > PARAMS.general
    vectors -= vectors @ verdict.T @ verdict
    return Embedded(unit(vectors), own, general, _thingness(encode, bare))


def _contexts(clauses: csr_array, written: Sequence[str]) -> csr_array:
    """(terms, terms): what shares each one's clauses beyond chance. A rare term's row is short."""
    together = csr_array(clauses.T.tocsr() @ clauses)
    uses, rows, columns = together.diagonal(), owners(together.indptr), together.indices
    general = np.isin(written, [*VERDICTS, "quality"])  # they are said of every aspect
    together.data *= (rows != columns) & ~general.take(columns)
    expected = together.sum(axis=1).take(rows) * (uses / max(uses.sum(), 1)).take(columns)
    together.data = excess_of(together.data, expected, PARAMS.by_chance)
    together.eliminate_zeros()
    trust = uses / (uses + np.float32(PARAMS.smoothing))
    return scaled(together, lengths(together) / trust.clip(1e-9))


def _senses(
    encode: Encode, topic: str, written: Sequence[str], weight: Floats, width: int
) -> Floats:
    """The weightiest terms are read beside the `topic`, so that a book's "plot" is no graph."""
    chosen = np.argsort(-weight, kind="stable")[: min(PARAMS.most_senses, np.count_nonzero(weight))]
    senses = np.zeros((len(written), width), np.float32)
    if len(chosen):
        senses[chosen] = encode([f"{topic} {written[term]}" for term in chosen])
    return _centred(senses) * np.float32(len(chosen) / (len(chosen) + _FEW))


def _thingness(encode: Encode, words: Floats) -> Floats:
    """By ridge regression on the vectors of examples."""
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
