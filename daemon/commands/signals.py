"""Commands that tell what has changed."""

from datetime import UTC, date, datetime
from typing import Annotated

from topicloom.daemon import briefs
from topicloom.daemon.commands.command import Help, Limit, Offset, query
from topicloom.daemon.commands.filters import Since, filter_of
from topicloom.daemon.commands.news.reading import NewsReading
from topicloom.daemon.render import signals as render
from topicloom.errors import UsageError
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.paging import Page
from topicloom.knowledge.signals import stored
from topicloom.knowledge.signals.periods import Period, latest_day, usual_days
from topicloom.knowledge.signals.results import DomainBrief, NewsBrief, Signal

MOST_DAYS = 3660

Domain = Annotated[str | None, Help("This review domain, in place of the news")]
AsOf = Annotated[str | None, Help("As of this day; default: the latest that has a record")]
Days = Annotated[int | None, Help("The period's length; default: 3 for news and 30 for reviews")]


class SignalCommands(NewsReading):
    @query("signals", render.NO_SIGNALS, render.signals_table, computes=True)
    def signals(
        self,
        *,
        domain: Domain = None,
        since: Since = None,
        until: AsOf = None,
        days: Days = None,
        history: Annotated[bool, Help("List all that were raised, the newest first")] = False,
        limit: Limit = None,
        offset: Offset = 0,
    ) -> list[Signal]:
        """What is new or bursting in the news or in one domain, the strongest first."""
        name, page = self._domain(domain), Page.of(limit, offset)
        if history:
            if days is not None:
                raise UsageError("--history takes --since and --until, not --days")
            return stored.history(self.db, name, filter_of({"since": since, "until": until}), page)
        period = self._period(name, since, until, days)
        return self._signals(name, period, latest=not (since or until or days))[page.span]

    @query("signal", as_rows=render.signal_in_full)
    def signal(self, id: Annotated[int, Help("The signal's id")]) -> Signal:
        """Show a signal that was raised, with its records."""
        return stored.signal(self.db, id)

    @query("brief", as_rows=render.brief_tables, computes=True)
    def brief(
        self,
        *,
        domain: Domain = None,
        since: Since = None,
        until: AsOf = None,
        days: Days = None,
        markdown: Annotated[bool, Help("Write it in Markdown")] = False,
    ) -> NewsBrief | DomainBrief | str:
        """A period on one page: its main events or its complaints, and what has changed."""
        name = self._domain(domain)
        period = self._period(name, since, until, days)
        signals = self._signals(name, period, latest=not (since or until or days))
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
        wanted, today = filter_of({"since": since, "until": until}), datetime.now(UTC).date()
        last: date = wanted.until or latest_day(self.db, domain, today) or today
        if wanted.since:
            if days is not None:
                raise UsageError("give --since or --days, not both")
            last = max(last, wanted.since)
            days = (last - wanted.since).days + 1
        if days is not None and not 1 <= days <= MOST_DAYS:
            raise UsageError(f"a period is from 1 to {MOST_DAYS:,} days long, not {days:,}")
        return Period(last, days or usual_days(domain))

    def _signals(self, domain: str | None, period: Period, *, latest: bool) -> list[Signal]:
        """The latest are the daemon's, if it has searched that day. Any others are sought now."""
        if latest and stored.searched_until(self.db, domain) == period.until:
            return stored.open_signals(self.db, domain)
        if stored.is_pruned(self.db, domain):
            return stored.history(self.db, domain, Filter(period.since, period.until), Page())
        from topicloom.daemon.encoder import encoder_for
        from topicloom.daemon.searching import Search

        encode = None if domain is None else encoder_for(self.configured.encoder)
        search = Search.of(self.db, domain, period, encode)
        found = [signal for signal, _ in search.sightings(self.db, search.compute())]
        raised = stored.same_happenings(self.db, domain, period, found)
        return [
            new | {"id": old["id"], "state": old["state"]} if old else new
            for new, old in zip(found, raised, strict=True)
        ]
