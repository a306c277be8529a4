"""Signals with their evidence, and the watches and alerts."""

from collections import Counter
from functools import partial
from typing import Any, Literal

from typing_extensions import TypedDict

from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.bands import Axis
from topicloom.daemon.pages.briefs import period_of, with_item_names
from topicloom.daemon.pages.news.reading import labels_of, spellings
from topicloom.daemon.pages.paging import Listing, PageNumber
from topicloom.knowledge.database import Row

SECTION = "Signals"


class WatchFilters(TypedDict, total=False):
    source: list[str]
    where: list[str]
    item: str
    stars: str


def signals(
    store: Viewed,
    domain: str | None = None,
    since: str | None = None,
    until: str | None = None,
    show: Literal["history", "dismissed"] | None = None,
    page: PageNumber = 1,
) -> Row:
    """Those that were raised. Days that are asked for are searched too, as for their brief."""

    def raised(**options: Any) -> list[Row]:
        rows = store.signals(
            domain=domain, everywhere=not domain, since=since, until=until, **options
        )
        return with_item_names(store, rows)

    if show or not (domain or since or until):
        listed = partial(raised, history=show == "history", dismissed=show == "dismissed")
        return {"page": Listing.of(listed, page), "period": None}
    sought = period_of(store, domain, since, until, raised=not (since or until))
    elsewhere = [] if domain else [row for row in raised() if row["domain"]]
    return {"page": Listing.among(sought["signals"] + elsewhere, page), "period": sought["period"]}


def signal(
    store: Viewed,
    id: int,
    domain: str | None = None,
    until: str | None = None,
    days: int | None = None,
    page: PageNumber = 1,
) -> Row:
    """One that was never raised is found again in the period that it was listed for."""
    told = store.signal(id, domain=domain, until=until, days=days)
    counts = Counter(row["published"][:10] for row in told["records"] if row["published"])
    return {
        "signal": with_item_names(store, [told])[0],
        "spellings": told["words"],
        "labels": labels_of(store, [told]),
        "by_day": Axis.of_days(counts, told["since"], told["until"]),
        "days": [{"day": day, "n": n} for day, n in sorted(counts.items())],
        "page": Listing.among(with_item_names(store, told["records"], told["domain"]), page),
    }


def watches(store: Viewed) -> Row:
    return {"watches": store.watches()}


def watch(
    store: Viewed,
    filters: WatchFilters,
    q: str = "",
    domain: str | None = None,
    bursts: bool = False,
) -> Row:
    """What a search would have raised lately as a watch, and the form that saves it."""
    if not q:
        return {"tried": None}
    tried = store.try_watch(q, domain=domain, bursts=bursts, **filters)
    counts = {str(row["value"]): row["n_matches"] for row in tried["days"]}
    return {
        "tried": tried,
        "bursts": bursts,
        "saved": {"query": q, "domain": domain, "bursts": bursts, **filters},
        "spellings": spellings(store, q, domain),
        "by_day": Axis.of_days(counts, tried["since"], tried["until"]),
        "days": tried["days"],
        "firings": tried["latest"],
    }


def alerts(
    store: Viewed,
    domain: str | None = None,
    watch: str | None = None,
    since: str | None = None,
    until: str | None = None,
    dismissed: bool = False,
    page: PageNumber = 1,
) -> Row:
    listed = partial(
        store.alerts, domain=domain, watch=watch, since=since, until=until, dismissed=dismissed
    )
    return {"page": Listing.of(listed, page), "dismissed": dismissed}


VIEWS = (signals, signal, watches, watch, alerts)
