"""Commands about slices and chains."""

from dataclasses import replace
from datetime import date
from typing import Annotated, Unpack

from topicloom.daemon.commands.command import Help, Limit, Offset, query, write
from topicloom.daemon.commands.filters import By, Filters, Since, Until, filter_of
from topicloom.daemon.commands.news.reading import (
    ChainId,
    InSubject,
    KeyEvents,
    Named,
    NewsReading,
    choice,
)
from topicloom.daemon.commands.session import parse_day
from topicloom.daemon.render import news as render
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.news import counts, event_views, headlines, summaries, views
from topicloom.knowledge.news.counts import Scope
from topicloom.knowledge.news.ids import find_chain
from topicloom.knowledge.news.results import (
    Chain,
    Peak,
    Shift,
    Slice,
    SliceTopic,
    Story,
    Timeline,
    Volume,
)
from topicloom.knowledge.paging import Page
from topicloom.knowledge.slicing import find_slice
from topicloom.models.news import focus

KINDS = ("perennial subject", "long-running issue", "short event", "incoherent")
TRENDS = ("new", "rising", "fading")
CHAIN_WORDS = 15

Kind = Annotated[str | None, Help("Only perennial, long-running, short or incoherent chains")]
Days = Annotated[
    int | None, Help("Find trends in the period's last so many days; default: a slice's")
]


class ChainCommands(NewsReading):
    @query("slices", "There are no articles yet, and nothing is fitted yet.")
    def slices(
        self, *, since: Since = None, until: Until = None, limit: Limit = None, offset: Offset = 0
    ) -> list[Slice]:
        """List the slices of time, newest first."""
        wanted = filter_of({"since": since, "until": until})
        return views.slices(self.db, wanted, Page.of(limit, offset))

    @query("slice", "This slice has no topics: it is thin, or not fitted yet.")
    def slice(
        self,
        day: Annotated[str, Help("A day in the slice")],
        *,
        limit: Limit = None,
        offset: Offset = 0,
    ) -> list[SliceTopic]:
        """List one slice's topics and their chains, less those of one article and no chain."""
        return views.slice_topics(
            self.db, find_slice(self.db, parse_day(day)), Page.of(limit, offset)
        )

    @query("chains", render.NO_CHAINS, render.chains_table)
    def chains(
        self,
        *,
        trend: Annotated[
            str | None,
            Help("Only those new, rising or fading at the period's end, strongest first"),
        ] = None,
        days: Days = None,
        kind: Kind = None,
        subject: InSubject = None,
        named: Named = None,
        limit: Limit = None,
        offset: Offset = 0,
        **filters: Unpack[Filters],
    ) -> list[Chain]:
        """List the stories, largest first."""
        scope, page = self._scope(filters, subject=subject), Page.of(limit, offset)
        kind, trend = choice("kind", kind, KINDS), choice("trend", trend, TRENDS)
        trends, ranged = self._trends(scope.filter, days), scope.filter != Filter()
        db, named = self.db, named or ""
        if not trend:
            chains = views.chains(db, scope, kind, page, ranged=ranged, named=named)
            return self._with_trends(chains, trends)
        anywhen = Scope(subject=scope.subject)  # a fading chain may have no article in the period
        chosen = views.chain_sizes(db, anywhen, kind, named, Page(), ranged=False)
        ids = [id_ for id_ in trends if trends[id_][0] == trend and id_ in chosen][page.span]
        chains = views.chains_among(db, ids, scope.filter if ranged else None, lately=True)
        return self._with_trends(chains, trends)

    @query("timeline", as_rows=render.timeline_table)
    def timeline(
        self,
        *,
        kind: Kind = None,
        subject: InSubject = None,
        chain: Annotated[list[int] | None, Help("Only this chain; may be repeated")] = None,
        limit: Annotated[int, Help("This many chains")] = 30,
        offset: Offset = 0,
        **filters: Unpack[Filters],
    ) -> Timeline:
        """Show the largest chains of a period, with their volume in each slice."""
        db, scope = self.db, self._scope(filters, subject=subject)
        if chain:
            ids = list(dict.fromkeys(find_chain(db, id_) for id_ in chain))
            chains = views.chains_among(db, ids, scope.filter)
        else:
            page = Page.of(limit, offset)
            chains = views.chains(db, scope, choice("kind", kind, KINDS), page, ranged=True)
        for row in self._with_trends(chains, self._trends(scope.filter)):
            row["volumes"] = views.volumes(db, row["id"], scope.filter)
        return {"slices": views.slices(db, scope.filter, Page())[::-1], "chains": chains}

    @query("chain", as_rows=render.chain_tables)
    def chain(
        self,
        id: ChainId,
        *,
        events: KeyEvents = 15,
        links: Annotated[
            bool, Help("Show every topic and link, not each slice's main one")
        ] = False,
        by: By = None,
        limit: Annotated[int, Help("This many articles, from the newest slice back")] = 20,
        offset: Offset = 0,
        label: Annotated[str | None, Help("First give it this label", local=True)] = None,
        **filters: Unpack[Filters],
    ) -> Story:
        """Show a story: its key events, its peak, how its focus shifted, and its articles."""
        db = self.db
        if label is not None:
            db.commit()  # leave the query's snapshot, which cannot write
            self.label_chain(id, label)
        found, wanted = find_chain(db, id), filter_of(filters)
        scope = Scope(wanted, chain=found)
        (row,) = self._with_trends(views.chains_among(db, [found], wanted), self._trends(wanted))
        topics, volumes = views.chain_topics(db, found, wanted), views.volumes(db, found, wanted)
        words = {topic["starts"]: topic["words"] for topic in reversed(topics)}
        _, n_events, n_sources = counts.totals(db, scope)
        return {
            **row,
            "automatic_label": views.automatic_label(db, found),
            "subject": event_views.subject_label(db, row["subject_id"]),
            "words": list(summaries.keywords(db, found))[:CHAIN_WORDS],
            "merged_ids": views.merged_ids(db, found),
            "redirected_from": None if found == id else id,
            "n_events": n_events,
            "n_sources": n_sources,
            "peak": self._peak(scope, volumes) if volumes else None,
            "events": self._key_events(scope, events),
            "timeline": [each | {"words": words.get(each["starts"], [])} for each in volumes],
            "topics": topics if links else [],
            "shifts": self._shifts(found, wanted, volumes, every=links),
            "articles": headlines.typical_first(db, scope, Page.of(limit, offset)),
            "groups": counts.groups(db, scope, by),
        }

    @write("chain label")
    def label_chain(
        self, id: ChainId, label: Annotated[str, Help("The label; empty for the automatic one")]
    ) -> Chain:
        """Name a chain. The label outlives late articles, re-fits and merges."""
        with self.db.transaction():
            found = find_chain(self.db, id)
            summaries.set_label(self.db, found, label)
            chains = views.chains_among(self.db, [found])
            return self._with_trends(chains, self._trends(Filter()))[0]

    def _peak(self, scope: Scope, volumes: list[Volume]) -> Peak:
        busiest = max(volumes, key=lambda volume: volume["n_articles"])
        most = max(counts.groups(self.db, scope, "day"), key=lambda group: group["n_articles"])
        day = date.fromisoformat(str(most["value"]))
        that_day = replace(scope, filter=replace(scope.filter, since=day, until=day))
        event = next(iter(self._key_events(that_day, 1)), None)
        return Peak(
            starts=busiest["starts"],
            n_articles=busiest["n_articles"],
            day=day.isoformat(),
            n_on_day=most["n_articles"],
            event_id=event["id"] if event else None,
            event=event["title"] if event else None,
        )

    def _shifts(
        self, chain: int, wanted: Filter, volumes: list[Volume], *, every: bool
    ) -> list[Shift]:
        """Every link into each slice, or the main one; it has the names that came into focus."""
        db, scope, most = self.db, Scope(wanted, chain=chain), focus.PARAMS.sampled_for_names
        risen = focus.risen_names(
            headlines.names_by_slice(db, scope, most, focus.PARAMS.earlier_slices),
            lambda starts: headlines.names_elsewhere(db, scope, starts, most),
        )
        shifts: list[Shift] = []
        for starts in (volume["starts"] for volume in volumes):
            links = views.links(db, chain, starts)
            if names := risen.get(starts):
                links = links or [_unlinked(starts)]
                links[0] |= {
                    "names": [each.name for each in names],
                    "rises": [each.rise for each in names],
                    "headlines": headlines.headlines(db, list({e.article: None for e in names})),
                }
            shifts += links if every else links[:1]
        return shifts


def _unlinked(starts: str) -> Shift:
    """A chain that people split off has no topics, and one that they merged may have no link."""
    return Shift(
        starts=starts, topic=None, earlier_starts=None, earlier_topic=None, distance=None,
        names=[], rises=[], headlines=[],
    )  # fmt: skip
