"""General qualities, such as price, as far as a domain's text bears them out."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from topicloom.models.core.rows import unit
from topicloom.models.opinions.aspects.grouping import TermGroup
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.opinions.aspects.vocabulary import Vocabulary
from topicloom.models.text.en.aspect_words import QUALITIES


def quality_terms(spell: Callable[[str], str], seeds: Container[str]) -> dict[str, list[str]]:
    """Each quality's, less the phrases that would swallow a seed, as "the area" would "area"."""

    def free(term: str) -> bool:
        return term in seeds or not any(word in seeds for word in term.split("_"))

    return {name: list(filter(free, map(spell, words))) for name, words in QUALITIES.items()}


def borne_out(vocabulary: Vocabulary, name: str, words: Sequence[str], vouched: bool) -> TermGroup:
    """With those of its words that the text uses alike; none if it is another quality there."""
    terms = [term for term in vocabulary.find(words) if not vocabulary.barred[term]]
    while len(terms) > 1:
        vectors = vocabulary.vectors[terms]
        likeness = (vectors * unit(vectors.sum(axis=0) - vectors)).sum(axis=1)
        likeness[np.isin(terms, vocabulary.find(name.split()))] = 1
        if likeness.min() >= PARAMS.borne_out:
            witnesses = [term for term in vocabulary.find(words[:2]) if term in terms]
            shown = vocabulary.reviews[witnesses].sum() / vocabulary.reviews[terms].sum()
            if shown >= PARAMS.witnessed:
                return TermGroup(tuple(terms), name, n_quality=len(terms), vouched=vouched)
            break
        del terms[likeness.argmin()]
    return TermGroup(())


def with_qualities(seeded: Sequence[TermGroup], general: Sequence[TermGroup]) -> list[TermGroup]:
    """An aspect whose seeds begin a quality gains its other words: "price" gains "overpriced"."""
    groups, taken = list(seeded), {term for group in seeded for term in group.terms + group.claimed}
    for quality, k in product(general, range(len(groups))):
        if quality.terms and quality.terms[0] in seeded[k].terms:
            terms = groups[k].terms + tuple(term for term in quality.terms if term not in taken)
            groups[k] = replace(groups[k], terms=terms, n_quality=len(terms))
            taken.update(terms)
    return groups
