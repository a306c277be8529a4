"""Sentiment F1 and accuracy, and precision at n."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.opinions.types import Aspect


def sentiment_scores(truth: Ints, polarity: Floats) -> tuple[float, float] | None:
    """The mean F1 of the two classes, and accuracy. A tie is half a vote for each class.

    `truth` is 1 or -1, or 0 to leave a case out. Without cases of both classes there is no score.
    """
    if not ((truth > 0).any() and (truth < 0).any()):
        return None
    votes = (np.sign(polarity) + 1) / 2
    right = np.array([votes[truth > 0].sum(), (1 - votes[truth < 0]).sum()])
    wrong = np.count_nonzero(truth) - right.sum()
    f1, accuracy = np.mean(2 * right / (2 * right + wrong)), right.sum() / np.count_nonzero(truth)
    return float(f1), float(accuracy)


def precision_at(
    n: int,
    aspects: Sequence[Aspect],
    judged: Mapping[str, Collection[str]],
    ignored: Collection[str] = (),
) -> float:
    """The mean share of a judged aspect's top n words that are right, `ignored` words aside.

    A judged aspect is compared with the model's aspect of that name. The rest are paired one to
    one so that most words are right; one left without a partner scores 0.
    """
    tops = [[word for word, _ in aspect.words if word not in ignored][:n] for aspect in aspects]
    names = [aspect.name for aspect in aspects]
    hits = np.zeros((len(judged), len(aspects)))
    for row, (name, right) in zip(hits, judged.items(), strict=True):
        for k, top in enumerate(tops):
            if names[k] == name or (name not in names and names[k] not in judged):
                row[k] = sum(word in right for word in top)
    return float(hits[linear_sum_assignment(hits, maximize=True)].sum() / n / len(judged))
