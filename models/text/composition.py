"""What an English clause says, from the grades of its words and the phrases that bear on them.

Each word or phrase that matters is a mark, with a role and a grade. A rule changes the grades of
the marks in another's scope, which mostly runs to the next comma or the next statement.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask, owners, starts_of
from topicloom.models.text.degrees import find_degrees
from topicloom.models.text.en import grammar
from topicloom.models.text.en.lexicon import HINT, review_phrases, word_grades
from topicloom.models.text.phrases import PhraseFinder, PhraseMatches
from topicloom.models.text.review_text import ReviewText, clause_of
from topicloom.models.text.terms import NEGATED, find_phrase, is_one_of, listed_in, negated, tags_of

_CLASSES = {
    "adjective": ("JJ", "JJR", "JJS", "VBN"),
    "adverb": ("RB",),
    "comparative": ("JJR", "RBR"),
    "deed": ("VBD", "VBN"),
    "finite": ("VBZ", "VBD", "VBP", "MD"),
    "gerund": ("VBG",),
    "noun": ("NN", "NNS", "NNP"),
    "number": ("CD",),
}


@dataclass(frozen=True)
class Params:
    negation_reach: int = 7  # words from a negator to the opinion that it reverses
    near: int = 4  # words over which a remedy, "too" or "gone" acts
    absent_fault: float = 1.5  # the grade of "no leaks"
    reversed_praise: float = -1.5  # the grade of "not good", and of "used to be good"
    emphasis: float = 1.3  # what "very" multiplies by
    complaint_weight: float = 1.3  # people understate complaints
    degree: float = 1.8  # the grade of a degree word whose measure is known
    learned_word: float = 0.8  # how sure what was learned of an unlisted word must be, up to 1
    seed: float = 6.0  # the grade of a person's seed word, enough to outweigh any other


PARAMS = Params()


class ClauseGrades(NamedTuple):
    stated: Floats  # the sum of its opinions, each from -3 to 3
    hinted: Floats  # the sum of what only leans


@cache
def _finder() -> PhraseFinder:
    return PhraseFinder([phrase.text for phrase in review_phrases()], list(_CLASSES))


class Wording:
    """A text's words and phrases with their roles and grades, before any rule is applied."""

    def __init__(self, text: ReviewText, seeds: Mapping[str, int]) -> None:
        self.text, words = text, text.words
        lemma_of = np.zeros(len(words.vocabulary), int)
        lemma_of[words.tokens] = text.lemmas.tokens
        lemmas = [text.lemmas.vocabulary[lemma] for lemma in lemma_of.tolist()]
        tags = tags_of(words).copy()
        tags[[word.isdigit() for word in words.vocabulary]] = "CD"
        tags[
            [
                w.endswith("er") and w != lemma
                for w, lemma in zip(words.vocabulary, lemmas, strict=True)
            ]
        ] = "JJR"
        self.classes = {name: np.isin(tags, some) for name, some in _CLASSES.items()}
        self.grades = word_grades(words.vocabulary, lemmas)[words.tokens]
        self.roles = np.zeros(len(self.grades), np.int8)  # into `_role_numbers`

        phrases, (found, starts, ends) = review_phrases(), _finder().find(text, self.classes)
        roles = np.array([_role_numbers()[phrase.role] for phrase in phrases])
        # "Freeze" may be a mishap, but "freezes" is a fault in itself.
        kept = (roles[found] != _role_numbers()["mishap"]) | (self.grades[starts] >= -HINT)
        found, starts, ends = matches = PhraseMatches(found[kept], starts[kept], ends[kept])
        self.free: Mask = ~matches.covered(len(self.grades))  # per token: no seed, and in no phrase
        self.grades *= self.free
        self.grades[starts] = np.array([phrase.grade for phrase in phrases])[found]
        self.roles[starts] = roles[found]
        self.lengths = np.ones(len(self.grades), np.int8)
        self.lengths[starts] = ends - starts
        self.free[starts] = (ends - starts == 1) & (self.grades[starts] != 0)
        self._sow(seeds)
        self.degrees = find_degrees(text)

    def is_a(self, name: str) -> Mask:
        """Per token."""
        return self.classes[name].take(self.text.words.tokens)

    def targets(self) -> Mask:
        """Per token, whether it names a thing or a deed and passes no judgement on it."""
        names = self.is_a("noun") | self.is_a("deed")
        return np.asarray(names & self.text.content & (self.grades == 0))

    def subjects(self) -> Mask:
        """Per token, whether it is a pronoun that opens a statement."""
        words, verb_next = self.text.words, np.roll(self.is_a("finite"), -1)
        return is_one_of(words, grammar.SUBJECTS) | is_one_of(words, grammar.PRONOUNS) & verb_next

    def _sow(self, seeds: Mapping[str, int]) -> None:
        for term, sign in sorted(seeds.items(), key=lambda seed: len(seed[0])):
            bare = term.removeprefix(NEGATED)
            starts = find_phrase(self.text.lemmas, bare)
            if bare != term:  # the negator will reverse it
                starts, sign = starts[negated(self.text)[starts]], -sign
            span = starts[:, None] + np.arange(bare.count("_") + 1)
            self.grades[span], self.roles[span], self.free[span] = 0, 0, False
            self.grades[starts] = sign * PARAMS.seed

    def compose(self, learned_degrees: Floats | float = 0) -> ClauseGrades:
        """`learned_degrees` adds to what the lexicon expects of each of `degrees`."""
        grades, degrees = self.grades.copy(), self.degrees
        better = np.clip(degrees.expected + learned_degrees, -1, 1) * degrees.directions
        telling = (np.abs(better) > PARAMS.learned_word * ~degrees.paired) & self.free[
            degrees.tokens
        ]
        grades[degrees.tokens[telling]] = PARAMS.degree * better[telling]
        marks = _Marks(self, grades)
        for rule in _RULES:
            rule(marks)
        return marks.totals()


@cache
def _role_numbers() -> dict[str, int]:
    """An opinion is 0."""
    return {role: i for i, role in enumerate(dict.fromkeys(p.role for p in review_phrases()))}


class _Marks:
    """Every array is per mark, in the order of the text."""

    def __init__(self, wording: Wording, grades: Floats) -> None:
        text = self.text = wording.text
        self.at = at = np.flatnonzero((grades != 0) | (wording.roles != 0))
        self.wording, self.grades, self._roles = (
            wording,
            grades[at],
            wording.roles[at].astype(np.intp),
        )
        self.ends = at + wording.lengths[at]
        self.clause = clause_of(text)[at]
        self.sentence = owners(text.sentence_starts())[self.clause]
        pauses = starts_of(text.pauses)[at + 1]
        self.statement = self.clause + pauses + self.are("break", "until", "turn").cumsum()
        self.negators = self.are("negator", "denial")
        # Opinions can be reversed; the grade of a negator or a wish is its own.
        self.opinions = self.are("opinion", "solution") & (np.abs(self.grades) > HINT)
        self.comparative = wording.is_a("comparative")[at] | self.follow({"more"})
        self.denied = np.zeros(len(at), bool)

    def are(self, *roles: str) -> Mask:
        return np.array([role in roles for role in _role_numbers()]).take(self._roles)

    def follow(self, lemmas: set[str], gap: int = 1) -> Mask:
        """Whether the word this far before each is one of these."""
        before = self.text.lemmas.tokens.take(self.at - gap, mode="clip")
        return listed_in(self.text.lemmas, lemmas).take(before) & (self.at >= gap)

    def last(self, marked: Mask, scope: Ints, reach: float = np.inf) -> Ints:
        """The nearest marked one before each, in the same scope and within reach; or -1."""
        places, followers = self._followers(marked)
        return np.where(self.after(marked, scope, reach), np.repeat(places, followers), -1)

    def after(self, marked: Mask, scope: Ints, reach: float = np.inf) -> Mask:
        places, followers = self._followers(marked)
        near: Mask = np.repeat(np.append(-1, scope[places[1:]]), followers) == scope
        if reach < np.inf:
            near &= np.repeat(np.append(0, self.ends[places[1:]] + reach), followers) > self.at
        return near

    def _followers(self, marked: Mask) -> tuple[Ints, Ints]:
        """-1 and the marked ones; and for each, how many have it as the nearest before them."""
        places = np.append(-1, np.flatnonzero(marked))
        return places, np.append(places[1:], len(marked) - 1) - places

    def before(self, marked: Mask, scope: Ints, reach: float = np.inf) -> Mask:
        places = np.append(np.flatnonzero(marked), -1)
        found = places[marked.cumsum()]
        return np.asarray(
            (found >= 0) & (scope[found] == scope) & (self.at[found] - self.ends < reach)
        )

    @property
    def praise(self) -> Mask:
        return self.opinions & (self.grades > 0)

    @property
    def faults(self) -> Mask:
        return self.opinions & (self.grades < 0)

    def totals(self) -> ClauseGrades:
        stated = np.abs(self.grades) > HINT
        weighed = self.grades * np.where(self.grades < 0, PARAMS.complaint_weight, 1)
        parts, n = (weighed * stated, self.grades * ~stated), len(self.text.clauses)
        return ClauseGrades(*(np.bincount(self.clause, part, n).astype(float) for part in parts))


def _modify(marks: _Marks) -> None:
    """ "Very good", "too sweet", and "a great disappointment"."""
    grades, statement = marks.grades, marks.statement
    grades[marks.praise & marks.before(marks.faults, statement, 1)] = 0
    stressed = marks.after(marks.are("intensifier"), statement, 1) & marks.are("opinion")
    grades[stressed] *= PARAMS.emphasis
    excess = marks.are("excess")
    grades[marks.after(excess, statement, 1) & marks.are("opinion")] = 0
    marks.opinions = (marks.opinions | excess | stressed) & (np.abs(grades) > HINT)


def _remedy(marks: _Marks) -> None:
    """A fault that is removed or gone is a merit: "cured my pain", "the smell went away"."""
    remedies, statement = marks.are("remedy", "solution"), marks.statement
    removed = marks.after(remedies, statement, PARAMS.near) & ~marks.are("excess")
    removed |= marks.before(marks.are("gone"), statement, 1)
    removed |= marks.before(marks.are("gone") & marks.follow({"be"}), statement, 2)
    removed &= marks.faults | marks.are("mishap")
    marks.grades[removed], marks.opinions[removed] = PARAMS.absent_fault, True


def _negate(marks: _Marks) -> None:
    """A negator reverses the first opinion in its scope, and those that are joined to that one."""
    grades, scope = marks.grades, marks.statement + marks.are("and").cumsum()
    doubled = marks.negators & marks.after(marks.negators, scope, 1)  # "never fails to please"
    negator = marks.last(marks.negators, scope, PARAMS.negation_reach)
    marks.opinions |= marks.are("mishap") & marks.after(marks.negators, scope, PARAMS.near)
    previous = marks.last(marks.opinions, scope)
    joined = marks.after(marks.are("or"), scope, 2) | marks.after(marks.opinions, scope, 2)
    joined &= grades[previous] * grades > 0
    governed = (negator >= 0) & marks.opinions & ((previous < negator) | joined)

    extreme = marks.follow(grammar.EXTREMES) | marks.follow({"such"}, 2)
    extreme = marks.comparative | (extreme & marks.wording.is_a("adjective")[marks.at])
    affirmed = extreme & marks.are("denial")[negator] | doubled[negator]
    marks.denied = governed & ~affirmed
    reversed_ = np.where(grades > 0, PARAMS.reversed_praise, PARAMS.absent_fault)
    grades[:] = np.where(
        marks.denied & (np.abs(grades) < PARAMS.seed),
        reversed_,
        grades * np.where(marks.denied, -1, 1),
    )
    grades[(negator >= 0) & ~marks.opinions & marks.are("opinion")] *= -1
    grades[negator[governed]] = grades[doubled] = grades[negator[doubled]] = 0
    grades[(negator >= 0) & marks.are("wish")] = 0

    # "Others hurt, but this one does not" denies the opinion before it.
    last_words = marks.text.words.sentence_starts[marks.clause + 1] - marks.ends <= 0
    echoed = marks.last(marks.opinions, marks.sentence)
    echoes = marks.negators & last_words & (echoed >= 0) & marks.follow(grammar.AUXILIARIES)
    grades[echoes] = reversed_[echoed[echoes]] * 2


def _dismiss(marks: _Marks) -> None:
    """ "Leaks and mildew were never a problem" denies the faults that are its subject."""
    part = marks.clause + marks.are("break").cumsum()
    troubles = marks.denied & marks.follow(grammar.TROUBLES, 0)
    dismissals = np.zeros_like(troubles)
    dismissals[marks.last(marks.negators, part)[troubles]] = True
    dismissals &= marks.follow({"be"}) | marks.follow({"be"}, -1)
    dismissals &= ~marks.follow(grammar.STAND_INS, 2)
    # Its subject is all that comes before, if its verb is the clause's first.
    verbs, opening = starts_of(marks.wording.is_a("finite")), marks.text.words.sentence_starts
    dismissals &= verbs[marks.at - 1] <= verbs[opening[marks.clause]]
    marks.grades[marks.before(dismissals, part) & (marks.grades < 0)] = 0


def _suppose(marks: _Marks) -> None:
    """What is wished for or supposed is not so. Praise that hangs on a condition is a complaint."""
    conditions, wishes = marks.are("condition"), marks.are("wish") & (marks.grades != 0)
    # With no comma, a condition ends where the next subject begins.
    condition, subjects = (
        marks.last(conditions, marks.statement),
        starts_of(marks.wording.subjects()),
    )
    begun = np.minimum(marks.ends[condition] + 1, marks.at)
    unreal = (condition >= 0) & (subjects[marks.at + 1] == subjects[begun])
    unreal |= marks.after(wishes, marks.clause)
    unreal |= marks.after(marks.are("sought"), marks.statement) & marks.praise
    hangs = marks.before(conditions, marks.clause) | marks.after(conditions, marks.clause)
    supposed = marks.after(marks.are("modal"), marks.statement, PARAMS.near) & marks.praise
    marks.grades[supposed & hangs] = PARAMS.reversed_praise
    marks.grades[unreal & ~wishes] = 0


def _date(marks: _Marks) -> None:
    """What was good once is a complaint, and what was bad once is none."""
    over = marks.after(marks.are("past"), marks.statement + marks.are("and").cumsum())
    ended = marks.before(marks.are("until"), marks.clause, PARAMS.near) & marks.praise
    marks.grades[over & marks.faults] = 0
    marks.grades[(over | ended) & marks.praise] = PARAMS.reversed_praise
    turned = marks.after(marks.are("turn"), marks.sentence)
    for side in (marks.grades > HINT, marks.grades < -HINT):
        overruled = marks.before(turned & side, marks.sentence) & ~turned & ~side
        marks.grades[overruled & marks.opinions] = 0
    solved = marks.are("solution") & (marks.grades > 0)
    marks.grades[marks.before(solved, marks.sentence) & (marks.grades < 0)] = 0


def _compare(marks: _Marks) -> None:
    """An opinion of another thing is none of this one, unless it compares the two."""
    scope = marks.statement + marks.are("this", "and").cumsum()
    other = marks.after(marks.are("other"), scope)
    rival = marks.after(marks.are("other", "rival"), scope, PARAMS.negation_reach)
    against_this = marks.are("other") & marks.before(marks.are("this"), marks.statement, 1)
    compared = (rival & marks.comparative & ~marks.after(marks.negators, scope)) | marks.before(
        against_this, marks.statement
    )
    compared &= marks.opinions
    aside = other | marks.before(compared, marks.statement)
    marks.grades[:] *= np.where(compared, -1, ~aside)


_RULES = (_modify, _remedy, _negate, _dismiss, _suppose, _date, _compare)
