"""What the queries about opinions return."""

from typing import Literal

from typing_extensions import TypedDict

Side = Literal["positive", "neutral", "negative"]
SIDES: dict[int, Side] = {1: "positive", 0: "neutral", -1: "negative"}


class Tally(TypedDict):
    """The share is of the mentions that take a side."""

    mentions: int
    positive: int
    negative: int
    share_positive: float | None


class Quote(TypedDict):
    side: Side
    text: str
    review_id: str
    item: str | None
    day: str | None
    rating: float | None
    polarity: float


class QuotedTally(Tally):
    quotes: list[Quote]


class AspectRow(QuotedTally):
    aspect: str
    seeded: bool
    trend: str | None
    lately: str | None
    words: list[str]
    praise: list[str]
    complaint: list[str]
    sentiment: list[str]
    from_knowledge: list[str]


class Aspects(TypedDict):
    domain: str
    item: str | None
    model: str
    reviews: int
    share_positive: float | None
    absent_seeds: list[str]
    aspects: list[AspectRow]


class Reviewed(TypedDict):
    item: str
    name: str | None
    reviews: int
    share_positive: float | None


class ItemTotals(Reviewed):
    rating: float | None


class ItemRow(ItemTotals):
    best: str | None
    worst: str | None


class ComparedAspect(TypedDict):
    aspect: str
    a: QuotedTally
    b: QuotedTally
    better: str | None


class Comparison(TypedDict):
    domain: str
    a: Reviewed
    b: Reviewed
    better: str | None
    aspects: list[ComparedAspect]


class TrendRow(Tally):
    period: str
    aspect: str | None


class Transition(TypedDict):
    source: str
    target: str
    count: int
    share: float


class Clause(TypedDict):
    sentence: int
    text: str | None
    aspect: str | None
    confidence: float
    side: Side
    polarity: float


class ReadText(TypedDict):
    model: str
    polarity: float
    clauses: list[Clause]


class ReadReview(TypedDict):
    review_id: str
    domain: str
    item: str | None
    published: str | None
    rating: float | None
    polarity: float
    clauses: list[Clause]


class SeedList(TypedDict):
    name: str
    words: list[str]


class ShownSeeds(SeedList):
    kind: str
    absent: list[str] | None


class SeedsSet(TypedDict):
    domain: str
    next: str
    seeds: list[SeedList]
