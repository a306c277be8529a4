"""A view as one file, which needs no server."""

from topicloom.daemon.commands.filters import Filters, filter_of
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages import reviews, stories
from topicloom.daemon.pages.rendering import render_report
from topicloom.daemon.render.signals import page_of
from topicloom.errors import NotFoundError

LISTED_ITEMS, LISTED_SLICES, LISTED_EVENTS, LISTED_HEADLINES = 20, 3, 5, 5


def stories_report(store: Viewed, filters: Filters) -> str:
    if not (filters.get("since") or filters.get("until")):
        first = min((row["starts"] for row in store.slices() if row["n_topics"]), default="")
        filters = filters | {"since": first}
    shown = stories.overview(store, filters)
    if not shown["period"] or not shown["groups"]:
        raise NotFoundError(
            "There are no stories to report"
            + (" on those days. " if shown["period"] else " yet. ")
            + "`topicloom slices` shows what is fitted; --domain reports on reviews."
        )
    chains = [
        store.chain(id_, events=LISTED_EVENTS, limit=LISTED_HEADLINES, **shown["wanted"])
        for id_ in shown["bands"]
    ]
    details = [(chain, stories.steps(chain)[-LISTED_SLICES:]) for chain in chains]
    fields = filter_of(filters).where
    return render_report("stories_report", shown | {"details": details, "fields": fields})


def brief_report(store: Viewed, domain: str | None, days: int | None, filters: Filters) -> str:
    since, until = filters.get("since"), filters.get("until")
    brief = store.brief(domain=domain, since=since, until=until, days=days)
    return render_report("brief_report", page_of(brief)._asdict())


def domain_report(store: Viewed, domain: str, item: str | None) -> str:
    shown = reviews.domain(store, domain, item)
    items = [] if item else store.items(domain, limit=LISTED_ITEMS)
    return render_report(
        "domain_report", reviews.transitions(store, domain) | shown | {"items": items}
    )
