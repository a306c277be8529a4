"""The timeline, and the search of all the news."""

from datetime import UTC, datetime
from functools import partial

from topicloom.daemon.commands.filters import Filters, filter_of
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.bands import Axis
from topicloom.daemon.pages.news import timelines
from topicloom.daemon.pages.news.reading import fitted_slices, labels_of, searched, slices_between
from topicloom.daemon.pages.news.timelines import Drawing, Kind, Shelf, Sort
from topicloom.daemon.pages.paging import PageNumber
from topicloom.daemon.pages.phrasing import last_day
from topicloom.knowledge.database import Row
from topicloom.knowledge.news.results import Slice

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
    since, until = _period(slices[0 if q else -LATEST_SLICES :], slices, filters)
    wanted = filters | {"since": since, "until": until}
    shown = _search(store, q, page, filters, since, until) if q else {"found": None}
    if found := shown["found"]:
        chains = found["chains"]
        shelves = [Shelf.of("Stories", "Those with the most matches", chains)]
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


def _period(by_default: list[Slice], slices: list[Slice], filters: Filters) -> tuple[str, str]:
    """The days asked for, with an open end closed where the slices end."""
    wanted, last = filter_of(filters), last_day(slices[-1]["ends"])
    if not (wanted.since or wanted.until):
        return by_default[0]["starts"], last
    since, until = wanted.days
    return (
        since if wanted.since else min(slices[0]["starts"], until),
        until if wanted.until else max(last, since),
    )


def _search(store: Viewed, q: str, page: int, filters: Filters, since: str, until: str) -> Row:
    shown = searched(store, q, page, by="source", **filters)
    found, today = shown["found"], datetime.now(UTC).date().isoformat()
    counts = {row["value"]: row["n_matches"] for row in found["days"]}
    until = max([until, *(day for day in counts if day <= today)])  # past the last fit
    return shown | {
        "by_day": Axis.of_days(counts, since, until),
        "busiest": max(found["days"], key=lambda row: row["n_matches"], default=None),
        "days": found["days"],
        "events": found["events"],
        "outlets": found["groups"],
        "labels": labels_of(store, shown["matches"].rows),
    }


VIEWS = (stories,)
