"""What grouping articles, fitting a slice and linking slices take and give."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicloom.models.core.arrays import Floats, Ints
from topicloom.models.core.corpus import Corpus
from topicloom.models.core.rows import TermRows

NO_TOPIC = -1
BINS = 64
# `name` is 1 for a term written as a name, -1 for one that is not, and 0 where nothing tells.
TERM = np.dtype([("hash", "<u4"), ("weight", "<f2"), ("name", "i1")])

Pair = tuple[str, str, str]  # a term, the joint, the next term
Rules = Sequence[Sequence[Pair]]  # for each round of joining, its pairs, the firmest first
Sketches = NDArray[np.uint8]  # (articles, BINS); all 0 for a text with no letters


class Episode(NamedTuple):
    """The articles of one slice on one happening."""

    terms: bytes  # an array of TERM
    n_distinct: int  # articles, less copies
    time: float  # their mean


class Member(NamedTuple):
    group: int
    centrality: float  # its cosine with the group
    names: list[str]


@dataclass(frozen=True)
class GroupedBatch:
    """A batch of articles, added to the episodes so far. Groups are numbered from 0."""

    sketches: Sketches
    originals: list[int]  # each article's, among the known sketches and then the batch
    members: dict[int, Member]  # by position, the articles that are not copies
    homes: list[int]  # the group of each episode so far
    changed: dict[int, Episode]  # the groups that are new or have grown


@dataclass(frozen=True)
class SliceText:
    words: Corpus
    vectors: csr_array  # (articles, terms)
    episodes: Ints  # each article's, numbered from 0


@dataclass(frozen=True)
class FoundTopics:
    word_counts: csr_array  # (topics, words)
    mixtures: csr_array  # (articles, topics)
    main: Ints  # each article's topic, or NO_TOPIC
    n_shared: int | None = None  # see SliceModel


@dataclass(frozen=True)
class SliceModel:
    """All that is needed to link a slice's topics, and to place later articles in them."""

    word_counts: TermRows  # LDA's: each topic's expected count of each word or phrase
    signatures: TermRows  # the sum of each topic's article vectors, at its heaviest
    weights: Floats  # of the signatures' terms, in an article's vector
    phrases: Rules
    # If topics are stories: how many, the largest, have a share in other stories' articles. An
    # article's main topic is then its nearest signature, and otherwise its largest share.
    n_shared: int | None


class Placement(NamedTuple):
    topic: int  # the main one, or NO_TOPIC
    centrality: float  # how typical of that topic it is
    mixture: list[tuple[int, float]]  # its largest shares; none for an article with no words
    empty: bool = False


class TopicSummary(NamedTuple):
    n_distinct: int  # articles that have it as their main topic, less copies
    coherence: float
    incoherent: bool
    words: list[tuple[str, float]]
    keywords: list[tuple[str, str, float]]  # for labels: term, as shown, score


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
    volumes: Ints  # with their copies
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


class Adoption(NamedTuple):
    """A topic that was in no chain is taken into one at a later slice."""

    slice: int
    earlier_slice: int
    earlier_topic: int
    strand: int


@dataclass(frozen=True)
class Linking:
    """A strand is a chain as it stood when a topic joined it. New ones are numbered -1, -2, ..."""

    strands: list[Ints]  # for each slice given; 0 for a topic in no chain
    merges: list[Merge]
    links: list[TopicLink]
    adoptions: list[Adoption]
