"""The labelled reviews that pass a filter, read in the quickest way that the filter allows."""

import json
from calendar import monthrange
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from topicloom.knowledge.columns import columns
from topicloom.knowledge.database import Database
from topicloom.knowledge.filters import PERIODS, Filter, RecordColumns
from topicloom.knowledge.opinions import tallies
from topicloom.knowledge.opinions.tallies import Cohort

ALL = ""  # the one group, where there is no field to group by
ORDERED = (*PERIODS, "stars", "rating")  # the fields whose values have an order
_TALLIED = set(ORDERED) - {"day", "week"}
LABELLED = RecordColumns(
    "reviews", "labelled.review", "labelled.day", "labelled.item", "labelled.rating"
)
_DAY, _LONGEST_MONTH = timedelta(1), timedelta(31)
_JOINED = "group_concat(codes, '') AS codes, group_concat(theme_codes, '') AS theme_codes"


@dataclass(frozen=True)
class Selection:
    db: Database
    fit: int
    only: Filter
    by: str | None
    items: tuple[str, ...] | None = None  # the only ones to read

    def rows(self, columns: str, rest: str, **named: object) -> Iterable[Any]:
        """The group and these columns of review_opinions; `rest` goes on from WHERE."""
        source, values = self._source
        sql = f"SELECT {self._group}, {columns} {source} {rest}"
        return self.db.execute(sql, {**values, **named})

    def cohorts(self) -> Iterator[Cohort]:
        fields = {name.lower() for name, _ in self.only.where} | {(self.by or "month").lower()}
        since, until = self.only.since or date.min, self.only.until or date.max
        tallied = fields <= _TALLIED and until - since >= _LONGEST_MONTH
        if tallied and tallies.by_month(self.db, self.fit, self.only.item or ""):
            return self._tallied(since, until)
        return self._scanned()

    def item_sizes(self) -> Counter[str]:
        source, values = self._source
        return Counter(columns(self.db, ["item"], f"{source} AND item != ''", values)[0])

    @cached_property
    def _group(self) -> str:
        return LABELLED.value(self.db, self.by) if self.by else f"'{ALL}'"

    @cached_property
    def _source(self) -> tuple[str, Mapping[str, object]]:
        condition, values = self.only.sql(self.db, LABELLED)
        # Only the index by day holds the codes, so it is the quicker once a filter leaves rows out.
        by_item = self.only.item or (self.items and self.only == Filter())
        index = f"review_opinions_by_{'item' if by_item else 'day'}"
        if self.items is not None:
            condition += " AND item NOTNULL AND item IN (SELECT value FROM json_each(:items))"
        return (
            f"FROM review_opinions AS labelled INDEXED BY {index} WHERE fit = :fit AND {condition}",
            {"fit": self.fit, "items": json.dumps(self.items), **values},
        )

    def _tallied(self, since: date, until: date) -> Iterator[Cohort]:
        """Whole months come from the tallies, and the days at either end from the reviews."""
        only = self.only
        first = since if since.day == 1 else _end_of_month(since) + _DAY
        last = until if until == _end_of_month(until) else until.replace(day=1) - _DAY
        whole = replace(only, since=only.since and first, until=only.until and last, item=None)
        yield from tallies.tallied_cohorts(
            self.db, self.fit, only.item or "", self._group, *whole.sql(self.db, LABELLED)
        )
        if since < first:
            yield from replace(self, only=replace(only, until=first - _DAY))._scanned()
        if last < until:
            yield from replace(self, only=replace(only, since=last + _DAY))._scanned()

    def _scanned(self) -> Iterator[Cohort]:
        source, values = self._source
        alike = f"{self._group} AS own_group, day, rating, side"
        if not self.by or self.by.lower() in ORDERED:  # the index's order, so little is sorted
            rows = f"SELECT {alike}, count(*) AS n, {_JOINED} {source} GROUP BY day, rating, side"
        else:
            rows = f"SELECT {alike}, 1 AS n, codes, theme_codes {source}"
        sql = f"""SELECT own_group, substr(day, 1, 7), rating, side, sum(n), {_JOINED}
            FROM ({rows}) GROUP BY 1, 2, 3, 4"""
        return map(Cohort._make, self.db.execute(sql, values))


def _end_of_month(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])
