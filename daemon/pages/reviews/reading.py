"""What people wrote: the mentions behind a figure, one review, and the reviews that match."""

from functools import partial
from itertools import cycle

from topicloom.daemon.commands.cuts import sharing_cuts
from topicloom.daemon.commands.filters import ReviewFilters
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.paging import Listing, PageNumber
from topicloom.daemon.pages.reviews import groups
from topicloom.daemon.pages.reviews.frame import frame
from topicloom.knowledge.database import Row
from topicloom.knowledge.opinions.current import CurrentOpinions
from topicloom.knowledge.opinions.results import Side

SECTION = "Reviews"
_LISTED = 25
_ASPECT_HUES = (2, 3, 1, 6, 7, 5, 0, 4)  # those of praise and complaint come last


@sharing_cuts()
def mentions(
    store: Viewed,
    domain: str,
    filters: ReviewFilters,
    aspect: str | None = None,
    theme: int | None = None,
    side: Side | None = None,
    by: str | None = None,
    page: PageNumber = 1,
) -> Row:
    asked = partial(store.mentions, domain, aspect, theme=theme, side=side, **filters)
    counted = asked(limit=0)
    if theme is None:
        compared = groups.aspect_groups(store, domain, filters, by, groups.ROWS)
        rows = groups.aspect_rows(compared, [counted["aspect"]])
    else:
        compared = groups.theme_groups(store, domain, filters, by, theme)
        rows = groups.theme_rows(compared, [theme])
    return frame(store, domain, filters, by) | {
        "counted": counted,
        "page": Listing.of(lambda **part: asked(**part)["mentions"], page, _LISTED),
        "groups": compared,
        "compared": rows,
        "taught": _taught(store, domain),
    }


def review(
    store: Viewed,
    domain: str,
    id: str,
    clause: int | None = None,
    aspect: str | None = None,
    theme: int | None = None,
    q: str = "",
) -> Row:
    """`aspect` and `theme` are the way back, and `clause` the one that was being read."""
    read = store.review(domain, id)
    aspects = dict.fromkeys(name for each in read["clauses"] for name in each["aspects"])
    themes = {known.id: known for known in CurrentOpinions.of(store.db, domain).themes}
    return frame(store, domain, {}) | {
        "review": read,
        "chosen": clause,
        "came_by": {"aspect": aspect, "theme": theme and themes.get(theme)},
        "hues": dict(zip(aspects, cycle(_ASPECT_HUES))),
        "spellings": store.search(q, domain=domain, limit=0, top=0)["spellings"] if q else [],
        "taught": _taught(store, domain),
    }


def search(
    store: Viewed,
    domain: str,
    filters: ReviewFilters,
    q: str = "",
    by: str | None = None,
    page: PageNumber = 1,
) -> Row:
    about = frame(store, domain, filters, by)
    if not q:
        return about | {"found": None}
    asked = partial(store.search, q, domain=domain, **filters)
    found = asked(by=by or "item", limit=_LISTED, offset=(page - 1) * _LISTED)
    more, name_of = (
        page * _LISTED < found["n_matches"],
        CurrentOpinions.of(store.db, domain).item_name,
    )
    compared = [row for row in found["groups"] if row["value"]]
    items = [row["item"] for row in found["reviews"]] + [row["value"] for row in compared]
    return about | {
        "found": found,
        "page": Listing(
            found["reviews"], page, more, lambda: asked(limit=found["n_matches"])["reviews"]
        ),
        "compared": compared if by else compared[: groups.COLUMNS],
        "names": {item: name_of(item) for item in items if item},
    }


def _taught(store: Viewed, domain: str) -> Row:
    """The domain's examples, by their text."""
    return {example["text"]: example for example in store.examples(domain)}


VIEWS = (mentions, review, search)
