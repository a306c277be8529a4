"""Views of the daemon at work."""

from functools import partial

from topicloom.daemon.pages.paging import Page, PageNumber
from topicloom.daemon.store import Store
from topicloom.knowledge.database import Row
from topicloom.knowledge.job_queries import State

_UNFINISHED: tuple[State, ...] = ("running", "queued")
_LATEST_JOBS = 12
_COUNTED_JOBS = 5000


def operations(store: Store) -> Row:
    running = store.jobs(state="running")
    latest = [job for job in store.jobs(limit=_LATEST_JOBS) if job["state"] != "running"]
    return {"status": store.status(), "jobs": running + latest, "progress": _progress(store)}


def jobs(store: Store, state: State | None = None, page: PageNumber = 1) -> Row:
    return {
        "counts": store.status()["jobs"],
        "progress": _progress(store),
        "page": Page.of(partial(store.jobs, state=state), page),
    }


def slices(store: Store, page: PageNumber = 1) -> Row:
    return {"page": Page.of(store.slices, page), "progress": _progress(store)}


def domains(store: Store, page: PageNumber = 1) -> Row:
    return {"page": Page.of(store.domains, page), "progress": _progress(store)}


def rejections(store: Store, origin: str = "", page: PageNumber = 1) -> Row:
    return {"page": Page.of(partial(store.rejections, origin=origin), page, 25)}


def _progress(store: Store) -> Row | None:
    """Of the jobs queued since the oldest that is unfinished."""
    left = [job for state in _UNFINISHED for job in store.jobs(state=state)]
    if not left:
        return None
    began = min(job["queued"] for job in left)
    done = sum(job["queued"] >= began for job in store.jobs(state="done", limit=_COUNTED_JOBS))
    return {"done": done, "total": done + len(left)}


VIEWS = (operations, jobs, slices, domains, rejections)
