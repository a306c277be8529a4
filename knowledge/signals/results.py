"""Signals, watches, alerts and briefs. Days are ISO 8601 text, in UTC; both ends are included."""

from typing import Literal

from typing_extensions import TypedDict

from topicloom.knowledge.news.results import Event
from topicloom.knowledge.opinions.results import NamedTheme
from topicloom.knowledge.search.results import MatchCount
from topicloom.models.ranking.types import FixFirst
from topicloom.models.signals.types import Kind


class Signal(TypedDict):
    """`n` of the `n_of` records from `since` to `until` say it, where `expected` would have."""

    id: int
    state: Literal["open", "closed", "unraised"]  # the last if only a query has found it
    dismissed: bool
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


class Quoted(TypedDict):
    """A record, by its headline or by the part of a review that matters."""

    id: str
    published: str | None
    source: str | None
    item: str | None
    rating: float | None
    url: str | None
    event_id: int | None
    text: str


class SignalInFull(Signal):
    records: list[Quoted]  # the newest first


class Watch(TypedDict):
    id: int
    name: str
    query: str
    domain: str | None
    bursts: bool  # it fires on a burst, and not on each match
    language: str | None
    item: str | None
    stars: str | None
    source: list[str]
    where: list[str]
    added: str
    n_alerts: int
    last_alert: str | None


class Firing(TypedDict):
    day: str
    label: str
    n: int  # records
    event_id: int | None
    record_id: str


class LookBack(TypedDict):
    """What a watch would have done lately."""

    since: str
    until: str
    n_matches: int  # records, less copies
    n_alerts: int
    days: list[MatchCount]  # those with a match
    latest: list[Firing]


class AddedWatch(Watch):
    look_back: LookBack


AlertKind = Literal["signal", "match", "many matches", "burst"]


class Alert(TypedDict):
    id: int
    raised: str
    kind: AlertKind
    domain: str | None
    signal_id: int | None
    watch: str | None
    summary: str  # what happened, in a sentence
    label: str  # in the words of a record, which the next four are of
    record_id: str | None
    item: str | None
    event_id: int | None
    url: str | None
    since: str
    until: str
    n: int
    expected: float | None
    dismissed: bool
    record_ids: list[str]


class Watched(TypedDict):
    """A watch in a brief's period."""

    name: str
    query: str
    n_matches: int
    expected: float | None  # had its earlier share held
    bursting: bool
    label: str | None
    event_id: int | None
    record_id: str | None


class BriefEvent(Event):
    story: str | None  # its chain's label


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
    watches: list[Watched]


class DomainFigures(TypedDict):
    since: str
    until: str
    reviews: int
    rating: float | None
    share_positive: float | None


class MovedTheme(NamedTheme):
    reviews: int
    expected: float  # had its earlier share held


class MovedAspect(TypedDict):
    aspect: str
    share_positive: float | None
    share_before: float | None
    why: list[MovedTheme]  # its themes that moved most in the same direction


class ToFix(FixFirst):
    complaint: str | None  # an aspect's costliest theme


class DomainBrief(DomainFigures):
    domain: str
    before: DomainFigures  # the days that it is compared with
    note: str | None
    signals: list[Signal]
    moved: list[MovedAspect]
    themes: list[MovedTheme]  # those that are clearly said more, or less
    to_fix: list[ToFix]
    watches: list[Watched]
