"""Commands for saved searches, and for the alerts that they and the signals raise."""

import time
from datetime import UTC, date, datetime
from typing import Annotated, Unpack

from typing_extensions import TypedDict

from topicloom.daemon.commands.command import Help, Limit, Offset, query, write
from topicloom.daemon.commands.filters import Since, Until, filter_of
from topicloom.daemon.commands.session import Session
from topicloom.daemon.render import watches as render
from topicloom.daemon.watching import Watcher
from topicloom.errors import UsageError
from topicloom.knowledge.domains import find_domain
from topicloom.knowledge.paging import Page
from topicloom.knowledge.signals import alerts, watches
from topicloom.knowledge.signals.periods import latest_day
from topicloom.knowledge.signals.results import AddedWatch, Alert, LookBack, Watch
from topicloom.knowledge.signals.watches import WatchTarget

WatchName = Annotated[str, Help("The watch's name")]
Words = Annotated[str, Help('Words that must all occur; also "a phrase", OR and -word')]
Bursts = Annotated[bool, Help("Fire only on a burst, and not on each match")]
Undo = Annotated[bool, Help("Bring it back")]
Dismissed = Annotated[bool, Help("List those that were dismissed instead")]


class WatchOptions(TypedDict, total=False):
    domain: Annotated[str | None, Help("Watch this domain's reviews, not the news")]
    language: Annotated[str | None, Help("Of the words; default: that of the settings")]
    source: Annotated[list[str] | None, Help("Only from this source; repeat it for more")]
    where: Annotated[list[str] | None, Help("FIELD=VALUE, of your own fields; repeat it for more")]
    item: Annotated[str | None, Help("Only this item's reviews")]
    stars: Annotated[str | None, Help("Only these ratings, such as 5 or 1-2")]


class WatchCommands(Session):
    @write("watch add", as_rows=render.added)
    def add_watch(
        self,
        name: WatchName,
        query: Words,
        *,
        bursts: Bursts = False,
        **options: Unpack[WatchOptions],
    ) -> AddedWatch:
        """Save a search that raises an alert for each new event or review that it finds."""
        look_back = self.try_watch(query, bursts=bursts, **options)
        with self.db.transaction():
            name = watches.add(self.db, name, self._wanted(query, bursts, options), time.time())
            watch = watches.described(self.db, watches.find(self.db, name))
        return {**watch, "look_back": look_back}

    @query("watch try", as_rows=render.look_back)
    def try_watch(
        self, query: Words, *, bursts: Bursts = False, **options: Unpack[WatchOptions]
    ) -> LookBack:
        """Show how often a watch would have fired lately, and save nothing."""
        wanted = self._wanted(query, bursts, options)
        return Watcher(self.db).look_back(wanted, self._latest_day(wanted.domain))

    @query("watch list", render.NO_WATCHES, render.watches_table)
    def watches(
        self, *, domain: Annotated[str | None, Help("Only this domain's")] = None
    ) -> list[Watch]:
        """List the watches."""
        name = domain and find_domain(self.db, domain)
        saved = watches.of_stream(self.db, name, everywhere=not name)
        return [watches.described(self.db, watch) for watch in saved]

    @write("watch remove")
    def remove_watch(self, name: WatchName) -> Watch:
        """Remove a watch, with its alerts."""
        with self.db.transaction():
            watch = watches.described(self.db, watches.find(self.db, name))
            watches.remove(self.db, watch["id"])
        return watch

    @query("alerts", render.NO_ALERTS, render.alerts_table)
    def alerts(
        self,
        *,
        domain: Annotated[str | None, Help("Only this domain's")] = None,
        news: Annotated[bool, Help("Only those of the news")] = False,
        watch: Annotated[str | None, Help("Only this watch's")] = None,
        since: Since = None,
        until: Until = None,
        dismissed: Dismissed = False,
        limit: Limit = None,
        offset: Offset = 0,
    ) -> list[Alert]:
        """What the signals and the watches have raised, the newest first."""
        if news and domain:
            raise UsageError("give --news or --domain, not both")
        return alerts.listed(
            self.db,
            find_domain(self.db, domain) if domain else None,
            filter_of({"since": since, "until": until}),
            Page.of(limit, offset),
            everywhere=not (news or domain),
            watch=watches.find(self.db, watch).name if watch else None,
            dismissed=dismissed,
        )

    @write("alert dismiss", as_rows=render.one_alert)
    def dismiss_alert(
        self, id: Annotated[int, Help("The alert's id")], *, undo: Undo = False
    ) -> Alert:
        """Take an alert, and any signal that raised it, off the lists, the briefs and the feed."""
        with self.db.transaction():
            alerts.dismiss(self.db, id, dismissed=not undo)
            return alerts.alert(self.db, id)

    def _latest_day(self, domain: str | None) -> date:
        today = datetime.now(UTC).date()
        return latest_day(self.db, domain, today) or today

    def _wanted(self, query: str, bursts: bool, options: WatchOptions) -> WatchTarget:
        for name in options.keys() - WatchOptions.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {name!r}")
        domain = options.get("domain")
        return WatchTarget(
            query,
            find_domain(self.db, domain) if domain else None,
            bursts,
            options.get("language") or None,
            filter_of({name: options.get(name) for name in ("source", "where", "item", "stars")}),
        )
