"""Wordings: a term, or two terms that are said of each other, such as "thin" and "wall".

Order and inflection do not count, so "thin walls" and "the wall is very thin" are one wording.
"""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from topicloom.models.core.arrays import Ints, Mask
from topicloom.models.text.en.lexicon import word_grades
from topicloom.models.text.en.verdicts import (
    ASIDES,
    BLAND,
    COPULAS,
    DETERMINERS,
    LACKS,
    LINKS,
    SEQUELS,
    VERDICTS,
)
from topicloom.models.text.idioms import in_idiom
from topicloom.models.text.nouns import after
from topicloom.models.text.review_text import ReviewText, clause_of, remembered
from topicloom.models.text.terms import (
    NEGATED,
    distance_from,
    is_one_of,
    is_wordlike,
    negators,
    tags_of,
)

_NEAR = 4  # words between the two terms of a wording, or from a negator to its term
_PREDICATE = 8  # words from a noun to an adjective that is said of it
_HALF = 32  # bits of a key


@dataclass(frozen=True)
class Uses:
    """Each use of a wording. A term is twice its lemma's number, plus one if it is denied."""

    lemmas: tuple[str, ...]
    keys: Ints  # the lesser term, then the greater; a lone term stands twice
    first: Ints  # tokens, from the negator if there is one
    last: Ints
    clauses: Ints
    things: Mask  # whether it is a lone noun
    nouns: Mask  # per token, as are the next two
    adjectives: Mask
    adverbs: Mask
    judged: Mask  # per clause, whether it has a verdict word

    def counts_for(self, chosen: Ints, clause_sides: Ints, side: int | Ints) -> Mask:
        """Per chosen use. A plain "the walls are thin" counts, but not a plain "it has a hinge"."""
        sides = clause_sides[self.clauses[chosen]]
        return np.asarray((sides == side) | ((sides == 0) & ~self.things[chosen]))

    def spell(self, key: int) -> str:
        """As in "charge not_hold"."""
        return " ".join(map(self.term, dict.fromkeys(divmod(key, 1 << _HALF))))

    def term(self, number: int) -> str:
        return NEGATED * (number % 2) + self.lemmas[number // 2]

    def keys_of(self, wordings: Iterable[str]) -> Ints:
        """-1 for a wording with a word that the text lacks."""

        def number(term: str) -> int:
            lemma = term.removeprefix(NEGATED)
            place = bisect_left(self.lemmas, lemma)
            return 2 * place + (lemma != term) if self.lemmas[place : place + 1] == (lemma,) else -1

        def key(wording: str) -> int:
            terms = list(map(number, wording.split(" ")))
            return -1 if min(terms) < 0 else min(terms) << _HALF | max(terms)

        return np.array([key(wording) for wording in wordings], np.int64)


def terms_of(keys: Ints) -> Ints:
    """(keys, 2)."""
    return np.column_stack(np.divmod(keys, 1 << _HALF))


@remembered
def fault_words(text: ReviewText) -> Mask:
    """Per lemma, whether the lexicon has it for a complaint, as "leak" and "flimsy"."""
    return word_grades(text.lemmas.vocabulary, text.lemmas.vocabulary) <= -1


def find_uses(text: ReviewText) -> Uses:
    """Terms pair with the next term, and an adjective after "is" with the noun before it."""
    words, lemmas = text.words, text.lemmas
    tags = tags_of(words)
    nouns, adjectives, adverbs = (
        (tags.astype("U2") == tag).take(words.tokens) for tag in ("NN", "JJ", "RB")
    )
    opened = after(text, DETERMINERS)
    opened |= distance_from(words, opened & (adjectives | (tags == "VBN")[words.tokens])) == 1
    nouns |= opened & np.isin(tags, ("VB", "VBP", "VBZ"))[words.tokens]  # "the hinge"
    nouns &= ~fault_words(text)[lemmas.tokens]  # a crash is said of something
    denials = negators(text) | is_one_of(lemmas, LACKS)
    verdicts = is_one_of(lemmas, VERDICTS) | is_one_of(words, VERDICTS)
    telling = text.content & is_wordlike(lemmas) & ~denials & ~is_one_of(lemmas, ASIDES)
    telling &= ~is_one_of(words, ASIDES) & ~in_idiom(text)

    at = np.flatnonzero(telling)
    since = distance_from(words, denials)[at]
    denied = (since > 0) & (since <= np.minimum(np.diff(at, prepend=0), _NEAR))
    kept = ~verdicts[at]  # only now, since in "no problem charging" the verdict takes the "no"
    at, denied, since = at[kept], denied[kept], since[kept]
    terms, first = 2 * lemmas.tokens[at].astype(np.int64) + denied, at - since * denied
    clause = clause_of(text)[at]

    linking, verbs = np.cumsum(is_one_of(lemmas, LINKS) | text.pauses), is_one_of(lemmas, COPULAS)
    links, copulas = linking[at], np.cumsum(verbs)[at]
    noun, adjective = nouns[at], adjectives[at]
    near = (np.diff(clause) == 0) & (np.diff(at) <= _NEAR) & (np.diff(links) == 0)
    before_noun = adjective & np.append(near & (np.diff(at) == 1) & noun[1:], False)
    stray = noun[:-1] & before_noun[1:] & ~denied[1:]  # "great location friendly staff"
    neighbours = np.flatnonzero(near & ~stray & ~(adjective[:-1] & adjective[1:]))

    subject = np.maximum.accumulate(np.where(noun, np.arange(len(at)), 0))
    said_of = adjective & ~before_noun & noun[subject] & (clause[subject] == clause)
    said_of &= (at - at[subject] <= _PREDICATE) & (copulas - copulas[subject] == 1)
    unfinished = adjective & np.roll(is_one_of(words, {"to"}), -1)[at]
    said_of &= ~unfinished  # "the screen is easy to read"
    predicates = np.flatnonzero(said_of)

    pairs = np.hstack([[neighbours, neighbours + 1], [subject[predicates], predicates]])
    concrete = noun & ~is_one_of(lemmas, SEQUELS | BLAND)[at]
    bound = np.bincount(pairs[concrete[pairs[::-1]]], minlength=len(at)) > 0
    alone = np.flatnonzero(noun | ~bound)  # "it is slow" is not "the elevator is slow"
    anew = np.append(0, linking[verbs])[copulas] != links[subject]  # "spoke French and was kind"
    sound = np.append(~(noun[neighbours] & unfinished[neighbours + 1]), ~anew[predicates])
    left, right = np.hstack([[alone, alone], pairs[:, sound]])
    a, b = terms[left], terms[right]
    keys = np.minimum(a, b) << _HALF | np.maximum(a, b)
    things = (a == b) & noun[left] & ~denied[left]
    judged = np.bincount(clause_of(text)[verdicts], minlength=words.n_sentences) > 0
    spans = first[left], at[right], clause[right]
    return Uses(lemmas.vocabulary, keys, *spans, things, nouns, adjectives, adverbs, judged)
