"""Which wordings say something specific, and on which side."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.core.ratings import rating_signs
from topicloom.models.opinions.themes.labels import label_of
from topicloom.models.opinions.themes.types import PARAMS, ReadReviews
from topicloom.models.opinions.themes.wordings import Uses, terms_of
from topicloom.models.opinions.types import NO_ASPECT
from topicloom.models.text.en.verdicts import BLAND, DEGREES, SEQUELS
from topicloom.models.text.nouns import subject_words
from topicloom.models.text.terms import is_one_of


@dataclass(frozen=True)
class Candidate:
    wording: str
    phrase: str  # as people write it
    side: int
    aspect: int
    clauses: frozenset[int]  # one for each review
    gist: frozenset[str]  # its terms, less the name of the thing itself and bland words
    nouns: frozenset[str]  # among its terms
    thing: bool  # a lone noun, such as "hinge"


def candidates(read: ReadReviews, uses: Uses, names: Collection[str]) -> list[Candidate]:
    """The most said first. `names` are the lemmas in aspects' names.

    A wording must lean one way where no verdict word is by: "battery life" is praise only beside
    "great", but "thin walls" needs no "terrible".
    """
    reviews = read.reviews[uses.clauses]
    keys, wording, n_uses = np.unique(uses.keys, return_inverse=True, return_counts=True)
    terms, sides = terms_of(keys), read.sides[uses.clauses]
    unaided = ~uses.judged[uses.clauses]
    unhappy = (rating_signs(read.ratings)[reviews] < 0) & (sides == 0)

    def count(weights: Floats | Mask) -> np.ndarray:
        return np.bincount(wording, weights, len(keys))

    most = min(PARAMS.most_wordings, len(read.ratings) // PARAMS.reviews_per_wording + 20)
    kinds, found = _Kinds(read, uses, terms, names), []
    for side in (-1, 1):
        own = (sides == side) + PARAMS.low_rating * unhappy * (side < 0)
        on_side, opposed = count(own), count(sides == -side)
        lean = (count(own * unaided) + 0.5 * on_side / n_uses) / (count(unaided) + 1)
        kept = (lean >= kinds.least_lean(side)) & (on_side >= PARAMS.purity * (on_side + opposed))
        said = np.flatnonzero(kept[wording])
        said = said[uses.counts_for(said, read.sides, side)]
        said = said[np.unique(wording[said] << 32 | reviews[said], return_index=True)[1]]
        chosen, starts, sizes = np.unique(wording[said], return_index=True, return_counts=True)
        for i in np.argsort(-sizes, kind="stable")[:most]:
            if sizes[i] >= PARAMS.least_uses:
                k, its = chosen[i], said[starts[i] : starts[i] + sizes[i]]
                candidate = Candidate(
                    uses.spell(int(keys[k])),
                    label_of(read.text, uses, its),
                    side,
                    usual_aspect(read, uses.clauses[its]),
                    frozenset(uses.clauses[its].tolist()),
                    frozenset(map(uses.term, terms[k][~kinds.empty[k]].tolist())),
                    frozenset(map(uses.term, terms[k][kinds.noun[k]].tolist())),
                    bool(kinds.thing[k]),
                )
                found.append(candidate)
    return sorted(found, key=lambda candidate: -len(candidate.clauses))


def usual_aspect(read: ReadReviews, clauses: ArrayLike) -> int:
    """The one that the clauses mention most, if enough of them do; or else NO_ASPECT."""
    mentioned = read.aspects[np.asarray(clauses)]
    counts = np.bincount(mentioned[mentioned != NO_ASPECT], minlength=1)
    enough = counts.max() >= PARAMS.under_aspect * len(mentioned)
    return int(counts.argmax()) if enough else NO_ASPECT


class _Kinds:
    """What sort of words each wording has. The masks are (wordings, 2), or per wording."""

    def __init__(self, read: ReadReviews, uses: Uses, terms: Ints, names: Collection[str]) -> None:
        text, (lemmas, denied) = read.text, np.divmod(terms, 2)
        times = text.lemmas.word_counts().clip(1)

        def share(tokens: Mask) -> Floats:
            counts = np.bincount(text.lemmas.tokens[tokens], minlength=len(times))
            return np.asarray(counts / times)[lemmas]

        def among(words: Collection[str]) -> Mask:
            return np.fromiter(map(words.__contains__, uses.lemmas), bool, len(times))[lemmas]

        graded = share(np.roll(is_one_of(text.lemmas, DEGREES), 1)) >= PARAMS.gradable
        adjective, noun = share(uses.adjectives) > 0.5, share(uses.nouns) > 0.7
        adverb, self.noun = share(uses.adverbs) > 0.5, noun & ~graded
        subject, bland = subject_words(text)[lemmas], among(BLAND)
        self.empty = subject | (bland & (denied == 0))
        describes = (graded | (denied == 1)) & ~subject & ~bland
        acts = ~noun & ~adjective & ~self.empty & ~bland
        self.lone = (terms[:, 0] == terms[:, 1]) | self.empty.any(1)
        self.thing = (terms[:, 0] == terms[:, 1]) & (noun & (denied == 0) & ~graded)[:, 0]
        self.described, self.acted = describes.any(1), acts.any(1)
        self.described |= (denied == 1).any(1) & ~self.lone & ~bland.all(1)  # "wifi does not work"
        self.telling = (~self.empty & ~bland & ~(among(names) & noun & (denied == 0))).any(1)
        self.telling |= self.described
        self.telling &= ~(adverb | self.empty).all(1)
        self.telling &= ~among(SEQUELS).any(1) & ~(adjective & ~graded & ~bland).any(1)

    def least_lean(self, side: int) -> Floats:
        """Praise takes a description: things and deeds that merely please are named too often."""
        plain = self.described | (self.acted & ~self.lone)
        least = np.where(plain, PARAMS.lean, PARAMS.strong_lean)
        return np.where(self.telling & (self.described | (side < 0)), least, np.inf)
