"""What a ranking of aspects holds, and the default model's constants."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict

Basis = Literal["ratings", "text"]  # where the reviews' overall verdicts come from

NAME = "regression"
STARS_PER_UNIT = 2  # a verdict runs from -1 to 1 as stars run from 1 to 5


@dataclass(frozen=True)
class Params:
    least_rated: int = 30  # with fewer ratings, and under half the reviews, text stands in
    least_reviews: int = 5  # an item with fewer has no ranks of its own
    weight_spread: float = 1.0  # prior s.d. of a weight, in equal shares: more lets rare ones lead
    mention_spread: float = 0.1  # prior s.d. of the effect of merely mentioning an aspect
    assumed_noise: float = 0.25  # variance of a verdict, before any has been seen
    least_noise: float = 0.01  # floor of that variance; whole stars are coarser
    item_spreads: tuple[float, float, int] = (0.02, 0.3, 12)  # s.d.s tried for items: from, to, n
    items_for_spread: int = 500  # the largest items, which choose among those
    z: float = 1.96  # half the width of an interval, in standard errors
    least_weight: float = 0.03  # an aspect that weighs less is never one to fix or keep
    near: float = 1 / 3  # a lesser aspect is still to be fixed at this share of the greatest gain
    least_gain: float = 0.05  # stars, for a theme to be fixed first where no aspect is disliked
    most_themes: int = 30  # that `rank --phrases` lists


PARAMS = Params()


class AspectWeight(NamedTuple):
    aspect: str
    weight: float  # the change in the verdict for an opinion of the usual strength
    importance: float  # its share of all the weights
    low: float  # the ends of that share's 95% interval
    high: float


@dataclass(frozen=True)
class Weighing:
    basis: Basis
    weights: dict[str, list[AspectWeight]]  # by item, and "" for the domain; the heaviest first
    left_out: Sequence[str] = ()  # aspects that are the thing itself

    def of(self, item: str | None) -> list[AspectWeight]:
        """An item with too few reviews for weights of its own has the domain's."""
        return self.weights.get(item or "") or self.weights.get("", [])


class RankedAspect(TypedDict):
    aspect: str
    rank: int
    importance: float
    low: float
    high: float
    satisfaction: float | None
    mentions: int
    complaints: int
    gain: float
    advice: str
    theme: str | None


class FixFirst(TypedDict):
    """An aspect, or with `theme` one specific complaint."""

    name: str
    aspect: str | None
    theme: int | None
    reviews: int
    gain: float


@dataclass(frozen=True)
class Ranking:
    reviews: int
    lines: list[RankedAspect]  # the most important first
    fix_first: FixFirst | None


_Ndcg = TypedDict("_Ndcg", {"ndcg@5": float, "ndcg@10": float, "ndcg@15": float}, total=False)


class RankerScores(_Ndcg):
    model: str
    held_out_correlation: float | None
    top: list[str]


class TermScores(TypedDict):
    found: int
    precision: float
    recall: float
    f1: float


class FinderScores(TermScores):
    model: str


class RankingStudy(TypedDict):
    basis: Basis
    ranking: list[RankerScores]
    identification: NotRequired[list[FinderScores]]
