"""The domains, and one's aspects and themes."""

from collections.abc import Mapping
from functools import partial
from typing import Literal

from topicloom.daemon.commands.cuts import sharing_cuts
from topicloom.daemon.commands.filters import ReviewFilters
from topicloom.daemon.commands.opinions import Period
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.briefs import with_item_names
from topicloom.daemon.pages.paging import Listing, PageNumber
from topicloom.daemon.pages.reviews import groups
from topicloom.daemon.pages.reviews.frame import frame
from topicloom.daemon.pages.reviews.trends import Trends
from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Row
from topicloom.knowledge.lifelong.topic_queries import Domain
from topicloom.knowledge.opinions.results import Ranks, Statement, ThemeRow
from topicloom.models.ranking.types import FixFirst

SECTION = "Reviews"
_THEMES, _FAULTS = 6, 3  # shown on each side, and of the thing to fix first
_QUOTED = 6  # aspects, on the domain's own view
_GLANCED = ("reviews", "share_positive", "best", "worst", "note")


def reviews(
    store: Viewed, since: str | None = None, until: str | None = None, page: PageNumber = 1
) -> Row:
    def glances(limit: int, offset: int) -> list[Row]:
        listed = store.domains(limit=limit, offset=offset)
        return [_glance(store, row, {"since": since, "until": until}) for row in listed]

    return {"page": Listing.of(glances, page, 36)}


@sharing_cuts()
def domain(
    store: Viewed,
    domain: str,
    filters: ReviewFilters,
    by: str | None = None,
    period: Period | None = None,
) -> Row:
    summary = store.aspects(domain, quotes=1, **filters)
    aspects = [row for row in summary["aspects"] if row["mentions"]]
    quoted = [row for row in aspects if row["quotes"]][:_QUOTED]
    ranks = _ranks(store, domain, filters, by)
    first = ranks and ranks["fix_first"]
    trends = Trends(store, domain, filters, period, by)
    trend = trends.of_aspects([None, *(row["aspect"] for row in aspects)])
    compared = groups.aspect_groups(store, domain, filters, by, groups.COLUMNS)
    themes = _most_said(store, domain, None, filters)
    return frame(store, domain, filters, by) | {
        "summary": summary,
        "aspects": aspects,
        "quoted": quoted,
        "ranks": ranks,
        "first": first and _to_fix(store, first, Trends(store, domain, filters, period, None)),
        "changes": _changes(store, domain, None, filters),
        "signals": [
            signal
            for signal in with_item_names(store, store.signals(everywhere=True))
            if signal["domain"] == summary["domain"] and summary["item"] in (None, signal["item"])
        ],
        "themes": themes,
        "trend": trend,
        "groups": compared,
        "aspect_rows": [
            _less_quotes(row) for row in [*aspects, {"aspect": "other", **summary["other"]}]
        ],
        "quotes": [{"aspect": row["aspect"], **said} for row in quoted for said in row["quotes"]],
        "priorities": ranks and ranks["aspects"],
        "periods": trend["rows"],
        "compared": groups.aspect_rows(compared, [None, *(row["aspect"] for row in aspects)]),
    }


@sharing_cuts()
def aspect(
    store: Viewed,
    domain: str,
    aspect: str,
    filters: ReviewFilters,
    by: str | None = None,
    period: Period | None = None,
) -> Row:
    counted = store.mentions(domain, aspect, limit=0, **filters)
    name = counted["aspect"] or aspect
    summary = store.aspects(domain, words=12, quotes=0, **filters)
    ranks = _ranks(store, domain, filters, None)
    trend = Trends(store, domain, filters, period, by).of_aspect(name)
    compared = groups.aspect_groups(store, domain, filters, by, groups.ROWS)
    return frame(store, domain, filters, by) | {
        "aspect": name,
        "counted": counted,
        "summary": summary,
        "row": next((row for row in summary["aspects"] if row["aspect"] == name), None),
        "rank": ranks and next((r for r in ranks["aspects"] if r["aspect"] == name), None),
        "changes": _changes(store, domain, name, filters),
        "themes": _most_said(store, domain, name, filters),
        "quotes": store.quotes(domain, name, count=6, **filters),
        "trend": trend,
        "groups": compared,
        "periods": trend["rows"],
        "compared": groups.aspect_rows(compared, [name]),
    }


@sharing_cuts()
def themes(
    store: Viewed,
    domain: str,
    filters: ReviewFilters,
    aspect: str | None = None,
    side: Literal["positive", "negative"] | None = None,
    by: str | None = None,
    page: PageNumber = 1,
) -> Row:
    listed = Listing.of(partial(store.themes, domain, aspect, side=side, **filters), page, 25)
    compared = groups.theme_groups(store, domain, filters, by)
    return frame(store, domain, filters, by) | {
        "page": listed,
        "groups": compared,
        "compared": groups.theme_rows(compared, [row["id"] for row in listed.rows]),
    }


@sharing_cuts()
def theme(
    store: Viewed,
    domain: str,
    id: int,
    filters: ReviewFilters,
    by: str | None = None,
    period: Period | None = None,
) -> Row:
    counted = store.mentions(domain, theme=id, limit=0, **filters)
    label = counted["theme"]["label"] if counted["theme"] else ""
    trend = Trends(store, domain, filters, period, by).of_theme(id, label)
    compared = groups.theme_groups(store, domain, filters, by, id)
    return frame(store, domain, filters, by) | {
        "theme": counted["theme"],
        "counted": counted,
        "row": next(iter(store.themes(domain, theme=id, quotes=0, **filters)), None),
        "quotes": store.quotes(domain, theme=id, **filters),
        "trend": trend,
        "groups": compared,
        "periods": trend["rows"],
        "compared": groups.theme_rows(compared, [id]),
    }


def _less_quotes(row: Mapping[str, object]) -> Row:
    return {key: value for key, value in row.items() if key != "quotes"}


def _glance(store: Viewed, domain: Domain, days: ReviewFilters) -> Row:
    about = {"domain": domain["name"], "state": domain["state"], "stored": domain["n_reviews"]}
    try:
        summary = dict(store.aspects(domain["name"], words=0, quotes=0, **days))
    except NotFoundError:
        summary = {}
    return about | {key: summary.get(key) for key in _GLANCED}


def _ranks(store: Viewed, domain: str, filters: ReviewFilters, by: str | None) -> Ranks | None:
    """None until the domain's aspects have been weighed."""
    try:
        return store.rank(domain, by=by, top=groups.COLUMNS, **filters)
    except NotFoundError:
        return None


def _to_fix(store: Viewed, first: FixFirst, trends: Trends) -> Row:
    """With its trend, and the complaints that make it up."""
    said = partial(store.themes, trends.domain, **trends.filters)
    if first["theme"] is not None:
        trend = trends.of_theme(first["theme"], first["name"])
        return {**first, "trend": trend, "faults": said(theme=first["theme"], quotes=_FAULTS)}
    faults = said(first["name"], side="negative", limit=_FAULTS)
    return {**first, "trend": trends.of_aspect(first["name"]), "faults": faults}


def _most_said(
    store: Viewed, domain: str, aspect: str | None, filters: ReviewFilters
) -> list[ThemeRow]:
    """Complaints, and then praises."""
    said = partial(store.themes, domain, aspect, limit=_THEMES, **filters)
    return [*said(side="negative"), *said(side="positive")]


def _changes(
    store: Viewed, domain: str, aspect: str | None, filters: ReviewFilters
) -> list[Statement]:
    told = store.summary(domain, aspect, quotes=0, **filters)["statements"]
    return [statement for statement in told if statement["kind"] == "changed"]


VIEWS = (reviews, domain, aspect, themes, theme)
