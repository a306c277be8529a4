"""All of a search's matches, counted by day and by what else is asked, and the newest of them."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain, compress
from operator import not_
from typing import Any, NamedTuple

from topicloom.knowledge.backlog import Table
from topicloom.knowledge.columns import columns
from topicloom.knowledge.database import Database
from topicloom.knowledge.field_index import KeyMask
from topicloom.knowledge.filters import Filter, RecordColumns
from topicloom.knowledge.fits import current_fit
from topicloom.knowledge.news.counts import FILED, Scope
from topicloom.knowledge.opinions import OPINIONS
from topicloom.knowledge.opinions.selection import LABELLED
from topicloom.knowledge.search.matches import matching_articles, review_keys
from topicloom.models.search.types import Query

_REVIEWS = RecordColumns.reviews()
_LABELLED = "FROM review_opinions AS labelled INDEXED BY review_opinions_by_day WHERE fit = :fit"
_LOOKUP_COST = 10  # rows of an index that are scanned in the time that one review is looked up

Source = tuple[str, Mapping[str, object]]  # SQL from `FROM` on, and its named parameters


class Counted(NamedTuple):
    newest: list[int]  # keys
    counts: dict[str, Counter[Any]]  # "day", "by" if asked, and "chain" and "event", or "item"


def tally_articles(db: Database, query: Query, scope: Scope, by: str | None, most: int) -> Counted:
    counted = {"chain": "filings.chain", "event": "filings.event"}
    counted |= {"by": FILED.value(db, by)} if by else {}
    return _tally(db, FILED, matching_articles(db, query, scope), counted, most)


def tally_reviews(
    db: Database, query: Query, domain: str, wanted: Filter, by: str | None, most: int
) -> Counted:
    """A review's row is wide. So the matches of a common word are read from the narrow index of
    the domain's opinions, and only those that have none yet from their own rows."""

    def passing(records: RecordColumns, source: str, **named: object) -> Source:
        condition, values = wanted.sql(db, records)
        return f"{source} AND {condition}", {**values, **named}

    def counted(records: RecordColumns) -> dict[str, str]:
        return {name: records.value(db, f) for name, f in (("item", "item"), ("by", by)) if f}

    def from_rows(keys: list[int]) -> Counted:
        rows = """FROM json_each(:keys) AS found CROSS JOIN reviews ON reviews.key = found.value
            WHERE domain = :domain"""
        source = passing(_REVIEWS, rows, keys=json.dumps(keys), domain=domain)
        return _tally(db, _REVIEWS, source, counted(_REVIEWS), most)

    keys, fit = review_keys(db, query, domain), current_fit(db, OPINIONS, domain)
    n_reviews = db.value("SELECT n_reviews FROM domains WHERE name = ?", domain)
    if not fit or _LOOKUP_COST * len(keys) <= n_reviews:
        return from_rows(keys)
    mask = KeyMask.of(db, "reviews", keys)
    matching = f"{_LABELLED} AND {mask.sql(LABELLED.key, ':matching')}"
    source = passing(LABELLED, matching, fit=fit, matching=mask.chosen)
    labelled = _tally_labelled(db, source, counted(LABELLED), most)
    if db.value(f"SELECT count(*) {_LABELLED}", fit=fit) == n_reviews:
        return labelled
    (have_labels,) = columns(db, ["review"], _LABELLED, {"fit": fit})
    rest = from_rows(sorted(set(keys).difference(have_labels)))
    return Counted(
        _newest(db, "reviews", labelled.newest + rest.newest, most),
        {name: counts + rest.counts[name] for name, counts in labelled.counts.items()},
    )


def _tally(
    db: Database, records: RecordColumns, source: Source, counted: Mapping[str, str], most: int
) -> Counted:
    """In one pass over the matches. SQL would sort them all, once for each count."""
    read = records.key, records.value(db, "day"), *counted.values()
    keys, days, *others = columns(db, read, *source)
    counts = dict(zip(("day", *counted), map(Counter[Any], (days, *others)), strict=True))
    latest = set(_last_days(counts["day"], most))
    undated = sorted(compress(keys, map(not_, days)), reverse=True)[:most]
    dated = compress(keys, map(latest.__contains__, days))
    return Counted(_newest(db, records.table, [*dated, *undated], most), counts)


def _tally_labelled(db: Database, source: Source, counted: Mapping[str, str], most: int) -> Counted:
    """The index is in order of day, so days are counted without reading each match's."""
    matching, values = source
    lists = "".join(f", json_group_array({sql}) AS [{name}]" for name, sql in counted.items())
    by_day = f"FROM (SELECT day, count(*) AS n {lists} {matching} GROUP BY day)"
    read = "day", "n", *(f"json([{name}])" for name in counted)
    days, sizes, *others = columns(db, read, by_day, values)
    counts = {name: Counter(chain(*own)) for name, own in zip(counted, others, strict=True)}
    counts["day"] = Counter(dict(zip(days, sizes, strict=True)))
    candidates = db.column(
        f"""SELECT review {matching} AND day >= :first UNION ALL
        SELECT * FROM (SELECT review {matching} AND day ISNULL ORDER BY review DESC LIMIT :most)""",
        **values,
        first=min(_last_days(counts["day"], most), default=None),
        most=most,
    )
    return Counted(_newest(db, "reviews", candidates, most), counts)


def _last_days(counts: Counter[Any], most: int) -> Iterable[str]:
    """Those that hold the newest so many."""
    for day in sorted(filter(None, counts), reverse=True):
        if most <= 0:
            return
        yield day
        most -= counts[day]


def _newest(db: Database, table: Table, keys: list[int], most: int) -> list[int]:
    sql = f"""SELECT key FROM {table} WHERE key IN (SELECT value FROM json_each(?))
        ORDER BY published DESC, key DESC LIMIT ?"""
    return db.column(sql, json.dumps(keys), most)
