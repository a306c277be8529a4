"""Views of the reviews."""

from functools import partial
from itertools import cycle

from topicloom.daemon.commands.opinions import Period
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.graphs import transition_graph
from topicloom.daemon.pages.paging import Listing, PageNumber
from topicloom.daemon.pages.trends import praise_over_time
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Row
from topicloom.knowledge.opinions.results import Aspects, ThemeRow

OFFERED_ITEMS = 200  # the most reviewed, in a menu
_SHOWN_THEMES = 8  # on each side
_ASPECT_HUES = (2, 3, 1, 6, 7, 5, 0, 4)  # those of praise and complaint come last


def reviews(store: Viewed, page: PageNumber = 1) -> Row:
    domains = Listing.of(store.domains, page, 48)
    return {"page": domains, "glances": [_glance(store, row["name"]) for row in domains.rows]}


def domain(store: Viewed, domain: str, item: str | None = None, by: Period | None = None) -> Row:
    summary = store.aspects(domain, item=item, quotes=1)
    try:
        ranks, unranked = store.rank(domain, item=item), None
    except NotFoundError as error:
        ranks, unranked = None, str(error)
    return _about(store, summary["domain"], item) | {
        "summary": summary,
        "aspects": [row for row in summary["aspects"] if row["mentions"]],
        "ranks": ranks,
        "unranked": unranked,
        "themes": _themes(store, domain, None, item),
        "trend": praise_over_time(store, domain, item, by),
    }


def aspect(
    store: Viewed, domain: str, aspect: str, item: str | None = None, by: Period | None = None
) -> Row:
    quotes = store.quotes(domain, aspect, item=item)
    summary = store.aspects(domain, item=item, words=12, quotes=0)
    named = {row["aspect"].casefold(): row for row in summary["aspects"]}.get(aspect.casefold())
    return _about(store, summary["domain"], item) | {
        "aspect": named or {"aspect": "other", **summary["other"]},
        "themes": _themes(store, domain, aspect, item),
        "quotes": quotes,
        "trend": praise_over_time(store, domain, item, by),
    }


def items(store: Viewed, domain: str, page: PageNumber = 1) -> Row:
    return {"domain": domain, "page": Listing.of(partial(store.items, domain), page)}


def compare(store: Viewed, domain: str, a: str | None = None, b: str | None = None) -> Row:
    """Without a choice, the most reviewed."""
    about = _about(store, domain, a, b)
    others = (item for item in about["names"] if item not in (a, b))
    a, b = a or next(others, None), b or next(others, None)
    compared = store.compare(domain, a, b) if a and b and a != b else None
    return about | {"a": a, "b": b, "compared": compared}


def review(store: Viewed, domain: str, id: str) -> Row:
    read = store.review(domain, id)
    aspects = dict.fromkeys(name for clause in read["clauses"] for name in clause["aspects"])
    hues = dict(zip(aspects, cycle(_ASPECT_HUES)))
    return _about(store, read["domain"], read["item"]) | {"review": read, "hues": hues}


def transitions(store: Viewed, domain: str) -> Row:
    turns = store.transitions(domain)
    return {"domain": domain, "turns": turns, "graph": transition_graph(turns)}


def integrate(
    store: Viewed, domain: str, expert: str = "", item: str | None = None, extra: int = 5
) -> Row:
    about, summary, problem = _about(store, domain, item), None, None
    if expert:
        try:
            summary = store.integrate(domain, expert, item=item, extra=extra)
        except (UsageError, NotFoundError) as error:  # the form stays, with what was pasted
            problem = str(error)
    return about | {"expert": expert, "extra": extra, "summary": summary, "problem": problem}


def _about(store: Viewed, domain: str, item: str | None, other: str | None = None) -> Row:
    """What the menus need: items' names by id."""
    listed = store.items(domain, limit=OFFERED_ITEMS)
    names = {row["item"]: row["name"] or row["item"] for row in listed}
    names |= {chosen: chosen for chosen in (item, other) if chosen and chosen not in names}
    return {"domain": domain, "item": item, "names": names}


def _glance(store: Viewed, domain: str) -> Aspects | None:
    try:
        return store.aspects(domain, words=0, quotes=0)
    except NotFoundError:
        return None


def _themes(store: Viewed, domain: str, aspect: str | None, item: str | None) -> list[ThemeRow]:
    """The most said complaints, and then praises."""
    return [
        *store.themes(domain, aspect, item=item, side="negative", limit=_SHOWN_THEMES),
        *store.themes(domain, aspect, item=item, side="positive", limit=_SHOWN_THEMES),
    ]


SECTION = "Reviews"
VIEWS = (reviews, domain, aspect, items, compare, review, transitions, integrate)
