"""What makes a record valid. All that passes here is safe for SQLite and for every later stage."""

import math
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import from_json, to_json
from typing_extensions import TypedDict
from xxhash import xxh3_128_digest

from topicloom.daemon.fields import FIELDS, check_fields, parse_scale
from topicloom.daemon.intake import columns
from topicloom.daemon.intake.dates import DateOrder, parse_date
from topicloom.daemon.intake.entries import MAX_DEPTH, MAX_RECORD_BYTES, TOO_DEEP, TOO_LARGE, Entry
from topicloom.daemon.intake.ratings import STARS, parse_rating
from topicloom.daemon.settings.kafka import KafkaSettings
from topicloom.errors import UsageError
from topicloom.knowledge.database import Row
from topicloom.knowledge.domains import fold
from topicloom.models.text.language import language_of

_NO_VALUE = {  # in a rating or a date, as databases, data frames and spreadsheets write it
    *("-", "–", "—", "n/a", "na", "nan", "nat", "none", "null", "\\n"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}
_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0")
_CONTROL = re.compile("[\x00-\x1f\x7f]")
_TEXT_FIELDS = ("title", "pros", "cons", "text")
_fold_domain = lru_cache(4096)(fold)
_from_timestamp = lru_cache(4096)(parse_date)


@dataclass(frozen=True)
class Rules:
    """How to read the records of one file, topic or request."""

    fields: Mapping[str, str] = field(default_factory=dict)
    domain: str | None = None
    date_order: DateOrder | None = None
    rating_scale: str | None = None
    from_cells: bool = False  # a table cannot nest, so an object's other columns are attributes


def topic_rules(kafka: KafkaSettings, topic: str) -> Rules:
    return Rules(
        kafka.fields.get(topic, {}),
        kafka.domains.get(topic),
        kafka.date_orders.get(topic),
        kafka.rating_scales.get(topic),
    )


def _whole(value: object) -> object:
    """Spreadsheets and data frames turn the id 17 into 17.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _plain_name(name: str, from_cells: bool) -> str:
    """Names are compared as they are stored, so those that look alike must be alike."""
    if from_cells and (whole := _WHOLE_NUMBER.fullmatch(name)):
        return whole[1]
    return unicodedata.normalize("NFC", name)


def _embedded(value: object) -> object:
    """In a table's cell, a list or an object is JSON text."""
    try:
        return from_json(value) if isinstance(value, str) else value
    except (ValueError, TypeError):
        raise ValueError("is not JSON") from None


def _named(value: object) -> object:
    return value.get("name") or "" if isinstance(value, dict) else value


def _schema(kind: str, rules: Rules) -> TypeAdapter[Row]:
    scale = parse_scale(rules.rating_scale) if rules.rating_scale else STARS
    text = Annotated[str, Field(coerce_numbers_to_str=True)]
    plain = AfterValidator(lambda name: _plain_name(name, rules.from_cells))
    name = Annotated[text, Field(max_length=2000), plain]
    word = Annotated[str, Field(min_length=1, max_length=1000, pattern="^[^\\x00]*$")]
    types = {
        "id": name,
        "item": name,
        "domain": Annotated[text, Field(max_length=200)],
        "language": Annotated[str, Field(max_length=50)],
        "source": Annotated[text, BeforeValidator(_named)],
        "published": Annotated[str, PlainValidator(lambda v: parse_date(v, rules.date_order))],
        "rating": Annotated[float, PlainValidator(lambda v: parse_rating(v, scale))],
        "tokens": Annotated[list[list[word]], BeforeValidator(_embedded)],
        "attributes": Annotated[dict[str, Any], BeforeValidator(_embedded)],
    }
    fields = {name: types.get(name, text) for name in FIELDS[kind]}
    return TypeAdapter(TypedDict("Record", fields, total=False))  # type: ignore[operator]


class Validator:
    """Turns entries into rows for the store, and notes which columns it used."""

    def __init__(self, kind: str, rules: Rules, default_language: str) -> None:
        check_fields(kind, rules.fields)
        if rules.domain is not None and (kind == "news" or not fold(rules.domain)):
            raise UsageError("a domain needs a name, and only reviews and objects have one")
        try:
            self._validate = _schema(kind, rules).validator.validate_python
        except ValueError as error:
            raise UsageError(str(error)) from None
        self.kind, self.rules, self._language = kind, rules, default_language
        self._mapping = {**rules.fields, **({"domain": ""} if rules.domain else {})}
        self._content = [name for name in FIELDS[kind] if name not in ("id", "domain")]
        self._envelopes = sorted(
            {c[:i] for c in rules.fields.values() for i, mark in enumerate(c) if mark == "."}
        )
        self._plan = lru_cache(1024)(partial(columns.plan_for, kind, mapping=self._mapping))
        self.left_out: set[str] = set()  # unused columns that held long text

    def plan(self, content: Row) -> tuple[columns.Plan, Row]:
        """Also the content, with the objects that the mapping reaches into laid flat."""
        for path in self._envelopes:
            if isinstance(inner := content.get(path), dict):
                content = {name: value for name, value in content.items() if name != path}
                content |= {f"{path}.{name}": value for name, value in inner.items()}
        try:
            return self._plan(tuple(content)), content
        except TypeError:
            raise ValueError("the names of a record's fields must be text") from None

    def validate(self, entry: Entry) -> Row:
        """Raises ValueError with the reason."""
        if entry.fault or not isinstance(entry.content, dict):
            raise ValueError(entry.fault or "not a JSON object")
        plan, content = self.plan(entry.content)
        given = _given(plan, content)
        if self.rules.domain:
            given["domain"] = self.rules.domain
        if entry.key:
            given["id"] = key_as_id(entry.key)
        try:
            record: Row = self._validate(given)
        except ValidationError as error:
            raise ValueError(_reason(error, plan)) from None
        self._seal(record, plan, content)
        if "published" not in record and entry.timestamp is not None and self.kind != "objects":
            record["published"] = _from_timestamp(entry.timestamp)
        for group in columns.REQUIRED[self.kind]:
            if record.keys().isdisjoint(group):
                raise ValueError(missing(group, plan))
        if "id" not in record:
            record["id"] = record["digest"].hex()
        if self.kind != "objects" and "tokens" not in record:
            text = " ".join([record[name] for name in _TEXT_FIELDS if name in record])
            language_of(text, record.get("language"), self._language)
        return record

    def identify(self, entry: Entry) -> tuple[str | None, str | None]:
        """The id of an entry that may be invalid, and a review's folded domain, where readable."""
        id_, given = None, {}
        with suppress(ValueError):
            given = _given(*self.plan(entry.content)) if isinstance(entry.content, dict) else {}
        with suppress(ValueError):
            id_ = (
                key_as_id(entry.key) if entry.key else self._validate({"id": given.get("id")})["id"]
            )
        domain = self.rules.domain or given.get("domain")
        named = self.kind == "reviews" and isinstance(domain, str) and domain.isprintable()
        return id_, fold(str(domain)) if named else None

    def _seal(self, record: Row, plan: columns.Plan, content: Row) -> None:
        """Add the metadata, and a digest that does not depend on how the record was spelled."""
        extra = {}
        for column in plan.unused:
            if (value := _tidy(content[column], 1)) is not None and value != "":
                extra[column] = value
                if columns.is_prose(value):
                    self.left_out.add(column)
        if self.kind == "objects" and self.rules.from_cells and "attributes" not in plan.fields:
            record["attributes"] = {c.removeprefix("attributes."): v for c, v in extra.items()}
            extra = {}
        for name in ("attributes", "tokens"):
            if name in record and (value := record.pop(name)):
                record[name] = _json(_tidy(value, 1) if name == "attributes" else value).decode()
        domain = _fold_domain(record.get("domain", ""))
        folded = (
            sorted([(plan.unused[c], _as_cell(v)) for c, v in extra.items()]) if extra else None
        )
        whole = _json([domain, folded, *map(record.get, self._content)])
        if len(whole) > MAX_RECORD_BYTES:
            raise ValueError(TOO_LARGE)
        record["digest"] = xxh3_128_digest(whole)
        if extra:
            record["metadata"] = _json(extra).decode()


def key_as_id(key: bytes) -> str:
    try:
        id_ = _plain_name(key.decode().strip(), from_cells=False)
    except UnicodeDecodeError:
        id_ = ""
    if not id_ or _CONTROL.search(id_):
        raise ValueError("the message's key is not text, so it cannot be the id")
    return id_


def missing(group: tuple[str, ...], plan: columns.Plan) -> str:
    names = " or ".join(group)
    if any(name in plan.fields for name in group):
        return f"{names} is empty"
    remedy = "give --domain NAME, or " if group == ("domain",) else ""
    unused = ", ".join(ascii(column[:40]) for column in list(plan.unused)[:12])
    return f"no {names}: {remedy}map a column to {group[0]}" + (unused and f" (unused: {unused})")


def _given(plan: columns.Plan, content: Row) -> Row:
    """The fields that have a value."""
    given = {}
    for name, column in plan.fields.items():
        value = content[column]
        if isinstance(value, str):
            value = (value.replace("\0", " ") if "\0" in value else value).strip()
            if not value or (name in ("rating", "published") and value.lower() in _NO_VALUE):
                continue
        elif value is None or (isinstance(value, float) and math.isnan(value)):
            continue
        given[name] = _whole(value) if type(value) is float else value
    return given


def _tidy(value: object, depth: int) -> object:
    """With keys in order and nothing that JSON lacks."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return _whole(value) if abs(value) < 2**53 else value if math.isfinite(value) else None
    if isinstance(value, dict | list | tuple):
        if depth >= MAX_DEPTH:
            raise ValueError(TOO_DEEP)
        if isinstance(value, dict):
            return {key: _tidy(value[key], depth + 1) for key in sorted(value, key=str)}
        return [_tidy(inner, depth + 1) for inner in value]
    return value


def _as_cell(value: object) -> str:
    """The number 12 in JSON, and "12" or "12.0" in a table, are the same content."""
    if not isinstance(value, str):
        return _json(value).decode()
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(value)) else value


def _json(value: object) -> bytes:
    try:
        return to_json(value, inf_nan_mode="null")
    except ValueError as error:
        raise ValueError(f"a value cannot be stored as JSON: {error}") from None


def _reason(error: ValidationError, plan: columns.Plan) -> str:
    problem = error.errors(include_url=False)[0]
    name, value = str(problem["loc"][0]), problem["input"]
    column = plan.fields.get(name, name)
    label = name if column == name else f"{name} (from {column!r})"
    if problem["type"] == "value_error":
        shown = repr(value)[:60] if isinstance(value, str | float) or _small(value) else "the value"
        return f"{label}: {shown} {problem['ctx']['error']}"
    if name == "tokens":
        return f"{label}: expected a list of sentences, each a list of words"
    return f"{label}: {problem['msg'][0].lower()}{problem['msg'][1:]}"


def _small(value: object) -> bool:
    return isinstance(value, int) and abs(value) < 10**60
