"""What the views of the news share: the days that they cover, and the search that led to them."""

from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from typing import Any

from topicloom.daemon.commands.filters import Filters
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.bands import Axis
from topicloom.daemon.pages.paging import Listing
from topicloom.knowledge.database import Row
from topicloom.knowledge.news import views
from topicloom.knowledge.news.results import Slice
from topicloom.knowledge.paging import Page

HEADLINES, KEY_EVENTS, OUTLETS = 20, 10, 6  # on the page of a subject, a story or an event


def fitted_slices(store: Viewed) -> list[Slice]:
    """In order of time, from the first slice that has topics to the last."""
    slices = store.slices()[::-1]
    fitted = [i for i, row in enumerate(slices) if row["n_topics"]]
    return slices[fitted[0] : fitted[-1] + 1] if fitted else []


def slices_between(slices: list[Slice], since: str, until: str) -> list[Slice]:
    return [row for row in slices if row["ends"] > since and row["starts"] <= until]


def day_axis(groups: Iterable[Any], count: str = "n_articles") -> Axis | None:
    """From the first day that has an article to the last; None if that is one day."""
    counts = {row["value"]: row[count] for row in groups}
    return Axis.of_days(counts, min(counts), max(counts)) if len(counts) > 1 else None


def labels_of(store: Viewed, rows: Iterable[Any]) -> dict[int, str]:
    """Of the stories that these articles, events or topics are in."""
    ids = {row["chain_id"] for row in rows} - {None}
    return {row["id"]: row["label"] for row in views.chains_among(store.db, list(ids))}


def searched(store: Viewed, q: str, page: int = 1, **options: Any) -> Row:
    """A search's counts, a page of its matches, and the spellings to mark."""
    if not q:
        return {"found": None}
    search = partial(store.search, q, **options)
    found = search(limit=HEADLINES + 1, offset=(page - 1) * HEADLINES)
    rows = found["articles"]
    return {
        "found": found,
        "spellings": found["spellings"],
        "matches": Listing(
            rows[:HEADLINES],
            page,
            len(rows) > HEADLINES,
            lambda: search(**Page()._asdict())["articles"],
        ),
    }


def spellings(store: Viewed, q: str, domain: str | None = None) -> list[str]:
    """What a search looks for, from a period so short that there is nothing to count."""
    if not q:
        return []
    return store.search(q, domain=domain, until=date.min.isoformat(), top=0)["spellings"]


def passing(filters: Filters, told: Callable[..., Any], count: str = "n_articles") -> Filters:
    """The filter, unless it leaves nothing of a subject, story or event, which is then whole."""
    return filters if filters and told(limit=0, **filters)[count] else {}
