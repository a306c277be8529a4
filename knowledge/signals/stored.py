"""The signals that the daemon has raised. A domain of None is the news."""

import json
import zlib
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from topicloom.errors import NotFoundError
from topicloom.knowledge.database import Database
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.paging import Page
from topicloom.knowledge.signals.periods import Period
from topicloom.knowledge.signals.results import Signal
from topicloom.models.signals.types import PARAMS

FORGOTTEN = "(its words were removed with their record)"
UNRAISED = 10**9  # the ids of signals that only a query has found are above this

_TOLD = ("kind", "label", "words", "quoted_id", "item", "aspect", "event_id", "chain_id")
_FIGURES = ("since", "until", "n", "n_of", "expected", "strength")


class Sighting(NamedTuple):
    """A signal as one search found it."""

    signal: Signal
    volumes: Sequence[int]  # the records compared on each day, going back from its last
    quotes: Mapping[str, str]  # by the id of each of its reviews


class Unsearched(NamedTuple):
    domain: str | None
    changes: int
    n_unsearched: int  # of those
    looked_at: float


def unsearched(db: Database, *, news: bool) -> list[Unsearched]:
    """The news, or the fitted domains, if records have changed since the last search."""
    streams = "SELECT NULL AS name, ifnull(sum(changes), 0) AS changes FROM slices"
    if not news:
        streams = """SELECT name, domains.changes FROM domains
            JOIN fits ON current AND kind = 'opinions' AND target = name WHERE NOT frozen"""
    sql = f"""SELECT name, streams.changes, streams.changes - ifnull(looks.changes, 0),
        ifnull(looked_at, 0) FROM ({streams}) AS streams
        LEFT JOIN signal_looks AS looks ON domain IS name
        WHERE streams.changes != ifnull(looks.changes, 0) ORDER BY name"""
    return list(map(Unsearched._make, db.execute(sql)))


def searched_until(db: Database, domain: str | None) -> date | None:
    day = db.value("SELECT until FROM signal_looks WHERE domain IS ?", domain)
    return date.fromisoformat(day) if day else None


def state_of(db: Database, domain: str | None, period: Period) -> tuple[object, ...]:
    """It changes with the records and the fits that a search of the period would read."""
    sql = """SELECT total(changes), total(frozen), (SELECT max(key) FROM ungrouped_articles),
        (SELECT total(id) FROM fits WHERE current AND target IN (
            SELECT starts FROM slices WHERE starts <= ?2))
        FROM slices WHERE starts <= ?2"""
    if domain is not None:
        sql = """SELECT changes, (SELECT max(key) FROM unlabelled_reviews WHERE domain = ?1),
            (SELECT total(id) FROM fits WHERE current AND target = ?1), ?2
            FROM domains WHERE name = ?1"""
    return tuple(db.execute(sql, (domain, str(period.until))).fetchone())


def is_pruned(db: Database, domain: str | None) -> bool:
    return bool(db.value("SELECT frozen FROM domains WHERE name = ?", domain))


def unraised_id(domain: str | None, aspect: str | None, earliest_id: str) -> int:
    """From its earliest record, so that a happening has one id on whichever day it is sought."""
    return UNRAISED + 1 + zlib.crc32(json.dumps([domain, aspect, earliest_id]).encode()) % UNRAISED


def signal(db: Database, id_: int) -> Signal:
    for found in _signals(db, "id = ?", id_) if 0 < id_ <= UNRAISED else ():
        return found
    if id_ > UNRAISED:
        raise NotFoundError(
            f"The daemon never raised a signal {id_}, so it cannot be dismissed. To see it, give "
            "`topicloom signal` the --domain, --until and --days with which it was listed."
        )
    raise NotFoundError(f"There is no signal {id_}. `topicloom signals --history` lists them.")


def quotes(db: Database, id_: int) -> dict[str, str]:
    sql = "SELECT record_id, quote FROM signal_records WHERE signal_id = ? AND quote NOTNULL"
    return dict(db.execute(sql, [id_]))


def raised(
    db: Database,
    domain: str | None,
    days: Filter | None,
    page: Page = Page(),  # noqa: B008
    *,
    everywhere: bool = False,
    dismissed: bool = False,
) -> list[Signal]:
    """Those of some days, the newest first; or else the open ones, the strongest first."""
    rest = "closed_at ISNULL ORDER BY strength DESC, id"
    if days:
        rest = "until >= ? AND since <= ? ORDER BY since DESC, id DESC"
    return _signals(
        db,
        f"(? OR domain IS ?) AND dismissed = ? AND {rest} LIMIT ? OFFSET ?",
        *(everywhere, domain, dismissed, *(days.days if days else ()), *page),
    )


def dismiss(db: Database, id_: int, *, dismissed: bool) -> None:
    signal(db, id_)
    db.run("UPDATE raised_signals SET dismissed = ? WHERE id = ?", dismissed, id_)


def same_happenings(
    db: Database, domain: str | None, period: Period, found: Sequence[Signal]
) -> list[Signal | None]:
    """For each, the stored signal of its event or aspect, or with much the same records."""
    stored = _signals(db, "domain IS ? AND until >= ? AND since <= ?", domain, *period.ends)
    pairs = [
        (-_kinship(new, old), i, j) for i, new in enumerate(found) for j, old in enumerate(stored)
    ]
    matched: dict[int, int] = {}
    for distance, i, j in sorted(pairs):
        if -distance >= PARAMS.same_happening and i not in matched and j not in matched.values():
            matched[i] = j
    return [stored[matched[i]] if i in matched else None for i in range(len(found))]


def save_search(
    db: Database, stream: Unsearched, period: Period | None, found: Sequence[Sighting], now: float
) -> list[Signal]:
    """Raise, update and close. Returns those that are open."""
    domain = stream.domain
    if domain is not None and not db.value("SELECT 1 FROM domains WHERE name = ?", domain):
        return []
    db.run("DELETE FROM signal_looks WHERE domain IS ?", domain)
    until = period and str(period.until)
    db.run("INSERT INTO signal_looks VALUES (?, ?, ?, ?)", domain, stream.changes, until, now)
    earlier = same_happenings(db, domain, period, [s.signal for s in found]) if period else []
    ids = [_save(db, new, old, now) for new, old in zip(found, earlier, strict=True)]
    db.run(
        """UPDATE raised_signals SET closed_at = ? WHERE domain IS ? AND closed_at ISNULL
        AND id NOT IN (SELECT value FROM json_each(?))""",
        *(now, domain, json.dumps(ids)),
    )
    return [signal(db, id_) for id_ in ids]


def erase(db: Database) -> None:
    """Take out forgotten records, and the words of those that were forgotten or pruned."""
    forgotten = """NOT EXISTS (SELECT 1 FROM raised_signals AS raised WHERE id = signal_id
        AND iif(raised.domain ISNULL, EXISTS (SELECT 1 FROM articles WHERE id = record_id),
            EXISTS (SELECT 1 FROM reviews WHERE domain = raised.domain AND id = record_id)))"""
    pruned = "domain IN (SELECT name FROM domains WHERE frozen)"
    touched = db.column(f"DELETE FROM signal_records WHERE {forgotten} RETURNING signal_id")
    db.run(
        f"""UPDATE raised_signals SET words = '[]',
            n = (SELECT count(*) FROM signal_records WHERE signal_id = id)
        WHERE {pruned} OR id IN (SELECT value FROM json_each(?))""",
        json.dumps(touched),
    )
    db.run(
        f"""UPDATE raised_signals SET label = ?, quoted_id = NULL WHERE quoted_id NOTNULL
        AND ({pruned}
            OR quoted_id NOT IN (SELECT record_id FROM signal_records WHERE signal_id = id))""",
        FORGOTTEN,
    )
    db.run(
        f"""UPDATE signal_records SET quote = NULL
        WHERE signal_id IN (SELECT id FROM raised_signals WHERE {pruned})"""
    )
    db.run(f"UPDATE raised_signals SET closed_at = updated_at WHERE closed_at ISNULL AND {pruned}")


def _save(db: Database, sighting: Sighting, old: Signal | None, now: float) -> int:
    new = _continued(old, sighting) if old else sighting.signal
    columns = (*_TOLD, *_FIGURES)
    id_: int = db.value(
        f"""INSERT INTO raised_signals (id, domain, raised_at, updated_at, {", ".join(columns)})
        VALUES (:id, :domain, :now, :now, :{", :".join(columns)})
        ON CONFLICT DO UPDATE SET closed_at = NULL, updated_at = :now,
            {", ".join(f"{column} = :{column}" for column in columns)} RETURNING id""",
        **{**new, "id": old and old["id"], "now": now, "words": json.dumps(new["words"])},
    )
    db.executemany(
        "INSERT OR REPLACE INTO signal_records VALUES (?, ?, ?)",
        ((id_, record, sighting.quotes.get(record)) for record in new["record_ids"]),
    )
    return id_


def _continued(old: Signal, sighting: Sighting) -> Signal:
    """From its first day, and against the share that was usual before it began."""
    new, since = sighting.signal, min(old["since"], sighting.signal["since"])
    n_days = (date.fromisoformat(new["until"]) - date.fromisoformat(since)).days + 1
    n, n_of = len({*old["record_ids"], *new["record_ids"]}), sum(sighting.volumes[:n_days])
    first = old if old["since"] < new["since"] else new
    return new | {
        "kind": "new complaint" if old["kind"] == "new complaint" else new["kind"],
        "since": since,
        "n": n,
        "n_of": max(n_of, n),
        "expected": first["expected"] / first["n_of"] * n_of,
    }


def _kinship(new: Signal, old: Signal) -> float:
    falls = [signal["kind"] == "falling praise" for signal in (new, old)]
    if any(falls):
        return float(all(falls) and (new["aspect"], new["item"]) == (old["aspect"], old["item"]))
    own, other = set(new["record_ids"]), set(old["record_ids"])
    same_event = new["event_id"] is not None and new["event_id"] == old["event_id"]
    return same_event + len(own & other) / max(min(len(own), len(other)), 1)


def _signals(db: Database, rest: str, *values: object) -> list[Signal]:
    rows = db.rows(
        f"""SELECT id, iif(closed_at ISNULL, 'open', 'closed') AS state, dismissed, domain,
            {", ".join((*_TOLD, *_FIGURES))},
            (SELECT json_group_array(record_id) FROM signal_records WHERE signal_id = id)
                AS record_ids
        FROM raised_signals WHERE {rest}""",
        *values,
    )
    for row in rows:
        row |= {name: json.loads(row[name]) for name in ("words", "record_ids")}
        row |= {"expected": round(row["expected"], 2), "dismissed": bool(row["dismissed"])}
    return rows  # type: ignore[return-value]
