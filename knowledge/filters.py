"""The one filter: which records a query is about, and what it groups them by."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from topicloom.errors import UsageError
from topicloom.knowledge import field_index
from topicloom.knowledge.backlog import Table
from topicloom.knowledge.database import Database

PERIODS = {
    "day": "substr({0}, 1, 10)",
    "week": "date(substr({0}, 1, 10), '-6 days', 'weekday 1')",  # named by its Monday
    "month": "substr({0}, 1, 7)",
    "quarter": "substr({0}, 1, 4) || '-Q' || ((substr({0}, 6, 2) + 2) / 3)",
    "year": "substr({0}, 1, 4)",
}
_ITEM = "ifnull({0}.item, (SELECT item FROM sure_matches WHERE review = {0}.key))"
_AS_TEXT = "iif(type IN ('true', 'false'), type, CAST(atom AS TEXT))"
_JOINED = f"group_concat({_AS_TEXT}, ', ')"
_NAMED_IN_HINT, _MOST_WORDS = 12, 20

Bind = Callable[[object], str]  # gives a value a parameter's name


@dataclass(frozen=True)
class RecordColumns:
    """SQL expressions for a record's columns, in the table that a query scans."""

    table: Table
    key: str
    published: str  # a day, or a time that begins with one
    item: str | None = None
    rating: str | None = None
    source: str | None = None  # if that table has a copy of an article's

    @classmethod
    def articles(cls, alias: str = "articles") -> "RecordColumns":
        return cls("articles", f"{alias}.key", f"{alias}.published", source=f"{alias}.source")

    @classmethod
    def reviews(cls, alias: str = "reviews") -> "RecordColumns":
        """A sure match counts as the review's item."""
        item = _ITEM.format(alias)
        return cls("reviews", f"{alias}.key", f"{alias}.published", item, f"{alias}.rating")

    def value(self, db: Database, field: str) -> str:
        """SQL for a field's value as text, to group by; NULL where a record has none."""
        if fixed := self._fixed(field):
            return fixed
        own, of_object = self._paths(db, field)
        found = [
            f"(SELECT {_read(column, path)} FROM objects AS own WHERE own.id = {self.item})"
            for column, path in of_object.items()
        ]
        if own:
            holder = f"{field_index.with_fields(self.table)} AND own.key = {self.key}"
            found.insert(0, f"(SELECT {_read('metadata', own)} FROM {holder})")
        return f"coalesce({', '.join(found)}, NULL)"

    def has(self, db: Database, field: str, values: Sequence[str], bound: Bind) -> str:
        """SQL for whether it is among `values`, in any letter case. One of a list is enough."""

        def listed() -> str:
            return f"COLLATE NOCASE IN ({', '.join(map(bound, values))})"

        def marked(mask: field_index.KeyMask) -> str:
            return mask.sql(self.key, bound(mask.chosen))

        if fixed := self._fixed(field):
            return f"({fixed}) {listed()}"
        own, of_object = self._paths(db, field)
        if not of_object:
            return marked(field_index.holding(db, self.table, field, values))
        # Each object is tested once, and not for each of its reviews.
        test = listed()
        tests = ", ".join(_read(column, path, test) for column, path in of_object.items())
        by_object = f"+{self.item} IN (SELECT id FROM objects AS own WHERE coalesce({tests}, NULL))"
        if not own:
            return by_object
        has_own, by_own = (field_index.holding(db, self.table, field, v) for v in (None, values))
        return f"iif({marked(has_own)}, {marked(by_own)}, {by_object})"

    def _column(self, name: str) -> str:
        return f"(SELECT {name} FROM {self.table} AS own WHERE own.key = {self.key})"

    def _fixed(self, field: str) -> str | None:
        field = field.lower()
        if field in PERIODS:
            return PERIODS[field].format(self.published)
        if field == "source" and self.source:
            return self.source
        if field == "item" and self.item:
            return self.item
        if field in ("stars", "rating") and self.rating:
            return f"CAST(CAST(round({self.rating}) AS INTEGER) AS TEXT)"
        if field == "language" or (field, self.table) == ("source", "articles"):
            return self._column(field)
        return None

    def _paths(self, db: Database, field: str) -> tuple[str | None, dict[str, str]]:
        """Where the records' JSON holds the field, and by column where their objects' does.

        A record's own value comes before its object's.
        """
        question = ("paths", self.table, field)
        own, of_object = db.remembered(question, lambda: _paths_of(db, self.table, field))
        if own or of_object:
            return own, of_object
        fixed = ["source"] if self.table == "articles" else ["item", "stars"]
        known = [*fixed, *PERIODS, *field_index.names(db, self.table)[:_NAMED_IN_HINT]]
        raise UsageError(f"no record has the field {field!r}; try {', '.join(known)}")


@dataclass(frozen=True)
class Filter:
    """Days are exact and inclusive. Values of one field are alternatives, and all fields must hold.

    >>> Filter(since=date(2025, 6, 1)).days
    ('2025-06-01', '9999-12-31')
    """

    since: date | None = None
    until: date | None = None
    item: str | None = None
    stars: tuple[int, int] | None = None  # from and to, of the rating rounded
    where: tuple[tuple[str, str], ...] = ()  # a field and a value; the source is one of them

    @property
    def days(self) -> tuple[str, str]:
        return (self.since or date.min).isoformat(), (self.until or date.max).isoformat()

    def narrowed(self, field: str, value: str) -> "Filter":
        """To one of the groups that `RecordColumns.value` makes."""
        others = tuple(pair for pair in self.where if pair[0].lower() != field.lower())
        return replace(self, where=(*others, (field, value)))

    def sql(self, db: Database, records: RecordColumns) -> tuple[str, Mapping[str, object]]:
        """A condition, and its named parameters, which all begin with `filter_`."""
        tests, values = ["1"], dict[str, object]()

        def bound(value: object) -> str:
            values[name := f"filter_{len(values)}"] = value
            return f":{name}"

        if self.since:
            tests.append(f"{records.published} >= {bound(self.since.isoformat())}")
        if self.until:  # past every time of that day
            tests.append(f"{records.published} < {bound(f'{self.until.isoformat()}~')}")
        if (self.item or self.stars) and not records.item:
            raise UsageError("--item and --stars go with reviews, not with news")
        if self.item:
            tests.append(f"{records.item} = {bound(self.item)}")
        if self.stars:
            tests.append(
                f"round({records.rating}) BETWEEN {bound(self.stars[0])} AND {bound(self.stars[1])}"
            )
        for folded, field in {name.lower(): name for name, _ in self.where}.items():
            wanted = [value for name, value in self.where if name.lower() == folded]
            tests.append(records.has(db, field, wanted, bound))
        return " AND ".join(tests), values


def holding_words(column: str, typed: str) -> tuple[str, dict[str, object]]:
    """A condition that a text holds each typed word, whole or in part and in any letter case."""
    tests, values = ["1"], dict[str, object]()
    for word in dict.fromkeys(typed.split()[:_MOST_WORDS]):
        name = f"word_{len(values)}"
        if word.isascii():
            values[name] = "%" + re.sub(r"[%_\\]", r"\\\g<0>", word) + "%"
            tests.append(f"{column} LIKE :{name} ESCAPE '\\'")
        else:  # LIKE folds the case of ASCII alone
            values[name] = "*" + re.sub(r"[\w*?[]", _in_either_case, word) + "*"
            tests.append(f"{column} GLOB :{name}")
    return " AND ".join(tests), values


def _in_either_case(found: re.Match[str]) -> str:
    return f"[{found[0]}{found[0].swapcase()[0]}]"


def _read(column: str, path: str, test: str = "") -> str:
    """Most values are plain text, which is read in half the time that a walk takes.

    `path` is as one record spells it. Another may differ in letter case.
    """
    fields, name = f"own.{column}", path.replace('"', "")[2:]
    at = f"{fields}, {_quoted(path)}"
    respelled = f"""iif({_may_hold(fields, name)},
        (SELECT fullkey FROM json_tree({fields}) WHERE {_is_named(_quoted(name))}), NULL)"""
    own_path = f"iif(json_type({at}) NOTNULL, {_quoted(path)}, {respelled})"
    walked = f"max({_AS_TEXT} {test}) OR {_JOINED} {test}" if test else _JOINED
    return (
        f"iif(json_type({at}) = 'text', json_extract({at}) {test}, "
        f"(SELECT {walked} FROM json_each({fields}, {own_path})))"
    )


def _paths_of(db: Database, table: Table, field: str) -> tuple[str | None, dict[str, str]]:
    def path_in(holders: str, column: str) -> str | None:
        sql = f"""SELECT fullkey FROM (SELECT {column} AS fields FROM {holders}), json_tree(fields)
            WHERE {_is_named("?")} LIMIT 1"""
        path: str | None = db.value(sql, field)
        return path

    key = field_index.first_with(db, table, field)
    own = None if key is None else path_in(f"{table} WHERE key = {key}", "metadata")
    columns = ("attributes", "metadata") if table == "reviews" else ()
    paths = {c: path_in(f"objects WHERE {_may_hold(c, field)}", c) for c in columns}
    return own, {column: path for column, path in paths.items() if path}


def _is_named(name: str) -> str:
    """A condition on a row of `json_tree`. `name` is SQL."""
    return f"""substr(replace(fullkey, '"', ''), 3) = {name} COLLATE NOCASE"""


def _may_hold(column: str, field: str) -> str:
    """Only JSON that has the name's longest word need be walked."""
    return f"{column} LIKE '%{max(re.findall('[A-Za-z]+', field), key=len, default='')}%'"


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
