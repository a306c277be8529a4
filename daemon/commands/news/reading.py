"""What the news commands share."""

from collections.abc import Mapping
from typing import Annotated, Any

from topicloom.daemon.commands.command import Help
from topicloom.daemon.commands.filters import filter_of
from topicloom.daemon.commands.session import Session
from topicloom.errors import UsageError
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.news import event_views, ids
from topicloom.knowledge.news.counts import Scope
from topicloom.knowledge.news.recent import recent_volumes
from topicloom.knowledge.news.results import Chain, Event, Trend
from topicloom.knowledge.paging import Page
from topicloom.knowledge.search import matches
from topicloom.models.news.focus import key_events
from topicloom.models.news.trends import find_trends

CANDIDATES = 20  # of the largest events, for each key event that is chosen among them
MOST_KEY_EVENTS = 200

ChainId = Annotated[int, Help("The chain's id; one that was merged leads to its chain")]
EventId = Annotated[int, Help("The event's id; one that was merged leads to its event")]
ArticleId = Annotated[str, Help("The article's id")]
InChain = Annotated[int | None, Help("Only within this chain")]
InSubject = Annotated[int | None, Help("Only within this subject")]
InEvent = Annotated[int | None, Help("Only within this event")]
Words = Annotated[str | None, Help("Only the articles that `search` finds for these words")]
Named = Annotated[str | None, Help("Only those whose title or label holds each of these words")]
KeyEvents = Annotated[int, Help("This many key events")]

Trends = dict[int, tuple[str, Trend]]


class NewsReading(Session):
    def _scope(
        self,
        filters: Mapping[str, Any],
        *,
        event: int | None = None,
        chain: int | None = None,
        subject: int | None = None,
        words: str | None = None,
    ) -> Scope:
        return Scope(
            filter_of(filters),
            None if event is None else ids.find_event(self.db, event),
            None if chain is None else ids.find_chain(self.db, chain),
            None if subject is None else ids.find_subject(self.db, subject),
            matches.found_articles(self.db, matches.read_query(self.db, words)) if words else None,
        )

    def _trends(self, wanted: Filter, days: int | None = None) -> Trends:
        """As of the end of the period, the strongest first."""
        if days is not None and days < 1:
            raise UsageError("--days is at least 1")
        recent = recent_volumes(self.db, wanted, days)
        return {
            chain: (
                trend,
                Trend(
                    since=recent.since,
                    until=recent.until,
                    n_articles=change.n,
                    expected=round(change.expected, 1),
                    strength=round(abs(change.deviations), 2),
                ),
            )
            for chain, (trend, change) in find_trends(recent).items()
            if recent
        }

    @staticmethod
    def _with_trends(chains: list[Chain], trends: Trends) -> list[Chain]:
        for row in chains:
            row["trend"], row["change"] = trends.get(row["id"], (None, None))
        return chains

    def _key_events(self, scope: Scope, most: int) -> list[Event]:
        if not 0 <= most <= MOST_KEY_EVENTS:
            raise UsageError(f"--events is from 0 to {MOST_KEY_EVENTS}; `events` lists them all")
        largest = event_views.ranked_events(self.db, scope, "largest", Page(CANDIDATES * most))
        return [event_views.event(self.db, id_, scope) for id_ in key_events(largest, most)]


def choice(name: str, given: str | None, choices: tuple[str, ...]) -> str | None:
    """The choice that begins as given."""
    found = [choice for choice in choices if choice.startswith(given or "")]
    if given and len(found) != 1:
        raise UsageError(f"--{name} {given!r} is not one of {', '.join(choices)}")
    return found[0] if given else None
