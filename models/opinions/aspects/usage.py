"""What the grammar around a term says of it: whether people judge it, and what it refers to."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask, owners
from topicloom.models.core.corpus import Corpus
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.opinions.aspects.terms import last_words
from topicloom.models.text.en.aspect_words import BUYING, PICKING
from topicloom.models.text.en.lexicon import sentiment_words
from topicloom.models.text.en.tags import word_tags
from topicloom.models.text.en.vague import VAGUE
from topicloom.models.text.function_words import FunctionWords
from topicloom.models.text.review_text import ReviewPart, ReviewText
from topicloom.models.text.terms import distance_from, is_one_of

# Within a sentence, and not In A Title Like This.
_CAPITALISED = re.compile(r"(?<=[a-z] )(?:[A-Z][a-z]|[a-z][A-Z])\w*(?! [A-Z]\w* [A-Z]\w* [A-Z])")
_MODEL_NUMBER = re.compile(r"[a-z]\d")
_REACH = 3  # words from a determiner to its noun
_UNSEEN = 5  # reviews that are assumed besides, so that a rare term's ratios stay low


@dataclass(frozen=True)
class Usage:
    """Each array is per term. Counts are of reviews, so that no one review decides."""

    reviews: Floats  # that use it
    weight: Floats  # as the name of an aspect: 0 if nobody judges it, or if it is a proper name
    pointed_at: Floats  # that say "this X", if that is usual for it: it is the thing reviewed
    had: Mask  # "this X" and "my X" are not rare, as they would be for a part of the thing
    picked: Floats  # that say "ordered the X"
    barred: Mask  # it means no aspect: it is the thing, a brand, or a word such as "problem"


@dataclass(frozen=True)
class _Places:
    """Where the terms stand. Masks of `words` are per word, and all others per term's token."""

    words: Corpus
    terms: Corpus
    first: Ints
    last: Ints

    def after(self, marked: Mask) -> Ints:
        """How far back in the clause the nearest marked word is; 0 if there is none."""
        return distance_from(self.words, marked)[self.first]

    def after_one_of(self, words: Collection[str]) -> Ints:
        return self.after(is_one_of(self.words, words))

    def before(self, marked: Mask) -> Mask:
        following = np.roll(marked, -1)
        following[self.words.sentence_starts[1:] - 1] = False
        return following[self.last]

    def reviews(self, where: Mask) -> Floats:
        size, at = len(self.terms.vocabulary), np.flatnonzero(where)
        review = np.searchsorted(self.terms.token_starts, at, "right")
        pairs = np.unique(review * size + self.terms.tokens[at])
        return np.bincount(pairs % max(size, 1), minlength=size).astype(float)


def find_usage(
    text: ReviewText, terms: Corpus, first: Ints, grammar: FunctionWords, brands: set[str]
) -> Usage:
    """`first` has the position of each of `terms`' tokens among the text's words."""
    words, english = text.words, grammar.language == "en"
    places = _Places(words, terms, first, last_words(text, terms, first))
    used = places.reviews(np.ones(len(first), bool))
    vague = np.array([t in VAGUE or bool(_MODEL_NUMBER.search(t)) for t in terms.vocabulary], bool)
    can_name = ~vague & ~sentiment_words(terms.vocabulary) & (used > 1)
    if not grammar.language:
        return Usage(
            used,
            used * PARAMS.per_proposed_use * can_name,
            0 * used,
            vague & False,
            0 * used,
            vague,
        )

    tags = np.array(word_tags(words.vocabulary) if english else [""] * len(words.vocabulary), "U3")

    def tagged(*some: str) -> Mask:
        return np.isin(tags, some)[words.tokens]

    nouns, copulas = tagged("NN", "NNS"), is_one_of(words, grammar.copulas)
    head, noun = ~places.before(text.content & nouns), nouns[places.last]
    determiner, clause = places.after_one_of(grammar.the), owners(terms.sentence_starts)
    opening = noun & (first == words.sentence_starts[clause]) & places.before(copulas)
    acting = (
        (determiner > 0) & (determiner <= _REACH) & places.before(copulas | tagged("VBD", "VBZ"))
    )
    praised = places.after(sentiment_words(words.vocabulary)[words.tokens] & tagged("JJ")) == 1
    boxed = np.isin(text.clauses["section"], (ReviewPart.PROS, ReviewPart.CONS))[clause]
    noted = (praised | boxed) & head & noun
    terse = noted & (np.diff(words.sentence_starts)[clause] <= _REACH)  # "Lovely breakfast"
    subject = places.reviews(opening | acting | terse)
    elsewhere = PARAMS.after_opinion * places.reviews(noted & ~terse)
    judged = subject + np.minimum(elsewhere, 2 * subject + 1)
    weight = judged + np.minimum(PARAMS.per_use * used, judged)
    weight *= np.sqrt(judged / (used + 1) / PARAMS.judged_share).clip(0, 1) * (judged >= 1)

    the = places.reviews((determiner == 1) & head) + _UNSEEN
    this = places.after_one_of(grammar.this) == 1
    if english:  # "this sounds" and "these fit" point at nothing
        this &= noun & (tagged("NNS")[places.last] == (places.after_one_of({"these"}) == 1))
    pointed_at = places.reviews(this & head)
    my = places.reviews((places.after_one_of(grammar.my) == 1) & head)
    had = pointed_at + my > PARAMS.had * the
    pointed_at *= pointed_at > PARAMS.pointed_at * the

    capitals = _capitals(text, terms) * english
    branded = np.array([not brands.isdisjoint(term.split("_")) for term in terms.vocabulary], bool)
    bought = places.reviews(np.isin(places.after_one_of(BUYING), (1, 2)) & head) / (used + _UNSEEN)
    barred = vague | (pointed_at > 0) | (my > PARAMS.owned * the) | (bought > PARAMS.bought)
    barred |= (branded | had) & (capitals > PARAMS.capitalised / 2)
    can_name &= capitals <= PARAMS.capitalised
    picking, having = places.after_one_of(PICKING), places.after_one_of({"had"})
    picked = (picking > 0) & (picking <= _REACH + 1) | (determiner > 0) & (having == determiner + 1)
    return Usage(used, weight * can_name, pointed_at, had, places.reviews(picked & head), barred)


def _capitals(text: ReviewText, terms: Corpus) -> Floats:
    """Per term, the share of its first word's uses that are capitalised within a sentence."""
    words, lemmas = text.words, text.lemmas
    found = Counter(map(str.lower, _CAPITALISED.findall("\n".join(text.texts))))
    cased = np.array([not review.islower() for review in text.texts], bool)[
        owners(words.token_starts)
    ]
    uses = np.bincount(words.tokens[cased], minlength=len(words.vocabulary))
    rates = np.array([found[word] for word in words.vocabulary]) / uses.clip(1)
    capitals, totals = (
        np.bincount(lemmas.tokens[cased], weights, len(lemmas.vocabulary))
        for weights in (rates[words.tokens[cased]], None)
    )
    shares = dict(zip(lemmas.vocabulary, capitals / (totals + 1), strict=True))
    return np.array([shares.get(term.split("_")[0], 0) for term in terms.vocabulary])
