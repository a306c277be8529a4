"""A domain's view as one file."""

from topicloom.daemon.commands.filters import ReviewFilters, filter_of
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.rendering import render_report
from topicloom.daemon.pages.reviews import overview, studies
from topicloom.knowledge.filters import Filter

_ITEMS = 20


def domain_report(store: Viewed, domain: str, filters: ReviewFilters, by: str | None = None) -> str:
    """Transitions are of all the reviews, so a filtered report leaves them out."""
    unfiltered = filter_of(filters) == Filter()
    turns = studies.transitions(store, domain) if unfiltered else {"turns": []}
    items = [] if filters.get("item") else store.items(domain, limit=_ITEMS, **filters)
    shown = overview.domain(store, domain, filters, by)
    return render_report("domain_report", turns | shown | {"items": items, "given": filters})
