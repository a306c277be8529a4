"""A URL for each view. All are one step deep, so relative links work under any proxy's prefix."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache, partial
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import ConfigDict, ValidationError, validate_call

from topicloom.daemon.pages import assets, knowledge, operations, reviews, stories
from topicloom.daemon.pages.rendering import address, render_page
from topicloom.daemon.web.stores import STATUS, Stores, status_of
from topicloom.knowledge.database import Row

View = Callable[..., Row]

VIEWS: tuple[View, ...] = (*stories.VIEWS, *reviews.VIEWS, *knowledge.VIEWS, *operations.VIEWS)
FORM_PATH = "/integrate"  # a read that takes POST, since an expert's text may not fit in a URL
LONGEST_URL = 4000  # proxies commonly refuse twice this

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADINGS = {404: "Nothing here", 503: "The store is not available"}


def page_routes(stores: Stores) -> APIRouter:
    def by_get(view: View, request: Request) -> Response:
        return _answer(stores, request, view, request.query_params)

    router = APIRouter()
    for view in VIEWS:
        router.add_route(address(view.__name__).removeprefix("."), partial(by_get, view))

    @router.post(FORM_PATH)
    async def by_form(request: Request) -> Response:
        given = dict(parse_qsl((await request.body()).decode(errors="replace")))
        if len(url := address("integrate", **given)) <= LONGEST_URL:
            return RedirectResponse(url, 303)
        return await run_in_threadpool(_answer, stores, request, reviews.integrate, given)

    @router.get("/static/{name}")
    def static(name: str) -> Response:
        asset = assets.find(name)  # its URL holds its digest, so it may be kept for good
        kept = {"Cache-Control": "private, max-age=31536000, immutable"}
        return Response(asset.text, headers=kept, media_type=asset.media_type)

    return router


def _answer(stores: Stores, request: Request, view: View, asked: Mapping[str, str]) -> Response:
    _, *known = inspect.signature(view).parameters
    given = {name: asked[name] for name in known if asked.get(name, "").strip()}
    status, template = 200, view.__name__
    try:
        with stores.answering(request) as store, store.db.snapshot():
            shown = _checked(view)(store, **given)
    except ValidationError as error:
        problems = (f"{problem['loc'][0]}: {problem['msg']}" for problem in error.errors())
        status, template = 400, "failure"
        shown = {"heading": "This address is incomplete or wrong", "reason": "; ".join(problems)}
    except tuple(STATUS) as error:
        status, template = status_of(error), "failure"
        shown = {"heading": _HEADINGS.get(status, "That cannot be shown"), "reason": str(error)}
    headers = {"Content-Security-Policy": _POLICY, "Cache-Control": "no-cache"}
    return HTMLResponse(render_page(template, view, given, shown), status, headers)


@cache
def _checked(view: View) -> View:
    return validate_call(config=ConfigDict(arbitrary_types_allowed=True))(view)
