"""Articles are counted where they are filed, so every figure covers exactly the days asked for."""

import json
from dataclasses import dataclass, field, replace

from topicloom.knowledge.database import Database
from topicloom.knowledge.field_index import Mask
from topicloom.knowledge.filters import PERIODS, Filter, RecordColumns
from topicloom.knowledge.news.results import Group, SliceCount

FILED = RecordColumns("articles", "filings.article", "filings.published", source="filings.source")
MOST_GROUPS = 1000  # of a field that is not a period
_DRAWS = 10  # for each article of a sample
_PRIME = 2_654_435_761  # so that its multiples meet no key twice


@dataclass(frozen=True)
class Scope:
    """The articles that pass a filter, within one event, chain or subject, or in all the news."""

    filter: Filter = field(default_factory=Filter)
    event: int | None = None
    chain: int | None = None
    subject: int | None = None
    matching: Mask | None = None  # the articles that a search found

    def sql(self, db: Database) -> tuple[str, dict[str, object]]:
        """A condition on `filings`, and its named parameters."""
        condition, values = self.filter.sql(db, FILED)
        tests = {
            "event": "filings.event = :event",
            "chain": "filings.chain = :chain",
            "subject": "filings.chain IN (SELECT id FROM chain_ids WHERE subject = :subject)",
        }
        if self.matching:
            condition += f" AND {self.matching.sql(FILED.key, ':matching')}"
            values = {**values, "matching": self.matching.chosen}
        within = {name: id_ for name in tests if (id_ := getattr(self, name)) is not None}
        return " AND ".join([*map(tests.__getitem__, within), condition]), {**values, **within}

    def grouped(self, db: Database, index: str) -> str:
        """`filings`, for a query that groups them in the order of this index.

        Over a long period, reading all of that index is quicker than sorting the period's rows.
        """
        by_source = any(name.lower() == "source" for name, _ in self.filter.where)
        if self.event or self.chain or self.subject or by_source:
            return "filings"
        is_long = db.value(
            """SELECT 4 * total(n_articles) FILTER (WHERE ends > ? AND starts <= ?)
                > total(n_articles) FROM slices""",
            *self.filter.days,
        )
        return f"filings INDEXED BY {index}" if is_long else "filings"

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
    if not (starts or scope.event or scope.chain) and (drawn := _drawn(db, scope, most)):
        return drawn
    condition, values = scope.sql_in_slice(db) if starts else scope.sql(db)
    tables = "slices CROSS JOIN filings ON starts = :starts" if starts else "filings"
    listed = db.value(
        f"""SELECT json_group_array(article) FROM (SELECT article FROM {tables}
            WHERE {condition} AND original ISNULL ORDER BY published)""",
        **values,
        starts=starts,
    )
    keys: list[int] = json.loads(listed)
    return keys if len(keys) <= most else [keys[i * len(keys) // most] for i in range(most)]


def _drawn(db: Database, scope: Scope, most: int) -> list[int] | None:
    """Scattered keys are tried. None if too few pass: the scope is then small enough to list."""
    first, last = (db.value(f"SELECT {end}(article) FROM filings") or 0 for end in ("min", "max"))
    if last - first < 2 * _DRAWS * most:
        return None
    condition, values = scope.sql(db)
    keys = [first + n * _PRIME % (last - first + 1) for n in range(_DRAWS * most)]
    sql = f"""SELECT json_group_array(article) FROM (
        SELECT article FROM json_each(:keys) CROSS JOIN filings ON article = value
        WHERE {condition} AND original ISNULL LIMIT :most)"""
    passed: list[int] = json.loads(db.value(sql, **values, keys=json.dumps(keys), most=most))
    return passed if len(passed) == most else None


def outside(db: Database, scope: Scope, keys: list[int]) -> list[int]:
    """Those of these articles that are not in the scope's event, chain, subject or matches."""
    condition, values = replace(scope, filter=Filter()).sql(db)
    sql = f"""SELECT article FROM json_each(:keys) CROSS JOIN filings ON article = value
        WHERE ({condition}) IS NOT TRUE"""
    return db.column(sql, **values, keys=json.dumps(keys))
