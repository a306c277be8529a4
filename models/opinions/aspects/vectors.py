"""A vector for each term, of what it means in this domain. All rows are of unit length or empty."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Mask
from topicloom.models.core.rows import unit
from topicloom.models.core.synonyms import context_vectors
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.text.en.aspect_words import VERDICTS
from topicloom.models.text.encoder import Encode
from topicloom.models.text.review_text import ReviewText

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
    written: Sequence[str],
    nouns: Mask,
    contexts: Floats,
    quoted: Floats,
) -> tuple[Floats, Floats, Mask]:
    """The vectors; those of the bare terms; and which are general verdicts, unlike "delicious"."""
    said = [*(word.removesuffix(" quality") for word in written), *VERDICTS]
    own, verdicts = np.split(encode(said), [len(written)])
    # The nouns' mean would take the food out of a restaurant's words, as most are dishes.
    common = (own[~nouns].sum(axis=0) + _FEW * own.mean(axis=0)) / (int(np.sum(~nouns)) + _FEW)
    own = unit(own - common)
    trust = np.linalg.norm(contexts, axis=1, keepdims=True)
    vectors = own + PARAMS.context * trust * _centred(unit(contexts @ own)) + PARAMS.quoted * quoted
    verdict = np.linalg.svd(verdicts - common, full_matrices=False)[2][:_VERDICT_DIMENSIONS]
    general = np.linalg.norm(own @ verdict.T, axis=1) > PARAMS.general
    return unit(vectors - vectors @ verdict.T @ verdict), own, general


def quoted_uses(encode: Encode, text: ReviewText, clauses: csr_array, weight: Floats) -> Floats:
    """(terms, dimensions): for the weightiest terms the mean of a few short clauses, or else 0."""
    holders, spans = clauses.tocsc(), text.clauses
    unfitness = np.abs(spans["end"] - spans["start"] - PARAMS.quotation_length)
    terms, rows = list[int](), list[int]()
    for term in np.argsort(-weight, kind="stable")[: PARAMS.most_quoted].tolist():
        some = holders.indices[holders.indptr[term] : holders.indptr[term + 1]]
        rows += some[np.argsort(unfitness[some], kind="stable")[: PARAMS.quotations]].tolist()
        terms += [term] * (len(rows) - len(terms))
    texts = text.clause_texts()
    encoded = _centred(encode([texts[row][: 2 * PARAMS.quotation_length] for row in rows]))
    sums = np.zeros((len(weight), encoded.shape[1]), np.float32)
    np.add.at(sums, terms, encoded)
    return unit(sums)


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
