"""A domain's aspects, from its text, a person's teaching, and what other domains know."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, product

import numpy as np

from topicloom.models.core.arrays import Floats
from topicloom.models.core.links import KINDS, Check
from topicloom.models.core.rows import unit
from topicloom.models.opinions.aspects.grouping import Grouping, TermGroup
from topicloom.models.opinions.aspects.knowledge import (
    SIGNS,
    carried_weight,
    check_links,
    link_ties,
    taught_elsewhere,
)
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.opinions.aspects.qualities import borne_out, quality_terms, with_qualities
from topicloom.models.opinions.aspects.terms import find_compounds, with_gerunds
from topicloom.models.opinions.aspects.vocabulary import Vocabulary, read_vocabulary
from topicloom.models.opinions.seeds import lemmas_of, speller
from topicloom.models.opinions.types import KnownAspect, OpinionInputs
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.terms import NEGATED, readable

_EARLIER_WORDS = 4  # from which an aspect of the last fit is grown again
_SEVERAL = 3  # reviews must use a word before it leaves its domain


@dataclass(frozen=True)
class DomainAspects:
    grouping: Grouping
    aspects: list[TermGroup]  # the seeded ones first; each has a name
    spare: list[TermGroup]  # distinct from the aspects, but too small, too many or hidden
    from_knowledge: list[frozenset[str]]  # per aspect, the terms that knowledge or a pin brought in
    evidence: tuple[KnownAspect, ...]
    checks: tuple[Check, ...]


def find_aspects(inputs: OpinionInputs, plain: ReviewText) -> DomainAspects:
    """`plain` is the part of the domain to learn from."""
    text = with_gerunds(plain)
    spell = speller(text, inputs.language)
    seeds, compounds = _seed_terms(inputs, plain, spell, find_compounds(text))
    qualities = quality_terms(spell, seeds)
    earlier = {
        name: [w for w, _ in words[:_EARLIER_WORDS]] for name, words in inputs.earlier.items()
    }
    pinned = [
        (readable(link.word_a), readable(link.word_b), SIGNS[kind])
        for kind in KINDS
        for link in getattr(inputs.links, kind)
        if link.pinned
    ]
    offered = chain(*qualities.values(), *earlier.values(), *(pin[:2] for pin in pinned))
    vocabulary = read_vocabulary(
        inputs, text, compounds, set(seeds), {w.replace(" ", "_") for w in offered}
    )
    general = [borne_out(vocabulary, name, qualities[name], name in earlier) for name in qualities]
    seeded = with_qualities(list(_seeded(inputs, vocabulary, seeds)), general)
    proposed = general + [
        TermGroup(vocabulary.like_the_first(words, PARAMS.joins), vouched=True)
        for words in earlier.values()
    ]
    weight = _by_use(vocabulary, vocabulary.weight, [*seeded, *general])
    nothing = np.zeros(len(vocabulary.vectors)), vocabulary.ties(())
    grouping = Grouping(vocabulary, weight, *nothing, vocabulary.ties(pinned))
    aspects, spare = _settle(inputs, grouping, seeded, proposed, earlier)
    evidence = tuple(_evidence(group, grouping) for group in aspects)
    unaided = {(group.name, term) for group in aspects for term in group.terms}

    checks = check_links(inputs, vocabulary)
    if inputs.known:
        taught, prior = taught_elsewhere(inputs, vocabulary), carried_weight(inputs, vocabulary)
        weight = _by_use(vocabulary, weight, taught)
        grouping = replace(grouping, weight=weight, prior=prior, ties=link_ties(vocabulary, checks))
        aspects, spare = _settle(inputs, grouping, seeded, taught + proposed, earlier)
    unaided -= set(product([group.name for group in aspects], (grouping.pins > 0).indices))
    brought = [
        frozenset(
            vocabulary.terms[term]
            for term in group.terms[group.n_sure :]
            if (group.name, term) not in unaided
        )
        for group in aspects
    ]
    return DomainAspects(grouping, aspects, spare, brought, evidence, tuple(checks))


def _settle(
    inputs: OpinionInputs,
    grouping: Grouping,
    seeded: Sequence[TermGroup],
    proposed: Sequence[TermGroup],
    earlier: Mapping[str, Sequence[str]],
) -> tuple[list[TermGroup], list[TermGroup]]:
    """The named aspects, and the groups to spare. One that a person's teaching refers to stands."""
    vocabulary, given = grouping.vocabulary, list(seeded)
    while True:
        most = inputs.n_aspects + len(given) - len(seeded)
        aspects, spare = grouping.aspects(given, proposed, most)
        aspects = [replace(group, name=_name(group, vocabulary, earlier)) for group in aspects]
        if not (missing := sorted(inputs.kept - {group.name for group in aspects})):
            return aspects, spare
        taken = {term for group in given for term in group.terms}
        terms = (term for term in vocabulary.find(earlier[missing[0]]) if term not in taken)
        given.append(TermGroup(tuple(terms), missing[0]))


def _seed_terms(
    inputs: OpinionInputs, plain: ReviewText, spell: Callable[[str], str], compounds: list[str]
) -> tuple[dict[str, str], list[str]]:
    """The aspect of each term that a person's seeds claim; and the compounds that may stay.

    An aspect's name is a seed too, unless it is another's. A seed claims its forms in -ing and
    its compounds. A compound of two aspects' seeds stays two words, and so mentions both.
    """
    owner: dict[str, str] = {}
    written = [(name, seed) for name, seeds in inputs.aspect_seeds.items() for seed in seeds]
    for name, seed in (*written, *((name, readable(name)) for name in inputs.aspect_seeds)):
        if term := spell(seed).removeprefix(NEGATED):
            owner.setdefault(term, name)
    for word, lemma in lemmas_of(plain).items() if owner else ():
        if word.endswith("ing") and lemma in owner:
            owner.setdefault(word, owner[lemma])
    claims = {
        term: {owner[part] for part in term.split("_") if part in owner} for term in compounds
    }
    for term, names in claims.items():
        if len(names) == 1:
            owner.setdefault(term, *names)
    return owner, [term for term in compounds if len(claims[term]) < 2]


def _seeded(
    inputs: OpinionInputs, vocabulary: Vocabulary, seeds: dict[str, str]
) -> Iterator[TermGroup]:
    for name in inputs.aspect_seeds:
        own = [term for term in seeds if seeds[term] == name]
        claimed = [term for term in own if "_" in term and set(term.split("_")) & set(own)]
        terms = vocabulary.find(term for term in own if term not in claimed)
        terms.sort(key=lambda term: -vocabulary.reviews[term])
        yield TermGroup(
            tuple(terms),
            name,
            len(terms),
            claimed=tuple(vocabulary.find(claimed)),
            seeded=True,
            added=name in inputs.added,
        )


def _by_use(vocabulary: Vocabulary, weight: Floats, groups: Sequence[TermGroup]) -> Floats:
    """All uses of these groups' terms count, as people never judge a word such as "sturdy"."""
    weight, terms = weight.copy(), [term for group in groups for term in group.terms]
    weight[terms] = np.maximum(weight[terms], PARAMS.per_proposed_use * vocabulary.reviews[terms])
    return weight


def _name(group: TermGroup, vocabulary: Vocabulary, earlier: Mapping[str, Sequence[str]]) -> str:
    """Its earlier name; or its weightiest term, with the next if that is much of it and differs."""
    if group.seeded or group.name in earlier:
        return str(group.name)
    weight = vocabulary.weight
    first, *rest = sorted(group.terms, key=lambda term: -weight[term])
    major = [first, *(t for t in rest if weight[t] >= PARAMS.major * weight[first] > 0)]
    lasting = [t for t in (first, *rest) if weight[t] >= PARAMS.keeps_name * weight[first]]
    former = {term: name for name in earlier for term in vocabulary.find(earlier[name][:1])}
    if name := next((former[term] for term in lasting if term in former), group.name):
        return name
    parts = set(vocabulary.terms[first].split("_"))
    others = [
        term
        for term in major
        if weight[term] >= PARAMS.major_weight
        and "_" not in vocabulary.terms[term]  # "screen resolution" is a detail of the display
        and vocabulary.terms[term] not in parts
        and vocabulary.vectors[term] @ vocabulary.vectors[first] < PARAMS.synonym
    ]
    halves = vocabulary.find(sorted(parts))
    if (
        others
        and (vocabulary.vectors[halves] @ vocabulary.vectors[others[0]] >= PARAMS.synonym).any()
    ):
        return vocabulary.written[others[0]]  # "display", not "screen resolution and display"
    pair = [first, *others[:1]]
    pair = vocabulary.find([" ".join(vocabulary.terms[term] for term in pair)]) or pair
    return " and ".join(vocabulary.written[term] for term in pair)


def _evidence(group: TermGroup, grouping: Grouping) -> KnownAspect:
    vocabulary = grouping.vocabulary
    central = vocabulary.vectors[list(group.terms)] @ unit(grouping.centre(group)) >= PARAMS.joins
    central[: max(group.n_sure, group.n_quality)] = True
    terms = [
        term for term in compress(group.terms, central) if vocabulary.reviews[term] >= _SEVERAL
    ]
    terms.sort(key=lambda term: -grouping.weight[term])
    words = tuple(readable(vocabulary.terms[term]) for term in terms[: PARAMS.shared_words])
    return KnownAspect(str(group.name), words, taught=group.seeded)
