"""Which aspects a clause mentions: naive Bayes, taught by the terms' meanings.

It needs no encoder once it is taught. The last of its classes is "other".
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.core.mixture import LeaveOneOut, log_lift, softmax
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.opinions.types import MENTION, NO_ASPECT
from topicloom.models.text.review_text import ReviewText

ALMOST = 0.99  # a meaning of 1 is kept for seeds and, while it is taught, for names
_TINY = 1e-3  # keeps an empty class from a share of 0
_UNLIKELY = 0.02  # naive Bayes is too sure, so no chance is taken for less
_PASSING = 0.4  # the emphasis below which a term hints at nothing
_RARE = 30  # clauses; leaving one out changes nothing for a commoner term
_MOST_MENTIONS = 3  # of one clause


@dataclass(frozen=True)
class Classifier:
    """Its features are the terms, and then the stop words."""

    coefficients: Floats  # (features, aspects + 1): log likelihood ratios
    meanings: Floats  # (terms, aspects): the chance that a use with no emphasis mentions each
    hints: Mask  # the same shape: it leans to a common aspect, and several such imply that
    sizes: Floats  # per class, its share of the clauses

    def chances(self, clauses: csr_array, text: ReviewText) -> tuple[Floats, Mask]:
        """Both are (clauses, aspects): each aspect's chance, and whether it is mentioned.

        A mention rests on a term that a reader can point to. `clauses` has features' emphasis.
        """
        held = csr_array(clauses.sign())
        chances = _posterior(held @ self.coefficients, self.sizes, _stickiness(text))[:, :-1]
        chances *= np.diff(held.indptr)[:, None] > 0
        terms = clauses[:, : len(self.meanings)]
        odds = terms @ (self.meanings / (1 - self.meanings + 1e-6))
        odds *= (chances + _UNLIKELY) ** PARAMS.whole_clause
        n_terms = np.diff(terms.indptr)[:, None]
        hints = csr_array(terms > _PASSING, dtype=np.float32) @ self.hints.astype(np.float32)
        implied = (chances >= PARAMS.implied) & (
            hints >= np.maximum(PARAMS.hinting * n_terms, n_terms.clip(1, 2))
        )
        return chances, (odds >= 1) | implied


def likeliest(chances: Floats, mentioned: Mask) -> tuple[Ints, Floats, Ints]:
    """Each clause's likeliest aspect and the confidence in it, and the further mentions."""
    if not chances.shape[1]:
        return np.full(len(chances), NO_ASPECT), np.zeros(len(chances)), np.zeros((0, 2), int)
    ranked = np.argsort(-(chances + 2 * mentioned), axis=1, kind="stable")[:, :_MOST_MENTIONS]
    counted, chance = (
        np.take_along_axis(mentioned, ranked, axis=1),
        chances[np.arange(len(ranked)), ranked[:, 0]],
    )
    confidence = np.where(
        counted[:, 0], MENTION + (1 - MENTION) * chance, ALMOST * MENTION * chance
    )
    clause, place = np.nonzero(counted[:, 1:])
    further = np.column_stack([clause, ranked[clause, place + 1]])
    return np.where(confidence > 0, ranked[:, 0], NO_ASPECT), confidence.astype(float), further


def teach(
    clauses: csr_array, text: ReviewText, leaning: Floats, meanings: Floats, have_parts: Mask
) -> Classifier:
    """Each clause votes as its terms lean, which is (terms, classes). One step of EM follows.

    More steps would let the largest aspects drift into whatever is said beside them. Only an
    aspect that is common, and among those that `have_parts`, can be implied.
    """
    n_terms, uses = len(leaning), clauses.sum(axis=0)
    weights = np.where(np.arange(len(uses)) < n_terms, PARAMS.term, PARAMS.stop_word)
    meant = np.pad(meanings, ((0, 0), (0, 1)))
    leaning = meant + leaning * (1 - meant.max(axis=1, keepdims=True))
    vouched = leaning * (PARAMS.prior_clauses + PARAMS.prior_share * uses[:n_terms, None])

    def count(votes: Floats) -> tuple[Floats, Floats, Floats]:
        """Features by class; and the classes' shares of the terms, and of the clauses."""
        votes /= votes.sum(axis=1, keepdims=True)
        counts = clauses.T @ votes
        counts[:n_terms] += vouched
        usual = (counts[:n_terms].sum(axis=0) + _TINY) / (counts[:n_terms].sum() + 1)
        return counts, usual, (votes.sum(axis=0) + _TINY) / (len(votes) + 1)

    terms = clauses[:, :n_terms]
    named = terms @ (meant == 1).astype(np.float32)
    votes = terms @ (leaning * (leaning > 0.5))
    votes[:, -1] = PARAMS.other * ~named.any(axis=1)
    counts, usual, sizes = count(votes)
    words = LeaveOneOut(
        csr_array(clauses * weights, dtype=np.float32), uses <= _RARE, PARAMS.smoothing
    )
    votes = _posterior(words.evidence(counts, votes, usual), sizes, _stickiness(text))
    votes[:, -1] *= ~named.any(axis=1)
    counts, usual, sizes = count(votes + PARAMS.named * named)
    common = (terms @ meanings >= 0.5).mean(axis=0) >= PARAMS.wide_share if len(votes) else False
    hints = (leaning[:, :-1] >= PARAMS.hint) & common & have_parts
    return Classifier(
        log_lift(counts, usual, PARAMS.smoothing) * weights[:, None], meanings, hints, sizes
    )


def _stickiness(text: ReviewText) -> Floats:
    """Per boundary between clauses, the chance of staying with the neighbour's aspect."""
    sticky = np.full(len(text.clauses) + 1, PARAMS.same_sentence, np.float32)
    sticky[text.sentence_starts()] = PARAMS.same_review
    sticky[text.words.document_starts] = 0
    return sticky[1:-1, None]


def _posterior(evidence: Floats, sizes: Floats, sticky: Floats) -> Floats:
    """(clauses, classes), given each clause's own evidence and that of its neighbours."""
    alone = softmax(evidence + np.log(sizes))
    lift, posterior = alone / sizes, alone.copy()
    posterior[1:] *= 1 - sticky + sticky * lift[:-1]
    posterior[:-1] *= 1 - sticky + sticky * lift[1:]
    return np.asarray(posterior / posterior.sum(axis=1, keepdims=True))
