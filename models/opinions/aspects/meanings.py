"""What each term means, going by its vector and by the terms that it stands beside."""

import numpy as np
from scipy.special import expit, softmax

from topicloom.models.core.arrays import Floats
from topicloom.models.core.mixture import log_lift
from topicloom.models.core.rows import unit
from topicloom.models.opinions.aspects.classifier import ALMOST
from topicloom.models.opinions.aspects.finding import Found
from topicloom.models.opinions.aspects.grouping import Group
from topicloom.models.opinions.aspects.offers import Links
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.text.en.aspect_words import OF_THE_WHOLE

_CERTAIN = 100.0  # log odds
_ROUNDS = 2


def leanings(found: Found) -> Floats:
    """(terms, aspects + 1): how far each term leans to each aspect, or lastly to none."""
    vocabulary, n = found.grouping.vocabulary, len(found.aspects)
    evidence = _from_vectors(found)
    evidence[vocabulary.barred, -1] += _CERTAIN
    for k, group in enumerate(found.aspects):
        terms = list(group.terms)
        evidence[terms, k] = evidence[terms].max(axis=1) + PARAMS.member
        evidence[terms[: group.n_sure], k] += _CERTAIN
    meanings, clauses = softmax(evidence, axis=1), vocabulary.clauses
    uses = clauses.sum(axis=0)[:, None]
    for _ in range(_ROUNDS):
        # A term's own meaning is taken out, or it would only confirm itself.
        beside = (clauses.T @ (clauses @ meanings[:, :n]) - uses * meanings[:, :n]).clip(0)
        usual = (beside.sum(axis=0) + 1) / (beside.sum() + n)
        lift = np.pad(log_lift(beside, usual, PARAMS.smoothing), ((0, 0), (0, 1)))
        meanings = softmax(evidence + PARAMS.lift * lift, axis=1)
    return np.asarray(meanings, np.float32)


def meanings_of(found: Found, leaning: Floats) -> Floats:
    """(terms, aspects): the chance that a clause with the term is about the aspect.

    It is 1 only for seeds and the terms that name aspects.
    """
    vocabulary = found.grouping.vocabulary
    vectors, literal, clauses = vocabulary.vectors, vocabulary.literal, vocabulary.clauses
    meanings, uses = np.zeros_like(leaning[:, :-1]), clauses.sum(axis=0)
    for k, group in enumerate(found.aspects):
        terms, sure = list(group.terms), list(group.terms[: group.n_sure])
        likeness = vectors @ unit(found.grouping.centre(group))
        share = (uses[terms].sum() + 1) / (clauses.shape[0] + 1)
        if literal is None:
            likeness += PARAMS.alone
        else:
            named = (literal @ literal[sure].T).max(axis=1, initial=0)
            # A common subject has many parts, such as a location's "metro". A quality has none.
            wide = share >= PARAMS.wide_share and not group.n_quality
            likeness += (PARAMS.literal * (named - likeness)).clip(
                -PARAMS.figurative if wide else -1
            )
        likeness[terms] += PARAMS.as_member
        if vocabulary.kinds[terms].sum() >= PARAMS.listed:
            likeness[vocabulary.kinds] += PARAMS.as_kind
        likeness += PARAMS.commonness * np.log(share / PARAMS.usual_share).clip(0)
        leans = np.minimum(leaning[: len(vectors), k] / 0.6, 1)
        leans[terms] = 1
        meanings[: len(vectors), k] = (
            ALMOST * leans * expit(PARAMS.steepness * (likeness - PARAMS.even))
        )
    for k, group in enumerate(found.aspects):
        own = list(group.terms[: group.n_quality])
        meanings[own, k] = meanings[own, k].clip(PARAMS.of_quality)
        meanings[[*group.terms[: group.n_sure], *group.claimed]] = (
            np.arange(len(found.aspects)) == k
        )
    return meanings


def _from_vectors(found: Found) -> Floats:
    """The same shape, in log odds. The groups to spare, and general verdicts, speak for none."""
    grouping, vocabulary = found.grouping, found.grouping.vocabulary
    vectors, total = vocabulary.vectors, sum(map(grouping.size, found.aspects)) + 1

    def likeness(group: Group) -> Floats:
        nearest = (vectors @ vectors[list(group.terms)].T).max(axis=1, initial=0)
        return np.asarray((nearest + vectors @ grouping.centre(group)) / 2 / PARAMS.temperature)

    def size(group: Group) -> float:
        return PARAMS.size * float(np.log(10 * (grouping.size(group) + 1) / total))

    none = PARAMS.like_none / PARAMS.temperature
    rivals = [likeness(group) + size(group) for group in found.spare]
    rivals += [likeness(Group((term,))) for term in vocabulary.find(OF_THE_WHOLE)]
    evidence = np.full((len(vocabulary.terms), len(found.aspects) + 1), none, np.float32)
    evidence[: len(vectors), -1] = np.max([evidence[: len(vectors), -1], *rivals], axis=0)
    for k, group in enumerate(found.aspects):
        evidence[:, k] += size(group) - PARAMS.no_vector
        evidence[: len(vectors), k] = likeness(group) + size(group)
    return evidence


def pinned(meanings: Floats, pins: Links, uses: Floats) -> Floats:
    """Of two terms that a person pinned, the surer or commoner decides for the other.

    `meanings` is (terms, aspects), and `uses` is per term.
    """
    meanings = meanings.copy()
    ranked = sorted({*pins.must, *pins.cannot}, key=lambda t: (meanings[t].max() < 1, -uses[t], t))
    for place, term in enumerate(ranked):
        for other in ranked[place + 1 :]:
            if meanings[other].max() < 1 and other in pins.must.get(term, ()):
                meanings[other] = meanings[term]
            elif meanings[other].max() < 1 and other in pins.cannot.get(term, ()):
                meanings[other, meanings[term].argmax()] = 0
    return meanings
