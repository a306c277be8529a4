"""Logistic regression with an L2 penalty, soft targets and weighted examples."""

from typing import TYPE_CHECKING

import numpy as np

from topicloom.models.core.arrays import Floats, Mask

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CONVERGED = 1e-9  # the squared norm of the gradient
_NEWTON_STEPS = 3  # along one direction
_LONGEST_MOVE = 4  # of any score in one of those: on the flat of the curve they would overshoot


def fit_logistic(
    features: "Floats | csr_array",
    targets: Floats,
    *,
    l2: float = 1.0,
    weights: Floats | float = 1.0,
    start: Floats | None = None,
    max_steps: int = 100,
) -> Floats:
    """Minimise cross-entropy + l2/2 |coefficients|^2. For a bias, add a column of ones.

    >>> fit_logistic(np.ones((2, 1)), np.array([1.0, 0.5]), l2=0).round(2)  # log(3/1)
    array([1.1])
    """
    from scipy.optimize import minimize  # slow to import, and `fit_wide` does without

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        scores = features @ coefficients
        entropy = np.sum(weights * (np.logaddexp(0, scores) - targets * scores))
        gradient = features.T @ (weights * (expit(scores) - targets)) + l2 * coefficients
        return entropy + l2 / 2 * coefficients @ coefficients, gradient

    start = np.zeros(features.shape[1]) if start is None else start
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": max_steps})
    return np.asarray(found.x)


def fit_wide(
    features: "csr_array", targets: Mask, weights: Floats, l2: float, steps: int
) -> Floats:
    """The same loss, for far more features than examples, by conjugate gradients.

    The coefficients are a mix of the examples, so the search is over one number for each of those,
    and a step reads the features only twice.

    >>> from scipy.sparse import csr_array
    >>> fit_wide(csr_array(np.ones((2, 1))), np.array([1, 0]), np.array([3, 1]), 1e-9, 3).round(2)
    array([1.1])
    """
    transposed = features.T
    mix, scores, direction, moves, last_likeness = np.zeros((5, len(targets)))
    last_norm = 1.0
    for _ in range(steps):
        gradient = weights * (expit(scores) - targets) + l2 * mix
        likeness = features @ (transposed @ gradient.astype(features.dtype))
        if (norm := gradient @ likeness) < _CONVERGED:
            break
        kept = max((norm - gradient @ last_likeness) / last_norm, 0)  # Polak and Ribière's
        direction, moves = kept * direction - gradient, kept * moves - likeness
        for _ in range(_NEWTON_STEPS):
            chances = expit(scores)
            slope = moves @ (weights * (chances - targets) + l2 * mix)
            length = -slope / (moves @ (weights * chances * (1 - chances) * moves + l2 * direction))
            length /= max(1, abs(length) * np.abs(moves).max() / _LONGEST_MOVE)
            mix, scores = mix + length * direction, scores + length * moves
        last_norm, last_likeness = norm, likeness
    return np.asarray(transposed @ mix.astype(features.dtype))


def expit(scores: Floats) -> Floats:
    """The logistic function. SciPy's takes a tenth of a second to import."""
    return np.asarray((1 + np.tanh(scores / 2)) / 2)
