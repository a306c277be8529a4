"""Events, their articles, and the outlets that covered them."""

from functools import partial
from typing import Any

from topicloom.daemon.commands.filters import Filters
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.news import reading
from topicloom.daemon.pages.news.reading import OUTLETS
from topicloom.daemon.pages.paging import Listing, PageNumber
from topicloom.knowledge.database import Row
from topicloom.knowledge.news import event_views, views
from topicloom.knowledge.news.event_views import Order
from topicloom.knowledge.news.ids import find_chain, find_subject
from topicloom.knowledge.paging import Page

SECTION = "News"
NEIGHBOURS = 8  # of an article, in its event


def events(
    store: Viewed,
    filters: Filters,
    q: str = "",
    chain: int | None = None,
    subject: int | None = None,
    order: Order = "largest",
    page: PageNumber = 1,
) -> Row:
    """Of all the news, or of one story or subject."""
    within: Row = {"chain": chain, "subject": subject}
    listed = Listing.of(
        partial(store.events, words=q or None, order=order, **within, **filters), page
    )
    return _trail(store, **within) | {
        "page": listed,
        "order": order,
        "spellings": reading.spellings(store, q),
        "labels": {} if chain else reading.labels_of(store, listed.rows),
    }


def event(
    store: Viewed,
    id: int,
    filters: Filters,
    q: str = "",
    by: str | None = None,
    page: PageNumber = 1,
) -> Row:
    wanted = reading.passing(filters, partial(store.event, id))
    told = store.event(id, by=by, limit=0, **wanted)
    shown = reading.searched(store, q, page, event=id, top=0, **wanted)

    def articles(**part: Any) -> list[Any]:
        return store.event(id, **part, **wanted)["articles"]

    return (
        shown
        | _trail(store, chain=told["chain_id"])
        | {
            "event": told,
            "whole": bool(filters and not wanted),
            "page": Listing.of(articles, page),
            "groups": told["groups"],
            "coverage": store.sources(event=id, limit=OUTLETS, **wanted),
        }
    )


def article(store: Viewed, id: str, q: str = "") -> Row:
    read = store.article(id)
    event_id = read["event_id"]
    return _trail(store, chain=read["chain_id"]) | {
        "article": read,
        "event": store.event(event_id, limit=NEIGHBOURS) if event_id else None,
        "spellings": reading.spellings(store, q),
    }


def sources(
    store: Viewed,
    filters: Filters,
    q: str = "",
    event: int | None = None,
    chain: int | None = None,
    subject: int | None = None,
    by: str | None = None,
    page: PageNumber = 1,
) -> Row:
    """Of all the news, or of one event, story or subject. With `by`, a field names the outlet."""
    within: Row = {"event": event, "chain": chain, "subject": subject}
    coverage = store.sources(
        words=q or None, by=by or "source", **Page()._asdict(), **within, **filters
    )
    told = store.event(event, limit=0) if event else None
    return _trail(store, chain=told["chain_id"] if told else chain, subject=subject) | {
        "event": told,
        "coverage": coverage,
        "page": Listing.among(coverage["sources"], page),
    }


def _trail(store: Viewed, chain: int | None, subject: int | None = None) -> Row:
    """The story and the subject that a view lies within."""
    db = store.db
    story = views.chains_among(db, [find_chain(db, chain)])[0] if chain else None
    subject = story["subject_id"] if story else subject and find_subject(db, subject)
    label = event_views.subject_label(db, subject)
    return {"story": story, "subject": {"id": subject, "label": label} if label else None}


VIEWS = (events, event, article, sources)
