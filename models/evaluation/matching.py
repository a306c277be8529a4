"""Every way of matching, tried on the same attributed reviews with their objects hidden."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from topicloom.models.core.arrays import Floats, Ints, Mask
from topicloom.models.matching import published
from topicloom.models.matching.inputs import UNKNOWN, Catalogue, Examples
from topicloom.models.matching.training import NAME, fit_matcher
from topicloom.models.matching.types import Accuracy, Calibration, MatcherScores
from topicloom.models.text.words import folded_words

_PUBLISHED = {  # each with whether a repeated word counts again
    "rlm": (published.rlm, True),
    "rlm-distinct": (published.rlm, False),
    "tfidf+": (published.tfidf_plus, True),
    "tfidf": (published.tfidf, True),
}
_LENGTHS = {"all": (0, np.inf), "under 50": (0, 50), "50-99": (50, 100), "100-199": (100, 200)}
_LENGTHS["200 or more"] = 200, np.inf
_CONFIDENCES = (0.0, 0.25, 0.5, 0.75, 0.9)


def compare_matchers(
    catalogue: Catalogue, examples: Examples, stop_words: Collection[str] = (), seed: int = 0
) -> MatcherScores:
    """Learn from half of the attributed reviews, and match the other half."""
    attributed = examples.attributed
    hidden = np.random.default_rng(seed).permutation(attributed)[::2]
    truth, shown = examples.objects[hidden], examples.objects.copy()
    shown[hidden] = UNKNOWN
    known = replace(examples, objects=shown)
    texts, domains = [examples.texts[i] for i in hidden], [examples.domains[i] for i in hidden]

    found = fit_matcher(catalogue, known, stop_words, seed).match(texts, domains)
    right = {NAME: found.objects[:, 0] == truth}
    asked = Examples(texts, domains, shown[hidden])
    for name, (weigher, repeats) in _PUBLISHED.items():
        right[name] = published.best_objects(weigher, catalogue, known, asked, repeats) == truth
    lengths = np.array([len(folded_words(text.replace("\n", " "))) for text in texts])
    bands = {name: (low <= lengths) & (lengths < high) for name, (low, high) in _LENGTHS.items()}
    accuracy = [
        Accuracy(words=band, model=name, reviews=int(within.sum()), micro=micro, macro=macro)
        for band, within in bands.items()
        if within.any()
        for name, hits in right.items()
        for micro, macro in [accuracies(hits[within], truth[within]).values()]
    ]
    calibration = _calibration(right[NAME], found.confidence[:, 0])
    return {"objects": len(catalogue), "accuracy": accuracy, "calibration": calibration}


def accuracies(right: Mask, objects: Ints) -> dict[str, float]:
    """Micro accuracy is the mean over reviews, and macro the mean over objects."""
    _, groups = np.unique(objects, return_inverse=True)
    per_object = np.bincount(groups, right) / np.bincount(groups)
    return {"micro": float(right.mean()), "macro": float(per_object.mean())}


def _calibration(right: Mask, confidence: Floats) -> list[Calibration]:
    bands = np.digitize(confidence, _CONFIDENCES) - 1
    return [
        {
            "confidence_from": _CONFIDENCES[band],
            "reviews": int((bands == band).sum()),
            "mean_confidence": float(confidence[bands == band].mean()),
            "accuracy": float(right[bands == band].mean()),
        }
        for band in np.unique(bands)[::-1]
    ]
