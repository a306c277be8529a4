"""What every opinion model takes and gives."""

from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.core.links import Check, Kind, VerifiedLinks
from topicloom.models.opinions.corrections import Example
from topicloom.models.opinions.evidence import LearnedPolarity
from topicloom.models.text.encoder import Encode
from topicloom.models.text.review_text import ReviewText

NO_ASPECT = -1
TOP_WORDS = 30
MOST_FOUND = 24  # aspects, by the default model, unless a setting gives their number
MENTION = 0.35  # the confidence at which a clause counts as being about its aspect
OPINIONATED = 0.3  # the size of polarity at which it counts as praise or complaint
_LEADING = 2  # words of an aspect that are cannot-linked to those of another

Weighted = tuple[tuple[str, float], ...]  # terms and their weights, heaviest first
Parameters = Mapping[str, np.ndarray]  # numbers or strings, never objects: stored as .npz


class KnownAspect(NamedTuple):
    """What one domain tells the others of an aspect. Its words are must-linked to one another."""

    name: str
    words: tuple[str, ...]  # the most judged first, with spaces between the words of a phrase
    taught: bool = False  # a person named it, or chose its words
    hidden: bool = False  # a person said that it is no aspect


def aspect_links(
    aspects: Sequence[KnownAspect], among: Container[str] | None = None
) -> Iterator[tuple[Kind, str, str, bool]]:
    """One domain's links: the kind, the words in order of spelling, and whether it was taught."""

    def kept(words: Sequence[str]) -> list[str]:
        return sorted(word for word in words if among is None or word in among)

    shown = [aspect for aspect in aspects if not aspect.hidden]
    for aspect in shown:
        for a, b in combinations(kept(aspect.words), 2):
            yield "must", a, b, aspect.taught
    leading = [(kept(aspect.words[:_LEADING]), aspect.taught) for aspect in shown]
    for (ones, taught), (others, also_taught) in combinations(leading, 2):
        for a, b in product(ones, others):
            yield "cannot", min(a, b), max(a, b), taught and also_taught


@dataclass(frozen=True)
class OpinionInputs:
    """One domain. Seeds are as a person wrote them: `seeded_terms` spells and widens them."""

    text: ReviewText
    n_aspects: int  # in all: the seeded ones come first
    aspect_seeds: Mapping[str, Sequence[str]] = field(default_factory=dict)
    sentiment_seeds: Mapping[str, int] = field(default_factory=dict)  # 1 or -1; empty: the model's
    seed_list: str = "paradigm+"  # the published models' sentiment seeds, if the person set none
    links: VerifiedLinks = field(default_factory=VerifiedLinks)
    polarity: LearnedPolarity = field(default_factory=LearnedPolarity)
    ratings: Floats | None = None  # NaN where there is none; none may decide its own review
    language: str = "en"  # of the seeds
    seed: int = 0
    # Only the default model reads the rest.
    domain: str = ""
    item_names: Sequence[str] = ()
    encode: Encode | None = None
    examples: Sequence[Example] = ()
    known: Sequence[Sequence[KnownAspect]] = ()  # the aspects of each of the other domains
    vetoed: Collection[tuple[Kind, str, str]] = ()
    earlier: Mapping[str, Weighted] = field(default_factory=dict)  # the last fit's found aspects
    added: frozenset[str] = frozenset()  # those of `aspect_seeds` that stand beside found aspects
    kept: frozenset[str] = frozenset()  # those of `earlier` that a person's teaching refers to


@dataclass(frozen=True)
class ClauseLabels:
    """The first three are per clause of the text. A model of sentences repeats its verdict."""

    aspects: Ints  # the likeliest of the fit's aspects, or NO_ASPECT
    confidence: Floats  # 0 to 1, in the aspect
    polarity: Floats  # -1 to 1
    review_polarity: Floats  # -1 to 1, per review
    # (n, 2): a clause that is a mention, and another aspect that it mentions; two at most for each
    further: Ints = field(default_factory=lambda: np.zeros((0, 2), int))

    def mentions(self) -> Mask:
        """Per clause, whether it counts for its likeliest aspect. If not, it is "other"."""
        return np.asarray((self.aspects != NO_ASPECT) & (self.confidence >= MENTION))

    def mention_pairs(self) -> tuple[Ints, Ints]:
        """The clause and the aspect of every mention, in order of clause, the likeliest first."""
        first = np.flatnonzero(self.mentions())
        clauses = np.concatenate([first, self.further[:, 0]])
        order = np.argsort(clauses, kind="stable")
        return clauses[order], np.concatenate([self.aspects[first], self.further[:, 1]])[order]


@dataclass(frozen=True)
class Aspect:
    words: Weighted  # what it is about
    praise: Weighted = ()
    complaint: Weighted = ()
    sentiment: Weighted = ()  # from a model whose sentiment words have no polarity
    name: str | None = None  # if it was seeded
    from_knowledge: frozenset[str] = frozenset()  # words that links brought in
    title: str | None = None  # if it was not seeded: a better name than its first word


@dataclass(frozen=True)
class OpinionFit:
    labels: ClauseLabels
    aspects: tuple[Aspect, ...]
    parameters: Parameters  # all that the model's `label` needs
    transitions: Floats | None = None  # (from, to) expected counts; None: counted from the labels
    evidence: tuple[KnownAspect, ...] = ()  # found without knowledge, or it would confirm itself
    checks: tuple[Check, ...] = ()  # its verdicts on the links between aspects' words


@dataclass(frozen=True)
class Outline:
    """A fit as people read it, whatever its model: no word has an underscore for a space."""

    names: tuple[str, ...]  # all different
    aspects: tuple[Aspect, ...]
    transitions: Floats
    absent_seeds: tuple[str, ...]


@dataclass(frozen=True)
class OpinionModel:
    """Both functions are pure, and cope with text that has no usable word."""

    fit: Callable[[OpinionInputs], OpinionFit]
    label: Callable[[Parameters, ReviewText], ClauseLabels]  # for reviews that arrive after the fit


def sides(polarity: Floats) -> Ints:
    """1 for praise, -1 for complaint, and 0 for neither."""
    return np.where(np.abs(polarity) >= OPINIONATED, np.sign(polarity), 0).astype(int)


def heaviest(vocabulary: Sequence[str], weights: Floats, n: int = TOP_WORDS) -> Weighted:
    """The terms of greatest positive weight; ties go by spelling."""
    positive = np.flatnonzero(weights > 0)
    best = positive[np.argsort(-weights[positive], kind="stable")[:n]].tolist()
    return tuple((vocabulary[i], float(weights[i])) for i in best)
