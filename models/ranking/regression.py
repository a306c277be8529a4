"""The default way to weigh aspects: probabilistic regression, with uncertainty.

As in Yu et al. (2011), a review's verdict is the sum of its opinions times weights of its own,
drawn around the domain's. Here the prior does not favour frequent aspects, and items are a level
in between. There is an intercept, and a term for merely mentioning each aspect, so that a weight
is half the gap between those who praise the aspect and those who complain of it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.ranking.opinions import Opinions

# Of the priors. A weight's is counted in equal shares, or among many aspects a rare one could
# come first by chance. A mention's is around 0.
_WEIGHT_SPREAD, _MENTION_SPREAD = 1.0, 0.1
_ASSUMED_NOISE, _LEAST_NOISE = 0.25, 0.01  # variances; whole stars are coarser than the least
_SPREADS = np.geomspace(0.02, 0.3, 12)  # tried for the items' weights around the domain's
_ITEMS_FOR_SPREAD = 500


@dataclass(frozen=True)
class Weights:
    mean: Floats  # per aspect: the change in the verdict for one unit of opinion
    variance: Floats  # of that estimate


@dataclass(frozen=True)
class DomainWeights(Weights):
    errors: Floats  # per review, what its verdict differs by from the prediction
    noise: Floats  # and the variance expected of that


def domain_weights(opinions: Opinions) -> DomainWeights:
    """Generalised least squares, with the variances estimated in turn."""
    n, size = opinions.felt.shape
    design = np.hstack([opinions.felt, opinions.mentioned])
    share = 1 / max(size, 3)
    prior = np.repeat([share, 0], size)
    precision = np.diag(np.repeat([_WEIGHT_SPREAD * share, _MENTION_SPREAD], size) ** -2)
    strength = np.column_stack([np.ones(n), (opinions.felt**2).sum(1)])
    noise = np.full(n, _ASSUMED_NOISE)
    for _ in range(3):
        gram, pull = _normal_equations(design, opinions.verdicts - design @ prior, noise)
        covariance = np.linalg.inv(gram + precision)
        mean = prior + covariance @ pull
        errors = opinions.verdicts - design @ mean
        errors -= np.average(errors, weights=1 / noise)
        # Reviewers' own weights vary, so more opinions leave more error: s2 + o.Sigma.o.
        varying = max(np.linalg.lstsq(strength, errors**2)[0][1], 0) * strength[:, 1]
        spare = n - np.trace(covariance @ gram)
        level = (errors @ errors - varying.sum() + _ASSUMED_NOISE) / spare
        noise = max(level, 0.5 * np.mean(errors**2), _LEAST_NOISE) + varying
    return DomainWeights(mean[:size], np.diag(covariance)[:size], errors, noise)


def item_weights(felt: Floats, domain: DomainWeights, items: Sequence[Ints]) -> Iterator[Weights]:
    """Given each item's reviews. An item moves from the domain's weights as far as they warrant."""

    def equations(reviews: Ints) -> tuple[Floats, Floats]:
        return _normal_equations(felt[reviews], domain.errors[reviews], domain.noise[reviews])

    evidence, variances = np.zeros(len(_SPREADS)), _SPREADS[:, None] ** 2
    for gram, pull in map(equations, sorted(items, key=len)[-_ITEMS_FOR_SPREAD:]):
        values, vectors = np.linalg.eigh(gram)
        growth = 1 + variances * values
        evidence += (variances * (pull @ vectors) ** 2 / growth - np.log(growth)).sum(1)
    precision = np.eye(len(domain.mean)) / variances[evidence.argmax()]
    for gram, pull in map(equations, items):
        covariance = np.linalg.inv(gram + precision)
        inherited = (covariance @ precision) ** 2 @ domain.variance
        yield Weights(domain.mean + covariance @ pull, np.diag(covariance) + inherited)


def _normal_equations(design: Floats, targets: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """Centring takes the intercept out."""
    trust = 1 / noise
    centred = design - trust @ design / max(trust.sum(), 1e-9)
    weighted = centred.T * trust
    return weighted @ centred, weighted @ targets
