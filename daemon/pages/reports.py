"""A view as one file, which needs no server."""

from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages import reviews, stories
from topicloom.daemon.pages.rendering import render_report
from topicloom.errors import NotFoundError

LISTED_ITEMS, LISTED_SLICES, LISTED_HEADLINES = 20, 3, 5


def stories_report(store: Viewed, since: str | None, until: str | None) -> str:
    first = min((row["starts"] for row in store.slices() if row["n_topics"]), default="")
    shown = stories.stories(store, since=since or ("" if until else first), until=until or "")
    if not shown["period"] or not shown["groups"]:
        raise NotFoundError(
            "There are no stories to report"
            + (" on those days. " if shown["period"] else " yet. ")
            + "`topicloom slices` shows what is fitted; --domain reports on reviews."
        )
    days = {name: shown["period"][name] for name in ("since", "until")}
    chains = [store.chain(id_, limit=LISTED_HEADLINES, **days) for id_ in shown["bands"]]
    details = [(chain, stories.steps(chain)[-LISTED_SLICES:]) for chain in chains]
    return render_report("stories_report", shown | {"details": details})


def domain_report(store: Viewed, domain: str, item: str | None) -> str:
    shown = reviews.domain(store, domain, item)
    items = [] if item else store.items(domain, limit=LISTED_ITEMS)
    return render_report(
        "domain_report", reviews.transitions(store, domain) | shown | {"items": items}
    )
