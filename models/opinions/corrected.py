"""A fit and its labels, as people's corrections leave them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np

from topicloom.models.core.arrays import Ints
from topicloom.models.opinions.corrections import AspectCorrection, corrected_names
from topicloom.models.opinions.types import (
    NO_ASPECT,
    TOP_WORDS,
    Aspect,
    ClauseLabels,
    KnownAspect,
    OpinionFit,
    Outline,
    Parameters,
    Weighted,
)

_MOST_WORDS = 20  # that merged aspects offer
_NUMBERS = "corrected_numbers"  # among the parameters: each aspect's new number, or NO_ASPECT


def correct(
    fit: OpinionFit, found: Outline, corrections: Sequence[AspectCorrection]
) -> tuple[OpinionFit, Outline]:
    """The fit's parameters gain what `renumbered` needs to correct later labels."""
    called = corrected_names(found.names, corrections)
    if all(name == now for name, now in called.items()):
        return fit, found
    names = tuple(dict.fromkeys(filter(None, called.values())))
    numbers = np.array([names.index(now) if now else NO_ASPECT for now in called.values()], int)
    members = numbers == np.arange(len(names))[:, None]
    sizes = np.bincount(fit.labels.mention_pairs()[1], minlength=len(numbers)) + 1
    aspects = tuple(
        _merged([found.aspects[k] for k in np.flatnonzero(row)], sizes[row]) for row in members
    )
    parameters = {**fit.parameters, _NUMBERS: numbers}
    fit = replace(
        fit,
        labels=renumbered(fit.labels, parameters),
        parameters=parameters,
        evidence=_corrected_evidence(fit.evidence, corrections),
    )
    return fit, Outline(names, aspects, members @ found.transitions @ members.T, found.absent_seeds)


def renumbered(labels: ClauseLabels, parameters: Parameters) -> ClauseLabels:
    """A clause whose likeliest aspect is hidden passes to the next that it mentions."""
    if _NUMBERS not in parameters:
        return labels
    numbers = np.append(parameters[_NUMBERS], NO_ASPECT)
    clauses, aspects = labels.mention_pairs()
    pairs = np.column_stack([clauses, numbers[aspects]])[numbers[aspects] != NO_ASPECT]
    pairs = pairs[np.sort(np.unique(pairs, axis=0, return_index=True)[1])]
    first = np.diff(pairs[:, 0], prepend=-1) != 0
    likeliest = numbers[labels.aspects]
    likeliest[pairs[first, 0]] = pairs[first, 1]
    confidence = labels.confidence * (likeliest != NO_ASPECT)
    return replace(labels, aspects=likeliest, confidence=confidence, further=pairs[~first])


def _merged(aspects: Sequence[Aspect], sizes: Ints) -> Aspect:
    def pooled(role: str) -> Weighted:
        weights: dict[str, float] = {}
        for aspect, share in zip(aspects, (sizes / sizes.sum()).tolist(), strict=True):
            for word, weight in getattr(aspect, role):
                weights[word] = weights.get(word, 0) + share * weight
        return tuple(sorted(weights.items(), key=lambda pair: -pair[1])[:TOP_WORDS])

    return Aspect(
        pooled("words"),
        pooled("praise"),
        pooled("complaint"),
        pooled("sentiment"),
        next(filter(None, (aspect.name for aspect in aspects)), None),
        frozenset[str]().union(*(aspect.from_knowledge for aspect in aspects)),
    )


def _corrected_evidence(
    evidence: Sequence[KnownAspect], corrections: Sequence[AspectCorrection]
) -> tuple[KnownAspect, ...]:
    """Merged aspects' words take turns, so that each one's first words stay among the leading."""
    called = corrected_names((aspect.name for aspect in evidence), corrections)
    same: dict[tuple[str, bool], list[KnownAspect]] = {}
    for aspect in evidence:
        now = called[aspect.name]
        same.setdefault((now or aspect.name, now is None), []).append(aspect)
    return tuple(
        KnownAspect(
            name,
            tuple(filter(None, chain(*zip_longest(*(aspect.words for aspect in parts)))))[
                :_MOST_WORDS
            ],
            hidden or any(aspect.taught or aspect.name != name for aspect in parts),
            hidden,
        )
        for (name, hidden), parts in same.items()
    )
