"""What makes a record valid. All that passes here is safe for SQLite and for every later stage."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache, partial
from itertools import compress
from operator import ne
from typing import Any

from pydantic import ValidationError

from topicloom.daemon.fields import check_fields
from topicloom.daemon.intake import columns
from topicloom.daemon.intake.cleaning import TEXT_FIELDS, clean
from topicloom.daemon.intake.columns import NO_PLAN, Plan
from topicloom.daemon.intake.dates import parse_date
from topicloom.daemon.intake.digests import hash_as_named, hash_as_read, text_digest
from topicloom.daemon.intake.entries import Entry, UnsettledError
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
from topicloom.daemon.intake.sheets import Sheet
from topicloom.daemon.intake.values import is_void, own_text, present, unwrapped, value_at
from topicloom.errors import UsageError
from topicloom.knowledge.arrivals import Columns
from topicloom.knowledge.database import Row
from topicloom.knowledge.domains import fold
from topicloom.knowledge.identities import AS_SENT

_DISPENSABLE = {  # a value that cannot be read costs only the field
    "news": ("source", "url", "language"),
    "reviews": ("item", "rating", "published", "language"),
    "objects": (),
}
_STEADY = ("item", "rating", "source", "title")  # a lesser column is no stand-in for these
_TYPED = ("rating", "published")  # in which "n/a" is no value
_HOLDER_FIELD = {"news": "source", "reviews": "item"}


class Validator:
    """Turns entries into records for the store, a batch at a time.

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
        self._envelopes = sorted(
            {c[:i] for c in rules.fields.values() for i, mark in enumerate(c) if mark == "."}
        )
        mapping = {"text": found.long_text} if found.long_text else {}
        mapping |= {**rules.fields, **({"domain": ""} if rules.domain else {})}
        self._plan = lru_cache(1024)(partial(_plan_for, kind, mapping))
        self.left_out: set[str] = set()  # unused columns that held long text
        self.repeats: Counter[bytes] = Counter()  # of the records that have no id

    def plan(self, content: Row) -> tuple[Plan, Row]:
        """Also the content, with the objects that the mapping reaches into laid flat."""
        content = self._flat(content)
        return self._plan(tuple(content)), content

    def columns_of(self, plan: Plan) -> dict[str, str]:
        """The column that gives each field."""
        named = plan.fields | {name: ".".join(path) for name, path in self.found.paths.items()}
        return {name: column for name, column in named.items() if column}

    def validate(self, entries: Iterable[Entry]) -> Sheet:
        sheet = Sheet(entries)
        given = self._given(sheet)
        self._check(sheet, given)
        self._keep_extras(sheet)
        as_named = hash_as_named(sheet, self.kind, given.get("published", ()))
        self._lay_over(sheet)
        if self.kind != "objects":
            self._name_holders(sheet)
            clean(sheet, self.kind, self._language)
        hash_as_read(sheet, self.kind, as_named)
        self._complete(sheet)
        self._count(sheet, as_named.get("language", []))
        return sheet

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
            id_ = _checked(self._check_named, "id", own_id)
        domain = self.rules.domain or given.get("domain")
        named = self.kind == "reviews" and isinstance(domain, str) and domain.isprintable()
        own = {name: own_text(v) for name, v in given.items() if isinstance(v, str)}
        with suppress(ValueError):
            if self.kind == "reviews":
                own["item"] = _checked(self._check_named, "item", given.get("item"))
        return id_, fold(str(domain)) if named else None, text_digest(own)

    def _flat(self, content: Row) -> Row:
        for path in self._envelopes:
            if isinstance(inner := content.get(path), dict):
                content = {name: value for name, value in content.items() if name != path}
                content |= {f"{path}.{name}": value for name, value in inner.items()}
        return content

    def _content_of(self, entry: Entry) -> Row:
        if entry.fault or not isinstance(entry.content, dict):
            raise ValueError(entry.fault or "not a JSON object")
        return self._flat(entry.content) if self._envelopes else entry.content

    def _given(self, sheet: Sheet) -> Columns:
        """The fields that the columns' names give, as they were written."""
        sheet.contents = sheet.mapped(self._content_of, sheet.entries, default={})
        sheet.plans = sheet.mapped(self._plan, map(tuple, sheet.contents), default=NO_PLAN)
        plans, given = set(sheet.plans), {}
        for name in {name for plan in plans for name in plan.fields}:
            column_of: dict[Plan, Any] = {plan: plan.fields.get(name) for plan in plans}
            written = map(Row.get, sheet.contents, map(column_of.__getitem__, sheet.plans))
            values = map(present, written)
            given[name] = [*values] if name not in _TYPED else [*map(_unless_void, values)]
        if self.rules.domain:
            given["domain"] = [self.rules.domain] * len(sheet.rows)
        if any(keys := [entry.key for entry in sheet.entries]):
            own_ids = given.get("id") or [None] * len(keys)
            given["id"] = sheet.mapped(
                lambda key, id_: key_as_id(key) if key else id_, keys, own_ids
            )
        return given

    def _check(self, sheet: Sheet, given: Columns) -> None:
        """The rows in which any value fails are set aside, and then read field by field."""
        try:
            sheet.columns |= self._check_named(given)
        except ValidationError as error:
            failing = {int(problem["loc"][1]) for problem in error.errors(include_url=False)}
            others = {
                name: [None if row in failing else value for row, value in enumerate(column)]
                for name, column in given.items()
            }
            sheet.columns |= self._check_named(others)
            sheet.each(partial(self._salvage, sheet, given), failing)

    def _salvage(self, sheet: Sheet, given: Columns, row: int) -> None:
        plan = sheet.plans[row]
        for name in filter(given.get, dict.fromkeys([*plan.fields, "domain", "id"])):
            try:
                value = _bare(name, given[name][row])
                sheet.columns[name][row] = _checked(self._check_named, name, value)
            except ValidationError as error:
                found_anew = name in self.found.paths or (name == "rating" and self._rescales)
                reason = "" if found_anew else self._excuse(error, plan, settled_by_option=True)
                sheet.unread[row][name] = reason

    def _excuse(self, error: ValidationError, plan: Plan, *, settled_by_option: bool) -> str:
        """Why a field is left out. Raises ValueError if the record cannot do without it."""
        problem = error.errors(include_url=False)[-1]
        name, reason = problem["loc"][0], reason_of(problem, self.columns_of(plan))
        if name == "rating" and self.found.zero_is_unrated and as_cell(problem["input"]) == "0":
            return ""
        waits = settled_by_option and isinstance(
            problem.get("ctx", {}).get("error"), UnsettledError
        )
        if waits or name not in _DISPENSABLE[self.kind]:
            raise ValueError(reason) from None
        return reason

    def _keep_extras(self, sheet: Sheet) -> None:
        """Also turns the records' lists and objects into JSON."""
        are_attributes = self.kind == "objects" and self.rules.from_cells

        def keep(row: int) -> None:
            plan, content, extra = sheet.plans[row], sheet.contents[row], {}
            for column in (*plan.unused, *map(plan.fields.__getitem__, sheet.unread.get(row, ()))):
                if (value := tidy(content[column], 1)) is not None and value != "":
                    extra[column] = value
                    if columns.is_prose(value) and column not in plan.outranked:
                        self.left_out.add(column)
            if are_attributes and "attributes" not in plan.fields:
                attributes = {c.removeprefix("attributes."): v for c, v in extra.items()}
                sheet.columns["attributes"][row] = attributes
            else:
                sheet.extras[row] = extra

        sheet.each(keep, sheet.rows if any(p.unused for p in {*sheet.plans}) else [*sheet.unread])
        for name in sheet.columns.keys() & ("attributes", "tokens"):
            sheet.columns[name] = sheet.mapped(_as_stored, sheet.columns[name])

    def _lay_over(self, sheet: Sheet) -> None:
        """A column that gives a field by what it holds stays in the metadata, unless it is text."""
        found, plans = self.found, set(sheet.plans)
        for name in _STEADY:
            if lesser := {plan for plan in plans if plan.fields.get(name) in found.outranked}:
                values = sheet.columns[name]
                for row, plan in enumerate(sheet.plans):
                    if plan in lesser and values[row] is not None:
                        sheet.extras[row][plan.fields[name]], values[row] = values[row], None
        for name, path in found.paths.items():
            sheet.each(partial(self._take, sheet, name, path), sheet.rows)
        if self._rescales and "rating" not in found.paths:
            rated = [row for row, plan in enumerate(sheet.plans) if "rating" in plan.fields]
            sheet.each(
                lambda r: self._take(sheet, "rating", [sheet.plans[r].fields["rating"]], r), rated
            )
        if found.scale_doubt and not self.rules.rating_scale:
            for row in set(sheet.rows).difference(sheet.lacking("rating")):
                sheet.fail(row, ValueError(f"rating: its source has {found.scale_doubt}"))

    def _take(self, sheet: Sheet, name: str, path: Sequence[str], row: int) -> None:
        plan, content, values = sheet.plans[row], sheet.contents[row], sheet.columns[name]
        value, column = value_at(content, path), plan.fields.get(name)
        if path and (value is None or is_void(value)) and name != "item":
            return
        if values[row] is not None:
            if name == "id":  # the message's key
                return
            if column and [column] != path:
                sheet.extras[row][column] = tidy(content[column], 1)
            values[row] = None
        try:
            values[row] = _checked(self._check_found, name, _bare(name, value))
        except ValidationError as error:
            sheet.unread[row][name] = self._excuse(error, plan, settled_by_option=[column] == path)
        else:
            if name in TEXT_FIELDS and path:
                _remove(sheet.extras[row], path)
                self.left_out.discard(path[0])

    def _name_holders(self, sheet: Sheet) -> None:
        """The product or feed that a response lists a record under, if it names none itself."""
        if (name := _HOLDER_FIELD[self.kind]) in self.rules.fields:
            return

        def name_holder(row: int) -> None:
            holder = _checked(self._check_named, name, str(sheet.entries[row].within)[:2000])
            if sheet.columns[name][row] is None:
                sheet.columns[name][row] = holder

        sheet.each(name_holder, [row for row, entry in enumerate(sheet.entries) if entry.within])

    def _complete(self, sheet: Sheet) -> None:
        """Fill in the dates and the ids, and see that nothing is missing."""
        dates = sheet.columns["published"]
        own_dates = dates.copy()
        for row in sheet.lacking("published") if self.kind != "objects" else ():
            sent = sheet.entries[row].timestamp
            if sent and "published" not in sheet.unread.get(row, ()):
                dates[row] = _from_timestamp(int(sent))
        for group in columns.REQUIRED[self.kind]:
            for row in sheet.sound(sheet.lacking(*group)):
                plan = sheet.plans[row]
                sheet.fail(row, ValueError(columns.missing(group, self.columns_of(plan), plan)))
        for row in sheet.sound(sheet.lacking("id")):
            self._give_id(sheet, row, own_dates[row] or "")

        def keep_metadata(row: int) -> None:
            if extra := sheet.extras[row]:
                sheet.columns["metadata"][row] = as_json(extra).decode()

        sheet.each(keep_metadata, sheet.extras)

    def _give_id(self, sheet: Sheet, row: int, own_date: str) -> None:
        entry, as_sent = sheet.entries[row], sheet.columns["digest"][row][AS_SENT]
        id_ = as_sent.hex()
        if entry.timestamp is None and entry.partition is None:
            self.repeats[as_sent] += 1
            if (repeat := self.repeats[as_sent]) > 1:
                id_ += f"-{repeat}"
        elif (
            entry.timestamp and own_date[11:] in ("", "00:00:00Z") and not sheet.columns["url"][row]
        ):
            # Equal messages sent at different times are different records, unless the record
            # tells its own moment or address: then it was merely sent again.
            sheet.columns["spare_id"][row] = f"{id_}-{entry.timestamp * 1000:.0f}"
        sheet.columns["id"][row] = id_

    def _count(self, sheet: Sheet, declared: list[str | None]) -> None:
        """The fields that were lost, and the languages that were detected."""
        for row in sheet.sound(sorted(sheet.unread)):
            for reason in filter(None, sheet.unread[row].values()):
                self._tally.lose_field(sheet.entries[row].origin, reason)
        languages = sheet.columns["language"]
        for row in sheet.sound(compress(sheet.rows, map(ne, languages, declared))):
            if languages[row]:
                self._tally.languages[languages[row]] += 1


def _plan_for(kind: str, mapping: Mapping[str, str], names: tuple[str, ...]) -> Plan:
    try:
        return columns.plan_for(kind, names, mapping) if names else NO_PLAN
    except TypeError:
        raise ValueError("the names of a record's fields must be text") from None


def _checked(check: Callable[[Columns], Columns], name: str, value: object) -> Any:
    return None if value is None else check({name: [value]})[name][0]


def _unless_void(value: object) -> object:
    return None if is_void(value) else value


def _bare(name: str, value: object) -> object:
    """Without its wrapper, and with its paragraphs joined."""
    if name not in ("attributes", "tokens"):
        value = unwrapped(value)
    if name in TEXT_FIELDS[1:] and isinstance(value, list) and {*map(type, value)} <= {str}:
        value = present("\n".join(value))
    return value


def _as_stored(nested: object) -> str | None:
    return (
        as_json(tidy(nested, 1) if isinstance(nested, dict) else nested).decode()
        if nested
        else None
    )


@lru_cache(4096)
def _from_timestamp(seconds: int) -> str | None:
    try:
        return parse_date(datetime.fromtimestamp(seconds, UTC))
    except (ValueError, OverflowError, OSError):
        return None


def _remove(extra: Row, path: Sequence[str]) -> None:
    for key in path[:-1]:
        extra = extra.get(key) or {}
    extra.pop(path[-1], None)
