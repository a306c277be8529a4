"""Views of the news."""

from typing import Literal

from topicloom.daemon.commands.filters import Filters
from topicloom.daemon.commands.session import parse_day
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.bands import Axis, Band
from topicloom.daemon.pages.graphs import chain_graph
from topicloom.daemon.pages.paging import Listing, PageNumber
from topicloom.daemon.pages.phrasing import last_day
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Row
from topicloom.knowledge.news.results import Chain, Slice, Story, Volume

Group = Literal["fresh", "long", "short", "perennial", "incoherent"]

GROUPS: dict[Group, tuple[str, str, int]] = {  # its heading, what it holds, and bands at first
    "fresh": ("New and rising", "As the period ends, strongest first", 6),
    "long": ("Long-running issues", "Followed through four slices or more", 12),
    "short": ("Short events", "Over within three slices", 10),
    "perennial": ("Perennial subjects", "In nearly every slice", 8),
    "incoherent": ("Incoherent", "Brief, and their words seldom occur together", 3),
}
LATEST_SLICES = 60  # shown when no dates are asked for
PRESETS = (6, 18, LATEST_SLICES)
CHAIN_SLICES = 12  # on a page of a chain
HEADLINES = 20
_MARGIN = 3  # slices drawn before and after a chain


def stories(
    store: Viewed,
    q: str = "",
    since: str = "",
    until: str = "",
    group: Group | None = None,
    page: PageNumber = 1,
) -> Row:
    return overview(store, {"since": since, "until": until}, q, group, page)


def overview(
    store: Viewed, filters: Filters, q: str = "", group: Group | None = None, page: int = 1
) -> Row:
    slices, since, until = _fitted_span(store), filters.get("since"), filters.get("until")
    if not slices:
        return {"period": None, "status": store.status()}
    period = _period(slices, since or "", until or "", LATEST_SLICES if not q else len(slices))
    wanted = filters | {"since": period["since"], "until": period["until"]}
    found = _search(store, q, page, filters) if q else None
    chains = found["chains"] if found else store.chains(**wanted)
    groups = [_found(chains)] if found else _grouped(chains, group, page)
    axis = Axis.of(period["slices"])
    ids = [row["id"] for each in groups for row in each["page"].rows]
    drawn = store.timeline(chain=ids, **wanted)["chains"] if ids else []
    return {
        "period": period,
        "axis": axis,
        "groups": [each for each in groups if each["page"].rows],
        "n_chains": len(chains),
        "found": found,
        "until": until,
        "wanted": wanted,
    } | _bands({row["id"]: row["volumes"] for row in drawn}, axis)


def chain(store: Viewed, id: int, until: str = "", page: PageNumber = 1) -> Row:
    whole, slices = store.chain(id, limit=0), store.slices()[::-1]
    volumes = whole["timeline"]
    if not volumes:
        raise NotFoundError(f"The articles of chain {id} were all forgotten or moved.")
    starts = [row["starts"] for row in volumes]
    ends = {row["starts"]: last_day(row["ends"]) for row in slices}
    first, last = (list(ends).index(day) for day in (starts[0], starts[-1]))
    axis = Axis.of(slices[max(first - _MARGIN, 0) : last + 1 + _MARGIN])
    latest = parse_day(until).isoformat() if until else starts[-1]
    end = max(sum(day <= latest for day in starts), 1)
    begin = max(end - CHAIN_SLICES, 0)
    days: Row = {"since": starts[begin], "until": ends[starts[end - 1]]}
    listed: Row = {"limit": HEADLINES + 1, "offset": (page - 1) * HEADLINES}
    detail = store.chain(id, links=True, events=0, **listed, **days)
    articles = detail["articles"]
    return {
        "chain": whole,
        "life": (starts[0], ends[starts[-1]]),
        "n_topics": len(detail["topics"]),
        "axis": axis,
        "window": days,
        "earlier": starts[begin - 1] if begin else None,
        "later": starts[min(end + CHAIN_SLICES, len(starts)) - 1] if end < len(starts) else None,
        "steps": steps(whole)[begin:end],
        "graph": chain_graph(detail["topics"], detail["shifts"], axis.places),
        "columns": list(dict.fromkeys(topic["starts"] for topic in detail["topics"])),
        "headlines": Listing(articles[:HEADLINES], page, len(articles) > HEADLINES),
    } | _bands({whole["id"]: volumes}, axis)


def slice(store: Viewed, day: str) -> Row:
    topics = store.slice(day)
    (row,) = store.slices(since=day, until=day)
    chains = store.chains(since=row["starts"], until=last_day(row["ends"]))
    return {"slice": row, "topics": topics, "labels": {c["id"]: c["label"] for c in chains}}


def steps(chain: Story) -> list[Row]:
    """A chain's slices, each with its shift of focus and the words that no earlier one had."""
    shifts = {shift["starts"]: shift for shift in chain["shifts"]}
    rows, seen = [], set[str]()
    for row in chain["timeline"]:
        new = set(row["words"]) - seen if seen else set()
        rows.append({**row, "shift": shifts.get(row["starts"]), "new": new})
        seen.update(row["words"])
    return rows


def _fitted_span(store: Viewed) -> list[Slice]:
    """In order of time, from the first slice that has topics to the last."""
    slices = store.slices()[::-1]
    fitted = [i for i, row in enumerate(slices) if row["n_topics"]]
    return slices[fitted[0] : fitted[-1] + 1] if fitted else []


def _period(slices: list[Slice], since: str, until: str, by_default: int) -> Row:
    first, last = slices[0]["starts"], last_day(slices[-1]["ends"])
    if not (since or until):
        since = slices[-by_default:][0]["starts"]
    since, until = (day and parse_day(day).isoformat() for day in (since, until))
    since, until = since or min(first, until), until or max(last, since)
    if since > until:
        raise UsageError(f"The period cannot begin on {since} and end on {until}.")
    return {
        "since": since,
        "until": until,
        "slices": [row for row in slices if row["ends"] > since and row["starts"] <= until],
        "whole": Axis.of(slices),
        "everything": (first, last),
        "presets": [(f"Last {n} slices", slices[-n]["starts"]) for n in PRESETS if n < len(slices)]
        + [("All", first)],
    }


def _search(store: Viewed, words: str, page: int, filters: Filters) -> Row:
    try:
        found = store.search(words, limit=HEADLINES + 1, offset=(page - 1) * HEADLINES, **filters)
    except UsageError as error:
        return {"chains": [], "problem": str(error)}
    articles = found["articles"]
    listed = Listing(articles[:HEADLINES], page, len(articles) > HEADLINES)
    return {**found, "headlines": listed, "problem": None}


def _found(chains: list[Chain]) -> Row:
    rows = [row | {"n_in_range": row["n_matches"]} for row in chains]
    told = {"heading": "Stories", "about": "With the number of their articles that match"}
    return told | {"name": None, "total": len(rows), "page": Listing.among(rows, 1)}


def _grouped(chains: list[Chain], only: Group | None, page: int) -> list[Row]:
    """Those that are new or rising come first; the rest of them stay with their kind."""
    growing = (row for row in chains if row["trend"] in ("new", "rising"))
    fresh = sorted(growing, key=lambda row: -row["change"]["strength"] if row["change"] else 0)
    groups, shown = [], set[int]()
    for name in [only] if only else GROUPS:
        heading, about, size = GROUPS[name]
        members = fresh if name == "fresh" else [c for c in chains if c["kind"].startswith(name)]
        rest = [row for row in members if row["id"] not in shown]
        listed = Listing.among(rest, page) if only else Listing.among(rest, 1, size)
        shown |= {row["id"] for row in listed.rows}
        told = {"name": name, "heading": heading, "about": about}
        groups.append(told | {"total": len(members), "page": listed})
    return groups


def _bands(volumes: dict[int, list[Volume]], axis: Axis) -> Row:
    most = max([1, *(row["n_articles"] for rows in volumes.values() for row in rows)])
    return {
        "most": most,
        "bands": {id_: Band.of(rows, axis, most) for id_, rows in volumes.items()},
    }


SECTION = "News"
VIEWS = (stories, chain, slice)
