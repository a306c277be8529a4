"""A URL for each view, which with `download=KEY.csv` gives the rows that the view shows."""

from collections.abc import Iterable
from functools import partial
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import ValidationError

from topicloom.daemon.pages import assets, loading
from topicloom.daemon.pages.links import CARRIED, HOME, REPEATED, Place, address
from topicloom.daemon.pages.paging import Listing
from topicloom.daemon.pages.rendering import render_page
from topicloom.daemon.pages.views import Given, View, finders, views
from topicloom.daemon.web.downloads import as_file, as_json
from topicloom.daemon.web.stores import STATUS, Stores, status_of
from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Row

FORM_PATH = "/integrate"  # a read that takes POST, since an expert's text may not fit in a URL
LONGEST_URL = 4000  # proxies commonly refuse twice this

Asked = list[tuple[str, str]]

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",  # or Back would show what has since been changed
}
_HEADINGS = {404: "Nothing here", 503: "The store is not available"}


def page_routes(stores: Stores) -> APIRouter:
    def by_get(view: View, request: Request) -> Response:
        return _answer(stores, request, view, request.query_params.multi_items())

    router = APIRouter()
    for name, view in views().items():
        router.add_route(f"/{name}", partial(by_get, view))

    @router.get("/")
    def home(request: Request) -> Response:
        """With a search or dates, the timeline."""
        return by_get(views()["stories" if request.query_params else HOME], request)

    @router.post(FORM_PATH)
    async def by_form(request: Request) -> Response:
        asked, view = (
            parse_qsl((await request.body()).decode(errors="replace")),
            views()["integrate"],
        )
        url = address(view.name, **_given(asked, {*view.takes, *CARRIED, "download"}))
        if len(url) <= LONGEST_URL:
            return RedirectResponse(url, 303)
        return await run_in_threadpool(_answer, stores, request, view, asked)

    @router.post("/load")
    async def preview(request: Request, reading: Annotated[loading.Reading, Query()]) -> Response:
        def draw(body: bytes) -> Response:
            with stores.borrow() as store:
                shown = loading.preview(store, body, reading)
            return HTMLResponse(
                render_page("preview", Place(views()["load"], {}), shown), 200, _HEADERS
            )

        return await run_in_threadpool(draw, await request.body())

    @router.get("/find")
    def find(request: Request, among: str) -> Response:
        if not (finder := finders().get(among)):
            raise NotFoundError(f"there is no list {among!r} to look in")
        try:
            with stores.answering(request) as store, store.db.snapshot():
                given = _given(request.query_params.multi_items(), finder.takes)
                return as_json(finder(store, given))
        except ValidationError as error:
            raise UsageError(_problems(error)) from None

    @router.get("/static/{name}")
    def static(name: str) -> Response:
        asset = assets.find(name)  # its URL holds its digest, so it may be kept for good
        kept = {"Cache-Control": "private, max-age=31536000, immutable"}
        return Response(asset.text, headers=kept, media_type=asset.media_type)

    return router


def _given(asked: Asked, names: Iterable[str]) -> Given:
    known, values = set(names), dict[str, list[str]]()
    for name, value in dict.fromkeys(asked):
        if name in known and value.strip():
            values.setdefault(name, []).append(value)
    return {name: each if name in REPEATED else each[-1] for name, each in values.items()}


def _answer(stores: Stores, request: Request, view: View, asked: Asked) -> Response:
    place = Place(view, _given(asked, {*view.takes, *CARRIED}))
    status, template = 200, view.name
    try:
        with stores.answering(request) as store, store.db.snapshot():
            shown = view(store, place.given)
            if file := dict(asked).get("download"):
                return _download(view, shown, file)
    except ValidationError as error:
        status, template = 400, "failure"
        shown = {"heading": "This address is incomplete or wrong", "reason": _problems(error)}
    except tuple(STATUS) as error:
        status, template = status_of(error), "failure"
        shown = {"heading": _HEADINGS.get(status, "That cannot be shown"), "reason": str(error)}
    return HTMLResponse(render_page(template, place, shown), status, _HEADERS)


def _download(view: View, shown: Row, file: str) -> Response:
    key, _, format_ = file.rpartition(".")
    rows = shown.get(key)
    if isinstance(rows, Listing):
        rows = rows.whole
    rows = rows() if callable(rows) else rows
    if format_ not in ("csv", "json") or not isinstance(rows, list | dict):
        raise NotFoundError(f"this view has no {file!r} to download")
    return as_file(rows, view.name if key in ("page", view.name) else f"{view.name} {key}", format_)


def _problems(error: ValidationError) -> str:
    return "; ".join(f"`{problem['loc'][0]}`: {problem['msg']}" for problem in error.errors())
