"""How much each term in a review speaks for each object.

There are three sources: an object's name, its attributes, and its attributed reviews. Each gives
a (term, object) three weights:

- odds: the log likelihood ratio of seeing the term, if the review is about the object;
- rarity: its unusualness in reviews, discounted when many objects have it;
- share: how much of the object's text it makes up.
"""

from dataclasses import dataclass

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask, look_up
from topicloom.models.matching.params import PARAMS
from topicloom.models.matching.terms import TermCounts


@dataclass(frozen=True)
class TermWeights:
    terms: Ints  # ascending
    objects: Ints
    weights: Floats  # (entries, 3): odds, rarity, share


@dataclass(frozen=True)
class ReviewLanguage:
    anywhere: TermCounts  # reviews that hold each term, as if about one object
    n_reviews: int
    stop_words: Ints

    def generic_rate(self, terms: Ints, own_rate: Floats | float = 0.0) -> Floats:
        """The share of reviews that hold a term, other than to describe their own object."""
        seen, prior = self.anywhere.total(terms), PARAMS.prior_reviews
        generic = np.maximum(seen - own_rate * self.n_reviews, PARAMS.least_generic * seen)
        assumed = np.where(np.isin(terms, self.stop_words), PARAMS.stop_word_rate * prior, 1)
        return np.asarray((generic + assumed) / (self.n_reviews + prior))


@dataclass(frozen=True)
class ObjectUsage:
    language: ReviewLanguage
    attributed: TermCounts  # reviews of each object that hold each term
    per_object: Ints  # attributed reviews of each object


def described(text: TermCounts, usage: ObjectUsage, mention_rate: float) -> TermWeights:
    """The review language model, with each term's rate of mention learned."""
    strength = PARAMS.mention_strength
    n_objects, n_attributed = len(usage.per_object), usage.per_object.sum()
    mentions = text.per_term(look_up(usage.attributed.cells, usage.attributed.counts, text.cells))
    chances = text.per_term(usage.per_object[text.objects])
    # With few attributed reviews, suppose that all objects are reviewed alike.
    own_rate = (mentions + strength * text.spread / n_objects) / (n_attributed + strength)
    generic = usage.language.generic_rate(text.terms, own_rate)
    assumed = mention_rate * np.where(text.terms & 1, PARAMS.pair_rate, 1)
    rate = (mentions + strength * (generic + assumed)) / (chances + strength)
    odds = np.log(rate / generic).clip(0.01)
    surprise = np.log1p(assumed / generic) * ((text.spread <= PARAMS.long_list) | (odds > 1))
    weight = surprise.astype(np.float32)[text.term]
    # A word's share is of the object's words, and a pair's of its pairs.
    part = text.objects * 2 + (text.terms & 1).astype(np.int8)[text.term]
    share = weight / np.bincount(part, weight).clip(PARAMS.least_text).astype(np.float32)[part]
    rarity = surprise / np.sqrt(text.spread)
    return _kept(text, weight > 0, odds.astype(np.float16)[text.term], rarity, share)


def learned(usage: ObjectUsage) -> TermWeights:
    """Each object's own language: landmarks, nicknames, members of staff, known faults."""
    said = usage.attributed
    totals = said.per_term(said.counts)
    expected = (np.bincount(said.objects, said.counts) / max(totals.sum(), 1))[said.objects]
    own = _own_share(said, totals, expected)
    odds = np.log1p((own / (1 - own) / totals)[said.term] * said.counts / expected)

    generic = usage.language.generic_rate(said.terms)
    repeated = usage.language.anywhere.total(said.terms) > 1
    surprise = -np.log(generic) * (
        repeated & (generic < PARAMS.common_rate) & (said.terms & 1 == 0)
    )
    weight = said.counts * surprise[said.term]
    norms = np.sqrt(np.bincount(said.objects, weight**2)).clip(1e-9)
    cosine = weight * surprise[said.term] / norms[said.objects]
    odds[odds < PARAMS.least_odds] = 0
    return _kept(said, (odds > 0) | (weight > 0), odds, surprise / said.spread, cosine)


def _own_share(said: TermCounts, totals: Floats, expected: Floats) -> Floats:
    """The share of each term's uses that its object explains, by deleted estimation.

    Each use is left out in turn, and predicted either by the objects of the term's other uses or
    by chance. A word that is merely rare, and never comes back to the same object, gets none.
    """
    again = said.counts > 1
    term, counts, chance = said.term[again], said.counts[again], expected[again]
    by_others = (counts - 1) / (totals[term] - 1)
    assumed = np.take(PARAMS.own_share, said.terms & 1)
    trials = totals * (totals > 1) + PARAMS.own_strength
    share: Floats = assumed
    for _ in range(8):
        explained = share[term] * by_others
        explained /= explained + (1 - share[term]) * chance
        hits = np.bincount(term, explained * counts, len(totals))
        share = (hits + PARAMS.own_strength * assumed) / trials
    return share


def _kept(
    counts: TermCounts, kept: Mask, odds: Floats, rarity: Floats, share: Floats
) -> TermWeights:
    term = counts.term[kept]
    columns = [odds[kept], rarity.astype(np.float16)[term], share[kept]]
    return TermWeights(
        counts.terms[term], counts.objects[kept], np.stack(columns, 1, dtype=np.float16)
    )
