"""What the news commands return. Days and times are ISO 8601 text, in UTC."""

from typing import NotRequired

from typing_extensions import TypedDict


class Slice(TypedDict):
    starts: str
    ends: str  # the day after its last
    state: str
    provisional: bool
    frozen: bool
    n_articles: int
    n_topics: int | None
    n_late: int
    n_copies: int | None
    n_empty: int | None


class Topic(TypedDict):
    topic: int
    n_articles: int
    words: list[str]


class SliceTopic(Topic):
    chain_id: int | None
    coherence: float


class ChainTopic(Topic):
    starts: str


class Headline(TypedDict):
    id: str
    published: str
    source: str | None
    url: str | None
    title: str
    n_copies: NotRequired[int]
    chain_id: NotRequired[int | None]


class Volume(TypedDict):
    """A chain in one slice. It forks where a topic has several successors, and merges likewise."""

    starts: str
    n_articles: int
    n_topics: int
    forks: bool
    merges: bool
    words: NotRequired[list[str]]


class Chain(TypedDict):
    id: int
    label: str
    kind: str
    first_slice: str
    last_slice: str
    n_slices: int
    n_articles: int
    trend: str | None
    provisional: bool
    n_in_range: NotRequired[int]  # of its articles, on the days asked for
    n_matches: NotRequired[int]
    volumes: NotRequired[list[Volume]]


class Shift(TypedDict):
    """The names that rose along a link between two topics."""

    starts: str
    topic: int
    earlier_starts: str
    earlier_topic: int
    distance: float
    names: list[str]
    rises: list[float]
    headlines: list[Headline]


class Story(Chain):
    automatic_label: str
    words: list[str]
    merged_ids: list[int]
    redirected_from: int | None
    timeline: list[Volume]
    topics: list[ChainTopic]
    shifts: list[Shift]
    articles: list[Headline]


class Timeline(TypedDict):
    slices: list[Slice]
    chains: list[Chain]


class Found(TypedDict):
    indexed: bool  # whether there is anything to search yet
    n_matches: int
    more_matches: bool
    chains: list[Chain]
    articles: list[Headline]
