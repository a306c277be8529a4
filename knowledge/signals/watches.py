"""Saved searches, and how far each has read. A domain of None is the news."""

import json
from typing import NamedTuple

from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.backlog import Table
from topicloom.knowledge.database import Database
from topicloom.knowledge.domains import fold
from topicloom.knowledge.filters import Filter
from topicloom.knowledge.signals.results import Watch

MOST_WATCHES, LONGEST_NAME = 1000, 100

_LAST_KEY = """ifnull((SELECT seq FROM sqlite_sequence
    WHERE name = iif({} ISNULL, 'articles', 'reviews')), 0)"""
# The records that a search would miss as yet, and the articles that have yet to join an event.
_WAITING = {
    "articles": (
        "untokenised_articles",
        "unindexed_articles",
        "ungrouped_articles",
        "(SELECT article AS key FROM unnamed_episodes CROSS JOIN groupings ON episode = id)",
    ),
    "reviews": ("untokenised_reviews", "unindexed_reviews"),
}


class WatchTarget(NamedTuple):
    """What a watch looks for."""

    query: str
    domain: str | None
    bursts: bool
    language: str | None
    filter: Filter

    @property
    def table(self) -> Table:
        return "articles" if self.domain is None else "reviews"


class Saved(NamedTuple):
    id: int
    name: str
    checked_key: int
    wanted: WatchTarget


def add(db: Database, name: str, wanted: WatchTarget, now: float) -> str:
    """Returns the name as it is kept. No record that is stored by now will be new to it."""
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise UsageError(f"a watch needs a name of at most {LONGEST_NAME} characters")
    if taken := db.value("SELECT name FROM saved_watches WHERE folded = ?", fold(name)):
        raise UsageError(f"there is a watch {taken!r}; remove it first, or choose another name")
    if db.value("SELECT count(*) FROM saved_watches") >= MOST_WATCHES:
        raise UsageError(f"a store has at most {MOST_WATCHES:,} watches")
    db.run(
        f"""INSERT INTO saved_watches
            (name, folded, query, domain, bursts, language, filter, added_at, checked_key)
        VALUES (:name, :folded, :query, :domain, :bursts, :language, :filter, :now,
            {_LAST_KEY.format(":domain")})""",
        **wanted._asdict()
        | {"filter": json.dumps([wanted.filter.item, wanted.filter.stars, wanted.filter.where])},
        name=name,
        folded=fold(name),
        now=now,
    )
    return name


def remove(db: Database, id_: int) -> None:
    db.run("DELETE FROM saved_watches WHERE id = ?", id_)


def find(db: Database, name: str) -> Saved:
    for found in _saved(db, "folded = ?", fold(name)):
        return found
    raise NotFoundError(f"There is no watch {name!r}. `topicloom watch list` lists them.")


def of_stream(db: Database, domain: str | None, *, everywhere: bool = False) -> list[Saved]:
    return _saved(db, "? OR domain IS ? ORDER BY folded", everywhere, domain)


def described(db: Database, watch: Saved) -> Watch:
    wanted, only = watch.wanted, watch.wanted.filter
    n_alerts, last = db.execute(
        """SELECT count(*), strftime('%Y-%m-%dT%H:%M:%SZ', max(raised_at), 'unixepoch')
        FROM raised_alerts WHERE watch = ?""",
        [watch.id],
    ).fetchone()
    return Watch(
        id=watch.id,
        name=watch.name,
        query=wanted.query,
        domain=wanted.domain,
        bursts=wanted.bursts,
        language=wanted.language,
        item=only.item,
        stars=only.stars and "-".join(map(str, dict.fromkeys(only.stars))),
        source=[value for field, value in only.where if field == "source"],
        where=[f"{field}={value}" for field, value in only.where if field != "source"],
        added=db.value("SELECT added FROM watches WHERE id = ?", watch.id),
        n_alerts=n_alerts,
        last_alert=last,
    )


def behind(db: Database, *, bursts: bool, checked_by: float) -> list[tuple[Saved, int]]:
    """Those that have new records to read, each with the key up to which all can be searched."""
    rest = f"bursts = ? AND checked_at <= ? AND checked_key < {_LAST_KEY.format('domain')}"
    watches = _saved(db, f"{rest} ORDER BY checked_at, id", bursts, checked_by)
    places = {(watch.wanted.table, watch.checked_key) for watch in watches}
    ready = {place: _ready_key(db, *place) for place in places}
    reaches = ((watch, ready[watch.wanted.table, watch.checked_key]) for watch in watches)
    return [(watch, key) for watch, key in reaches if key > watch.checked_key]


def mark_checked(db: Database, id_: int, key: int, now: float) -> bool:
    """False if the watch has been removed."""
    sql = "UPDATE saved_watches SET checked_key = ?, checked_at = ? WHERE id = ?"
    return bool(db.run(sql, key, now, id_))


def _ready_key(db: Database, table: Table, after: int) -> int:
    last: int = db.value("SELECT seq FROM sqlite_sequence WHERE name = ?", table)
    sql = "SELECT ifnull(min(key) - 1, ?) FROM {} WHERE key > ?"
    return min(int(db.value(sql.format(waiting), last, after)) for waiting in _WAITING[table])


def _saved(db: Database, rest: str, *values: object) -> list[Saved]:
    rows = db.execute(
        f"""SELECT id, name, checked_key, query, domain, bursts, language, filter
        FROM saved_watches WHERE {rest}""",
        values,
    )
    return [
        Saved(id_, name, key, WatchTarget(query, domain, bool(bursts), language, _filter(stored)))
        for id_, name, key, query, domain, bursts, language, stored in rows
    ]


def _filter(stored: str) -> Filter:
    item, stars, where = json.loads(stored)
    return Filter(item=item, stars=stars and tuple(stars), where=tuple(map(tuple, where)))
