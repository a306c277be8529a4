"""Items, or the values of any field: listed, found by typing, and set side by side."""

from functools import partial

from topicloom.daemon.commands.cuts import sharing_cuts
from topicloom.daemon.commands.filters import ReviewFilters
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.finding import OFFERED, Option
from topicloom.daemon.pages.paging import Listing, PageNumber
from topicloom.daemon.pages.reviews.frame import frame, without_item
from topicloom.daemon.render.opinions import comparison_tables
from topicloom.daemon.render.output import counted
from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Row
from topicloom.knowledge.filters import PERIODS

SECTION = "Reviews"


def items(
    store: Viewed,
    domain: str,
    filters: ReviewFilters,
    by: str = "item",
    name: str | None = None,
    page: PageNumber = 1,
) -> Row:
    listed = partial(store.items, domain, by=by, name=name, **without_item(filters, by))
    return frame(store, domain, filters, by) | {"page": Listing.of(listed, page)}


@sharing_cuts()
def compare(
    store: Viewed,
    domain: str,
    filters: ReviewFilters,
    by: str = "item",
    a: str | None = None,
    b: str | None = None,
    of: str | None = None,
) -> Row:
    """`of` is the field that A and B were chosen from, which the form may since have changed."""
    wanted = without_item(filters, by)
    if of not in (None, by):
        a = b = None
    if by == "item" and filters.get("item") != b:
        a = a or filters.get("item")
    if not (a and b):
        others = (value for value in _likeliest(store, domain, wanted, by) if value not in (a, b))
        a, b = a or next(others, None), b or next(others, None)
    compared, problem = None, None
    if a and b and a != b:
        try:
            compared = store.compare(domain, a, b, by=by, **wanted)
        except NotFoundError as error:  # the form stays, with what was typed
            problem = str(error)
    return frame(store, domain, filters, by) | {
        "a": a,
        "b": b,
        "compared": compared,
        "problem": problem,
        "aspects": compared and comparison_tables(dict(compared), brief=False)["aspects"],
        "themes": compared and compared["themes"],
    }


def item_names(store: Viewed, domain: str, typed: str = "", by: str = "item") -> list[Option]:
    return [
        {
            "value": row["item"],
            "label": row["name"] or row["item"],
            "note": counted(row["reviews"], "review"),
        }
        for row in store.items(domain, by=by, name=typed, limit=OFFERED)
    ]


def _likeliest(store: Viewed, domain: str, filters: ReviewFilters, by: str) -> list[str]:
    """The most reviewed, or the last two periods."""
    periods = by.lower() in PERIODS
    listed = store.items(domain, by=by, limit=None if periods else 3, **filters)
    return [row["item"] for row in (listed[-2:] if periods else listed)]


VIEWS = (items, compare)
FINDERS = (item_names,)
