"""Articles are counted where they are filed, so every figure covers exactly the days asked for."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from topicloom.knowledge.columns import columns
from topicloom.knowledge.database import Database
from topicloom.knowledge.field_index import KeyMask
from topicloom.knowledge.filters import PERIODS, Filter, RecordColumns
from topicloom.knowledge.news.results import Group, SliceCount

FILED = RecordColumns("articles", "filings.article", "filings.published", source="filings.source")
MOST_GROUPS = 1000  # of a field that is not a period
_DRAWS = 10  # for each article of a sample
_LOOKUP_COST = 8  # rows of an index that are scanned in the time that one key is looked up
_PRIME = 2_654_435_761  # so that its multiples meet no key twice


class Matching(NamedTuple):
    """The articles that a search found."""

    keys: Sequence[int]
    mask: KeyMask


@dataclass(frozen=True)
class Scope:
    """The articles that pass a filter, within one event, chain or subject, or in all the news."""

    filter: Filter = field(default_factory=Filter)
    event: int | None = None
    chain: int | None = None
    subject: int | None = None
    matching: Matching | None = None

    @property
    def only_dated(self) -> bool:
        """Whether it is all the news of some days."""
        return self == Scope(Filter(self.filter.since, self.filter.until))

    def sql(self, db: Database, filed: RecordColumns = FILED) -> tuple[str, dict[str, object]]:
        """A condition on `filings`, and its named parameters."""
        condition, values = self.filter.sql(db, filed)
        tests = {
            "event": "filings.event = :event",
            "chain": "filings.chain = :chain",
            "subject": "filings.chain IN (SELECT id FROM chain_ids WHERE subject = :subject)",
        }
        if self.matching:
            condition += f" AND {self.matching.mask.sql(filed.key, ':matching')}"
            values = {**values, "matching": self.matching.mask.chosen}
        within = {name: id_ for name in tests if (id_ := getattr(self, name)) is not None}
        return " AND ".join([*map(tests.__getitem__, within), condition]), {**values, **within}

    def grouped(self, db: Database, index: str | None) -> tuple[str, dict[str, object]]:
        """The FROM and WHERE of a query that groups in the order of an index, if there is one.

        Over a long period, reading all of that index is quicker than sorting the period's rows.
        """
        tables, (condition, values) = "filings", self.sql(db)
        if not self._is_narrow:
            found = self.matching
            if found and _LOOKUP_COST * len(found.keys) < len(found.mask.chosen):
                tables = """(SELECT value AS article FROM json_each(:found))
                    CROSS JOIN filings USING (article)"""
                values["found"] = json.dumps(found.keys)
            elif index and self.is_long(db):
                tables = f"filings INDEXED BY {index}"
        return f"FROM {tables} WHERE {condition}", values

    def is_long(self, db: Database) -> bool:
        """Whether its days hold more than a quarter of the news."""
        sql = """SELECT 4 * total(n_articles) FILTER (WHERE ends > ? AND starts <= ?)
            > total(n_articles) FROM slices"""
        return bool(db.value(sql, *self.filter.days))

    @property
    def _is_narrow(self) -> bool:
        """Whether an index leads straight to its articles."""
        by_source = any(name.lower() == "source" for name, _ in self.filter.where)
        return bool(self.event or self.chain or self.subject or by_source)

    def sql_in_slice(self, db: Database) -> tuple[str, dict[str, object]]:
        """Likewise within a row of `slices`, as one range, since an index can seek only one."""
        undated = replace(self, filter=replace(self.filter, since=None, until=None))
        condition, values = undated.sql(db)
        since, until = self.filter.days
        return (
            f"""{condition} AND filings.published >= max(slices.starts, :since)
            AND filings.published < min(slices.ends, :until || '~')""",
            values | {"since": since, "until": until},
        )


def overlapping(table: str = "chain_summaries") -> str:
    """SQL for the chains that have a slice with a day from `:since` to `:until`."""
    return f"""{table}.first_slice <= :until
        AND {table}.last_slice >= (SELECT min(starts) FROM slices WHERE ends > :since)"""


def totals(db: Database, scope: Scope) -> tuple[int, int, int]:
    """How many articles, events and sources."""
    condition, values = scope.sql(db)
    sql = "SELECT count(*), count(DISTINCT event), count(DISTINCT source COLLATE NOCASE)"
    n_articles, n_events, n_sources = db.execute(
        f"{sql} FROM filings WHERE {condition}", values
    ).fetchone()
    return n_articles, n_events, n_sources


def per_slice(db: Database, scope: Scope) -> list[SliceCount]:
    """In order of time, less the slices with none."""
    condition, values = scope.sql_in_slice(db)
    rows = db.rows_of(
        SliceCount,
        f"""SELECT starts, (SELECT count(*) FROM filings WHERE {condition}) AS n_articles
        FROM slices WHERE ends > :since AND starts <= :until ORDER BY starts""",
        **values,
    )
    return [row for row in rows if row["n_articles"]]


def groups(db: Database, scope: Scope, by: str | None) -> list[Group]:
    """Periods in order of time, and the values of any other field from the commonest down."""
    if not by:
        return []
    condition, values = scope.sql(db)
    order = "1" if by.lower() in PERIODS else f"2 DESC, 1 LIMIT {MOST_GROUPS}"
    return db.rows_of(
        Group,
        f"""SELECT {FILED.value(db, by)} COLLATE NOCASE AS value, count(*) AS n_articles
        FROM filings WHERE {condition} GROUP BY 1 ORDER BY {order}""",
        **values,
    )


def sample(db: Database, scope: Scope, most: int, starts: str | None = None) -> list[int]:
    """The keys of so many articles that are not copies, spread over the time or over one slice."""
    draws = [] if starts or scope.event or scope.chain else _draws(db, most)
    if draws and scope.is_long(db):  # too much to list, unless few of the draws pass
        if len(drawn := _passing(db, scope, draws, most)) == most:
            return drawn
        draws = []
    condition, values = scope.sql_in_slice(db) if starts else scope.sql(db)
    tables = "slices CROSS JOIN filings ON starts = :starts" if starts else "filings"
    source = f"""FROM (SELECT article FROM {tables} WHERE {condition} AND original ISNULL
        ORDER BY published)"""
    (keys,) = columns(db, ["article"], source, values | {"starts": starts})
    if len(keys) <= most:
        return keys
    if draws and len(drawn := list(filter(set(keys).__contains__, draws))) >= most:
        return drawn[:most]
    return [keys[i * len(keys) // most] for i in range(most)]


def _draws(db: Database, most: int) -> list[int]:
    """Keys scattered over a large store, to be tried in this order. A small store has none."""
    first, last = (db.value(f"SELECT {end}(article) FROM filings") or 0 for end in ("min", "max"))
    if last - first < 2 * _DRAWS * most:
        return []
    span = last - first + 1
    return [first + n % span for n in range(0, _DRAWS * most * _PRIME, _PRIME)]


def _passing(db: Database, scope: Scope, keys: list[int], most: int) -> list[int]:
    # A test of the key alone is made before the article is looked up.
    condition, values = scope.sql(db, replace(FILED, key="drawn.value"))
    source = f"""FROM (SELECT article FROM json_each(:keys) AS drawn CROSS JOIN filings
        ON article = drawn.value WHERE {condition} AND original ISNULL LIMIT :most)"""
    return columns(db, ["article"], source, values | {"keys": json.dumps(keys), "most": most})[0]


def outside(db: Database, scope: Scope, keys: list[int]) -> list[int]:
    """Those of these articles that are not in the scope's event, chain, subject or matches."""
    condition, values = replace(scope, filter=Filter()).sql(db)
    source = f"""FROM json_each(:keys) CROSS JOIN filings ON article = value
        WHERE ({condition}) IS NOT TRUE"""
    return columns(db, ["article"], source, values | {"keys": json.dumps(keys)})[0]
