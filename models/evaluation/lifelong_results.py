"""What the studies of topic models report."""

from typing_extensions import TypedDict


class TopicScores(TypedDict):
    umass: float
    npmi: float
    diversity: float
    perplexity: float | None


class ScoredModel(TopicScores):
    model: str
    topics: int
    earlier_domains: int
    links: int


class JudgedModel(TypedDict):
    model: str
    judges: int
    topics_judged: float
    coherent_topics: float
    precision_at_5: float | None
    precision_at_10: float | None
