"""The type of each field, and one spelling for values that mean the same."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from types import GenericAlias
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, TypeAdapter
from pydantic_core import ErrorDetails, from_json, to_json
from typing_extensions import TypedDict

from topicloom.daemon.fields import FIELDS, parse_scale
from topicloom.daemon.intake.dates import STORED_FORM, DateOrder, parse_date
from topicloom.daemon.intake.entries import MAX_DEPTH, TOO_DEEP
from topicloom.daemon.intake.ratings import STARS, parse_rating
from topicloom.knowledge.arrivals import Columns

_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0")
_CONTROL = re.compile("[\x00-\x1f\x7f]")
# Names are compared as they are stored, so those that look alike must be alike.
_plain_name = partial(unicodedata.normalize, "NFC")


@lru_cache(64)
def field_checker(
    kind: str, date_order: DateOrder | None, rating_scale: str | None, from_cells: bool
) -> Callable[[Columns], Columns]:
    """Gives columns their stored form, or raises ValidationError."""
    scale = parse_scale(rating_scale) if rating_scale else STARS
    text = Annotated[str, Field(coerce_numbers_to_str=True)]
    plain = AfterValidator(_name_in_cell if from_cells else _plain_name)
    name = Annotated[text, Field(max_length=2000), plain]
    word = Annotated[str, Field(min_length=1, max_length=1000, pattern="^[^\\x00]*$")]
    date = Annotated[str, PlainValidator(_remembering(parse_date, date_order))]
    types: dict[str, Any] = {
        "id": name,
        "item": name,
        "domain": Annotated[text, Field(max_length=200)],
        "language": Annotated[str, Field(max_length=50)],
        "source": _unless_plain(Annotated[text, BeforeValidator(_named)]),
        "published": _unless_plain(date, STORED_FORM),
        "rating": Annotated[float, PlainValidator(_remembering(parse_rating, scale))],
        "tokens": Annotated[list[list[word]], BeforeValidator(_embedded)],
        "attributes": Annotated[dict[str, Any], BeforeValidator(_embedded)],
    }
    fields = {name: GenericAlias(list, types.get(name, text) | None) for name in FIELDS[kind]}
    columns = TypedDict("Columns", fields, total=False)  # type: ignore[misc]
    return TypeAdapter(columns).validator.validate_python


def _unless_plain(reading: Any, pattern: str | None = None) -> Any:
    """Text that needs no reading passes without a call into Python. The last error is the cause."""
    plain = Annotated[str, Field(strict=True, pattern=pattern)]
    return Annotated[plain | reading, Field(union_mode="left_to_right")]


def _remembering(parse: Callable[[object, Any], object], how: object) -> Callable[[Any], object]:
    """Days and ratings repeat, and a look-up takes a fifth of the time."""
    cached = lru_cache(8192, typed=True)(parse)

    def read(value: Any) -> object:
        is_short = type(value) is str and len(value) < 20
        return cached(value, how) if is_short or type(value) is int else parse(value, how)

    return read


def key_as_id(key: bytes) -> str:
    try:
        id_ = _plain_name(key.decode().strip())
    except UnicodeDecodeError:
        id_ = ""
    if not id_ or _CONTROL.search(id_):
        raise ValueError("the message's key is not text, so it cannot be the id")
    return id_


def _name_in_cell(name: str) -> str:
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(name)) else _plain_name(name)


def _embedded(value: object) -> object:
    """In a table's cell, a list or an object is JSON text."""
    try:
        return from_json(value) if isinstance(value, str) else value
    except (ValueError, TypeError):
        raise ValueError("is not JSON") from None


def _named(value: object) -> object:
    return value.get("name") or "" if isinstance(value, dict) else value


def tidy(value: object, depth: int) -> object:
    """With keys in order and nothing that JSON lacks."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        if not math.isfinite(value):
            return None
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if isinstance(value, dict | list | tuple):
        if depth >= MAX_DEPTH:
            raise ValueError(TOO_DEEP)
        if isinstance(value, dict):
            return {key: tidy(value[key], depth + 1) for key in sorted(value, key=str)}
        return [tidy(inner, depth + 1) for inner in value]
    return value


def as_cell(value: object) -> str:
    """The number 12 in JSON, and "12" or "12.0" in a table, are the same content."""
    if not isinstance(value, str):
        return as_json(value).decode()
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(value)) else value


def as_json(value: object) -> bytes:
    try:
        return to_json(value, inf_nan_mode="null", serialize_unknown=True)
    except ValueError as error:
        raise ValueError(f"a value cannot be stored as JSON: {error}") from None


def reason_of(problem: ErrorDetails, columns: Mapping[str, str]) -> str:
    """`columns` gives each field's column."""
    name, value = str(problem["loc"][0]), problem["input"]
    column = columns.get(name, name)
    label = name if column == name else f"{name} (from {column!r})"
    if problem["type"] == "value_error":
        shown = repr(value)[:60] if isinstance(value, str | float) or _small(value) else "the value"
        return f"{label}: {shown} {problem['ctx']['error']}"
    if name == "tokens":
        return f"{label}: expected a list of sentences, each a list of words"
    return f"{label}: {problem['msg'][0].lower()}{problem['msg'][1:]}"


def _small(value: object) -> bool:
    return isinstance(value, int) and abs(value) < 10**60
