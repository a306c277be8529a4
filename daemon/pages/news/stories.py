"""The timeline, and the search of all the news."""

from datetime import UTC, datetime
from functools import partial

from topicloom.daemon.commands.filters import Filters, filter_of
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.bands import Axis
from topicloom.daemon.pages.news import timelines
from topicloom.daemon.pages.news.reading import fitted_slices, labels_of, searched, slices_between
from topicloom.daemon.pages.news.timelines import Drawing, Kind, Sort
from topicloom.daemon.pages.paging import PageNumber
from topicloom.daemon.pages.phrasing import last_day
from topicloom.knowledge.database import Row
from topicloom.knowledge.news.results import Slice
from topicloom.knowledge.signals.periods import latest_day

SECTION = "News"
LATEST_SLICES = 60  # shown when no dates are asked for
PRESETS = (6, 18, LATEST_SLICES)


def stories(
    store: Viewed,
    filters: Filters,
    q: str = "",
    group: Kind | None = None,
    sort: Sort | None = None,
    page: PageNumber = 1,
) -> Row:
    fitted = fitted_slices(store)
    if not (slices := fitted or (store.slices()[::-1] if q else [])):
        return {"period": None, "status": store.status()}
    since, until = _period(store, slices, filters, searching=bool(q))
    wanted = filters | {"since": since, "until": until}
    shown = _search(store, q, page, filters, since, until) if q else {"found": None}
    if found := shown["found"]:
        chains = found["chains"]
        shelves = [timelines.matching(chains)]
    else:
        chains = store.chains(**wanted)
        shelves = (
            [timelines.in_order(chains, sort, page)]
            if sort
            else timelines.by_kind(chains, group, page)
        )
    drawing = Drawing.of(store, shelves, slices_between(slices, since, until), wanted)
    return shown | {
        "period": (since, until),
        "wanted": wanted,
        "whole": Axis.of(slices),
        "presets": [(f"Last {n} slices", slices[-n]["starts"]) for n in PRESETS if n < len(slices)]
        + [("All", slices[0]["starts"])],
        "n_chains": len(chains),
        "drawing": drawing,
        "stories": drawing.stories,
        "volumes": partial(drawing.volumes, store, wanted),
    }


def _period(
    store: Viewed, slices: list[Slice], filters: Filters, *, searching: bool
) -> tuple[str, str]:
    """The days asked for, with open ends closed. A search also covers what is not fitted yet."""
    wanted, last = filter_of(filters), last_day(slices[-1]["ends"])
    if latest := latest_day(store.db, None, datetime.now(UTC).date()):
        last = str(latest) if searching else min(last, str(latest))
    if not (wanted.since or wanted.until):
        first = slices[0 if searching else -LATEST_SLICES :][0]["starts"]
        return first, max(first, last)
    since, until = wanted.days
    return (
        since if wanted.since else min(slices[0]["starts"], until),
        until if wanted.until else max(last, since),
    )


def _search(store: Viewed, q: str, page: int, filters: Filters, since: str, until: str) -> Row:
    shown = searched(store, q, page, by="source", **filters)
    found = shown["found"]
    counts = {row["value"]: row["n_matches"] for row in found["days"]}
    return shown | {
        "by_day": Axis.of_days(counts, since, until),
        "busiest": max(found["days"], key=lambda row: row["n_matches"], default=None),
        "days": found["days"],
        "events": found["events"],
        "outlets": found["groups"],
        "labels": labels_of(store, shown["matches"].rows),
    }


VIEWS = (stories,)
