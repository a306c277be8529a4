"""Commands by which people correct chains and events."""

from collections.abc import Callable
from typing import Annotated, Unpack

from topicloom.daemon.commands.command import Help, Limit, Offset, query, write
from topicloom.daemon.commands.filters import Filters
from topicloom.daemon.commands.news.reading import ArticleId, ChainId, EventId, NewsReading
from topicloom.daemon.render.news import correction_made, correction_undone
from topicloom.errors import UsageError
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.news import corrections, event_views
from topicloom.knowledge.news.corrections import Correction, GivenLabel
from topicloom.knowledge.paging import Page
from topicloom.knowledge.search import matches


class CorrectionCommands(NewsReading):
    @write("chain merge", correction_made)
    def merge_chains(
        self, id: ChainId, into: Annotated[int, Help("The chain that takes its articles")]
    ) -> Correction:
        """Make two chains one. The first id then leads to the second."""
        return self._refiled(lambda: corrections.merge_chains(self.db, id, into))

    @write("chain split", correction_made)
    def split_chain(
        self,
        id: ChainId,
        *,
        event: Annotated[list[int] | None, Help("Split off this event; may be repeated")] = None,
        words: Annotated[str | None, Help("Or those whose articles mostly match a search")] = None,
        **filters: Unpack[Filters],
    ) -> Correction:
        """Make some of a chain's events a new chain: those named, or those that match."""

        def split() -> Correction:
            db, scope = self.db, self._scope(filters, chain=id)
            if bool(event) == bool(words or scope.filter != Filter()):
                raise UsageError(
                    "choose the events to split off: either one by one, or by words or a filter"
                )
            within = None
            if words:
                within = matches.matching_articles(db, matches.read_query(db, words), scope)
            if not (chosen := event or event_views.mostly_within(db, scope, within)):
                raise UsageError(f"no event of chain {id} has half of its articles among those")
            return corrections.split_chain(db, id, chosen)

        return self._refiled(split)

    @write("event move", correction_made)
    def move_event(self, id: EventId, chain: ChainId) -> Correction:
        """Put an event in another chain. Articles that join it later go there too."""
        return self._refiled(lambda: corrections.move_event(self.db, id, chain))

    @write("article move", correction_made)
    def move_article(self, id: ArticleId, event: EventId) -> Correction:
        """Put an article in another event, and so in that event's chain."""
        return self._refiled(lambda: corrections.move_article(self.db, id, event))

    @query("corrections", "Nobody has corrected a chain or an event.")
    def corrections(self, *, limit: Limit = None, offset: Offset = 0) -> list[Correction]:
        """List the merges, splits and moves that people have made in the news."""
        listed = corrections.listed(self.db, Page.of(limit, offset))
        return [corrections.named(self.db, each) for each in listed]

    @query("chain labels", "Nobody has labelled a chain.")
    def chain_labels(self, *, limit: Limit = None, offset: Offset = 0) -> list[GivenLabel]:
        """List the labels that people have given chains, the latest first."""
        return corrections.given_labels(self.db, Page.of(limit, offset))

    @write("corrections undo", correction_undone)
    def undo_correction(self, id: Annotated[int, Help("The correction's id")]) -> Correction:
        """Take back a merge, a split or a move."""
        return self._refiled(lambda: corrections.undo(self.db, id))

    def _refiled(self, change: Callable[[], Correction]) -> Correction:
        """A correction shows in the very next query."""
        from topicloom.daemon.jobs.news.summarising import refresh

        with self.db.transaction():
            made = change()
            refresh(self.db)
            return corrections.named(self.db, made)
