"""The three tasks of Lu and Zhai (2008), scored against a person's labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from topicloom.models.core.arrays import Ints, Mask
from topicloom.models.integration.method import METHODS, Problem
from topicloom.models.integration.stance import stances
from topicloom.models.integration.types import IntegrationScores

EXTRA = -1


@dataclass(frozen=True)
class TaskLabels:
    sentences: Ints  # into the problem's
    aspects: Ints  # the expert's, or EXTRA
    similar: Mask


def score_tasks(model: str, problem: Problem, labels: TaskLabels) -> IntegrationScores:
    method = METHODS[model]
    placed = method.align(problem)[labels.sentences]
    placed[placed >= len(problem.bodies)] = EXTRA  # as is what was placed nowhere
    outside = labels.aspects == EXTRA
    picked_right = []
    for aspect in np.unique(labels.aspects[labels.similar & ~outside]):
        offered = labels.aspects == aspect
        if not labels.similar[offered].all():
            members = labels.sentences[offered]
            likeness = method.likeness(problem, aspect, members, stances(problem, aspect, members))
            picked_right.append(labels.similar[offered][likeness == likeness.max()].mean())
    return {
        "model": model,
        "sentences": len(labels.sentences),
        "extra_recall": _mean(placed[outside] == EXTRA),
        "extra_precision": _mean(outside[placed == EXTRA]) if outside.any() else None,
        "alignment": _mean((placed == labels.aspects)[~outside]),
        "similar": _mean(picked_right),
    }


def _mean(values: Mask | Sequence[float]) -> float | None:
    return float(np.mean(values)) if len(values) else None
