"""Commands that tell what has changed."""

import time
from collections.abc import Hashable
from operator import methodcaller
from typing import Annotated, cast

from topicloom.daemon import briefs
from topicloom.daemon.commands.command import Help, Limit, Offset, query, write
from topicloom.daemon.commands.filters import Since, filter_of
from topicloom.daemon.commands.news.reading import NewsReading
from topicloom.daemon.commands.watches import Dismissed, Undo, WatchCommands
from topicloom.daemon.render import signals as render
from topicloom.errors import UsageError
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.paging import Page
from topicloom.knowledge.signals import stored
from topicloom.knowledge.signals.periods import Period, usual_days
from topicloom.knowledge.signals.quoting import quoted
from topicloom.knowledge.signals.results import DomainBrief, NewsBrief, Signal, SignalInFull
from topicloom.knowledge.signals.stored import Sighting

MOST_DAYS = 3660
KEPT_SEARCHES, KEPT_SECONDS = 32, 600

_kept: dict[Hashable, list[Sighting]] = {}

Domain = Annotated[str | None, Help("This review domain, in place of the news")]
AsOf = Annotated[str | None, Help("As of this day; default: the latest that has a record")]
Days = Annotated[int | None, Help("The period's length; default: 3 for news and 30 for reviews")]
SignalId = Annotated[int, Help("The signal's id")]


class SignalCommands(NewsReading, WatchCommands):
    @query("signals", render.NO_SIGNALS, render.signals_table)
    def signals(
        self,
        *,
        domain: Domain = None,
        since: Since = None,
        until: AsOf = None,
        days: Days = None,
        history: Annotated[bool, Help("List all that were raised, the newest first")] = False,
        everywhere: Annotated[bool, Help("Those raised in the news and in all domains")] = False,
        dismissed: Dismissed = False,
        limit: Limit = None,
        offset: Offset = 0,
    ) -> list[Signal]:
        """What is new or bursting in the news or in one domain, the strongest first."""
        name, page = self._domain(domain), Page.of(limit, offset)
        if not (history or everywhere or dismissed):
            period = self._period(name, since, until, days)
            return self._signals(name, period, latest=not (since or until or days))[page.span]
        if days is not None:
            raise UsageError("--history, --everywhere and --dismissed take --since, not --days")
        if everywhere and domain:
            raise UsageError("give --everywhere or --domain, not both")
        dated = history or dismissed or since or until
        within = filter_of({"since": since, "until": until}) if dated else None
        return stored.raised(
            self.db, name, within, page, everywhere=everywhere, dismissed=dismissed
        )

    @query("signal", as_rows=render.signal_in_full)
    def signal(
        self,
        id: SignalId,
        *,
        domain: Annotated[str | None, Help("For an unraised signal: as it was listed")] = None,
        until: Annotated[str | None, Help("Likewise")] = None,
        days: Annotated[int | None, Help("Likewise")] = None,
    ) -> SignalInFull:
        """Show a signal with its records."""
        sought = []
        if id > stored.UNRAISED:
            name = self._domain(domain)
            sought = self._sightings(name, self._period(name, None, until, days))
        found = next(((s.signal, s.quotes) for s in sought if s.signal["id"] == id), None)
        signal, quotes = found or (stored.signal(self.db, id), stored.quotes(self.db, id))
        records = quoted(self.db, signal["domain"], signal["record_ids"], quotes=quotes)
        records.sort(key=lambda record: record["published"] or "", reverse=True)
        return {**signal, "records": records}

    @write("signal dismiss", as_rows=render.one_signal)
    def dismiss_signal(self, id: SignalId, *, undo: Undo = False) -> Signal:
        """Take a signal, and its alert, off the lists, the briefs and the feed."""
        with self.db.transaction():
            stored.dismiss(self.db, id, dismissed=not undo)
            return stored.signal(self.db, id)

    @query("brief", as_rows=render.brief_tables)
    def brief(
        self,
        *,
        domain: Domain = None,
        since: Since = None,
        until: AsOf = None,
        days: Days = None,
        raised: Annotated[bool, Help("Seek no signal; show those raised in the period")] = False,
        markdown: Annotated[bool, Help("Write it in Markdown")] = False,
    ) -> NewsBrief | DomainBrief | str:
        """A period on one page: its main events or its complaints, and what has changed."""
        name = self._domain(domain)
        period = self._period(name, since, until, days)
        signals = self._signals(name, period, latest=not (since or until or days), seek=not raised)
        made: NewsBrief | DomainBrief
        if name is None:
            trends = self._trends(Filter(period.since, period.until), period.days)
            made = briefs.of_news(self.db, period, signals, trends)
        else:
            made = briefs.of_domain(CurrentOpinions.of(self.db, name), period, signals)
        return render.as_markdown(made) if markdown else made

    def _domain(self, given: str | None) -> str | None:
        return None if given is None else CurrentOpinions.of(self.db, given).domain

    def _period(
        self, domain: str | None, since: str | None, until: str | None, days: int | None
    ) -> Period:
        wanted = filter_of({"since": since, "until": until})
        last = wanted.until or self._latest_day(domain)
        if wanted.since:
            if days is not None:
                raise UsageError("give --since or --days, not both")
            last = max(last, wanted.since)
            days = (last - wanted.since).days + 1
        if days is not None and not 1 <= days <= MOST_DAYS:
            raise UsageError(f"a period is from 1 to {MOST_DAYS:,} days long, not {days:,}")
        return Period(last, days or usual_days(domain))

    def _signals(
        self, domain: str | None, period: Period, *, latest: bool, seek: bool = True
    ) -> list[Signal]:
        """The latest are the daemon's, if it has searched that day. Any others are sought now."""
        if latest and stored.searched_until(self.db, domain) == period.until:
            return stored.raised(self.db, domain, None)
        if not seek or stored.is_pruned(self.db, domain):
            return stored.raised(self.db, domain, Filter(period.since, period.until))
        found = [sighting.signal for sighting in self._sightings(domain, period)]
        raised = stored.same_happenings(self.db, domain, period, found)
        return [
            new | {"id": old["id"], "state": old["state"]} if old else new
            for new, old in zip(found, raised, strict=True)
            if not (old and old["dismissed"])
        ]

    def _sightings(self, domain: str | None, period: Period) -> list[Sighting]:
        """Only this runs a model, so only this is served from another process.

        A server keeps its last answers for a while, since a reader opens what a list showed.
        """
        if not self.bounds:
            return self._search(domain, period)
        age = int(time.monotonic() // KEPT_SECONDS)
        key = self.path, domain, period, stored.state_of(self.db, domain, period), age
        if (found := _kept.get(key)) is None:
            found = cast(list[Sighting], self.apart(methodcaller("_search", domain, period)))
            for old in list(_kept)[: 1 - KEPT_SEARCHES]:
                _kept.pop(old, None)
            _kept[key] = found
        return found

    def _search(self, domain: str | None, period: Period) -> list[Sighting]:
        from threadpoolctl import threadpool_limits

        from topicloom.daemon.encoder import encoder_for
        from topicloom.daemon.searching import Search

        encode = None if domain is None else encoder_for(self.configured.encoder)
        # Its products are small and many, and idle BLAS threads would spin between them.
        with self.db.snapshot(), threadpool_limits(1):
            search = Search.of(self.db, domain, period, encode)
            return search.sightings(self.db, search.compute())
