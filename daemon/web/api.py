"""`/api/...`: a route for each of the store's commands, made from its signature."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Generic, Literal, TypeVar, get_args, get_origin

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field, create_model
from typing_extensions import TypedDict

from topicloom.daemon.commands.command import Command, parameters_of, result_of
from topicloom.daemon.commands.intake import any_usable
from topicloom.daemon.store import Store
from topicloom.daemon.web.downloads import as_file, as_json
from topicloom.daemon.web.stores import Stores
from topicloom.knowledge.paging import Page

PAGE_ROWS = 100
MAX_PAGE_ROWS = 10_000

Item = TypeVar("Item")


class Rows(TypedDict, Generic[Item]):
    """Part of a list. `next_offset` and `next` are null on its last page."""

    rows: list[Item]
    next_offset: int | None
    next: str | None


class Failure(TypedDict):
    error: str


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _Paged(_Strict):
    limit: int | None = Field(
        None,
        ge=1,
        le=MAX_PAGE_ROWS,
        description=f"Rows in a page; {PAGE_ROWS} for JSON, all for CSV",
    )
    offset: int = Field(0, ge=0, lt=2**31, description="Rows to skip")
    format: Literal["json", "csv"] = "json"


class _IngestOptions(_Strict):
    """As the options of `topicloom ingest`."""

    map: list[str] | None = None
    domain: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    rating_scale: str | None = None
    encoding: str | None = None
    replace: bool = True
    dry_run: bool = False
    file: str | None = Field(None, max_length=255, description="Read it as a file of this name")


def route_of(command: Command) -> str:
    return "/api/" + command.name.replace(" ", "/")


def command_routes(stores: Stores) -> APIRouter:
    router = APIRouter(responses={"default": {"model": Failure, "description": "The cause"}})
    for command, method in Store.commands().items():
        if command.access != "local":
            _add_routes(router, stores, command, method)

    @router.post(
        "/api/ingest/{kind}",
        summary="Store records: the body is what a file would hold",
        response_model=result_of(Store.add_body),
    )
    async def ingest(
        kind: Literal["news", "reviews", "objects"],
        options: Annotated[_IngestOptions, Query()],
        request: Request,
    ) -> Response:
        def store_body(body: bytes) -> Response:
            with stores.borrow() as store:
                report = store.add_body(kind, body, **options.model_dump())
            return as_json(report, 200 if any_usable(report) else 422)

        return await run_in_threadpool(store_body, await request.body())

    return router


def _add_routes(
    router: APIRouter, stores: Stores, command: Command, method: Callable[..., Any]
) -> None:
    model, result = _request_model(command, method), result_of(method)
    lists = command.access == "query" and get_origin(result) is list
    required = any(field.is_required() for field in model.model_fields.values())
    body = Body() if required else Body(default_factory=model)

    def by_body(request: Request, given: Annotated[model, body]) -> Response:  # type: ignore[valid-type]
        arguments = BaseModel.model_dump(given, exclude=set(_Paged.model_fields))
        if command.access != "query":
            with stores.borrow() as store:
                return as_json(method(store, **arguments))
        with stores.answering(request) as store:
            return _page(request, command, partial(method, store, **arguments), given, lists)

    def by_query(request: Request, given: Annotated[model, Query()]) -> Response:  # type: ignore[valid-type]
        return by_body(request, given)

    described: dict[str, Any] = {
        "summary": command.name,
        "description": inspect.getdoc(method),
        "response_model": Rows[get_args(result)[0]] if lists else result,  # type: ignore[misc]
    }
    if command.access == "query":
        described["responses"] = {200: {"content": {"text/csv": {}}}}
        router.get(route_of(command), **described)(by_query)
    router.post(route_of(command), **described)(by_body)  # a query's text may not fit in a URL


def _request_model(command: Command, method: Callable[..., Any]) -> type[BaseModel]:
    base = _Paged if command.access == "query" else _Strict
    fields: dict[str, Any] = {}
    for parameter, kind, described in parameters_of(method):
        if not described.local and parameter.name not in base.model_fields:
            default = ... if parameter.default is parameter.empty else parameter.default
            alias = parameter.name.strip("_")
            fields[parameter.name] = kind, Field(default, description=described.text, alias=alias)
    return create_model(command.name.title().replace(" ", ""), __base__=base, **fields)


def _page(
    request: Request, command: Command, call: partial[Any], paged: _Paged, lists: bool
) -> Response:
    own = inspect.signature(call.func).parameters

    def part(limit: int | None) -> Any:
        """Paged by the command if it can, and else here."""
        if "offset" in own:
            return call(limit=limit, offset=paged.offset)
        result = call(limit=limit and limit + paged.offset) if "limit" in own else call()
        return result[Page.of(limit, paged.offset).span] if lists else result

    limit = paged.limit or (own["limit"].default if "limit" in own else None)
    if paged.format == "csv":
        return as_file(command.tabulate(part(limit), brief=False), command.name, "csv")
    limit = limit or PAGE_ROWS
    if not lists:
        return as_json(part(limit))
    rows = part(limit + 1)  # one more shows whether a page follows
    offset = paged.offset + limit if len(rows) > limit else None
    url = request.url.include_query_params(offset=offset)
    following = f"{url.path}?{url.query}" if offset and request.method == "GET" else None
    return as_json(Rows(rows=rows[:limit], next_offset=offset, next=following))
