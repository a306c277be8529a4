"""An integrated summary, as commands return it. Counts are of sentences."""

from typing import Literal

from typing_extensions import TypedDict

PartKind = Literal["aspect", "title", "byline", "introduction", "conclusion"]
Stance = Literal["agrees", "disputes", "adds"]


class Opinion(TypedDict):
    """Sentences that say the same, and one that stands for them."""

    text: str
    leaning: str
    miscellaneous: bool
    support: int
    review_ids: list[str]
    stance: Stance
    point: int | None  # into its aspect's points: the one that it agrees with or disputes


class Point(TypedDict):
    """One thing that the expert says."""

    text: str
    leaning: str
    agree: int
    dispute: int


class Difference(Point):
    aspect: str
    point: int


class AspectTotals(TypedDict):
    name: str
    support: int
    positive: int
    negative: int


class ExpertAspect(AspectTotals):
    expert: str
    agree: int
    dispute: int
    add: int
    points: list[Point]
    similar: list[Opinion]  # those that agree
    supplementary: list[Opinion]  # those that dispute or add


class ExtraAspect(AspectTotals):
    opinions: list[Opinion]


class Part(TypedDict):
    """A piece of the expert's text, and what it was taken for."""

    kind: PartKind
    name: str
    text: str


class Integration(TypedDict):
    subject: str
    model: str
    notes: list[str]
    sentences: int
    unplaced: int
    differences: list[Difference]  # the most disputed points first
    aspects: list[ExpertAspect]  # in the expert's order
    extra: list[ExtraAspect]
    parts: list[Part]


class IntegrationScores(TypedDict):
    """A task without labels scores None."""

    model: str
    sentences: int
    extra_recall: float | None
    extra_precision: float | None
    alignment: float | None
    similar: float | None
