"""What other domains know, as a prior: it counts where text is thin, and yields where it is ample.

What a person taught another domain is not weakened so.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats
from topicloom.models.core.links import KINDS, Check, Kind
from topicloom.models.opinions.aspects.grouping import TermGroup
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.opinions.aspects.vocabulary import Vocabulary
from topicloom.models.opinions.types import KnownAspect, OpinionInputs, aspect_links

Count = TypeVar("Count", float, Floats)

SIGNS: dict[Kind, int] = {"must": 1, "cannot": -1}
_TAUGHT = 3  # domains that one person's decision counts as
_TAUGHT_WORDS = 5  # the best supported, which a taught aspect starts from


def check_links(inputs: OpinionInputs, vocabulary: Vocabulary) -> list[Check]:
    """A verdict on each link whose words the domain uses, and that most domains agree on."""
    index, support = vocabulary.index, Counter[tuple[Kind, str, str]]()
    for aspects in inputs.known:
        for kind, a, b, taught in aspect_links(aspects, index):
            support[kind, a, b] += _TAUGHT if taught else 1
    agreed = [
        (kind, a, b)
        for (kind, a, b), n in sorted(support.items())
        if 2 * n > sum(support[k, a, b] for k in KINDS) and (kind, a, b) not in inputs.vetoed
    ]
    ones, others = (vocabulary.vectors[[index[link[k]] for link in agreed]] for k in (1, 2))
    encoded, checks = vocabulary.literal is not None, []
    limits = {"must": PARAMS.attached if encoded else PARAMS.borne_out, "cannot": PARAMS.refuted}
    for link, likeness in zip(agreed, np.einsum("ij,ij->i", ones, others).tolist(), strict=True):
        kind, a, b = link
        must, alike = kind == "must", likeness >= limits[kind]
        score = max(likeness, 0) if must else min(1 - likeness, 1)
        verdict = alike == must, "used alike" if alike else "used differently"
        if not encoded and vocabulary.reviews[[index[a], index[b]]].min() < PARAMS.enough:
            verdict = True, "too rare to refute"
        checks.append(Check(*link, support[link], score, *verdict))
    return checks


def link_ties(vocabulary: Vocabulary, checks: Sequence[Check]) -> csr_array:
    """What the accepted links add to the likeness of their terms, or take from it."""
    most = PARAMS.link * _thinness(vocabulary)
    return vocabulary.ties(
        (check.word_a, check.word_b, SIGNS[check.kind] * most * _trust(check.support))
        for check in checks
        if check.accepted
    )


def carried_weight(inputs: OpinionInputs, vocabulary: Vocabulary) -> Floats:
    """Per term with a vector, the weight that it is lent for leading other domains' aspects."""
    domains = np.zeros(len(vocabulary.vectors))
    for aspects in inputs.known:
        leading = (word for a in aspects if not a.hidden for word in a.words[: PARAMS.carried])
        domains[vocabulary.find(leading)] += 1
    uses = (vocabulary.reviews * ~vocabulary.barred)[: len(domains)]
    lent = PARAMS.lent * _thinness(vocabulary) * _trust(domains)
    return np.asarray(np.minimum(lent, (uses - 1).clip(0)))


def taught_elsewhere(inputs: OpinionInputs, vocabulary: Vocabulary) -> list[TermGroup]:
    """The aspects that people named or hid, if this domain judges their words or uses two alike."""
    by_name = defaultdict[str, list[KnownAspect]](list)
    for aspects in inputs.known:
        for aspect in aspects:
            by_name[aspect.name.casefold()] += [aspect] * (_TAUGHT if aspect.taught else 1)
    groups = []
    for _, same in sorted(by_name.items(), key=lambda pair: (-len(pair[1]), pair[0])):
        hidden = 2 * sum(aspect.hidden for aspect in same) > len(same)
        if not any(aspect.taught and aspect.hidden == hidden for aspect in same):
            continue
        first, *rest = _pooled_words(same)
        rest = [w for w in rest if ("must", min(first, w), max(first, w)) not in inputs.vetoed]
        terms = vocabulary.like_the_first([first, *rest], PARAMS.borne_out)
        if len(terms) > 1 or vocabulary.weight[list(terms)].any():
            groups.append(TermGroup(terms, same[0].name, vouched=True, hidden=hidden))
    return groups


def _pooled_words(aspects: Sequence[KnownAspect]) -> list[str]:
    ranks = defaultdict[str, float](float)
    for aspect in aspects:
        for rank, word in enumerate(aspect.words, 1):
            ranks[word] += 1 / rank
    return sorted(ranks, key=lambda word: -ranks[word])[:_TAUGHT_WORDS] or [""]


def _thinness(vocabulary: Vocabulary) -> float:
    """From 1 for a domain with no text, down to 0."""
    return float(1 / (1 + (vocabulary.clauses.shape[0] / PARAMS.thin_clauses) ** 2))


def _trust(domains: Count) -> Count:
    """One domain may be mistaken, and many are not."""
    return domains / (domains + 1)
