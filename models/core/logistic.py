"""Logistic regression with an L2 penalty, soft targets and weighted examples."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from topicloom.models.core.arrays import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array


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

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        scores = features @ coefficients
        entropy = np.sum(weights * (np.logaddexp(0, scores) - targets * scores))
        gradient = features.T @ (weights * (expit(scores) - targets)) + l2 * coefficients
        return entropy + l2 / 2 * coefficients @ coefficients, gradient

    start = np.zeros(features.shape[1]) if start is None else start
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": max_steps})
    return np.asarray(found.x)
