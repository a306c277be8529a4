"""What the opinion studies return. Naming these imports no NumPy."""

from typing_extensions import TypedDict

# `model`, `topics`, `trained_on`, and each measure that the domain allows. The key of precision
# holds the n that was asked for, so these keys cannot be declared.
ModelScores = dict[str, str | int | float | None]


class Questionnaire(TypedDict):
    questions: int
    sheet: str
    key: str


class IntrusionScore(TypedDict):
    model: str
    answers: int
    inter_topic: float
    intra_topic: float


class SummaryScore(TypedDict):
    model: str
    picks: float
    share: float
