"""`/api/...`: a route for each of the store's commands, made from its signature."""

import inspect
import io
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal, get_origin

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field, create_model

from topicloom.daemon.commands.command import Command, parameters_of
from topicloom.daemon.commands.intake import any_usable
from topicloom.daemon.render import output
from topicloom.daemon.store import Store
from topicloom.daemon.web.stores import Stores

PAGE_ROWS = 100
MAX_PAGE_ROWS = 10_000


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


class _Reading(_Strict):
    """As the options of `topicloom ingest`."""

    map: list[str] | None = None
    domain: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    rating_scale: str | None = None
    encoding: str | None = None


def route_of(command: Command) -> str:
    return "/api/" + command.name.replace(" ", "/")


def command_routes(stores: Stores) -> APIRouter:
    router = APIRouter()
    for command, method in Store.commands().items():
        if command.access != "local":
            _add_routes(router, stores, command, method)

    @router.post("/api/ingest/{kind}", summary="Store records: the body is what a file would hold")
    async def ingest(
        kind: Literal["news", "reviews", "objects"],
        options: Annotated[_Reading, Query()],
        request: Request,
    ) -> Response:
        def store_body(body: bytes) -> Response:
            with stores.borrow() as store:
                report = store.add_body(kind, body, **options.model_dump())
            return _json(report, 200 if any_usable(report) else 422)

        return await run_in_threadpool(store_body, await request.body())

    return router


def _add_routes(
    router: APIRouter, stores: Stores, command: Command, method: Callable[..., Any]
) -> None:
    model = _request_model(command, method)

    def answer(request: Request, given: BaseModel) -> Response:
        arguments = given.model_dump(exclude=set(_Paged.model_fields))
        with stores.borrow() as store:
            call = partial(method, store, **arguments)
            return (
                _page(request, command, call, given) if isinstance(given, _Paged) else _json(call())
            )

    def by_query(request: Request, given: Annotated[model, Query()]) -> Response:  # type: ignore[valid-type]
        return answer(request, given)

    def by_body(request: Request, given: Annotated[model, Body()]) -> Response:  # type: ignore[valid-type]
        return answer(request, given)

    # A query takes POST too, for a text too long for a URL.
    path, description = route_of(command), inspect.getdoc(method)
    router.post(path, summary=command.name, description=description)(by_body)
    if command.access == "query":
        router.get(path, summary=command.name, description=description)(by_query)


def _request_model(command: Command, method: Callable[..., Any]) -> type[BaseModel]:
    base = _Paged if command.access == "query" else _Strict
    fields: dict[str, Any] = {}
    for parameter, kind, described in parameters_of(method):
        if not described.local and parameter.name not in base.model_fields:
            default = ... if parameter.default is parameter.empty else parameter.default
            alias = parameter.name.strip("_")
            fields[parameter.name] = kind, Field(default, description=described.text, alias=alias)
    return create_model(command.name.title().replace(" ", ""), __base__=base, **fields)


def _page(request: Request, command: Command, call: partial[Any], paged: _Paged) -> Response:
    signature = inspect.signature(call.func, eval_str=True)
    gives_rows = get_origin(signature.return_annotation) is list
    own_limit = signature.parameters.get("limit")
    limit = paged.limit or (own_limit and own_limit.default)
    limit = limit or (PAGE_ROWS if paged.format == "json" else None)
    # One row more than the page shows whether another page follows.
    wanted = limit + 1 if limit and gives_rows and paged.format == "json" else limit
    if "offset" in signature.parameters:
        result = call(limit=wanted, offset=paged.offset)
    else:
        result = call(limit=wanted and wanted + paged.offset) if own_limit else call()
        result = result[paged.offset :][:wanted] if gives_rows else result
    if paged.format == "csv":
        return _csv(command.tabulate(result, brief=False), command.name)
    if not gives_rows or not limit:
        return _json(result)
    following = request.url.include_query_params(offset=paged.offset + limit)
    more = len(result) > limit
    return _json(
        {
            "rows": result[:limit],
            "next_offset": paged.offset + limit if more else None,
            "next": f"{following.path}?{following.query}"
            if more and request.method == "GET"
            else None,
        }
    )


def _json(result: object, status: int = 200) -> Response:
    return Response(output.as_json(result), status, media_type="application/json")


def _csv(result: object, name: str) -> Response:
    text = io.StringIO()
    output.write_csv(result, text)
    saved_as = f'attachment; filename="{name.replace(" ", "-")}.csv"'
    # The byte-order mark tells a spreadsheet that this is UTF-8.
    body = text.getvalue().encode("utf-8-sig", "backslashreplace")
    return Response(body, headers={"Content-Disposition": saved_as}, media_type="text/csv")
