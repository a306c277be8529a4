"""What the queries about opinions return."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from topicloom.models.ranking.types import Basis, FixFirst, RankedAspect

Side = Literal["positive", "neutral", "negative"]
StatementKind = Literal["overall", "likes", "dislikes", "advice", "changed"]
SIDES: dict[int, Side] = {1: "positive", 0: "neutral", -1: "negative"}


class Tally(TypedDict):
    """The share is of the mentions that take a side."""

    mentions: int
    positive: int
    negative: int
    share_positive: float | None


class Grouped(TypedDict):
    """`group` is there if `by` was given: the value of that field."""

    group: NotRequired[str]


def in_group(group: str | None) -> Grouped:
    return {"group": group} if group else {}


class Quote(Grouped):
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


class GroupTally(Tally):
    """A row with no aspect counts the group's whole reviews."""

    group: str
    aspect: str | None


class Aspects(TypedDict):
    """`other` counts the clauses that mention no aspect, and `share_other` is of all clauses."""

    domain: str
    item: str | None
    model: str
    reviews: int
    share_positive: float | None
    note: str | None
    best: str | None
    worst: str | None
    other: Tally
    share_other: float | None
    absent_seeds: list[str]
    aspects: list[AspectRow]
    groups: NotRequired[list[GroupTally]]


class Theme(TypedDict):
    id: int
    aspect: str | None
    label: str
    side: Side


class ThemeRow(Grouped, Theme):
    """`share` is of the reviews, and `effect` is `rating` less that of the other reviews."""

    reviews: int
    share: float
    rating: float | None
    effect: float | None
    trend: str | None
    lately: str | None
    quotes: list[Quote]


class Reviewed(TypedDict):
    item: str
    name: str | None
    reviews: int
    share_positive: float | None


class ItemRow(Reviewed):
    rating: float | None
    best: str | None
    worst: str | None


class ComparedAspect(TypedDict):
    aspect: str
    a: QuotedTally
    b: QuotedTally
    better: str | None


class ComparedTheme(Theme):
    """One that is clearly `commoner` on one side. `a` and `b` are the reviews that say it."""

    a: int
    b: int
    commoner: str


class Comparison(TypedDict):
    domain: str
    a: Reviewed
    b: Reviewed
    better: str | None
    note: str | None
    aspects: list[ComparedAspect]
    themes: list[ComparedTheme]


class TrendRow(Grouped, Tally):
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
    aspect: str | None  # the likeliest of
    aspects: list[str]
    themes: list[str]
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


class GroupRanks(Grouped):
    note: str | None
    reviews: int
    fix_first: FixFirst | None
    aspects: list[RankedAspect]


class Ranks(GroupRanks):
    domain: str
    item: str | None
    basis: Basis
    left_out: list[str]
    groups: NotRequired[list[GroupRanks]]


class Statement(TypedDict):
    """`quotes` with its aspect and side, or with one of its themes, lists what it rests on."""

    kind: StatementKind
    text: str
    aspect: str | None
    side: Side | None
    themes: list[int]
    quotes: list[Quote]


class Summary(TypedDict):
    domain: str
    item: str | None
    aspect: str | None
    reviews: int
    statements: list[Statement]
