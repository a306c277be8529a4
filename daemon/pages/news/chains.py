"""A story, and a slice with its topics."""

from functools import partial

from topicloom.daemon.commands.filters import Filters
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.bands import Axis
from topicloom.daemon.pages.graphs import chain_graph
from topicloom.daemon.pages.news import reading
from topicloom.daemon.pages.news.reading import HEADLINES, KEY_EVENTS, OUTLETS
from topicloom.daemon.pages.news.timelines import KINDS
from topicloom.daemon.pages.paging import Listing, PageNumber
from topicloom.daemon.pages.phrasing import last_day
from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Row
from topicloom.knowledge.news.results import Story
from topicloom.knowledge.paging import Page

SECTION = "News"
CHAIN_SLICES = 12  # in one part of a story
SPLIT_EVENTS = 40  # offered for a split; the list of its events offers the rest
SLICE_EVENTS = 15


def chain(
    store: Viewed,
    id: int,
    filters: Filters,
    q: str = "",
    by: str | None = None,
    part: PageNumber = 1,
    page: PageNumber = 1,
) -> Row:
    """Its slices are shown in parts, counted from the latest."""
    wanted = reading.passing(filters, partial(store.chain, id, events=0), "n_in_range")
    told = partial(store.chain, id, **wanted)
    listed: Row = {"limit": HEADLINES + 1, "offset": (page - 1) * HEADLINES}
    story = told(events=KEY_EVENTS, links=True, by="day", **listed)
    if not story["timeline"]:
        raise NotFoundError(f"The articles of story {id} were all forgotten or moved.")
    articles, largest = story["articles"], store.events(chain=id, limit=SPLIT_EVENTS, **wanted)
    return (
        reading.searched(store, q, page, chain=id, top=0, **wanted)
        | _part(store, story, part)
        | {
            "chain": story,
            "kind_means": next(told[1] for k, told in KINDS.items() if story["kind"].startswith(k)),
            "whole": bool(filters and not wanted),
            "wanted": wanted,
            "by_day": reading.day_axis(story["groups"]),
            "days": story["groups"],
            "events": story["events"],
            "offered": sorted(largest, key=lambda event: event["first_published"]),
            "coverage": store.sources(chain=id, limit=OUTLETS, **wanted),
            "groups": told(events=0, limit=0, by=by)["groups"] if by else [],
            "headlines": Listing(
                articles[:HEADLINES],
                page,
                len(articles) > HEADLINES,
                lambda: told(events=0, **Page()._asdict())["articles"],
            ),
        }
    )


def slice(store: Viewed, day: str, page: PageNumber = 1) -> Row:
    topics, slices = Listing.of(partial(store.slice, day), page), store.slices()
    (row,) = store.slices(since=day, until=day)
    place, last = slices.index(row), last_day(row["ends"])
    events = store.events(since=row["starts"], until=last, limit=SLICE_EVENTS)
    return {
        "slice": row,
        "last": last,
        "earlier": slices[place + 1] if place + 1 < len(slices) else None,
        "later": slices[place - 1] if place else None,
        "events": events,
        "topics": topics,
        "labels": reading.labels_of(store, [*events, *topics.rows]),
    }


def steps(story: Story) -> list[Row]:
    """Its slices, the latest first, each with its shift of focus and the words that are new."""
    shifts = {shift["starts"]: shift for shift in story["shifts"] if shift["names"]}
    rows, seen = [], set[str]()
    for row in story["timeline"]:
        new = [word for word in row["words"] if seen and word not in seen]
        rows.append({**row, "shift": shifts.get(row["starts"]), "new": new})
        seen.update(row["words"])
    return rows[::-1]


def _part(store: Viewed, story: Story, number: int) -> Row:
    shown = Listing.among(steps(story), number, CHAIN_SLICES)
    columns = [row["starts"] for row in reversed(shown.rows)]
    topics = [topic for topic in story["topics"] if topic["starts"] in columns]
    slices = store.slices()[::-1]
    return {
        "steps": shown,
        "last_days": {row["starts"]: last_day(row["ends"]) for row in slices},
        "volumes": story["timeline"],
        "columns": list(dict.fromkeys(topic["starts"] for topic in topics)),
        "n_topics": len(topics),
        "graph": chain_graph(topics, story["shifts"], Axis.of(slices).places),
    }


VIEWS = (chain, slice)
