"""Chains' volumes in the days up to some day, from which their trends are found."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from itertools import pairwise

from topicloom.knowledge.database import Database
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.news.counts import Scope
from topicloom.knowledge.slicing import slice_days
from topicloom.models.news.trends import PARAMS, Recent, Span


def recent_volumes(db: Database, wanted: Filter, days: int | None = None) -> Recent | None:
    """Up to the period's last fitted day.

    The latest span has so many `days`, or else a slice's, cut short at the period's first day.
    The earlier spans are as long, and no shorter than a slice.
    """
    last_day = db.value(
        """SELECT substr(published, 1, 10) FROM filings INDEXED BY filings_by_time
        WHERE chain NOTNULL AND published >= ? AND published < min(? || '~', (
            SELECT ends FROM slices
            WHERE starts = (SELECT max(starts) FROM slice_topics WHERE chain NOTNULL)))
        ORDER BY published DESC LIMIT 1""",
        *wanted.days,
    )
    if last_day is None:
        return None
    until, usual = date.fromisoformat(last_day).toordinal(), slice_days(db)
    earliest = wanted.since if wanted.since and not days else date.min
    since = max(until - (days or usual) + 1, earliest.toordinal())
    length = max(usual, until - since + 1)
    starts = [max(since - length * i, 1) for i in range(PARAMS.earlier_spans, -1, -1)]
    spans = [
        _span(db, replace(wanted, since=date.fromordinal(first), until=date.fromordinal(end - 1)))
        for first, end in pairwise([*starts, until + 1])
        if first < end
    ]
    first_day = date.fromordinal(since).isoformat()
    # More than it has now make no difference, and a long chain has very many.
    sql = "SELECT count(*) FROM (SELECT 1 FROM filings WHERE chain = ? AND published < ? LIMIT ?)"
    earlier = {id_: db.value(sql, id_, first_day, sum(n)) for id_, n in spans[-1].chains.items()}
    return Recent(first_day, last_day, spans, earlier)


def _span(db: Database, wanted: Filter) -> Span:
    condition, values = Scope(wanted).sql(db)
    rows = db.execute(
        f"""SELECT chain, sum(substr(published, 10, 1) % 2), count(*) FROM filings
        WHERE +original ISNULL AND {condition} GROUP BY +chain""",
        values,
    )
    halves = {chain: (odd, n - odd) for chain, odd, n in rows}
    total = sum(odd for odd, _ in halves.values()), sum(even for _, even in halves.values())
    halves.pop(None, None)
    return Span(total, halves)


def save_trends(db: Database, trends: Mapping[int, str]) -> None:
    """For the `trend` column of the view `chains`."""
    db.run("UPDATE chain_summaries SET trend = NULL WHERE trend NOTNULL")
    db.executemany("UPDATE chain_summaries SET trend = ?2 WHERE id = ?1", trends.items())
