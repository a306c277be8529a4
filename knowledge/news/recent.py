"""Chains' volumes in the days up to some day, from which their trends are found."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from itertools import pairwise

from topicloom.knowledge.columns import columns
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
    oldest = date.fromisoformat(db.value("SELECT min(starts) FROM slices")).toordinal()
    starts = [max(since - length * i, 1) for i in range(PARAMS.earlier_spans, -1, -1)]
    spans = [
        _span(db, wanted, range(max(first, oldest), end))
        for first, end in pairwise([*starts, until + 1])
        if first < end
    ]
    first_day = date.fromordinal(since).isoformat()
    # More than it has now make no difference, and a long chain has very many.
    sql = "SELECT count(*) FROM (SELECT 1 FROM filings WHERE chain = ? AND published < ? LIMIT ?)"
    earlier = {id_: db.value(sql, id_, first_day, sum(n)) for id_, n in spans[-1].chains.items()}
    return Recent(first_day, last_day, spans, earlier)


def _span(db: Database, wanted: Filter, days: range) -> Span:
    """Of the days with these ordinals."""
    condition, values = Scope(replace(wanted, since=None, until=None)).sql(db)
    source = f"""FROM json_each(:days) AS days CROSS JOIN filings INDEXED BY filings_by_time
        WHERE published >= days.value AND published < days.value || '~'
            AND original ISNULL AND {condition}"""
    dates = list(map(date.fromordinal, days))
    odd, even = (
        Counter(columns(db, ["chain"], source, values | {"days": json.dumps(half)})[0])
        for half in ([str(day) for day in dates if day.day % 2 == parity] for parity in (1, 0))
    )
    chains = sorted((odd.keys() | even.keys()) - {None})
    return Span((odd.total(), even.total()), {chain: (odd[chain], even[chain]) for chain in chains})


def save_trends(db: Database, trends: Mapping[int, str]) -> None:
    """For the `trend` column of the view `chains`."""
    db.run("UPDATE chain_summaries SET trend = NULL WHERE trend NOTNULL")
    db.executemany("UPDATE chain_summaries SET trend = ?2 WHERE id = ?1", trends.items())
