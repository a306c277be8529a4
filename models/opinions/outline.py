"""Any model's fit is made readable: names that last, words as written, and transitions."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from topicloom.models.core.arrays import Floats, owners
from topicloom.models.opinions.seeds import absent_seeds, as_written
from topicloom.models.opinions.types import Aspect, OpinionFit, OpinionInputs, Outline, Weighted
from topicloom.models.text.review_text import ReviewText
from topicloom.models.text.terms import readable

_SAME_ASPECT = 0.4  # cosine of two fits' word weights


def outline(inputs: OpinionInputs, fit: OpinionFit, earlier: Mapping[str, Weighted]) -> Outline:
    """`earlier` has the words of the previous fit's unseeded aspects, by name."""
    written = as_written(inputs.text)

    def spelled(words: Weighted, spell: Callable[[str], str] = written) -> Weighted:
        return tuple((spell(word), weight) for word, weight in words)

    aspects = tuple(
        replace(
            aspect,
            words=spelled(aspect.words, readable),
            praise=spelled(aspect.praise),
            complaint=spelled(aspect.complaint),
            sentiment=spelled(aspect.sentiment),
            from_knowledge=frozenset(readable(word) for word in aspect.from_knowledge),
        )
        for aspect in fit.aspects
    )
    # A name goes when the reviews that had its words have been forgotten.
    used, titles = (
        set(inputs.text.words.vocabulary) | set(inputs.text.lemmas.vocabulary),
        {a.title for a in aspects},
    )
    earlier = {
        name: words
        for name, words in earlier.items()
        if name in titles or used.issuperset(re.findall(r"[^\W\d]{4,}", name))
    }
    transitions = _transitions(inputs.text, fit) if fit.transitions is None else fit.transitions
    return Outline(name_aspects(aspects, earlier), aspects, transitions, absent_seeds(inputs))


def name_aspects(aspects: Sequence[Aspect], earlier: Mapping[str, Weighted]) -> tuple[str, ...]:
    """An unseeded aspect takes the name of the earlier one most like it, or else its own words."""
    names = {k: aspect.name for k, aspect in enumerate(aspects) if aspect.name is not None}
    taken = {name.casefold() for name in names.values()}

    def offer(k: int, name: str) -> bool:
        if free := k not in names and name.casefold() not in taken:
            names[k] = name
            taken.add(name.casefold())
        return free

    for k, aspect in enumerate(aspects):
        if aspect.title and aspect.title in earlier:
            offer(k, aspect.title)
    pairs = (
        (-_cosine(aspect.words, words), k, name)
        for k, aspect in enumerate(aspects)
        for name, words in earlier.items()
    )
    for unlikeness, k, name in sorted(pairs):
        if -unlikeness >= _SAME_ASPECT:
            offer(k, name)
    for k, aspect in enumerate(aspects):
        if k not in names:
            next(name for name in _own_names(aspect) if offer(k, name))
    return tuple(names[k] for k in range(len(aspects)))


def _own_names(aspect: Aspect) -> Iterator[str]:
    words = [word for word, _ in aspect.words]
    first = aspect.title or next(iter(words), "unnamed")
    yield first
    yield from (f"{first}, {word}" for word in words if word != first)
    yield from (f"{first} {number}" for number in count(2))


def _cosine(a: Weighted, b: Weighted) -> float:
    """Of the weights' roots, so that one word does not decide."""
    weights = dict(b)
    shared = sum(math.sqrt(weight * weights.get(word, 0)) for word, weight in a)
    return shared and shared / math.sqrt(sum(weights.values()) * sum(w for _, w in a))


def _transitions(text: ReviewText, fit: OpinionFit) -> Floats:
    """How often a mention of one aspect is followed, in its review, by a mention of another."""
    mentions = fit.labels.mentions()
    aspects, reviews = fit.labels.aspects[mentions], owners(text.words.document_starts)[mentions]
    counts = np.zeros((len(fit.aspects), len(fit.aspects)))
    within = reviews[1:] == reviews[:-1]
    np.add.at(counts, (aspects[:-1][within], aspects[1:][within]), 1)
    return counts
