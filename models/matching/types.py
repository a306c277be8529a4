"""How well the ways of matching did."""

from typing_extensions import TypedDict


class Accuracy(TypedDict):
    words: str  # the band of review lengths
    model: str
    reviews: int
    micro: float
    macro: float


class Calibration(TypedDict):
    confidence_from: float
    reviews: int
    mean_confidence: float
    accuracy: float


class MatcherScores(TypedDict):
    objects: int
    accuracy: list[Accuracy]
    calibration: list[Calibration]
