"""Commands about articles, the events that they tell of, and the subjects above chains."""

from typing import Annotated, Unpack, cast, get_args

from topicloom.daemon.commands.command import Help, Limit, Offset, query
from topicloom.daemon.commands.filters import By, Filters, filter_of
from topicloom.daemon.commands.news.reading import (
    ArticleId,
    EventId,
    InChain,
    InSubject,
    KeyEvents,
    Named,
    NewsReading,
    Words,
    choice,
)
from topicloom.daemon.render import news as render
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.news import counts, event_views, headlines, ids, views
from topicloom.knowledge.news.counts import Scope
from topicloom.knowledge.news.event_views import Order
from topicloom.knowledge.news.results import Article, Event, EventInFull, Subject, SubjectInFull
from topicloom.knowledge.paging import Page


class EventCommands(NewsReading):
    @query("article", as_rows=render.article_tables)
    def article(self, id: ArticleId) -> Article:
        """Show one article: its text, its event and chain, and its copies."""
        return headlines.article(self.db, id)

    @query("events", render.NO_EVENTS, render.events_table)
    def events(
        self,
        *,
        chain: InChain = None,
        subject: InSubject = None,
        words: Words = None,
        named: Named = None,
        order: Annotated[str, Help("largest, newest or oldest first")] = "largest",
        min_articles: Annotated[int, Help("Only those with at least so many articles")] = 1,
        limit: Annotated[int, Help("This many events")] = 50,
        offset: Offset = 0,
        **filters: Unpack[Filters],
    ) -> list[Event]:
        """List the events. Their titles and figures are of the articles that pass the filter."""
        scope = self._scope(filters, chain=chain, subject=subject, words=words)
        page = Page.of(limit, offset)
        chosen = cast(Order, choice("order", order, get_args(Order)) or "largest")
        ranked = event_views.ranked_events(self.db, scope, chosen, page, min_articles, named or "")
        return [event_views.event(self.db, id_, scope) for id_, *_ in ranked]

    @query("event", as_rows=render.event_tables)
    def event(
        self,
        id: EventId,
        *,
        by: By = None,
        limit: Annotated[int, Help("This many articles, earliest first")] = 50,
        offset: Offset = 0,
        **filters: Unpack[Filters],
    ) -> EventInFull:
        """Show an event and its articles."""
        db, found = self.db, ids.find_event(self.db, id)
        scope = Scope(filter_of(filters), event=found)
        event = event_views.event(db, found, scope)
        chains = views.chains_among(db, list(filter(None, [event["chain_id"]])))
        return {
            **event,
            "chain": chains[0]["label"] if chains else None,
            "redirected_from": None if found == id else id,
            "articles": headlines.earliest_first(db, scope, Page.of(limit, offset)),
            "groups": counts.groups(db, scope, by),
        }

    @query("subjects", render.NO_SUBJECTS, render.subjects_table)
    def subjects(
        self, *, limit: Limit = None, offset: Offset = 0, **filters: Unpack[Filters]
    ) -> list[Subject]:
        """List the subjects that chains are filed under, largest first."""
        return event_views.subjects(self.db, filter_of(filters), Page.of(limit, offset))

    @query("subject", as_rows=render.subject_tables)
    def subject(
        self,
        id: Annotated[int, Help("The subject's id; one that was merged leads to its subject")],
        *,
        events: KeyEvents = 10,
        by: By = None,
        limit: Annotated[int, Help("This many chains, largest first")] = 30,
        offset: Offset = 0,
        **filters: Unpack[Filters],
    ) -> SubjectInFull:
        """Show a subject: its chains, its key events and its volume in each slice."""
        db, found, wanted = self.db, ids.find_subject(self.db, id), filter_of(filters)
        scope = Scope(wanted, subject=found)
        chains = views.chains(db, scope, None, Page.of(limit, offset), ranged=wanted != Filter())
        return {
            **event_views.subject(db, found, wanted),
            "redirected_from": None if found == id else id,
            "chains": self._with_trends(chains, self._trends(wanted)),
            "events": self._key_events(scope, events),
            "timeline": counts.per_slice(db, scope),
            "groups": counts.groups(db, scope, by),
        }
