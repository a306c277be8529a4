"""What `signals` and `brief` return. Days are ISO 8601 text, in UTC, and both ends are included."""

from typing import Literal

from typing_extensions import TypedDict

from topicloom.knowledge.news.results import Event
from topicloom.knowledge.opinions.results import Theme
from topicloom.models.ranking.types import FixFirst
from topicloom.models.signals.types import Kind


class Signal(TypedDict):
    """`n` of the `n_of` records from `since` to `until` say it, where `expected` would have."""

    id: int | None  # None, as is its state, if the daemon never raised it
    state: Literal["open", "closed"] | None
    domain: str | None
    kind: Kind
    label: str
    words: list[str]
    item: str | None
    aspect: str | None
    event_id: int | None
    chain_id: int | None
    since: str
    until: str
    n: int
    n_of: int
    expected: float
    strength: float  # -log10 p
    quoted_id: str | None  # the record that the label is from
    record_ids: list[str]


class BriefEvent(Event):
    story: str | None  # what its chain was about in those days


class MovedStory(TypedDict):
    chain_id: int
    label: str
    n_articles: int
    expected: float
    headline: str | None  # of its largest event in the period


class NewsBrief(TypedDict):
    since: str
    until: str
    n_articles: int
    n_events: int
    n_sources: int
    events: list[BriefEvent]
    signals: list[Signal]
    new: list[MovedStory]
    rising: list[MovedStory]
    fading: list[MovedStory]


class Standing(TypedDict):
    since: str
    until: str
    reviews: int
    rating: float | None
    share_positive: float | None


class MovedTheme(Theme):
    reviews: int
    expected: float  # had its earlier share held


class MovedAspect(TypedDict):
    aspect: str
    share_positive: float | None
    share_before: float | None
    why: list[MovedTheme]  # its themes that moved most in the same direction


class ToFix(FixFirst):
    complaint: str | None  # an aspect's costliest theme


class DomainBrief(Standing):
    domain: str
    before: Standing  # the days that it is compared with
    note: str | None
    signals: list[Signal]
    moved: list[MovedAspect]
    themes: list[MovedTheme]  # those that are clearly said more, or less
    to_fix: list[ToFix]
