"""Ways of ranking aspects, and of finding them, scored against people's labels."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import cast

import numpy as np

from topicloom.models.core.arrays import Floats
from topicloom.models.ranking import published
from topicloom.models.ranking.opinions import Opinions
from topicloom.models.ranking.regression import domain_weights
from topicloom.models.ranking.types import NAME, RankerScores, TermScores

RANKERS: dict[str, Callable[[Opinions], Floats]] = {
    NAME: lambda opinions: domain_weights(opinions).mean,
    "yu": published.probabilistic,
    "yu-alternating": partial(published.probabilistic, alternate=True),
    "frequency": published.frequency,
    "correlation": published.correlation,
    "hybrid": published.hybrid,
}
_DEPTHS = (5, 10, 15)
_SHOWN = 5


def compare_rankers(
    names: Sequence[str], opinions: Opinions, grades: Mapping[str, float]
) -> list[RankerScores]:
    """Each is fitted on every other review, to predict the rest; and on all, to be graded."""
    opinions = opinions.judged()
    seen, unseen = (opinions.select(np.arange(i, len(opinions.felt), 2)) for i in (0, 1))
    rows: list[RankerScores] = []
    for name, ranker in RANKERS.items():
        order = [names[aspect] for aspect in np.argsort(-ranker(opinions), kind="stable")]
        predicted = unseen.felt @ ranker(seen)
        varies = len(predicted) and predicted.std() and unseen.verdicts.std()
        fit = float(np.corrcoef(predicted, unseen.verdicts)[0, 1]) if varies else None
        scores = {f"ndcg@{depth}": ndcg(order, grades, depth) for depth in _DEPTHS if grades}
        row = {"model": name, "held_out_correlation": fit, **scores, "top": order[:_SHOWN]}
        rows.append(cast(RankerScores, row))
    return rows


def ndcg(order: Sequence[str], grades: Mapping[str, float], depth: int) -> float:
    """An aspect without a grade has 0.

    >>> round(ndcg(["b", "a"], {"a": 2, "b": 1}, 5), 3)
    0.797
    """

    def gain(ranked: Sequence[float]) -> float:
        return sum((2**g - 1) / np.log2(1 + i) for i, g in enumerate(ranked[:depth], 1))

    ideal = gain(sorted(grades.values(), reverse=True))
    return float(gain([grades.get(name, 0) for name in order]) / ideal) if ideal else 0.0


def score_terms(found: Collection[str], true: Collection[str]) -> TermScores:
    hits = len(set(found) & set(true))
    return {
        "found": len(found),
        "precision": hits / max(len(found), 1),
        "recall": hits / max(len(true), 1),
        "f1": 2 * hits / max(len(found) + len(true), 1),
    }
