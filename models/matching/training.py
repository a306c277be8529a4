"""The default way of matching, "profiles": the review language model and each object's language."""

from collections.abc import Collection
from math import ceil

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask, runs_of
from topicloom.models.matching.inputs import UNKNOWN, UNLISTED, Catalogue, Examples
from topicloom.models.matching.matcher import (
    FEATURES,
    SOURCE_BITS,
    Index,
    Matcher,
    Shortlists,
    chances,
)
from topicloom.models.matching.params import PARAMS
from topicloom.models.matching.terms import TermCounts, terms_of
from topicloom.models.matching.weights import ObjectUsage, ReviewLanguage, described, learned

NAME = "profiles"

# The coefficients with no attributed reviews, and the mean of their prior otherwise.
_ASSUMED = {
    "root name rarity": 1.8,
    "name share": 1.5,
    "whole name": 0.8,
    "root name pair odds": 0.8,
    "root attribute rarity": 1.3,
    "density learned odds": 0.3,
    "name length": -0.6,
    "attributes length": -0.2,
    "review length": -0.6,
    "catalogue size": -0.6,
    "constant": 0.2,
}


class _Indexer:
    def __init__(self, catalogue: Catalogue, examples: Examples, stop_words: Collection[str]):
        each = np.arange(len(catalogue))
        self.names = terms_of(catalogue.names).tally(each)
        attributes = terms_of(catalogue.attributes).tally(each)
        unnamed = ~np.isin(attributes.cells, self.names.cells, assume_unique=True)
        self.attributes = TermCounts(attributes.cells[unnamed], attributes.counts[unnamed])
        numbers = {name: i for i, name in enumerate(sorted({"", *catalogue.domains}))}
        domain = np.array([numbers[name] for name in catalogue.domains], np.int32)
        self.domains = np.array(list(numbers)), domain
        self.reviews, self.objects = terms_of(examples.texts), examples.objects
        anywhere = self.reviews.tally(np.zeros(len(self.reviews), np.int8))
        stopped = terms_of(list(stop_words), pairs=False).hashes
        self.language = ReviewLanguage(anywhere, len(self.reviews), stopped)

    def index(self, attributed: Ints) -> Index:
        """The index that these of the attributed reviews give."""
        objects, size = self.objects[attributed], len(self.domains[1])
        counts = np.bincount(objects, minlength=size)
        said = self.reviews.select(attributed).tally(objects)
        usage = ObjectUsage(self.language, said, counts)
        sources = [
            described(self.names, usage, PARAMS.name_rate),
            described(self.attributes, usage, PARAMS.attribute_rate),
            learned(usage),
        ]
        terms = np.concatenate([source.terms for source in sources])
        cells = np.concatenate([s.objects << SOURCE_BITS | 2 * i for i, s in enumerate(sources)])
        cells[terms & 1 == 1] += 1
        weights = np.concatenate([source.weights for source in sources])
        del sources
        order = np.argsort(terms, kind="stable")
        terms = terms[order]
        starts = runs_of(terms)
        lengths = [np.bincount(t.objects, minlength=size) for t in (self.names, self.attributes)]
        traits = np.stack([*np.log1p(lengths), counts > 0, np.log1p(counts)], 1, dtype=np.float16)
        entries = starts.astype(np.int32), cells[order], weights.take(order, 0)
        return Index(terms[starts[:-1]], *entries, traits, *self.domains)


def fit_matcher(
    catalogue: Catalogue, examples: Examples, stop_words: Collection[str] = (), seed: int = 0
) -> Matcher:
    """Index the catalogue, and calibrate on attributed reviews that the index has not seen."""
    indexer = _Indexer(catalogue, examples, stop_words)
    attributed = examples.attributed
    coefficients = np.array([_ASSUMED.get(name, 0.0) for name in FEATURES])
    if len(attributed):
        trials = _trials(indexer, examples, attributed, np.random.default_rng(seed))
        coefficients = _conditional_logit(*trials, coefficients)
    return Matcher(indexer.index(attributed), coefficients)


def _trials(
    indexer: _Indexer, examples: Examples, attributed: Ints, rng: np.random.Generator
) -> tuple[Shortlists, Mask]:
    """Shortlists for held-out reviews, and which candidate in each is right."""
    # Where no item at all is listed, the items are just named in another way than the objects.
    listed = {examples.domains[i] for i in attributed}
    unlisted = np.flatnonzero(examples.objects == UNLISTED).tolist()
    others = [i for i in unlisted if examples.domains[i] in listed]
    pool = np.append(attributed, rng.permutation(np.array(others, int))[: len(attributed)])
    tried, objects, features = rng.permutation(pool)[: PARAMS.max_trials], [], []
    size = len(indexer.domains[1])
    hidden = PARAMS.unreviewed * (1 - len(np.unique(examples.objects[attributed])) / size) ** 0.5
    for held in np.array_split(tried, ceil(len(tried) / ceil(len(pool) / PARAMS.folds))):
        unreviewed = rng.random(size) < hidden
        rest = np.setdiff1d(attributed, held)
        index = indexer.index(rest[~unreviewed[examples.objects[rest]]])
        found = index.shortlists(indexer.reviews.select(held), [examples.domains[i] for i in held])
        objects.append(found.objects)
        features.append(found.features)
    candidates = np.concatenate(objects)
    right = candidates == examples.objects[tried, None]
    unlisted = right & (rng.random((len(right), 1)) < PARAMS.unlisted)
    candidates[unlisted] = UNKNOWN
    return Shortlists(candidates, np.concatenate(features)), right & ~unlisted


def _conditional_logit(trials: Shortlists, right: Mask, assumed: Floats) -> Floats:
    """Newton's method, with a Gaussian prior around the assumed coefficients."""
    flat = trials.features.reshape(-1, len(assumed))
    real = flat[trials.objects.ravel() != UNKNOWN]
    if not len(real):
        return assumed
    precision = PARAMS.prior_strength * (real.var(0, dtype=float) + 0.1)
    wanted = trials.features[right].sum(0, dtype=float)

    def judge(at: Floats) -> tuple[float, Floats]:
        probabilities, normalisers = chances(trials, at)
        loss = normalisers.sum() - wanted @ at + precision @ (at - assumed) ** 2 / 2
        return float(loss), probabilities

    coefficients, (loss, probabilities) = assumed, judge(assumed)
    for _ in range(50):
        weighted = trials.features * probabilities[..., None]
        means = weighted.sum(1)
        gradient = means.sum(0) - wanted + precision * (coefficients - assumed)
        curvature = weighted.reshape(flat.shape).T @ flat - means.T @ means + np.diag(precision)
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < 0.1:
            break
        while (tried := judge(coefficients - step))[0] > loss:
            step /= 2
        coefficients, (loss, probabilities) = coefficients - step, tried
    return coefficients
