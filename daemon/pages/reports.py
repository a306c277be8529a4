"""A view as one file, which needs no server."""

from topicloom.daemon.commands.filters import Filters
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.briefs import period_of
from topicloom.daemon.pages.news.chains import steps
from topicloom.daemon.pages.news.stories import stories
from topicloom.daemon.pages.rendering import render_report
from topicloom.errors import NotFoundError

LISTED_SLICES, LISTED_EVENTS, LISTED_HEADLINES = 3, 5, 5


def stories_report(store: Viewed, filters: Filters) -> str:
    shown = stories(store, filters)
    if not shown["period"] or not shown["drawing"].shelves:
        raise NotFoundError(
            "There are no stories to report"
            + (" on those days. " if shown["period"] else " yet. ")
            + "`topicloom slices` shows what is fitted; --domain reports on reviews."
        )
    chains = [
        store.chain(id_, events=LISTED_EVENTS, limit=LISTED_HEADLINES, **shown["wanted"])
        for id_ in shown["drawing"].bands
    ]
    details = [(chain, steps(chain)[:LISTED_SLICES]) for chain in chains]
    return render_report("stories_report", shown | {"details": details})


def brief_report(store: Viewed, domain: str | None, days: int | None, filters: Filters) -> str:
    shown = period_of(store, domain, filters.get("since"), filters.get("until"), days=days)
    return render_report("brief_report", shown)
