"""What ratings teach of degree words: whether a longer wait is better or worse, and so on."""

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, owners
from topicloom.models.opinions.evidence import FIRST_PAIR, N_FEATURES
from topicloom.models.opinions.folds import balanced
from topicloom.models.text.degrees import Degrees
from topicloom.models.text.lexicon_scores import box_signs
from topicloom.models.text.review_text import ReviewText, clause_of
from topicloom.models.text.terms import negated

_DOUBT = 2  # uses of each end that are presumed to have told nothing
_STANDARD_ERRORS = 2.5  # by which the two ends must differ, before a pair counts
_REST = 10  # uses of other words that are counted for each of one that has no opposite
_FIRMNESS = 1.5  # ends that are always on opposite sides overrule the lexicon


def pair_features(degrees: Degrees) -> Ints:
    """Per use, its pair's place in the evidence: an even number, and the next for the upper end."""
    return FIRST_PAIR + 2 * degrees.pairs.astype(np.int64) % (N_FEATURES - FIRST_PAIR)


def both_ends(pairs: Ints) -> Ints:
    return np.column_stack([pairs, pairs + 1]).ravel()


def tally_pairs(
    text: ReviewText, degrees: Degrees, signs: Floats, n_folds: int
) -> tuple[Ints, Floats]:
    """`both_ends` of the pairs, and (folds, 2, those): praise less complaint, and the two added.

    `signs` are per review. A use among pros or cons takes its box's.
    """
    pairs, columns = np.unique(pair_features(degrees), return_inverse=True)
    columns = 2 * columns + (degrees.directions > 0)
    clauses = clause_of(text)[degrees.tokens]
    reviews = owners(text.words.document_starts)[clauses]
    votes = np.zeros(len(signs))
    for fold in range(n_folds):
        votes[fold::n_folds] = balanced(signs[fold::n_folds]) * np.sign(signs[fold::n_folds])
    boxes = box_signs(text)[clauses]
    votes = (
        np.where(boxes, boxes, votes[reviews]) * ~negated(text)[degrees.tokens] * degrees.teaches
    )
    cells, size = columns * n_folds + reviews % n_folds, 2 * len(pairs) * n_folds
    tallies = np.array([np.bincount(cells, each, size) for each in (votes, np.abs(votes))], float)
    # A word with no opposite is compared with all other text, which leans neither way.
    tallies[1] += np.bincount(
        cells - n_folds * ~degrees.paired, _REST * np.abs(votes) * ~degrees.paired, size
    )
    return both_ends(pairs), tallies.reshape(2, -1, n_folds).transpose(2, 0, 1)


def pair_weights(tallies: Floats) -> Floats:
    """Per pair, above 0 if more is better; 0 unless the (2, ends) tallies leave little doubt.

    The ends are compared, as one alone tells of the noun: happy guests speak of "a long flight".
    """
    excess, uses = tallies.reshape(2, -1, 2)
    lower, upper = (excess / (uses + _DOUBT)).T
    error = np.sqrt((1 / (uses + _DOUBT / 2)).sum(axis=1))
    return np.asarray(
        _FIRMNESS * (upper - lower) * (np.abs(upper - lower) >= _STANDARD_ERRORS * error)
    )
