"""An integrated summary, as commands return it."""

from typing_extensions import TypedDict


class Opinion(TypedDict):
    """Sentences that say the same, and one that stands for them."""

    text: str
    leaning: str
    miscellaneous: bool
    support: int
    review_ids: list[str]


class AspectTotals(TypedDict):
    name: str
    support: int
    positive: int
    negative: int


class ExpertAspect(AspectTotals):
    expert: str
    similar: list[Opinion]
    supplementary: list[Opinion]


class ExtraAspect(AspectTotals):
    opinions: list[Opinion]


class Integration(TypedDict):
    subject: str
    model: str
    notes: list[str]
    sentences: int
    unplaced: int
    aspects: list[ExpertAspect]
    extra: list[ExtraAspect]


class IntegrationScores(TypedDict):
    """A task without labels scores None."""

    model: str
    sentences: int
    extra_recall: float | None
    extra_precision: float | None
    alignment: float | None
    similar: float | None
