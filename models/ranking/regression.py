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
from topicloom.models.ranking.types import PARAMS


@dataclass(frozen=True)
class AspectWeights:
    mean: Floats  # per aspect: the change in the verdict for one unit of opinion
    variance: Floats  # of that estimate


@dataclass(frozen=True)
class DomainWeights(AspectWeights):
    errors: Floats  # per review, what its verdict differs by from the prediction
    noise: Floats  # and the variance expected of that


def domain_weights(opinions: Opinions) -> DomainWeights:
    """A weight for each aspect, by generalised least squares. Every review needs a verdict."""
    n, size = opinions.felt.shape
    design = np.hstack([opinions.felt, opinions.mentioned])
    share = 1 / max(size, 3)
    prior = np.repeat([share, 0], size)
    precision = np.diag(
        np.repeat([PARAMS.weight_spread * share, PARAMS.mention_spread], size) ** -2
    )
    strength = np.column_stack([np.ones(n), (opinions.felt**2).sum(1)])
    noise = np.full(n, PARAMS.assumed_noise)
    for _ in range(3):
        gram, moments = _normal_equations(design, opinions.verdicts - design @ prior, noise)
        covariance = np.linalg.inv(gram + precision)
        mean = prior + covariance @ moments
        errors = opinions.verdicts - design @ mean
        errors -= np.average(errors, weights=1 / noise)
        # Reviewers' own weights vary, so more opinions leave more error: s2 + o.Sigma.o.
        varying = max(np.linalg.lstsq(strength, errors**2)[0][1], 0) * strength[:, 1]
        spare = n - np.trace(covariance @ gram)
        level = (errors @ errors - varying.sum() + PARAMS.assumed_noise) / spare
        noise = max(level, 0.5 * np.mean(errors**2), PARAMS.least_noise) + varying
    return DomainWeights(mean[:size], np.diag(covariance)[:size], errors, noise)


def item_weights(
    felt: Floats, domain: DomainWeights, items: Sequence[Ints]
) -> Iterator[AspectWeights]:
    """Each item's weights, which move from the domain's as far as its reviews warrant.

    `felt` is (reviews, aspects), and `items` holds each item's rows of it.
    """

    def equations(reviews: Ints) -> tuple[Floats, Floats]:
        return _normal_equations(felt[reviews], domain.errors[reviews], domain.noise[reviews])

    variances = np.geomspace(*PARAMS.item_spreads)[:, None] ** 2
    evidence = np.zeros(len(variances))
    for gram, moments in map(equations, sorted(items, key=len)[-PARAMS.items_for_spread :]):
        values, vectors = np.linalg.eigh(gram)
        growth = 1 + variances * values
        evidence += (variances * (moments @ vectors) ** 2 / growth - np.log(growth)).sum(1)
    precision = np.eye(len(domain.mean)) / variances[evidence.argmax()]
    for gram, moments in map(equations, items):
        covariance = np.linalg.inv(gram + precision)
        inherited = (covariance @ precision) ** 2 @ domain.variance
        yield AspectWeights(domain.mean + covariance @ moments, np.diag(covariance) + inherited)


def _normal_equations(design: Floats, targets: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """Centring takes the intercept out."""
    trust = 1 / noise
    centred = design - trust @ design / max(trust.sum(), 1e-9)
    weighted = centred.T * trust
    return weighted @ centred, weighted @ targets
