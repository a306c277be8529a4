"""What the queries about opinions return."""

from typing import Any, Literal, NotRequired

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
    clause: int
    item: str | None
    item_name: str | None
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
    pending: str | None
    best: str | None
    worst: str | None
    other: Tally
    share_other: float | None
    absent_seeds: list[str]
    aspects: list[AspectRow]
    groups: NotRequired[list[GroupTally]]


class NamedTheme(TypedDict):
    id: int
    aspect: str | None
    label: str
    side: Side


class ThemeRow(Grouped, NamedTheme):
    """`share` is of the reviews, and `effect` is `rating` less that of the other reviews."""

    reviews: int
    share: float
    rating: float | None
    effect: float | None
    trend: str | None
    lately: str | None
    quotes: list[Quote]


class Mention(TypedDict):
    """A clause, or with no `clause` a whole review. A pruned one has no text."""

    side: Side
    text: str | None
    review_id: str
    clause: int | None
    aspects: list[str]
    item: str | None
    item_name: str | None
    day: str | None
    rating: float | None
    polarity: float


class Mentions(TypedDict):
    """`n_reviews` hold the mentions, where that is counted, and `of_reviews` pass the filter."""

    domain: str
    aspect: str | None
    theme: NamedTheme | None
    side: Side | None
    n_mentions: int
    n_reviews: int | None
    of_reviews: int
    all_sides: Tally | None
    mentions: list[Mention]


class Reviewed(TypedDict):
    item: str
    name: str | None
    reviews: int
    share_positive: float | None


class ItemRow(Reviewed):
    rating: float | None
    best: str | None
    worst: str | None


class SaidTheme(TypedDict):
    id: int
    label: str
    side: Side
    reviews: int


class ComparedSide(QuotedTally):
    themes: list[SaidTheme]  # the commonest praises of the aspect, and complaints


class ComparedAspect(TypedDict):
    aspect: str
    a: ComparedSide
    b: ComparedSide
    better: str | None


class ComparedTheme(NamedTheme):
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
    """For a theme, `mentions` are the reviews that say it. The period has `of_reviews` in all."""

    period: str
    aspect: str | None
    of_reviews: int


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
    theme_ids: list[int]
    confidence: float
    side: Side
    polarity: float


class ReadText(TypedDict):
    model: str
    polarity: float
    clauses: list[Clause]


class ReviewClause(Clause):
    clause: int
    section: str | None  # title, pros, cons or text; None once the review is pruned
    paragraph: int | None


class ReadReview(TypedDict):
    review_id: str
    domain: str
    item: str | None
    item_name: str | None
    published: str | None
    rating: float | None
    polarity: float
    side: Side
    fields: dict[str, Any]  # the user's own
    clauses: list[ReviewClause]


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
    since: str | None  # of a change: the first day of the newer reviews
    quotes: list[Quote]


class Summary(TypedDict):
    domain: str
    item: str | None
    aspect: str | None
    reviews: int
    statements: list[Statement]
