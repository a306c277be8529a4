"""What the signals and the watches have raised."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.paging import Page
from topicloom.knowledge.signals import stored
from topicloom.knowledge.signals.hits import Hit
from topicloom.knowledge.signals.quoting import quoted
from topicloom.knowledge.signals.results import Alert, AlertKind, Signal
from topicloom.knowledge.signals.watches import Saved

MOST_RECORDS = 1000  # that are kept of a watch's alert; it counts all

_SIGNALS = {
    "event": "An unusually large event",
    "story": "A story is bursting",
    "name": "{name} is bursting",
    "new complaint": "A new complaint",
    "growing complaint": "A growing complaint",
    "falling praise": "Less praise for {aspect}",
}


class Finding(NamedTuple):
    """What a watch has to tell."""

    kind: AlertKind
    hits: Sequence[Hit]  # the one to quote first
    spellings: Sequence[str]
    expected: float | None = None


def of_signal(db: Database, signal: Signal, now: float, *, timely: bool) -> bool:
    """Raise the signal's one alert. False if it had it already."""
    if db.run(
        "UPDATE raised_alerts SET timely = max(timely, ?) WHERE signal_id = ?", timely, signal["id"]
    ):
        return False
    db.run(
        """INSERT INTO raised_alerts (kind, domain, signal_id, raised_at, timely)
        VALUES ('signal', ?, ?, ?, ?)""",
        *(signal["domain"], signal["id"], now, timely),
    )
    return True


def untold(db: Database, watch: int, hits: Sequence[Hit]) -> list[Hit]:
    """Less the records, and the events, that the watch has told of."""
    places = db.column(
        """WITH hit AS (SELECT key, json_extract(value, '$[1]') AS id,
            json_extract(value, '$[2]') AS event FROM json_each(:hits))
        SELECT key FROM hit
        WHERE NOT EXISTS (SELECT 1 FROM alert_records WHERE watch = :watch AND record_id = hit.id)
        AND NOT EXISTS (SELECT 1 FROM alert_records WHERE watch = :watch AND event IN (
            SELECT hit.event UNION ALL SELECT id FROM event_ids WHERE leads_to = hit.event))""",
        hits=json.dumps(hits),
        watch=watch,
    )
    return [hits[place] for place in places]


def raised_since(db: Database, watch: int, kind: AlertKind, time: float) -> list[int]:
    sql = "SELECT id FROM raised_alerts WHERE watch = ? AND kind = ? AND raised_at > ?"
    return db.column(sql, watch, kind, time)


def last_burst(db: Database, watch: int, since: str) -> int | None:
    """The alert of a burst that lasted until this day or later."""
    sql = "SELECT max(id) FROM raised_alerts WHERE watch = ? AND kind = 'burst' AND until >= ?"
    found: int | None = db.value(sql, watch, since)
    return found


def of_watch(
    db: Database, watch: Saved, finding: Finding, now: float, *, timely: bool, into: int | None
) -> int:
    """Raise an alert, or add the finding `into` an earlier one.

    A burst is counted anew for its latest days, and other matches are added up.
    """
    days = [hit.day for hit in finding.hits]
    id_: int = db.value(
        """INSERT INTO raised_alerts
            (id, kind, domain, watch, raised_at, timely, since, until, n, expected, spellings)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT (id) DO UPDATE SET timely = max(timely, excluded.timely),
            since = iif(kind = 'burst', excluded.since, min(since, excluded.since)),
            until = max(until, excluded.until), n = excluded.n + iif(kind = 'burst', 0, n),
            expected = excluded.expected
        RETURNING id""",
        *(into, finding.kind, watch.wanted.domain, watch.id, now, timely, min(days), max(days)),
        *(len(days), finding.expected, json.dumps(finding.spellings)),
    )
    room = MOST_RECORDS - db.value("SELECT count(*) FROM alert_records WHERE alert = ?", id_)
    db.executemany(
        """INSERT INTO alert_records (alert, watch, record_id, event) VALUES (?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET alert = excluded.alert""",
        ((id_, watch.id, hit.id, hit.event) for hit in finding.hits[:room]),
    )
    return id_


def alert(db: Database, id_: int) -> Alert:
    for found in among(db, [id_]):
        return found
    raise NotFoundError(f"There is no alert {id_}. `topicloom alerts` lists them.")


def among(db: Database, ids: Sequence[int]) -> list[Alert]:
    return _alerts(db, "id IN (SELECT value FROM json_each(?))", json.dumps(ids))


def listed(
    db: Database,
    domain: str | None,
    days: Filter,
    page: Page,
    *,
    everywhere: bool,
    watch: str | None = None,
    dismissed: bool = False,
) -> list[Alert]:
    """The newest first."""
    return _alerts(
        db,
        """(? OR domain IS ?) AND ifnull(? = ifnull(watch, ''), 1) AND dismissed = ?
        AND until >= ? AND since <= ? ORDER BY id DESC LIMIT ? OFFSET ?""",
        *(everywhere, domain, watch, dismissed, *days.days, *page),
    )


def dismiss(db: Database, id_: int, *, dismissed: bool) -> None:
    if signal_id := alert(db, id_)["signal_id"]:
        stored.dismiss(db, signal_id, dismissed=dismissed)
    else:
        db.run("UPDATE raised_alerts SET dismissed = ? WHERE id = ?", dismissed, id_)


def erase(db: Database) -> None:
    """Take out forgotten records, and the watches' alerts that are left with none."""
    touched = db.column(
        """DELETE FROM alert_records WHERE NOT EXISTS (
            SELECT 1 FROM raised_alerts AS raised WHERE raised.id = alert AND iif(domain ISNULL,
                EXISTS (SELECT 1 FROM articles WHERE id = record_id),
                EXISTS (SELECT 1 FROM reviews WHERE domain = raised.domain AND id = record_id)))
        RETURNING alert"""
    )
    db.executemany("UPDATE raised_alerts SET n = max(n - 1, 0) WHERE id = ?", zip(touched))
    db.executemany(
        """DELETE FROM raised_alerts WHERE id = ?1
        AND NOT EXISTS (SELECT 1 FROM alert_records WHERE alert = ?1)""",
        zip(set(touched)),
    )


def _alerts(db: Database, rest: str, *values: object) -> list[Alert]:
    rows = db.rows(f"SELECT * FROM alerts WHERE {rest}", *values)
    for row in rows:
        row |= _of_signal(db, row) if row["signal_id"] else _of_watch(db, row)
        row["dismissed"] = bool(row["dismissed"])
    return rows  # type: ignore[return-value]


def _of_signal(db: Database, row: Row) -> Row:
    signal = stored.signal(db, row["signal_id"])
    record = quoted(db, row["domain"], [signal["quoted_id"]]) if signal["quoted_id"] else []
    place = row["domain"] or "the news"
    place += f", on {signal['item']}" if signal["item"] else ""
    what = _SIGNALS[signal["kind"]].format(name=next(iter(signal["words"]), "A name"), **signal)
    return {
        "summary": f"{what} in {place}: {_figures(row)}.",
        # An erasure may be some time in coming.
        "label": signal["label"] if record or not signal["quoted_id"] else stored.FORGOTTEN,
        "record_id": record[0]["id"] if record else None,
        "item": signal["item"],
        "event_id": signal["event_id"],
        "url": record[0]["url"] if record else None,
        "record_ids": signal["record_ids"],
    }


def _of_watch(db: Database, row: Row) -> Row:
    ids = db.column("SELECT record_id FROM alert_records WHERE alert = ? ORDER BY id", row["id"])
    spellings = json.loads(db.value("SELECT spellings FROM raised_alerts WHERE id = ?", row["id"]))
    records = (r for id_ in ids for r in quoted(db, row["domain"], [id_], spellings=spellings))
    record, place = next(records, None), row["domain"] or "the news"
    things = "review" if row["domain"] else "event"
    did = {
        "match": f"matched a new {things} in {place}",
        "many matches": f"matched {row['n']:,} new {things}{'s' * (row['n'] != 1)} in {place}",
    }.get(row["kind"]) or f"is bursting in {place}: {_figures(row)}"
    return {
        "summary": f"The watch “{row['watch']}” {did}.",
        "label": (record and record["text"]) or stored.FORGOTTEN,
        "record_id": record and record["id"],
        "item": record and record["item"],
        "event_id": record and record["event_id"],
        "url": record and record["url"],
        "record_ids": ids,
    }


def _figures(row: Row) -> str:
    records = "reviews" if row["domain"] else "articles"
    usual = f"{row['expected']:,.1f}" if row["expected"] >= 0.1 else "none"
    return f"{row['n']:,} {records} since {row['since']}, where {usual} would be usual"
