"""A fitted matcher: an index nominates objects, and a conditional logit chooses among them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, take_runs
from topicloom.models.matching.inputs import UNKNOWN, admitted
from topicloom.models.matching.params import PARAMS
from topicloom.models.matching.terms import Terms, terms_of

CANDIDATES = 30
_WHOLE = 0.99  # of a name, as half-precision shares add up
SOURCES = ("name", "name pair", "attribute", "attribute pair", "learned", "learned pair")
SOURCE_BITS = 3
WEIGHTS = ("odds", "rarity", "share")
TRAITS = ("name length", "attributes length", "has reviews", "reviews")
_SUMS = [f"{source} {weight}" for source in SOURCES for weight in WEIGHTS]
FEATURES = (
    *(f"{form}{name}" for form in ("", "root ", "density ") for name in _SUMS),
    *TRAITS,
    *("whole name", "review length", "review length if known", "catalogue size", "constant"),
)


@dataclass(frozen=True)
class Shortlists:
    """For each review, its candidates and what speaks for them."""

    objects: Ints  # (reviews, CANDIDATES), padded with UNKNOWN
    features: Floats  # (reviews, CANDIDATES, FEATURES)


@dataclass(frozen=True)
class Matches:
    """For each review, its candidates from the likeliest down."""

    objects: Ints  # (reviews, CANDIDATES), padded with UNKNOWN
    confidence: Floats  # what a row lacks of 1 is the chance that none of them is right


@dataclass(frozen=True)
class Index:
    terms: Ints  # ascending
    starts: Ints  # each term's first entry
    cells: Ints  # per entry: object << SOURCE_BITS | source
    weights: Floats  # (entries, WEIGHTS), float16
    traits: Floats  # (objects, TRAITS)
    domains: np.ndarray  # the objects' distinct domains, as strings; the first is empty
    domain: Ints  # per object, into `domains`

    def shortlists(self, reviews: Terms, domains: Sequence[str]) -> Shortlists:
        objects = np.full((len(reviews), CANDIDATES), UNKNOWN, np.int32)
        sums = np.zeros((len(reviews), CANDIDATES << SOURCE_BITS, len(WEIGHTS)), np.float32)
        open_to = {name: admitted(self.domains, name) for name in set(domains)}
        slots = np.full(len(self.traits), -1, np.int8)
        for review, (terms, domain) in enumerate(zip(reviews.each(), domains, strict=True)):
            entries = entries_of(self.terms, self.starts, terms)
            cells, weights = self.cells.take(entries).astype(np.intp), self.weights.take(entries, 0)
            owner, source = cells >> SOURCE_BITS, cells & (1 << SOURCE_BITS) - 1
            odds = _source_weights(len(terms)).take(source) * weights[:, 0]
            in_name = source == SOURCES.index("name")
            shares = np.bincount(owner[in_name], weights[in_name, WEIGHTS.index("share")], 1)
            best = self._nominate(owner, odds, open_to[domain], np.flatnonzero(shares > _WHOLE))
            objects[review, : len(best)] = best
            slots[best] = np.arange(len(best))
            slot = slots.take(owner)
            mine = np.flatnonzero(slot >= 0)
            place = slot[mine].astype(int) << SOURCE_BITS | source[mine]
            for column, values in enumerate(weights.take(mine, 0).T):
                sums[review, :, column] = np.bincount(place, values, sums.shape[1])
            slots[best] = -1
        by_source = sums.reshape(len(reviews), CANDIDATES, len(WEIGHTS) << SOURCE_BITS)
        lengths = np.diff(reviews.starts)
        return Shortlists(objects, self._features(objects, by_source[..., : len(_SUMS)], lengths))

    def _nominate(self, owner: Ints, odds: Floats, open_domains: np.ndarray, named: Ints) -> Ints:
        """One whose whole name is there is never hopeless, though its own reviews don't name it."""
        if not open_domains.all():
            odds = odds * open_domains.take(self.domain.take(owner))
        totals = np.bincount(owner, odds, 1)
        hopeful = totals > PARAMS.hopeless * totals.max()
        hopeful[named] = totals[named] > 0
        near = np.flatnonzero(hopeful)
        totals = totals[near]
        if len(near) > CANDIDATES:
            high = totals >= np.partition(totals, -CANDIDATES)[-CANDIDATES]
            near, totals = near[high], totals[high]
        return near[np.argsort(-totals, kind="stable")[:CANDIDATES]]

    def _features(self, objects: Ints, sums: Floats, lengths: Ints) -> Floats:
        length = _length(lengths).astype(np.float32)[:, None]
        traits = self.traits[objects]
        others = np.broadcast_arrays(
            sums[..., _SUMS.index("name share")] > _WHOLE,
            np.log(length),
            np.log(length) * traits[..., TRAITS.index("has reviews")],
            np.log(len(self.traits)),
            1,
        )
        parts = [sums, np.sqrt(sums), sums / length[..., None], traits, np.stack(others, 2)]
        return np.concatenate(parts, 2, dtype=np.float32)


def entries_of(terms: Ints, starts: Ints, wanted: Ints) -> Ints:
    """The entries of the wanted terms, given the sorted terms and where their runs start."""
    if not len(terms):
        return np.zeros(0, np.int64)
    at = np.minimum(np.searchsorted(terms, wanted), len(terms) - 1)
    return take_runs(starts, at[terms[at] == wanted])[0]


def _length(n_terms: Ints | int) -> Floats:
    """Grows as chance agreements do, and is about 1 for a review of 100 terms."""
    return np.asarray(np.sqrt(n_terms + 10) / 10)


def _source_weights(n_terms: int) -> Floats:
    """What each of SOURCES counts for in nominating. Learned odds pile up in a long review."""
    return np.append(PARAMS.described_weights, PARAMS.learned_weights / _length(n_terms))


def chances(shortlists: Shortlists, coefficients: Floats) -> tuple[Floats, Floats]:
    """Each candidate's probability, beside "none of them" at score 0, and the log normalisers."""
    scores = np.einsum("rcf,f->rc", shortlists.features, coefficients)
    scores[shortlists.objects == UNKNOWN] = -np.inf
    top = scores.max(1, initial=0, keepdims=True)
    normalisers = top + np.log(np.exp(scores - top).sum(1, keepdims=True) + np.exp(-top))
    return np.exp(scores - normalisers), normalisers[:, 0]


@dataclass(frozen=True)
class Matcher:
    index: Index
    coefficients: Floats  # one for each of FEATURES

    def match(self, texts: Sequence[str], domains: Sequence[str]) -> Matches:
        """Candidates for each text, given its folded domain; an empty one admits any object."""
        shortlists = self.index.shortlists(terms_of(texts), domains)
        confidence, _ = chances(shortlists, self.coefficients)
        order = np.argsort(-confidence, axis=1, kind="stable")
        rows = np.arange(len(order))[:, None]
        return Matches(shortlists.objects[rows, order], confidence[rows, order])
