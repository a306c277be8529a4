"""What other domains and common sense propose, as far as the text bears it out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from topicloom.models.core.links import KINDS, Check, Kind
from topicloom.models.core.rows import unit
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.opinions.aspects.vocabulary import Vocabulary
from topicloom.models.opinions.types import KnownAspect, OpinionInputs, aspect_links

Partners = dict[int, set[int]]  # from each term to those that it is linked with

_TAUGHT = 3  # domains that one person's decision counts as


@dataclass(frozen=True)
class Links:
    must: Partners = field(default_factory=dict)
    cannot: Partners = field(default_factory=dict)


def check_links(inputs: OpinionInputs, vocabulary: Vocabulary) -> list[Check]:
    """A verdict on each link whose words the domain uses, and that most domains agree on."""
    index, support = vocabulary.index, Counter[tuple[Kind, str, str]]()
    for aspects in inputs.known:
        for kind, a, b, taught in aspect_links(aspects):
            if a in index and b in index:
                support[kind, a, b] += _TAUGHT if taught else 1
    checks = []
    for (kind, a, b), n in sorted(support.items()):
        if 2 * n > sum(support[k, a, b] for k in KINDS) and (kind, a, b) not in inputs.vetoed:
            likeness = float(vocabulary.vectors[index[a]] @ vocabulary.vectors[index[b]])
            alike = likeness >= (PARAMS.borne_out if kind == "must" else PARAMS.refuted)
            score = max(likeness, 0) if kind == "must" else min(1 - likeness, 1)
            reason = "used alike" if alike else "used differently"
            checks.append(Check(kind, a, b, n, score, alike == (kind == "must"), reason))
    return checks


def links_between(vocabulary: Vocabulary, links: Iterable[tuple[Kind, str, str]]) -> Links:
    found = Links()
    for kind, *words in links:
        if len(pair := vocabulary.find(words)) == 2:
            for term, other in (pair, pair[::-1]):
                getattr(found, kind).setdefault(term, set()).add(other)
    return found


def carried_aspects(known: Sequence[Sequence[KnownAspect]]) -> list[tuple[KnownAspect, int]]:
    """Other domains' aspects pooled by name, with their support: the taught, then the commonest."""
    by_name = defaultdict[str, list[KnownAspect]](list)
    for aspects in known:
        for aspect in aspects:
            by_name[aspect.name.casefold()] += [aspect] * (_TAUGHT if aspect.taught else 1)
    pooled = []
    for same in by_name.values():
        ranks = defaultdict[str, float](float)
        for aspect in same:
            for rank, word in enumerate(aspect.words, 1):
                ranks[word] += 1 / rank
        words = tuple(sorted(ranks, key=lambda word: -ranks[word])[: PARAMS.carried_words])
        hidden = 2 * sum(aspect.hidden for aspect in same) > len(same)
        taught = any(aspect.taught and aspect.hidden == hidden for aspect in same)
        pooled.append((KnownAspect(same[0].name, words, taught, hidden), len(same)))
    return sorted(pooled, key=lambda pair: (-pair[0].taught, -pair[1], pair[0].name))


def like_the_first(vocabulary: Vocabulary, words: Sequence[str], least: float) -> tuple[int, ...]:
    """The first of the words, if it can mean an aspect here, and those that are used like it."""
    terms = [term for term in vocabulary.find(words) if not vocabulary.barred[term]]
    if not terms or terms[:1] != vocabulary.find(words[:1]):
        return ()
    return tuple(compress(terms, vocabulary.vectors[terms] @ vocabulary.vectors[terms[0]] >= least))


def quality_terms(vocabulary: Vocabulary, name: str, words: Sequence[str]) -> tuple[int, ...]:
    """Those of a quality's words that the text uses alike; none if it is another quality there."""
    terms = [term for term in vocabulary.find(words) if not vocabulary.barred[term]]
    while len(terms) > 1:
        vectors = vocabulary.vectors[terms]
        likeness = (vectors * unit(vectors.sum(axis=0) - vectors)).sum(axis=1)
        likeness[np.isin(terms, vocabulary.find(name.split()))] = 1
        if likeness.min() >= PARAMS.borne_out:
            witnesses = [term for term in vocabulary.find(words[:2]) if term in terms]
            shown = vocabulary.reviews[witnesses].sum() / vocabulary.reviews[terms].sum()
            return tuple(terms) if shown >= PARAMS.witnessed else ()
        del terms[likeness.argmin()]
    return ()
