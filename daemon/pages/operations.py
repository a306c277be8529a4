"""Views of the daemon at work."""

import json
import time
from contextlib import suppress
from functools import partial

from topicloom.daemon.commands.viewed import Viewed
from topicloom.daemon.pages.paging import Listing, PageNumber
from topicloom.daemon.pages.remedies import Remedy
from topicloom.knowledge import queue
from topicloom.knowledge.database import Row
from topicloom.knowledge.jobs import State
from topicloom.knowledge.refits import chosen_models
from topicloom.knowledge.rejections import Rejected

LATEST_REFITS, LATEST_JOBS, REJECTIONS = 5, 8, 25
_STALLED_SECONDS = 60
_LONGEST_EDITED = 20_000  # characters of a rejected record


def operations(store: Viewed) -> Row:
    latest = store.refits(limit=LATEST_REFITS)
    return under_way(store) | {
        "refits": latest + [row for row in _unfinished_refits(store) if row not in latest],
        "jobs": store.jobs(limit=LATEST_JOBS),
    }


def jobs(
    store: Viewed, state: State | None = None, refit: int | None = None, page: PageNumber = 1
) -> Row:
    return under_way(store) | {
        "refits": store.refits(refit) if refit else [],
        "page": Listing.of(partial(store.jobs, state=state, refit=refit), page),
    }


def slices(store: Viewed, page: PageNumber = 1) -> Row:
    return _refittable(store) | {"page": Listing.of(store.slices, page)}


def domains(store: Viewed, page: PageNumber = 1) -> Row:
    return _refittable(store) | {"page": Listing.of(store.domains, page)}


def rejections(
    store: Viewed, origin: str = "", like: int | None = None, page: PageNumber = 1
) -> Row:
    """By cause; or the records that share one rejection's cause."""
    records = partial(store.rejections, origin=origin, like=like)
    causes = partial(store.rejections_causes, origin=origin)
    listed = Listing.of(records, page, REJECTIONS) if like else Listing.of(causes, page, REJECTIONS)
    return {"page": listed, "records": records, "mendings": list(map(_mending, listed.rows))}


def under_way(store: Viewed) -> Row:
    status = store.status()
    asked = bool(queue.tick_requests(store.db))
    busy = asked or not status["jobs"].keys().isdisjoint(("queued", "running"))
    still = time.time() - queue.last_start(store.db) > _STALLED_SECONDS
    return {
        "status": status,
        "running": store.jobs(state="running"),
        "failing": [job for job in store.jobs(state="queued") if job["error"]],
        "asked": asked,
        "busy": busy,
        "stalled": busy and still and status["daemon"] != "running",
    }


def _unfinished_refits(store: Viewed) -> list[Row]:
    return [dict(row) for row in store.refits() if row["state"] in ("queued", "running")]


def _refittable(store: Viewed) -> Row:
    chosen: dict[str, list[str]] = {}
    for (_, target), model in chosen_models(store.db).items():
        chosen.setdefault(target, []).append(model)
    unfinished = {row["name"]: row for row in reversed(_unfinished_refits(store))}
    return under_way(store) | {"chosen": chosen, "unfinished": unfinished}


def _mending(rejected: Rejected) -> Row:
    """What could be offered to mend it."""
    payload, content = rejected["payload"] or "", None
    with suppress(ValueError, RecursionError):
        content = json.loads(payload)
    is_json = content is not None or rejected["reason"].startswith("not JSON")
    return {
        "remedy": Remedy.of(rejected["reason"], rejected["kind"]),
        "text": payload if content is None else json.dumps(content, ensure_ascii=False),
        "columns": list(content) if isinstance(content, dict) else [],
        "editable": is_json and len(payload) <= _LONGEST_EDITED,
    }


SECTION = "Operations"
VIEWS = (operations, jobs, slices, domains, rejections)
