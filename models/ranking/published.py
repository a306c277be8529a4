"""The probabilistic aspect ranking of Yu, Zha, Wang and Chua (2011), and its three baselines.

Each reads only the sign of an opinion, and gives each aspect a score.
"""

import numpy as np

from topicloom.models.core.arrays import Floats
from topicloom.models.ranking.opinions import Opinions

_STEPS = 200
_FLOOR = 1e-6


def frequency(opinions: Opinions) -> Floats:
    return _shares(opinions.mentioned.sum(0))


def correlation(opinions: Opinions) -> Floats:
    """How often the opinion on the aspect agrees with the verdict."""
    return _shares((opinions.felt * opinions.verdicts[:, None] > 0).sum(0))


def hybrid(opinions: Opinions) -> Floats:
    return (frequency(opinions) + correlation(opinions)) / 2


def probabilistic(opinions: Opinions, *, alternate: bool = False) -> Floats:
    """verdict ~ N(w . opinions, s2) and w ~ N(mu, Sigma), with a prior near the frequencies.

    The paper alternates between point estimates, under which Sigma can collapse and freeze the
    weights. Unless told to `alternate`, this adds the posterior variances, which makes it EM.
    """
    felt, verdicts = np.sign(opinions.felt), opinions.verdicts
    n, size = felt.shape
    strength, usual = min(100, n / 15), frequency(opinions)
    mean, spread, noise = usual, np.eye(size), 1.0
    for _ in range(_STEPS):
        gains = felt @ spread
        explained = (felt * gains).sum(1)
        total = noise + explained
        own = mean + gains * ((verdicts - felt @ mean) / total)[:, None]
        mean = np.linalg.solve(
            n * np.eye(size) + strength * spread, own.sum(0) + strength * spread @ usual
        )
        scatter = (own - mean).T @ (own - mean)
        errors = (verdicts - (own * felt).sum(1)) ** 2
        if not alternate:
            scatter += n * spread - (gains.T / total) @ gains
            errors += noise * explained / total
        shift = (n - strength) / (2 * strength)
        values, vectors = np.linalg.eigh(scatter / strength)
        spread = (vectors * (np.sqrt(values + shift**2) - shift).clip(_FLOOR)) @ vectors.T
        noise = max(errors.mean(), _FLOOR)
    return np.asarray(own.mean(0))


def _shares(counts: np.ndarray) -> Floats:
    return np.asarray(counts / max(counts.sum(), 1))
