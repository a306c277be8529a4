"""Which wordings say something specific, and on which side."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from itertools import compress

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.core.praise import LEAST_VOICES
from topicloom.models.core.ratings import rating_signs
from topicloom.models.opinions.themes.labels import label_of
from topicloom.models.opinions.themes.types import PARAMS, ReadReviews
from topicloom.models.opinions.themes.wordings import Uses, fault_words, terms_of
from topicloom.models.opinions.types import NO_ASPECT
from topicloom.models.text.en.lexicon import sentiment_words, word_grades
from topicloom.models.text.en.verdicts import (
    ABSENT,
    BLAND,
    COMPLETING,
    CONTRACTED,
    DEGREES,
    INCOMPLETE,
    PARTICLES,
    SEQUELS,
)
from topicloom.models.text.idioms import are_set_phrases
from topicloom.models.text.nouns import noun_scores, subject_words
from topicloom.models.text.terms import is_one_of, listed_in

_CASES = 20  # uses that tell whether a wording is a name


class Form(Enum):
    THING = auto()  # a noun alone: "hinge"
    WORD = auto()  # any other term, alone or with the name of what is reviewed: "slow tablet"
    PHRASE = auto()  # one with a bland word: "stopped working", "easy to use"
    PAIR = auto()  # two that both tell something: "thin walls"


@dataclass(frozen=True)
class Candidate:
    wording: str
    phrase: str  # as people write it
    form: Form
    side: int
    aspect: int
    clauses: frozenset[int]  # one for each review
    gist: frozenset[str]  # the terms that tell something
    nouns: frozenset[str]  # among those
    plain: bool  # a reader would understand it under no aspect, as "flimsy" and unlike "won't load"
    lean: float


def candidates(read: ReadReviews, uses: Uses, names: Collection[str]) -> list[Candidate]:
    """The most said first. `names` are the words of the aspects' names."""
    keys, wording = np.unique(uses.keys, return_inverse=True)
    terms, reviews = terms_of(keys), read.reviews[uses.clauses]
    kinds, found = _Kinds(read, uses, terms, names), []
    most = min(PARAMS.most_wordings, len(read.ratings) // PARAMS.reviews_per_wording + 20)
    for side in (-1, 1):
        tallies, usual = _tallies(read, uses, side, wording, len(keys))
        by_term = np.array([np.bincount(terms.ravel(), row.repeat(2)) / 2 for row in tallies])
        lean = _leaning(tallies, usual, PARAMS.prior_uses)
        term_lean = _leaning(by_term, usual, PARAMS.prior_term_uses)[terms]
        own_fault = ((term_lean >= PARAMS.plain_lean) & (terms % 2 == 0) & (side < 0)).all(1)
        said = np.flatnonzero(kinds.eligible(side, lean, term_lean)[wording])
        said = said[uses.counts_for(said, read.sides, side)]
        said = said[np.unique(wording[said] << 32 | reviews[said], return_index=True)[1]]
        chosen, starts, sizes = np.unique(wording[said], return_index=True, return_counts=True)
        for i in np.argsort(-sizes, kind="stable")[: min(most, np.sum(sizes >= PARAMS.least_uses))]:
            k, its = chosen[i], said[starts[i] : starts[i] + sizes[i]]
            candidate = Candidate(
                uses.spell(int(keys[k])),
                phrase := label_of(read.text, uses, its),
                kinds.form(k),
                side,
                usual_aspect(read, uses.clauses[its]),
                frozenset(uses.clauses[its].tolist()),
                frozenset(map(uses.term, terms[k][~kinds.empty[k]].tolist())),
                frozenset(map(uses.term, terms[k][kinds.noun[k] & ~kinds.empty[k]].tolist())),
                bool(kinds.plain[k] or own_fault[k])
                or _complete(phrase, bool(kinds.noun[k].any())),
                float(lean[k]),
            )
            # Of a denied noun, "no camera" and "won't charge" say something; "not a fan" does not.
            bare = candidate.form == Form.WORD and (kinds.noun[k] & (terms[k] % 2 == 1)).any()
            told = not bare or phrase.startswith((*ABSENT, *CONTRACTED.values()))
            if told and not _is_name(read, phrase, uses.clauses[its]):
                found.append(candidate)
    found = list(compress(found, ~are_set_phrases([candidate.phrase for candidate in found])))
    return sorted(found, key=lambda candidate: -len(candidate.clauses))


def _is_name(read: ReadReviews, phrase: str, clauses: Ints) -> bool:
    """Whether most give its fault a capital: "Crash Bandicoot" is one, "Kindle crashes" is not."""
    clauses, words = clauses[:_CASES], phrase.split()
    faults = [*compress(words, word_grades(words, words) < 0)] or words
    spans = read.text.clauses[["start", "end"]][clauses].tolist()
    texts = (read.text.texts[review] for review in read.reviews[clauses].tolist())
    said = (text[start:end] for text, (start, end) in zip(texts, spans, strict=True))
    named = sum(
        all(f" {word.capitalize()}" in clause for word in faults) and not clause.istitle()
        for clause in said  # a heading has capitals throughout
    )
    return phrase.islower() and 2 * named > len(clauses)


def _complete(phrase: str, noun: bool) -> bool:
    """As "no camera" and "won't turn on" are."""
    return (phrase.startswith(ABSENT) and noun) or phrase.split()[-1] in PARTICLES


def usual_aspect(read: ReadReviews, clauses: Ints) -> int:
    """The one that the clauses mention most, if enough of them do; or else NO_ASPECT."""
    counts = aspect_counts(read, clauses)
    enough = counts.max() >= max(PARAMS.under_aspect * len(clauses), LEAST_VOICES)
    return int(counts.argmax()) if enough else NO_ASPECT


def aspect_counts(read: ReadReviews, clauses: Ints) -> Ints:
    mentioned = read.aspects[clauses]
    return np.bincount(mentioned[mentioned != NO_ASPECT], minlength=1)


def _tallies(
    read: ReadReviews, uses: Uses, side: int, wording: Ints, n_wordings: int
) -> tuple[Floats, float]:
    """Per wording, its unaided uses on the side, all unaided ones, all on the side, and those
    opposed; and the usual share of unaided uses that are on the side.

    Only unaided clauses, which have no verdict word, can show a lean: "battery life" is praise
    beside "great", but "thin walls" needs no "terrible".
    """
    unhappy = (rating_signs(read.ratings)[read.reviews] < 0) & (read.sides == 0)
    own, unaided = (read.sides == side) + PARAMS.low_rating * unhappy * (side < 0), ~uses.judged
    counted = np.array([own * unaided, unaided, own, read.sides == -side], float)
    tallies = np.array(
        [np.bincount(wording, row.take(uses.clauses), n_wordings) for row in counted]
    )
    return tallies.astype(float), min(
        tallies[0].sum() / max(tallies[1].sum(), 1), PARAMS.most_usual
    )


def _leaning(tallies: Floats, usual: float, prior: float) -> Floats:
    """From 0 if it leans as any word does, to 1 if always. A few uses show little."""
    unaided_on_side, unaided, on_side, opposed = tallies
    excess = (unaided_on_side - usual * unaided) / (unaided + prior) / (1 - usual)
    return np.where(on_side >= PARAMS.purity * (on_side + opposed), excess, 0)


class _Kinds:
    """What sort of words each wording has. The masks are (wordings, 2), or per wording."""

    def __init__(self, read: ReadReviews, uses: Uses, terms: Ints, names: Collection[str]) -> None:
        text, lemmas, denied = read.text, terms // 2, terms % 2 == 1
        times = text.lemmas.word_counts().clip(1)

        def share(tokens: Mask) -> Floats:
            counts = np.bincount(text.lemmas.tokens.compress(tokens), minlength=len(times))
            return np.asarray(counts / times)[lemmas]

        def among(words: Collection[str]) -> Mask:
            return listed_in(text.lemmas, words)[lemmas]

        listed = share(uses.nouns) > 0.5
        least = np.where(listed, PARAMS.gradable_noun, PARAMS.gradable)
        graded = share(np.roll(is_one_of(text.lemmas, DEGREES), 1)) >= least
        self.fault = fault_words(text)[lemmas] & ~denied
        adjective, adverb = share(uses.adjectives) > 0.5, share(uses.adverbs) > 0.5
        subject, bland = subject_words(text)[lemmas], among(BLAND)
        self.noun = listed & (noun_scores(text)[lemmas] > 0.5) & ~graded & ~self.fault
        self.empty = subject | (bland & ~denied)
        self.alone = (terms[:, 0] == terms[:, 1]) | subject.any(1)
        self.thing = (terms[:, 0] == terms[:, 1]) & (self.noun & ~denied)[:, 0]
        self.specific = ~subject & ~bland & ~(among(names) & self.noun)
        self.described = (self.specific & (graded | denied)).any(1)
        self.described |= denied.any(1) & ~self.alone & ~bland.all(1)  # "wifi does not work"
        judging = sentiment_words(uses.lemmas)[lemmas] & ~self.noun & ~self.empty
        self.plain = ~self.alone | (judging | self.fault).any(1)
        self.classifying = adjective & ~graded & ~bland & ~self.fault  # as in "French Quarter"
        self.sound = ~(
            among(SEQUELS).any(1)
            | (among(INCOMPLETE) | (self.empty & ~among(COMPLETING))).all(1)  # "made it hard"
            | (adverb.any(1) & (adverb | self.empty | self.noun).all(1))  # "apps easily"
        )

    def form(self, k: int) -> Form:
        if self.alone[k]:
            return Form.THING if self.thing[k] else Form.WORD
        return Form.PHRASE if self.empty[k].any() else Form.PAIR

    def eligible(self, side: int, lean: Floats, term_lean: Floats) -> Mask:
        """A description may be praise or complaint. Things and deeds are only ever complaints,
        and only with a word that is one wherever it stands: "battery died", not "power button".
        """
        learned = (term_lean >= PARAMS.strong_lean) & (~self.noun | self.thing[:, None])
        faulty = (self.specific & (self.fault | learned)).any(1)
        sound = self.sound & ~(self.classifying & ~(learned & (side < 0))).any(1)
        return np.asarray(sound & (lean >= PARAMS.lean) & (self.described | faulty & (side < 0)))
