"""The one filter: which records a query is about, and what it groups them by."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from topicloom.errors import UsageError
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
_NAMED_IN_HINT, _SEARCHED_FOR_HINT = 12, 2000


@dataclass(frozen=True)
class Records:
    """SQL expressions for a record's columns, in the table that a query scans."""

    table: Literal["articles", "reviews"]
    key: str
    published: str  # a day, or a time that begins with one
    item: str | None = None
    rating: str | None = None
    source: str | None = None  # if that table has a copy of an article's

    @classmethod
    def articles(cls, alias: str = "articles") -> "Records":
        return cls("articles", f"{alias}.key", f"{alias}.published", source=f"{alias}.source")

    @classmethod
    def reviews(cls, alias: str = "reviews") -> "Records":
        """A sure match counts as the review's item."""
        item = _ITEM.format(alias)
        return cls("reviews", f"{alias}.key", f"{alias}.published", item, f"{alias}.rating")

    def value(self, db: Database, field: str) -> str:
        """SQL for a field's value as text, to group by; NULL where a record has none."""
        return self._fixed(field) or self._own(db, field)

    def has(self, db: Database, field: str, values: str) -> str:
        """SQL for whether it is among `values`, in any letter case. One of a list is enough."""
        wanted = f"COLLATE NOCASE IN (SELECT value FROM json_each({values}))"
        if fixed := self._fixed(field):
            return f"({fixed}) {wanted}"
        return self._own(db, field, wanted)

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

    def _own(self, db: Database, field: str, test: str = "") -> str:
        """The value of the record's own field, or else of its object's; or a test of that value."""
        paths = _paths_of(db, self.table, field)
        own = paths.pop((self.table, "metadata"), None)
        of_object = [_read(column, path, test) for (_, column), path in paths.items()]
        if test and not own:  # so each object is tested once, and not for each of its reviews
            passing = f"SELECT id FROM objects AS own WHERE coalesce({', '.join(of_object)}, NULL)"
            return f"+{self.item} IN ({passing})"
        found = [
            f"(SELECT {each} FROM objects AS own WHERE own.id = {self.item})" for each in of_object
        ]
        if own:
            holder = f"{_with_fields(self.table)} AND own.key = {self.key}"
            found.insert(0, f"(SELECT {_read('metadata', own, test)} FROM {holder})")
        return f"coalesce({', '.join(found)}, NULL)"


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
        """To one of the groups that `Records.value` makes."""
        others = tuple(pair for pair in self.where if pair[0].lower() != field.lower())
        return replace(self, where=(*others, (field, value)))

    def sql(self, db: Database, records: Records) -> tuple[str, Mapping[str, object]]:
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
        for field in dict.fromkeys(name.lower() for name, _ in self.where):
            wanted = [value for name, value in self.where if name.lower() == field]
            tests.append(records.has(db, field, bound(json.dumps(wanted))))
        return " AND ".join(tests), values


def _read(column: str, path: str, test: str) -> str:
    """Most values are plain text, which is read in half the time that a walk takes."""
    at = f"own.{column}, {_quoted(path)}"
    walked = f"max({_AS_TEXT} {test}) OR {_JOINED} {test}" if test else _JOINED
    return (
        f"iif(json_type({at}) = 'text', json_extract({at}) {test}, "
        f"(SELECT {walked} FROM json_each({at})))"
    )


def _with_fields(table: str, column: str = "metadata") -> str:
    index = "" if table == "objects" else f"INDEXED BY {table}_with_fields"
    return f"{table} AS own {index} WHERE own.{column} NOTNULL"


def _paths_of(db: Database, table: str, field: str) -> dict[tuple[str, str], str]:
    """By table and column, where its JSON holds the field. A dot reaches inside an object."""
    holders = [(table, "metadata")]
    if table == "reviews":
        holders = [("objects", "attributes"), ("objects", "metadata"), *holders]
    name = "substr(replace(fullkey, '\"', ''), 3)"
    # Only JSON that has the name's longest word need be parsed.
    letters = f"%{max(re.findall('[A-Za-z]+', field), key=len, default='')}%"
    paths = {}
    for holder, column in holders:
        sql = f"""SELECT fullkey FROM (
                SELECT {column} AS fields FROM {_with_fields(holder, column)} AND {column} LIKE ?
            ), json_tree(fields) WHERE {name} = ? COLLATE NOCASE LIMIT 1"""
        if path := db.value(sql, letters, field):
            paths[holder, column] = str(path)
    if paths:
        return paths
    seen = {
        found
        for holder, column in holders
        for found in db.column(
            f"""SELECT {name} FROM (SELECT {column} AS fields FROM {_with_fields(holder, column)}),
            json_tree(fields) WHERE typeof(key) = 'text' LIMIT {_SEARCHED_FOR_HINT}"""
        )
    }
    fixed = ["source"] if table == "articles" else ["item", "stars"]
    known = [*fixed, *PERIODS, *sorted(seen)[:_NAMED_IN_HINT]]
    raise UsageError(f"no record has the field {field!r}; try {', '.join(known)}")


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
