"""What each term means, going by its vector and by the terms that it stands beside."""

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats
from topicloom.models.core.logistic import expit
from topicloom.models.core.mixture import log_lift, softmax
from topicloom.models.core.rows import unit
from topicloom.models.opinions.aspects.classifier import ALMOST
from topicloom.models.opinions.aspects.finding import DomainAspects
from topicloom.models.opinions.aspects.grouping import TermGroup
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.text.en.aspect_words import OF_THE_WHOLE
from topicloom.models.text.en.tags import word_tags

_CERTAIN = 100.0  # log odds
_ROUNDS = 2


def leanings(found: DomainAspects) -> Floats:
    """(terms, aspects + 1): how far each term leans to each aspect, or lastly to none."""
    vocabulary, n = found.grouping.vocabulary, len(found.aspects)
    evidence = _from_vectors(found)
    evidence[vocabulary.barred, -1] += _CERTAIN
    for k, group in enumerate(found.aspects):
        terms = list(group.terms)
        evidence[terms, k] = evidence[terms].max(axis=1) + PARAMS.member
        evidence[terms[: group.n_sure], k] += _CERTAIN
    meanings, clauses = softmax(evidence), vocabulary.clauses
    uses = clauses.sum(axis=0)[:, None]
    for _ in range(_ROUNDS):
        # A term's own meaning is taken out, or it would only confirm itself.
        beside = (clauses.T @ (clauses @ meanings[:, :n]) - uses * meanings[:, :n]).clip(0)
        usual = (beside.sum(axis=0) + 1) / (beside.sum() + n)
        lift = np.pad(log_lift(beside, usual, PARAMS.smoothing), ((0, 0), (0, 1)))
        meanings = softmax(evidence + PARAMS.lift * lift)
    return np.asarray(meanings, np.float32)


def meanings_of(found: DomainAspects, leaning: Floats) -> Floats:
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
        if literal is not None:
            named = (literal @ literal[sure].T).max(axis=1, initial=0)
            wide = share >= PARAMS.wide_share and group.has_parts
            likeness += (PARAMS.literal * (named - likeness)).clip(
                -PARAMS.figurative if wide else -1
            )
        likeness[terms] += PARAMS.as_member
        likeness += found.grouping.ties[sure].sum(axis=0) / max(len(sure), 1)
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


def in_a_plain_place(found: DomainAspects, meanings: Floats) -> Floats:
    """The chance that a use with no emphasis speaks of the aspect, and is not in passing.

    That is more for a term that people often judge, and less for a proper name. Seeds keep 1.
    """
    vocabulary = found.grouping.vocabulary
    judged = np.minimum(vocabulary.weight / (vocabulary.reviews + 1), 0.5)
    direct = PARAMS.plain + PARAMS.often_judged * judged + PARAMS.proper_name * vocabulary.capitals
    general = [term for group in found.aspects for term in group.terms[: group.n_quality]]
    for term, tag in zip(general, word_tags(vocabulary.written[t] for t in general), strict=True):
        pointed = tag.startswith("JJ") or "_" in vocabulary.terms[term]  # "cheap", not "pay"
        direct[term] += PARAMS.quality * (1 if pointed else PARAMS.loose)
    odds = np.exp(direct)[:, None] * meanings * np.minimum(meanings / PARAMS.doubtful, 1) ** 2
    seeds = (meanings == 1) & np.array([group.seeded for group in found.aspects], bool)
    return np.where(seeds, 1, odds / (1 + odds)).astype(np.float32)


def _from_vectors(found: DomainAspects) -> Floats:
    """The same shape, in log odds. The groups to spare, and general verdicts, speak for none."""
    grouping, vocabulary = found.grouping, found.grouping.vocabulary
    vectors, total = vocabulary.vectors, sum(map(grouping.size, found.aspects)) + 1

    def likeness(group: TermGroup) -> Floats:
        nearest = (vectors @ vectors[list(group.terms)].T).max(axis=1, initial=0)
        return np.asarray((nearest + vectors @ grouping.centre(group)) / 2 / PARAMS.temperature)

    def size(group: TermGroup) -> float:
        return PARAMS.size * float(np.log(10 * (grouping.size(group) + 1) / total))

    none = PARAMS.like_none / PARAMS.temperature
    rivals = [likeness(group) + size(group) for group in found.spare]
    rivals += [likeness(TermGroup((term,))) for term in vocabulary.find(OF_THE_WHOLE)]
    evidence = np.full((len(vocabulary.terms), len(found.aspects) + 1), none, np.float32)
    evidence[: len(vectors), -1] = np.max([evidence[: len(vectors), -1], *rivals], axis=0)
    for k, group in enumerate(found.aspects):
        evidence[:, k] += size(group) - PARAMS.member
        evidence[: len(vectors), k] = likeness(group) + size(group)
    return evidence


def pinned(meanings: Floats, pins: csr_array, uses: Floats) -> Floats:
    """Of two terms that a person pinned, the surer or commoner decides for the other.

    `meanings` is (terms, aspects), and `uses` is per term.
    """
    meanings = meanings.copy()
    ranked = sorted(set(pins.indices.tolist()), key=lambda t: (-meanings[t].max(), -uses[t], t))
    among = pins[ranked][:, ranked].toarray()
    for first, second in zip(*np.triu(among).nonzero(), strict=True):
        term, other = ranked[first], ranked[second]
        if meanings[other].max() < 1 and among[first, second] > 0:
            meanings[other] = meanings[term]
        elif meanings[other].max() < 1:
            meanings[other, meanings[term].argmax()] = 0
    return meanings
