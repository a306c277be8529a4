"""What makes a record valid. All that passes here is safe for SQLite and for every later stage."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache, partial

from pydantic import ValidationError
from xxhash import xxh3_128_digest, xxh32_digest

from topicloom.daemon.fields import FIELDS, check_fields
from topicloom.daemon.intake import columns
from topicloom.daemon.intake.columns import Plan
from topicloom.daemon.intake.dates import as_hashed, parse_date
from topicloom.daemon.intake.entries import (
    MAX_RECORD_BYTES,
    TOO_LARGE,
    Entry,
    UnsettledError,
    fold_name,
)
from topicloom.daemon.intake.languages import language_to_store
from topicloom.daemon.intake.reports import IntakeTally
from topicloom.daemon.intake.rules import Rules, Surveyed
from topicloom.daemon.intake.schema import (
    as_cell,
    as_json,
    field_checker,
    key_as_id,
    reason_of,
    tidy,
)
from topicloom.daemon.intake.values import NO_VALUE, own_text, present, unwrapped, value_at
from topicloom.errors import UsageError
from topicloom.knowledge.database import Row
from topicloom.knowledge.domains import fold

MAX_CHARACTERS = {"news": 1_000_000, "reviews": 200_000}  # of all of a record's text

TEXT_FIELDS = ("title", "pros", "cons", "text")
_DISPENSABLE = {  # a value that cannot be read costs only the field
    "news": ("source", "url", "language"),
    "reviews": ("item", "rating", "published", "language"),
    "objects": (),
}
_STEADY = ("item", "rating", "source", "title")  # a lesser column is no stand-in for these
_HOLDER_FIELD = {"news": "source", "reviews": "item"}
_fold_domain = lru_cache(4096)(fold)


class Validator:
    """Turns entries into rows for the store.

    A record is first read by its columns' names alone, and hashed. What was `found` is laid over
    that afterwards.
    """

    def __init__(
        self, kind: str, rules: Rules, found: Surveyed, default_language: str, tally: IntakeTally
    ) -> None:
        check_fields(kind, rules.fields)
        if rules.domain is not None and (kind == "news" or not fold(rules.domain)):
            raise UsageError("a domain needs a name, and only reviews and objects have one")
        checker = partial(field_checker, kind, rules.date_order or found.date_order)
        try:
            self._check_named = checker(rules.rating_scale, rules.from_cells)
        except ValueError as error:
            raise UsageError(str(error)) from None
        self._check_found = checker(rules.rating_scale or found.rating_scale, rules.from_cells)
        self.kind, self.rules, self.found = kind, rules, found
        self._language, self._tally = default_language, tally
        self._rescales = bool(found.rating_scale and not rules.rating_scale)
        self._content = [name for name in FIELDS[kind] if name not in ("id", "domain")]
        self._envelopes = sorted(
            {c[:i] for c in rules.fields.values() for i, mark in enumerate(c) if mark == "."}
        )
        mapping = {"text": found.long_text} if found.long_text else {}
        mapping |= {**rules.fields, **({"domain": ""} if rules.domain else {})}
        self._plan = lru_cache(1024)(partial(columns.plan_for, kind, mapping=mapping))
        self.left_out: set[str] = set()  # unused columns that held long text
        self.repeats: Counter[bytes] = Counter()  # of the records that have no id

    def plan(self, content: Row) -> tuple[Plan, Row]:
        """Also the content, with the objects that the mapping reaches into laid flat."""
        for path in self._envelopes:
            if isinstance(inner := content.get(path), dict):
                content = {name: value for name, value in content.items() if name != path}
                content |= {f"{path}.{name}": value for name, value in inner.items()}
        try:
            return self._plan(tuple(content)), content
        except TypeError:
            raise ValueError("the names of a record's fields must be text") from None

    def columns_of(self, plan: Plan) -> dict[str, str]:
        """The column that gives each field."""
        named = plan.fields | {name: ".".join(path) for name, path in self.found.paths.items()}
        return {name: column for name, column in named.items() if column}

    def validate(self, entry: Entry) -> Row:
        """Raises ValueError with the reason."""
        if entry.fault or not isinstance(entry.content, dict):
            raise ValueError(entry.fault or "not a JSON object")
        plan, content = self.plan(entry.content)
        given = self._given(entry, plan, content)
        unread: dict[str, str] = {}
        try:
            record = self._check_named(given)
        except ValidationError:
            record = self._salvage(given, plan, unread)
        is_bare = not (plan.unused or unread or "tokens" in record or self.kind == "objects")
        extra = {} if is_bare else self._extra(record, plan, content, unread)
        if "published" in given and (hashed := as_hashed(given["published"])):
            others = {c: v for c, v in extra.items() if c != plan.fields["published"]}
            as_named = record | {"published": hashed}
            digest = self._digest(as_named, others)
        else:
            as_named, digest = record.copy(), self._digest(record, extra)
        if self.found.paths or self._rescales or self.found.outranked:
            self._lay_over(record, plan, content, extra, unread)
        if self.found.scale_doubt and not self.rules.rating_scale and "rating" in record:
            raise ValueError(f"rating: its source has {self.found.scale_doubt}")
        if self.kind != "objects":
            self._clean(record, plan, content, entry)
        if record != as_named:
            digest += xxh32_digest(as_json([*map(record.get, self._content)]))
        record["digest"] = digest
        self._complete(record, entry, plan, "published" in unread)
        if extra:
            record["metadata"] = as_json(extra).decode()
        for reason in filter(None, unread.values()) if unread else ():
            self._tally.lose_field(entry.origin, reason)
        if "language" in record and record["language"] != as_named.get("language"):
            self._tally.languages[record["language"]] += 1
        return record

    def identify(self, entry: Entry) -> tuple[str | None, str | None, bytes | None]:
        """Of an entry that may be invalid: its id, a review's folded domain, and a hash of its
        text and item. Each is None where it cannot be read."""
        id_, given = None, {}
        with suppress(ValueError):
            if isinstance(entry.content, dict):
                plan, content = self.plan(entry.content)
                given = {name: content[column] for name, column in plan.fields.items()}
                given |= {name: value_at(content, path) for name, path in self.found.paths.items()}
                given = {name: unwrapped(value) for name, value in given.items()}
        with suppress(ValueError):
            own_id = key_as_id(entry.key) if entry.key else given.get("id")
            id_ = self._check_named({"id": own_id})["id"]
        domain = self.rules.domain or given.get("domain")
        named = self.kind == "reviews" and isinstance(domain, str) and domain.isprintable()
        own = {name: own_text(v) for name, v in given.items() if isinstance(v, str)}
        with suppress(ValueError):
            own |= self._check_named({"item": given.get("item")})
        return id_, fold(str(domain)) if named else None, text_digest(own)

    def _given(self, entry: Entry, plan: Plan, content: Row) -> Row:
        """The fields that have a value."""
        given = {}
        for name, column in plan.fields.items():
            value = content[column]
            if type(value) is str and "\0" not in value:  # as `present` does, without its call
                value = value.strip()
            elif type(value) is not int and (value := present(value)) is None:
                continue
            if value != "" and not (name in ("rating", "published") and _is_void(value)):
                given[name] = value
        if self.rules.domain:
            given["domain"] = self.rules.domain
        if entry.key:
            given["id"] = key_as_id(entry.key)
        return given

    def _salvage(self, given: Row, plan: Plan, unread: dict[str, str]) -> Row:
        """Field by field. Those left out go into `unread`, with the reason if it matters."""
        record: Row = {}
        for name, value in given.items():
            try:
                record |= self._check_named(_bare(name, value))
            except ValidationError as error:
                if name in self.found.paths or (name == "rating" and self._rescales):
                    unread[name] = ""
                else:
                    unread[name] = self._excuse(error, plan, settled_by_option=True)
        return record

    def _excuse(self, error: ValidationError, plan: Plan, *, settled_by_option: bool) -> str:
        """Why a field is left out. Raises ValueError if the record cannot do without it."""
        problem = error.errors(include_url=False)[0]
        name, reason = problem["loc"][0], reason_of(problem, self.columns_of(plan))
        if name == "rating" and self.found.zero_is_unrated and as_cell(problem["input"]) == "0":
            return ""
        waits = settled_by_option and isinstance(
            problem.get("ctx", {}).get("error"), UnsettledError
        )
        if waits or name not in _DISPENSABLE[self.kind]:
            raise ValueError(reason) from None
        return reason

    def _extra(self, record: Row, plan: Plan, content: Row, unread: dict[str, str]) -> Row:
        """What no field took. Also turns the record's lists and objects into JSON."""
        extra = {}
        for column in (*plan.unused, *map(plan.fields.__getitem__, unread)):
            if (value := tidy(content[column], 1)) is not None and value != "":
                extra[column] = value
                if columns.is_prose(value) and column not in plan.outranked:
                    self.left_out.add(column)
        if self.kind == "objects" and self.rules.from_cells and "attributes" not in plan.fields:
            record["attributes"] = {c.removeprefix("attributes."): v for c, v in extra.items()}
            extra = {}
        for name in ("attributes", "tokens"):
            if name in record and (value := record.pop(name)):
                record[name] = as_json(tidy(value, 1) if name == "attributes" else value).decode()
        return extra

    def _digest(self, record: Row, extra: Row) -> bytes:
        """It does not depend on how the record was spelled."""
        folded = sorted([(fold_name(c), as_cell(v)) for c, v in extra.items()]) if extra else None
        domain = _fold_domain(record.get("domain", ""))
        whole = as_json([domain, folded, *map(record.get, self._content)])
        if len(whole) > MAX_RECORD_BYTES:
            raise ValueError(TOO_LARGE)
        return xxh3_128_digest(whole)

    def _lay_over(
        self, record: Row, plan: Plan, content: Row, extra: Row, unread: dict[str, str]
    ) -> None:
        """A column that gives a field by what it holds stays in the metadata, unless it is text."""
        paths = self.found.paths
        if self._rescales and "rating" in plan.fields and "rating" not in paths:
            paths = {**paths, "rating": [plan.fields["rating"]]}
        for name in _STEADY:
            if plan.fields.get(name) in self.found.outranked and name in record:
                extra[plan.fields[name]] = record.pop(name)
        for name, path in paths.items():
            value = value_at(content, path)
            if path and (value is None or _is_void(value)) and name != "item":
                continue
            if name == "id" and name in record:  # the message's key
                continue
            column = plan.fields.get(name)
            if record.pop(name, None) is not None and column and [column] != path:
                extra[column] = tidy(content[column], 1)
            try:
                record |= self._check_found(_bare(name, value))
            except ValidationError as error:
                unread[name] = self._excuse(error, plan, settled_by_option=[column] == path)
            else:
                if name in TEXT_FIELDS and path:
                    _remove(extra, path)
                    self.left_out.discard(path[0])

    def _clean(self, record: Row, plan: Plan, content: Row, entry: Entry) -> None:
        """Leave only what a person wrote, and name its language."""
        texts = []
        for name in TEXT_FIELDS:
            if name in record:
                if text := own_text(record[name]):
                    record[name] = text
                    texts.append(text)
                else:
                    del record[name]
        if "text" not in record and self.kind == "news":  # an API may give only the summary
            lesser = (content[c] for c, name in plan.outranked.items() if name == "text")
            if text := next(filter(None, map(_as_text, lesser)), ""):
                record["text"] = text
                texts.append(text)
        if entry.within and (name := _HOLDER_FIELD[self.kind]) not in self.rules.fields:
            record.setdefault(name, self._check_named({name: entry.within[:2000]})[name])
        if "\xa0" in record.get("item", ""):  # or it would be another item that looks the same
            record["item"] = record["item"].replace("\xa0", " ")
        text = " ".join(texts)
        if len(text) + len(record.get("tokens", "")) // 2 > MAX_CHARACTERS[self.kind]:
            limit = MAX_CHARACTERS[self.kind]
            raise ValueError(f"the text is longer than the limit of {limit:,} characters")
        if "tokens" not in record and (
            language := language_to_store(text, record.get("language"), self._language)
        ):
            record["language"] = language

    def _complete(self, record: Row, entry: Entry, plan: Plan, had_date: bool) -> None:
        """Fill in the date and the id, and see that nothing is missing."""
        own_date = record.get("published", "")
        if (
            "published" not in record
            and entry.timestamp
            and self.kind != "objects"
            and not had_date
        ):
            with suppress(ValueError, OverflowError, OSError):
                record["published"] = _from_timestamp(int(entry.timestamp))
        for group in columns.REQUIRED[self.kind]:
            if record.keys().isdisjoint(group):
                raise ValueError(missing(group, self.columns_of(plan), plan))
        if "id" in record:
            return
        as_sent = record["digest"][:16]
        record["id"] = as_sent.hex()
        if entry.timestamp is None and entry.partition is None:
            self.repeats[as_sent] += 1
            if (repeat := self.repeats[as_sent]) > 1:
                record["id"] += f"-{repeat}"
        elif entry.timestamp and own_date[11:] in ("", "00:00:00Z") and "url" not in record:
            # Equal messages sent at different times are different records, unless the record
            # tells its own moment or address: then it was merely sent again.
            record["spare_id"] = f"{record['id']}-{entry.timestamp * 1000:.0f}"


@lru_cache(4096)
def _from_timestamp(seconds: int) -> str:
    return parse_date(datetime.fromtimestamp(seconds, UTC))


def text_digest(fields: Row) -> bytes | None:
    """Of a record's text and item, which its faulty and its mended version have in common."""
    texts = [text for name in TEXT_FIELDS if (text := fields.get(name)) and type(text) is str]
    marked = "\0".join([fields.get("item", ""), *texts])
    return xxh3_128_digest(marked.encode("utf-8", "replace")) if texts else None


def missing(group: tuple[str, ...], mapped: dict[str, str], plan: Plan) -> str:
    names = " or ".join(group)
    if any(name in mapped for name in group):
        return f"{names} is empty, or only a placeholder"
    remedy = "give --domain NAME, or " if group == ("domain",) else ""
    unused = ", ".join(ascii(column[:40]) for column in list(plan.unused)[:12])
    advice = f"{remedy}map a column to it, as in --map {group[0]}=COLUMN"
    return f"no {names}: {advice}" + (unused and f" (unused: {unused})")


def _is_void(value: object) -> bool:
    return isinstance(value, str) and len(value) < 9 and value.lower() in NO_VALUE


def _remove(extra: Row, path: Sequence[str]) -> None:
    for key in path[:-1]:
        extra = extra.get(key) or {}
    extra.pop(path[-1], None)


def _bare(name: str, value: object) -> Row:
    """The field without its wrapper, and with its paragraphs joined. Empty if it has no value."""
    if name not in ("attributes", "tokens"):
        value = unwrapped(value)
    if name in TEXT_FIELDS[1:] and isinstance(value, list) and {*map(type, value)} <= {str}:
        value = present("\n".join(value))
    return {} if value is None else {name: value}


def _as_text(value: object) -> str:
    value = present(value)
    return own_text(value).encode("utf-8", "replace").decode() if isinstance(value, str) else ""
