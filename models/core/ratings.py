"""Which side a rating is on."""

import numpy as np
from numpy.typing import ArrayLike

from topicloom.models.core.arrays import Ints


def rating_signs(stars: ArrayLike) -> Ints:
    """1 for what rounds to four stars or five, -1 for one or two; 0 for the middle and for NaN.

    >>> rating_signs([5, 3.7, 3.5, 3, 2.5, 2.3, np.nan]).tolist()
    [1, 1, 0, 0, 0, -1, 0]
    """
    from_middle = np.asarray(stars, float) - 3
    return np.asarray((from_middle > 0.5).astype(int) - (from_middle < -0.5))
