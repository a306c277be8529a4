"""What a search returns. Every count covers all of the matches."""

from typing_extensions import TypedDict

from topicloom.knowledge.news.results import Chain, Headline


class MatchCount(TypedDict):
    """Those that have one value of a field."""

    value: str | None
    n_matches: int


class FoundEvent(TypedDict):
    id: int
    title: str
    first_published: str
    n_articles: int
    n_matches: int


class FoundArticle(Headline):
    excerpt: str  # around the first match in its text


class FoundReview(TypedDict):
    id: str
    item: str | None
    rating: float | None
    published: str | None
    title: str | None
    excerpt: str


class SearchResult(TypedDict):
    indexed: bool  # whether there is anything to search yet
    n_waiting: int  # records that may be missed until the next tick
    n_matches: int
    more_matches: bool  # never: the count is whole
    spellings: list[str]  # all that was looked for, to mark in a text
    days: list[MatchCount]  # in order of time
    groups: list[MatchCount]  # by the field asked for
    n_chains: int  # that have a match
    n_unchained: int  # matches in no chain
    chains: list[Chain]
    events: list[FoundEvent]
    articles: list[FoundArticle]
    items: list[MatchCount]
    reviews: list[FoundReview]
