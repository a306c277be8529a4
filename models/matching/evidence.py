"""How much each term in a review speaks for each object.

There are three sources: an object's name, its attributes, and its attributed reviews. Each gives
a (term, object) three weights:

- odds: the log likelihood ratio of seeing the term, if the review is about the object;
- rarity: its unusualness in reviews, discounted when many objects have it;
- share: how much of the object's text it makes up.
"""

from dataclasses import dataclass

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.matching.terms import Tally, look_up

# Before any review is read, a word is taken to be in one of this many reviews.
_PRIOR_REVIEWS = 200
_STOP_WORD_RATE = 0.3
_MENTION_STRENGTH = 5  # attributed reviews that outweigh the assumed rate of mention
_LONG_LIST = 2000  # objects; a weak term of more than this costs time and decides nothing
_LEAST_TEXT = 2.0  # nats; so that no review holds the whole name of a place called "Food"
_OWN_SHARE = np.array([0.05, 0.015])  # assumed of a word, and of a pair
_OWN_STRENGTH = 4


@dataclass(frozen=True)
class Evidence:
    terms: Ints  # ascending
    objects: Ints
    weights: Floats  # (entries, 3): odds, rarity, share


@dataclass(frozen=True)
class Background:
    """Ordinary review language."""

    anywhere: Tally  # reviews that hold each term, as if about one object
    n_reviews: int
    stop_words: Ints

    def generic_rate(self, terms: Ints, own_rate: Floats | float = 0.0) -> Floats:
        """The share of reviews that hold a term, other than to describe their own object."""
        seen = self.anywhere.total(terms)
        generic = np.maximum(seen - own_rate * self.n_reviews, 0.05 * seen)
        assumed = np.where(np.isin(terms, self.stop_words), _STOP_WORD_RATE * _PRIOR_REVIEWS, 1)
        return np.asarray((generic + assumed) / (self.n_reviews + _PRIOR_REVIEWS))


@dataclass(frozen=True)
class Usage:
    background: Background
    attributed: Tally  # reviews of each object that hold each term
    per_object: Ints  # attributed reviews of each object


def described(text: Tally, usage: Usage, mention_rate: float) -> Evidence:
    """The review language model, with each term's rate of mention learned."""
    n_objects, n_attributed = len(usage.per_object), usage.per_object.sum()
    mentions = text.per_term(look_up(usage.attributed.cells, usage.attributed.counts, text.cells))
    chances = text.per_term(usage.per_object[text.objects])
    # With few attributed reviews, suppose that all objects are reviewed alike.
    own_rate = (mentions + _MENTION_STRENGTH * text.spread / n_objects) / (
        n_attributed + _MENTION_STRENGTH
    )
    generic = usage.background.generic_rate(text.terms, own_rate)
    assumed = mention_rate * np.where(text.terms & 1, 0.4, 1)
    rate = (mentions + _MENTION_STRENGTH * (generic + assumed)) / (chances + _MENTION_STRENGTH)
    odds = np.log(rate / generic).clip(0.01)
    surprise = np.log1p(assumed / generic) * ((text.spread <= _LONG_LIST) | (odds > 1))
    weight = surprise.astype(np.float32)[text.term]
    # A word's share is of the object's words, and a pair's of its pairs.
    part = text.objects * 2 + (text.terms & 1).astype(np.int8)[text.term]
    share = weight / np.bincount(part, weight).clip(_LEAST_TEXT).astype(np.float32)[part]
    rarity = surprise / np.sqrt(text.spread)
    return _evidence(text, weight > 0, odds.astype(np.float16)[text.term], rarity, share)


def learned(usage: Usage) -> Evidence:
    """Each object's own language: landmarks, nicknames, members of staff, known faults."""
    said = usage.attributed
    totals = said.per_term(said.counts)
    expected = (np.bincount(said.objects, said.counts) / max(totals.sum(), 1))[said.objects]
    own = _own_share(said, totals, expected)
    odds = np.log1p((own / (1 - own) / totals)[said.term] * said.counts / expected)

    generic = usage.background.generic_rate(said.terms)
    repeated = usage.background.anywhere.total(said.terms) > 1
    idf = -np.log(generic) * (repeated & (generic < 0.05) & (said.terms & 1 == 0))
    weight = said.counts * idf[said.term]
    norms = np.sqrt(np.bincount(said.objects, weight**2)).clip(1e-9)
    cosine = weight * idf[said.term] / norms[said.objects]
    odds[odds < 0.5] = 0
    return _evidence(said, (odds > 0) | (weight > 0), odds, idf / said.spread, cosine)


def _own_share(said: Tally, totals: Floats, expected: Floats) -> Floats:
    """The share of each term's uses that its object explains, by deleted estimation.

    Each use is left out in turn, and predicted either by the objects of the term's other uses or
    by chance. A word that is merely rare, and never comes back to the same object, gets none.
    """
    again = said.counts > 1
    term, counts, chance = said.term[again], said.counts[again], expected[again]
    by_others = (counts - 1) / (totals[term] - 1)
    assumed = _OWN_SHARE[said.terms & 1]
    trials = totals * (totals > 1) + _OWN_STRENGTH
    share: Floats = assumed
    for _ in range(8):
        explained = share[term] * by_others
        explained /= explained + (1 - share[term]) * chance
        share = (
            np.bincount(term, explained * counts, len(totals)) + _OWN_STRENGTH * assumed
        ) / trials
    return share


def _evidence(tally: Tally, kept: Mask, odds: Floats, rarity: Floats, share: Floats) -> Evidence:
    term = tally.term[kept]
    columns = [odds[kept], rarity.astype(np.float16)[term], share[kept]]
    return Evidence(tally.terms[term], tally.objects[kept], np.stack(columns, 1, dtype=np.float16))
