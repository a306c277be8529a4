"""The subjects that stories are filed under."""

from collections import Counter
from functools import partial

from topicloom.daemon.commands.filters import Filters
from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.news import reading
from topicloom.daemon.pages.news.reading import KEY_EVENTS, OUTLETS
from topicloom.daemon.pages.news.timelines import Drawing, Shelf, matching
from topicloom.daemon.pages.paging import Listing, PageNumber
from topicloom.knowledge.database import Row
from topicloom.knowledge.paging import Page

SECTION = "News"
SEARCHED_STORIES = 1000  # those with most matches, whose subjects a search lists


def subjects(store: Viewed, filters: Filters, q: str = "", page: PageNumber = 1) -> Row:
    if not q:
        return {"page": Listing.of(partial(store.subjects, **filters), page)}
    found, matches = store.search(q, top=SEARCHED_STORIES, limit=0, **filters), Counter[object]()
    for row in found["chains"]:
        matches[row["subject_id"]] += row["n_matches"]
    rows = [{**row, "n_matches": matches[row["id"]]} for row in store.subjects(**filters)]
    rows = sorted((row for row in rows if row["id"] in matches), key=lambda r: -matches[r["id"]])
    return {"page": Listing.among(rows, page), "spellings": found["spellings"]}


def subject(store: Viewed, id: int, filters: Filters, q: str = "", page: PageNumber = 1) -> Row:
    """With a search its matches are paged, and otherwise its stories."""
    wanted = reading.passing(filters, partial(store.subject, id, events=0))
    told = store.subject(id, events=KEY_EVENTS, by="day", **Page()._asdict(), **wanted)
    shown = reading.searched(store, q, page, subject=id, **wanted)
    if (found := shown["found"]) and found["chains"]:
        shelf = matching(found["chains"])
    else:
        shelf = Shelf.of("Stories", "Largest first", told["chains"], page)
    since, until = told["groups"][0]["value"] or "", told["groups"][-1]["value"] or ""
    slices = reading.slices_between(store.slices()[::-1], since, until)
    drawing = Drawing.of(store, [shelf], slices, wanted)
    matches = shown["matches"].rows if found else []
    return shown | {
        "subject": told,
        "whole": bool(filters and not wanted),
        "by_day": reading.day_axis(told["groups"]),
        "days": told["groups"],
        "events": told["events"],
        "coverage": store.sources(subject=id, limit=OUTLETS, **wanted),
        "labels": reading.labels_of(store, [*told["events"], *matches]),
        "drawing": drawing,
        "stories": drawing.stories,
        "volumes": partial(drawing.volumes, store, wanted),
    }


VIEWS = (subjects, subject)
