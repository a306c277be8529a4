"""The records that a watch finds, and those that they are counted among."""

from dataclasses import replace
from typing import NamedTuple

from topicloom.knowledge.database import Database
from topicloom.knowledge.filters import Filter, RecordColumns
from topicloom.knowledge.news.counts import Scope
from topicloom.knowledge.search import matches
from topicloom.knowledge.signals.periods import Period
from topicloom.knowledge.signals.watches import WatchTarget
from topicloom.models.search.types import terms, unmarked
from topicloom.models.signals.types import PARAMS


class Hit(NamedTuple):
    day: str
    id: str
    event: int | None


def among_keys(db: Database, wanted: WatchTarget, after: int, last: int) -> list[Hit]:
    """In order of time. A review with no date is of the day on which it arrived."""
    index = f"{wanted.table.removesuffix('s')}_index"
    return _hits(db, wanted, wanted.filter, f"{index}.rowid BETWEEN {after + 1} AND {last}")


def in_period(db: Database, wanted: WatchTarget, period: Period) -> list[Hit]:
    """In order of time, less copies."""
    only = replace(wanted.filter, since=period.since, until=period.until)
    return _hits(db, wanted, only, "original ISNULL" if wanted.domain is None else "1")


def volumes(db: Database, domain: str | None, only: Filter, period: Period) -> dict[str, int]:
    """By day, the records that pass the filter."""
    only = replace(only, since=period.since, until=period.until)
    if domain is None:
        condition, values = Scope(only).sql(db)
        records = "filings WHERE original ISNULL"
    else:
        condition, named = only.sql(db, RecordColumns.reviews())
        records, values = "reviews WHERE domain = :domain", {**named, "domain": domain}
    sql = f"SELECT substr(published, 1, 10), count(*) FROM {records} AND {condition} GROUP BY 1"
    return dict(db.execute(sql, values))


def spellings(db: Database, wanted: WatchTarget) -> list[str]:
    """Those by which to find the match in a review, or in a headline."""
    query = matches.read_query(db, wanted.query, wanted.language, news=wanted.domain is None)
    found = (unmarked(each) for term in terms(query) for each in matches.spellings(db, term))
    return sorted(set(map(str.lower, found)))


def _hits(db: Database, wanted: WatchTarget, only: Filter, condition: str) -> list[Hit]:
    query = matches.read_query(db, wanted.query, wanted.language, news=wanted.domain is None)
    if wanted.domain is None:
        matching, values = matches.matching_articles(db, query, Scope(only))
        sql = f"""SELECT substr(filings.published, 1, 10),
            (SELECT id FROM articles WHERE key = filings.article), filings.event
            {matching} AND {condition} ORDER BY filings.published, 2"""
    else:
        matching, values = matches.matching_reviews(db, query, wanted.domain, only)
        sql = f"""SELECT min(ifnull(substr(published, 1, 10), date(arrived_at, 'unixepoch'))),
            reviews.id, NULL {matching} AND {condition}
            GROUP BY iif(length(reviews.text) >= {PARAMS.copy_length}, reviews.text, reviews.key)
            ORDER BY 1, 2"""
    return list(map(Hit._make, db.execute(sql, values)))
