"""Views of the daemon at work."""

from functools import partial

from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.paging import Listing, PageNumber
from topicloom.knowledge.database import Row
from topicloom.knowledge.jobs import State, progress

_LATEST_JOBS = 12


def operations(store: Viewed) -> Row:
    running = store.jobs(state="running")
    latest = [job for job in store.jobs(limit=_LATEST_JOBS) if job["state"] != "running"]
    return {"status": store.status(), "jobs": running + latest, "progress": progress(store.db)}


def jobs(store: Viewed, state: State | None = None, page: PageNumber = 1) -> Row:
    return {
        "counts": store.status()["jobs"],
        "progress": progress(store.db),
        "page": Listing.of(partial(store.jobs, state=state), page),
    }


def slices(store: Viewed, page: PageNumber = 1) -> Row:
    return {"page": Listing.of(store.slices, page), "progress": progress(store.db)}


def domains(store: Viewed, page: PageNumber = 1) -> Row:
    return {"page": Listing.of(store.domains, page), "progress": progress(store.db)}


def rejections(store: Viewed, origin: str = "", page: PageNumber = 1) -> Row:
    return {"page": Listing.of(partial(store.rejections, origin=origin), page, 25)}


SECTION = "Operations"
VIEWS = (operations, jobs, slices, domains, rejections)
