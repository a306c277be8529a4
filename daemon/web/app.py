"""The HTTP application."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from topicloom.daemon.intake.entries import MAX_BODY_BYTES
from topicloom.daemon.settings import Settings
from topicloom.daemon.store import Store
from topicloom.daemon.web.access import Access, Guard
from topicloom.daemon.web.api import command_routes, route_of
from topicloom.daemon.web.feed import feed_routes
from topicloom.daemon.web.health import health_routes
from topicloom.daemon.web.page_routes import FORM_PATH, page_routes
from topicloom.daemon.web.stores import STATUS, Faults, Stores, Wake, status_of
from topicloom.errors import UsageError


def create_app(
    path: Path,
    settings: Settings,
    wake: Wake = lambda: None,
    faults: Faults = list,
) -> FastAPI:
    # No /docs: that page loads its scripts from other hosts.
    app = FastAPI(title="topicloom", docs_url=None, redoc_url=None)
    stores, access = Stores(path, settings, wake, faults), Access.of(path, settings.http)
    app.include_router(command_routes(stores))
    app.include_router(health_routes(stores, access, faults))
    app.include_router(feed_routes(stores, settings.alerts.page_url))
    app.include_router(page_routes(stores), include_in_schema=False)
    for kind in STATUS:
        app.add_exception_handler(kind, _explain)
    app.add_exception_handler(RequestValidationError, _explain_parameters)
    queries = frozenset(
        route_of(command) for command in Store.commands() if command.access == "query"
    )
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    app.add_middleware(Guard, access=access, reads_by_post=queries | {FORM_PATH})
    return app


def _explain(request: Request, error: Exception) -> Response:
    return JSONResponse({"error": str(error).encode(errors="replace").decode()}, status_of(error))


def _explain_parameters(request: Request, error: Exception) -> Response:
    assert isinstance(error, RequestValidationError)
    problems = (
        f"{'.'.join(map(str, problem['loc'][1:])) or 'body'}: {problem['msg']}"
        for problem in error.errors()
    )
    return _explain(request, UsageError("; ".join(problems)))
