"""What the grammar around a term says of it: whether people judge it, and what it refers to."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from topicloom.models.core.arrays import Floats, Mask
from topicloom.models.core.corpus import Corpus
from topicloom.models.opinions.aspects.params import PARAMS
from topicloom.models.opinions.aspects.places import Places
from topicloom.models.text.en.aspect_words import BUYING, PICKING, QUALITIES
from topicloom.models.text.en.lexicon import judges, sentiment_words
from topicloom.models.text.en.vague import VAGUE
from topicloom.models.text.function_words import FunctionWords
from topicloom.models.text.review_text import ReviewPart, ReviewText
from topicloom.models.text.terms import is_one_of, is_tagged

# Within a sentence, and not In A Title Like This. The scan skips from capital to capital, so the
# small letter that opens "iPad" is caught by looking back.
_CAPITALISED = re.compile(
    r"[A-Z](?:(?<=[a-z] (.))([a-z])|(?<=[a-z] ([a-z].)))(\w*)(?! [A-Z]\w* [A-Z]\w* [A-Z])"
)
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
    capitals: Floats  # the share of its uses, within sentences, that begin with one
    barred: Mask  # it means no aspect: it is the thing, a brand, or a word such as "problem"
    mixed: float  # 0 if all reviews point at one or two kinds of thing, and near 1 if at many


def find_usage(places: Places, grammar: FunctionWords, brands: set[str]) -> Usage:
    text, terms, first = places.text, places.terms, places.first
    words, english = text.words, grammar.language == "en"
    used = places.reviews(np.ones(len(first), bool))
    vague = np.array([t in VAGUE or bool(_MODEL_NUMBER.search(t)) for t in terms.vocabulary], bool)
    can_name = ~vague & ~sentiment_words(terms.vocabulary) & (used > 1)
    if not grammar.language:
        nothing, weight = 0 * used, used * PARAMS.per_proposed_use * can_name
        return Usage(used, weight, nothing, nothing > 0, nothing, nothing, vague, 0)

    def tagged(*tags: str) -> Mask:
        return is_tagged(words, *tags) & english

    nouns, copulas = tagged("NN", "NNS"), is_one_of(words, grammar.copulas)
    head, noun = ~places.before(text.content & nouns), nouns[places.last]
    determiner, clause = places.after_one_of(grammar.the), places.clauses
    opening = noun & (first == words.sentence_starts[clause]) & places.before(copulas)
    acting = (
        (determiner > 0) & (determiner <= _REACH) & places.before(copulas | tagged("VBD", "VBZ"))
    )
    praised = places.after(judges(words) & tagged("JJ")) == 1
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
        measured = is_one_of(terms, QUALITIES) & (places.after_one_of({"at"}) == 2)
        this &= ~measured  # nor does "at this price"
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
    some = places.reviews(places.after_one_of(("a", "an", "some", "any")) == 1) * english
    weight *= np.minimum(2 * the / (the + some), 1) ** 2  # one takes "a taxi", and it is no part
    kinds = np.sort(pointed_at[~vague])
    mixed = float(kinds[:-2].sum() / (kinds.sum() + _UNSEEN))
    return Usage(
        used,
        weight * can_name,
        pointed_at,
        had,
        places.reviews(picked & head),
        capitals,
        barred,
        mixed,
    )


def _capitals(text: ReviewText, terms: Corpus) -> Floats:
    """Per term, the share of its first word's uses that are capitalised within a sentence."""
    words, lemmas = text.words, text.lemmas
    found = Counter(map(str.lower, map("".join, _CAPITALISED.findall("\n".join(text.texts)))))
    cased = np.repeat([not review.islower() for review in text.texts], np.diff(words.token_starts))
    written, lemma_of = words.tokens.compress(cased), lemmas.tokens.compress(cased)
    uses = np.bincount(written, minlength=len(words.vocabulary))
    rates = np.fromiter(map(found.get, words.vocabulary, repeat(0)), int) / uses.clip(1)
    capitals, totals = (
        np.bincount(lemma_of, weights, len(lemmas.vocabulary))
        for weights in (rates.take(written), None)
    )
    shares = dict(zip(lemmas.vocabulary, (capitals / (totals + 1)).tolist(), strict=True))
    return np.array([shares.get(term.split("_")[0], 0) for term in terms.vocabulary])
