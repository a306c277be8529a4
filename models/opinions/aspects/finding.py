"""A domain's aspects, from its text, a person's teaching, and what other domains know."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from topicloom.models.core.arrays import Floats
from topicloom.models.core.links import KINDS, Check
from topicloom.models.opinions.aspects import offers
from topicloom.models.opinions.aspects.grouping import Group, Grouping
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.opinions.aspects.terms import find_compounds, with_gerunds
from topicloom.models.opinions.aspects.vocabulary import Vocabulary, read_vocabulary
from topicloom.models.opinions.seeds import lemmas_of, speller
from topicloom.models.opinions.types import KnownAspect, OpinionInputs
from topicloom.models.text.en.aspect_words import IDIOMS, QUALITIES
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.terms import NEGATED, readable

_EARLIER_WORDS = 4  # from which an aspect of the last fit is grown again
_SEVERAL = 3  # reviews must use a word before it leaves its domain


@dataclass(frozen=True)
class Found:
    grouping: Grouping
    aspects: list[Group]  # the seeded ones first; each has a name
    spare: list[Group]  # distinct from the aspects, but too small, too many or hidden
    from_knowledge: list[frozenset[str]]  # per aspect, the terms that knowledge or a pin brought in
    evidence: tuple[KnownAspect, ...]
    checks: tuple[Check, ...]


def find_aspects(inputs: OpinionInputs, plain: ReviewText) -> Found:
    """`plain` is the part of the domain to learn from."""
    text = with_gerunds(plain)
    spell = speller(text, inputs.language)
    seeds, compounds = _seed_terms(inputs, plain, spell, find_compounds(text))
    qualities = {name: list(map(spell, words)) for name, words in QUALITIES.items()}
    earlier = {
        name: [w for w, _ in words[:_EARLIER_WORDS]] for name, words in inputs.earlier.items()
    }
    pinned = [(k, x.word_a, x.word_b) for k in KINDS for x in getattr(inputs.links, k) if x.pinned]
    idioms = list(map(spell, IDIOMS))
    offered = chain(idioms, *qualities.values(), *earlier.values(), *(pin[1:] for pin in pinned))
    vocabulary = read_vocabulary(
        inputs, text, compounds, set(seeds), {w.replace(" ", "_") for w in offered}
    )
    pins = offers.links_between(vocabulary, pinned)

    def settle(
        proposed: list[Group], links: offers.Links
    ) -> tuple[Grouping, list[Group], list[Group]]:
        """An aspect that a person's teaching refers to stands, if it would not by itself."""
        given, most = list(_seeded(inputs, vocabulary, seeds)), inputs.n_aspects
        grouping = Grouping(vocabulary, _weight(vocabulary, [*given, *proposed]), links, pins)
        while True:
            aspects, spare = grouping.aspects(given, proposed, most)
            aspects = [replace(group, name=_name(group, vocabulary, earlier)) for group in aspects]
            if not (missing := sorted(inputs.kept - {group.name for group in aspects})):
                return grouping, aspects, spare
            taken = {term for group in given for term in group.terms}
            terms = (term for term in vocabulary.find(earlier[missing[0]]) if term not in taken)
            given.append(Group(tuple(terms), missing[0]))
            most += 1

    borne_out = {
        name: offers.quality_terms(vocabulary, name, qualities[name]) for name in qualities
    }
    proposed = [
        Group(terms, name, n_quality=len(terms), known=name in earlier, by_use=True)
        for name, terms in borne_out.items()
    ]
    proposed += [
        Group(offers.like_the_first(vocabulary, words, PARAMS.joins), known=True)
        for words in earlier.values()
    ]
    grouping, aspects, spare = settle(proposed, offers.Links())
    evidence = tuple(_evidence(group, grouping) for group in aspects)

    unaided = {(group.name, term) for group in aspects for term in group.terms}

    checks = offers.check_links(inputs, vocabulary)
    links = [check[:3] for check in checks if check.accepted]
    for link in inputs.links.must:  # of the topics, which also tie words that nobody judges
        pair = offers.like_the_first(vocabulary, (link.word_a, link.word_b), PARAMS.joins)
        if np.count_nonzero(vocabulary.weight[list(pair)]) == 2:
            links.append(("must", link.word_a, link.word_b))
    carried = [_carried(inputs, vocabulary, *pair) for pair in offers.carried_aspects(inputs.known)]
    if links or carried:
        taught = [group for group in carried if group.name or group.hidden]
        proposed = [*taught, *proposed, *carried]
        grouping, aspects, spare = settle(proposed, offers.links_between(vocabulary, links))
    brought = [
        frozenset(
            vocabulary.terms[term]
            for term in group.terms[group.n_sure :]
            if (group.name, term) not in unaided or term in pins.must
        )
        for group in aspects
    ]
    return Found(grouping, aspects, spare, brought, evidence, tuple(checks))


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
) -> Iterator[Group]:
    for name in inputs.aspect_seeds:
        own = [term for term in seeds if seeds[term] == name]
        claimed = [term for term in own if "_" in term and set(term.split("_")) & set(own)]
        terms = vocabulary.find(term for term in own if term not in claimed)
        terms.sort(key=lambda term: -vocabulary.reviews[term])
        yield Group(
            tuple(terms),
            name,
            len(terms),
            claimed=tuple(vocabulary.find(claimed)),
            seeded=True,
            by_use=True,
            added=name in inputs.added,
        )


def _carried(
    inputs: OpinionInputs, vocabulary: Vocabulary, aspect: KnownAspect, support: int
) -> Group:
    """It has no terms unless this domain judges one of them too, or uses two of them alike."""
    least = PARAMS.borne_out if aspect.taught else PARAMS.joins
    first = aspect.words[0]
    words = [w for w in aspect.words if ("must", min(first, w), max(first, w)) not in inputs.vetoed]
    terms = offers.like_the_first(vocabulary, words, least)
    by_use = support >= PARAMS.well_known
    if not vocabulary.weight[list(terms)].any() and not (by_use and len(terms) > 1):
        terms = ()
    name = aspect.name if aspect.taught else None
    return Group(terms, name, known=True, by_use=by_use, hidden=aspect.hidden)


def _weight(vocabulary: Vocabulary, groups: Sequence[Group]) -> Floats:
    """People speak of an aspect by words that they never judge, such as "sturdy"."""
    weight = vocabulary.weight.copy()
    terms = [term for group in groups if group.by_use for term in group.terms]
    weight[terms] = np.maximum(weight[terms], PARAMS.per_proposed_use * vocabulary.reviews[terms])
    return weight


def _name(group: Group, vocabulary: Vocabulary, earlier: Mapping[str, Sequence[str]]) -> str:
    """Its earlier name; or its weightiest term, with the next if that is much of it and differs."""
    if group.seeded or group.name in earlier:
        return str(group.name)
    weight = vocabulary.weight
    first, *rest = sorted(group.terms, key=lambda term: -weight[term])
    major = [first, *(t for t in rest if weight[t] >= PARAMS.second_name * weight[first] > 0)]
    lasting = [t for t in (first, *rest) if weight[t] >= PARAMS.keeps_name * weight[first]]
    former = {term: name for name in earlier for term in vocabulary.find(earlier[name][:1])}
    if name := next((former[term] for term in lasting if term in former), group.name):
        return name
    parts = set(vocabulary.terms[first].split("_"))
    others = [
        term
        for term in major
        if weight[term] >= PARAMS.second_weight
        and parts.isdisjoint(vocabulary.terms[term].split("_"))
        and vocabulary.vectors[term] @ vocabulary.vectors[first] < PARAMS.synonym
    ]
    return " and ".join(vocabulary.written[term] for term in (first, *others[:1]))


def _evidence(group: Group, grouping: Grouping) -> KnownAspect:
    vocabulary = grouping.vocabulary
    terms = [term for term in group.terms if vocabulary.reviews[term] >= _SEVERAL]
    terms.sort(key=lambda term: -grouping.weight[term])
    words = tuple(readable(vocabulary.terms[term]) for term in terms[: PARAMS.shared_words])
    return KnownAspect(str(group.name), words, taught=group.seeded)
