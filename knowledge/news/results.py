"""What the news commands return. Days and times are ISO 8601 text, in UTC."""

from typing import Any, NotRequired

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
    n_copies: int
    event_id: int | None
    chain_id: int | None


class Article(Headline):
    text: str | None  # without markup; none once pruned
    language: str | None
    metadata: dict[str, Any]
    event: str | None  # its title
    chain: str | None  # its label
    subject_id: int | None
    copy_of: str | None
    copies: list[Headline]  # the others with the same text, earliest first


class Group(TypedDict):
    """The articles that have one value of the field named by `by`."""

    value: str | None
    n_articles: int


class Event(TypedDict):
    """Its title, span and counts are those of the articles that pass the filter."""

    id: int
    title: str
    chain_id: int | None
    first_published: str
    last_published: str
    n_articles: int
    n_distinct: int  # less copies
    n_sources: int
    n_in_all: int  # articles, whatever the filter
    names: list[str]
    article_id: str  # the one that gives the title


class EventInFull(Event):
    chain: str | None  # its label
    redirected_from: int | None
    articles: list[Headline]
    groups: list[Group]


class Trend(TypedDict):
    """Why a chain is new, rising or fading. Copies count once."""

    since: str
    until: str
    n_articles: int
    expected: float  # had its earlier share held
    strength: float  # standard deviations


class Volume(TypedDict):
    """A chain in one slice. It forks where a topic has several successors, and merges likewise."""

    starts: str
    n_articles: int
    about: str | None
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
    subject_id: int | None
    change: Trend | None
    n_in_range: NotRequired[int]  # of its articles, those that pass the filter
    about: NotRequired[str | None]  # on the days asked for
    n_matches: NotRequired[int]
    volumes: NotRequired[list[Volume]]


class Shift(TypedDict):
    """A link between two topics. The main one of a slice has the names that came into focus."""

    starts: str
    topic: int | None
    earlier_starts: str | None
    earlier_topic: int | None
    distance: float | None
    names: list[str]
    rises: list[float]  # in the share of the chain's articles that have each name
    headlines: list[Headline]


class Peak(TypedDict):
    """The busiest slice, and the busiest day."""

    starts: str
    n_articles: int
    day: str
    n_on_day: int
    event_id: int | None  # the largest of that day
    event: str | None


class Story(Chain):
    automatic_label: str
    subject: str | None
    words: list[str]
    merged_ids: list[int]
    redirected_from: int | None
    n_events: int
    n_sources: int
    peak: Peak | None
    events: list[Event]  # the key ones, in order of time
    timeline: list[Volume]
    topics: list[ChainTopic]
    shifts: list[Shift]
    articles: list[Headline]
    groups: list[Group]


class Timeline(TypedDict):
    slices: list[Slice]
    chains: list[Chain]


class Subject(TypedDict):
    """Its counts and span are those of the articles that pass the filter."""

    id: int
    label: str
    n_articles: int
    n_chains: int
    first_published: str | None
    last_published: str | None
    largest_chain_id: int | None
    largest_chain: str | None


class SliceCount(TypedDict):
    starts: str
    n_articles: int


class SubjectInFull(Subject):
    redirected_from: int | None
    chains: list[Chain]
    events: list[Event]  # the key ones, in order of time
    timeline: list[SliceCount]
    groups: list[Group]


class Outlet(TypedDict):
    source: str | None
    n_articles: int
    n_copies: int  # of those, how many repeat another article
    share: float
    usual_share: float | None  # of the other news of the same days
    attention: str | None  # "more" or "less" than usual, if beyond chance
    first_published: str
    hours_behind: float  # the first article of all
    n_first: int  # events that it had before every other outlet that had them
    words: list[str]


class Coverage(TypedDict):
    n_articles: int
    n_sources: int
    sources: list[Outlet]
    first: list[Headline]  # the earliest outlets' first articles
