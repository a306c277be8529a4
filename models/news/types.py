"""What fitting a slice, and linking slices, give."""

from dataclasses import dataclass, field
from typing import NamedTuple

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.rows import TermRows
from topicloom.models.news.phrases import Rules

NO_TOPIC = -1


@dataclass(frozen=True)
class SliceModel:
    """All that is needed to link a slice's topics, and to place later articles in them."""

    word_counts: TermRows  # LDA's: each topic's expected count of each word or phrase
    signatures: TermRows  # the sum of each topic's article vectors, at its heaviest
    weights: Floats  # of the signatures' terms, in an article's vector
    phrases: Rules
    anchored: bool  # an article's main topic is its nearest signature, not its largest share


class Placement(NamedTuple):
    topic: int  # the main one, or NO_TOPIC
    centrality: float  # how typical of that topic it is
    mixture: list[tuple[int, float]]  # its largest shares; none for an article with no words
    original: int | None = None  # the article, by position, that this is a copy of
    empty: bool = False


class Name(NamedTuple):
    term: str
    shown: str
    weight: float
    article: int  # the one, by position, that best shows this name in the topic


@dataclass(frozen=True)
class TopicSummary:
    n_distinct: int  # articles that have it as their main topic, less copies
    coherence: float
    incoherent: bool
    words: list[tuple[str, float]]
    keywords: list[tuple[str, str, float]]  # for labels: term, as shown, score
    names: list[Name]


@dataclass(frozen=True)
class SliceFit:
    placements: list[Placement]
    topics: list[TopicSummary] = field(default_factory=list)
    model: SliceModel | None = None  # a thin slice has none


@dataclass(frozen=True)
class SliceTopics:
    """A slice as linking sees it."""

    time: int  # slices since 1970
    rows: TermRows
    sizes: Ints  # distinct articles in each topic
    strands: Ints | None = None  # each topic's chain, or 0, if the slice is linked already


class TopicLink(NamedTuple):
    slice: int  # by position
    topic: int
    earlier_slice: int
    earlier_topic: int
    distance: float


class Merge(NamedTuple):
    slice: int
    absorbed: int
    into: int


@dataclass(frozen=True)
class Linking:
    """A strand is a chain as it stood when a topic joined it. New ones are numbered -1, -2, ..."""

    strands: list[Ints]  # for each slice given; 0 for a topic in no chain
    merges: list[Merge]
    links: list[TopicLink]
