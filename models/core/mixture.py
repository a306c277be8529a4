"""The word evidence of a mixture's EM, in which no sentence votes for itself.

Otherwise a rare word would only confirm the first guess about its own sentence.
"""

import numpy as np
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Mask, owners


def log_lift(counts: Floats, sizes: Floats, smoothing: float) -> Floats:
    """How much likelier each row of (n, components) counts makes a component than its size does.

    `sizes` sum to 1, and each row is taken to have `smoothing` more counts that favour nothing.

    >>> log_lift(np.array([[3.0, 0], [0, 0]]), np.array([0.5, 0.5]), 3).round(2).tolist()
    [[0.41, -0.69], [0.0, 0.0]]
    """
    totals = counts @ np.ones(len(sizes), counts.dtype)  # faster than `sum` on short rows
    return np.asarray(np.log((counts / sizes + smoothing) / (totals[:, None] + smoothing)))


def softmax(scores: Floats) -> Floats:
    """Each row of log odds as chances. SciPy's takes a tenth of a second to import."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


class LeaveOneOut:
    """`presence` is (sentences, words). Leaving one out matters only for the `rare` words."""

    def __init__(self, presence: csr_array, rare: Mask, smoothing: float) -> None:
        self._presence, self._common, self._smoothing = presence, ~rare[:, None], smoothing
        entries = np.flatnonzero(rare[presence.indices])
        self._rows, self._words = owners(presence.indptr)[entries], presence.indices[entries]
        cells, shape = (self._rows, np.arange(len(entries))), (presence.shape[0], len(entries))
        self._gather = csr_array((presence.data[entries], cells), shape)

    def evidence(self, counts: Floats, own: Floats, sizes: Floats) -> Floats:
        """(sentences, components): the summed `log_lift` of each sentence's words.

        `counts` is (words, components), and `own` is what each sentence added to them.
        """
        common = log_lift(counts, sizes, self._smoothing) * self._common
        rare = log_lift((counts[self._words] - own[self._rows]).clip(0), sizes, self._smoothing)
        return np.asarray(self._presence @ common + self._gather @ rare)
