"""Articles on their way into episodes, and the episodes that they are compared with."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count

import numpy as np

from topicloom.knowledge.bulk import run_over
from topicloom.knowledge.database import Database
from topicloom.knowledge.news import texts
from topicloom.knowledge.slicing import EPOCH
from topicloom.models.news.types import BINS, Episode, GroupedBatch, Sketches
from topicloom.models.text.article_text import EncodedArticles

# These bound a job's memory, whatever the size of its slice.
BATCH = 4000
LETTERS_READ = 2000  # of one article: enough to know its copies by
MOST_NEAR, MOST_LARGE = 8000, 4000  # episodes: on each side of a moment, and the largest
MOST_SKETCHES = 30_000  # the latest articles that a batch may copy
HORIZON = 6  # days; episodes further apart would have to be near copies

_EPISODE = "SELECT id, terms, n_distinct, time FROM episodes"
_WAITING = "SELECT 1 FROM ungrouped_articles WHERE published >= starts AND published < ends"
# While this holds, a slice's episodes have only its earlier articles, so they cannot be named.
_BEING_SETTLED = f"""(EXISTS ({_WAITING} AND key <= settled_key) OR EXISTS ({_WAITING})
    AND NOT EXISTS (SELECT 1 FROM episodes WHERE episodes.starts = slices.starts))"""


@dataclass(frozen=True)
class Batch:
    starts: str
    keys: list[int]
    articles: EncodedArticles
    times: list[float]  # of publication, in days
    episodes: dict[int, Episode]  # by id
    known: list[int]  # the articles that `sketches` stand for
    sketches: Sketches
    settled_key: int | None  # the slice's, once this batch is stored


def ungrouped_slices(db: Database) -> list[str]:
    if not db.value("SELECT 1 FROM ungrouped_articles LIMIT 1"):
        return []
    return db.column(f"SELECT starts FROM slices WHERE EXISTS ({_WAITING}) ORDER BY starts")


def unsettled_slices(db: Database) -> list[tuple[str, int, int, bool]]:
    """Those whose episodes may depend on arrival order: start, size, end in seconds, if frozen."""
    return db.execute(
        f"""SELECT starts, n_articles, 0 + strftime('%s', ends), frozen FROM slices
        WHERE (settled_key ISNULL OR EXISTS ({_WAITING} AND key > settled_key))
            AND EXISTS (SELECT 1 FROM episodes WHERE episodes.starts = slices.starts)"""
    ).fetchall()


def being_settled(db: Database, starts: str) -> bool:
    return bool(db.value(f"SELECT {_BEING_SETTLED} FROM slices WHERE starts = ?", starts))


def dissolve(db: Database, starts: str) -> None:
    """Have the slice's articles grouped again from the first. Their events stand meanwhile."""
    db.run("DELETE FROM episodes WHERE starts = ?", starts)


def next_keys(db: Database, starts: str) -> list[int]:
    """The slice's earliest articles that are in no episode."""
    return db.column(
        """SELECT key FROM slices
        JOIN ungrouped_articles ON published >= starts AND published < ends
        WHERE starts = ? ORDER BY published, id LIMIT ?""",
        *(starts, BATCH),
    )


def next_batch(db: Database, starts: str) -> Batch | None:
    keys, articles = texts.read(db, next_keys(db, starts), LETTERS_READ)
    if not keys:
        return None
    times = db.column(
        """SELECT julianday(published) - julianday(?)
        FROM json_each(?) CROSS JOIN articles ON articles.key = value""",
        *(str(EPOCH), json.dumps(keys)),
    )
    known = db.execute(
        """SELECT article, sketch FROM slices
        CROSS JOIN filings ON published >= starts AND published < ends
        CROSS JOIN groupings USING (article) WHERE starts = ? AND original ISNULL
        ORDER BY published DESC, sketch LIMIT ?""",
        [starts, MOST_SKETCHES],
    ).fetchall()[::-1]
    sketches = np.frombuffer(b"".join(sketch for _, sketch in known), np.uint8).reshape(-1, BINS)
    settled = db.value("SELECT settled_key FROM slices WHERE starts = ?", starts)
    if not db.value("SELECT 1 FROM episodes WHERE starts = ?", starts):
        settled = db.value("SELECT max(key) FROM articles")
    return Batch(
        starts,
        keys,
        articles,
        times,
        near(db, starts, times[0], times[-1]),
        [key for key, _ in known],
        sketches,
        settled if max(keys) <= (settled or 0) else None,
    )


def near(db: Database, starts: str, first: float, last: float) -> dict[int, Episode]:
    """The slice's episodes within reach of these times: the nearest, and the largest."""
    reach = "SELECT id FROM episodes WHERE starts = :starts AND time BETWEEN"
    rows = db.execute(
        f"""{_EPISODE} WHERE id IN (
            SELECT * FROM ({reach} :early AND :last ORDER BY time DESC, id DESC LIMIT :near)
            UNION ALL SELECT * FROM ({reach} :last AND :late ORDER BY time, id LIMIT :near)
            UNION ALL SELECT * FROM ({reach} :early AND :late AND n_distinct > 1
                ORDER BY n_distinct DESC, time DESC, id DESC LIMIT :large)
        ) ORDER BY id""",
        {"starts": starts, "early": first - HORIZON, "last": last, "late": last + HORIZON}
        | {"near": MOST_NEAR, "large": MOST_LARGE},
    )
    return {id_: Episode(*episode) for id_, *episode in rows}


def of_events(db: Database, events: Iterable[int]) -> dict[int, Episode]:
    """Each event's largest episode."""
    rows = db.execute(
        """SELECT value, terms, max(n_distinct), time FROM json_each(?)
        CROSS JOIN filings ON event = value CROSS JOIN groupings USING (article)
        CROSS JOIN episodes ON episodes.id = episode GROUP BY value""",
        [json.dumps(list(events))],
    )
    return {event: Episode(*episode) for event, *episode in rows}


def save_grouping(db: Database, batch: Batch, grouping: GroupedBatch) -> None:
    """Nothing is stored if one of the articles has left meanwhile: the batch is read again."""
    keys = batch.known + batch.keys
    read = [*batch.keys, *{keys[i] for i in grouping.originals} - set(batch.keys)]
    present = "SELECT count(*) FROM json_each(?) CROSS JOIN articles ON articles.key = value"
    if db.value(present, json.dumps(read)) < len(read):
        return
    db.run(  # unless a departure has unsettled it meanwhile
        """UPDATE slices SET settled_key = ?1 WHERE starts = ?2
        AND (settled_key NOTNULL OR NOT EXISTS (SELECT 1 FROM episodes WHERE starts = ?2))""",
        *(batch.settled_key, batch.starts),
    )
    ids = _save_episodes(db, batch, grouping)
    db.executemany(
        "INSERT INTO groupings VALUES (?, ?, ?, ?, ?)",
        (
            (
                batch.keys[i],
                ids[group],
                centrality,
                "\t".join(names),
                grouping.sketches[i].tobytes(),
            )
            for i, (group, centrality, names) in grouping.members.items()
        ),
    )
    originals = list(zip(batch.keys, (keys[i] for i in grouping.originals), strict=True))
    db.executemany(
        """INSERT INTO groupings
        SELECT ?, episode, centrality, names, sketch FROM groupings WHERE article = ?""",
        (pair for pair in originals if pair[0] != pair[1]),
    )
    run_over(
        db,
        """INSERT INTO filings SELECT key, published, source, NULL, NULL, nullif(column2, key)
        FROM {rows} CROSS JOIN articles WHERE key = column1
        ON CONFLICT DO UPDATE SET original = excluded.original
        WHERE original IS NOT excluded.original""",
        originals,
    )
    in_batch = json.dumps(batch.keys)
    db.run(
        """INSERT OR IGNORE INTO unnamed_episodes
        SELECT episode, ? FROM json_each(?) CROSS JOIN groupings ON article = value""",
        *(batch.starts, in_batch),
    )
    db.run(
        """DELETE FROM ungrouped_articles WHERE (published, id) IN (
            SELECT published, articles.id FROM json_each(?)
            CROSS JOIN articles ON articles.key = value)""",
        in_batch,
    )
    times = [episode.time for episode in grouping.changed.values()]
    for border in db.execute(
        "SELECT starts, ends FROM slices WHERE starts = ?", [batch.starts]
    ).fetchone():
        if batch.settled_key or any(abs(time - _days(border)) < HORIZON for time in times):
            db.run("INSERT OR IGNORE INTO unjoined_borders VALUES (?)", border)


def unjoined_borders(db: Database) -> list[str]:
    return db.column(
        f"""SELECT day FROM unjoined_borders WHERE NOT EXISTS (
            SELECT 1 FROM slices WHERE day IN (starts, ends) AND {_BEING_SETTLED})"""
    )


def unnamed_slices(db: Database) -> list[str]:
    return db.column(
        f"""SELECT starts FROM slices WHERE starts IN (SELECT starts FROM unnamed_episodes)
        AND NOT {_BEING_SETTLED} ORDER BY starts"""
    )


def beside(db: Database, border: str) -> tuple[dict[int, Episode], dict[int, Episode]]:
    """The episodes that might meet over a border: those before it, and those after."""
    before, time = db.value("SELECT starts FROM slices WHERE ends = ?", border), _days(border)
    return near(db, before, time, time), near(db, border, time, time)


def save_joins(db: Database, border: str, pairs: Sequence[tuple[int, int]]) -> None:
    """Each later episode follows the earlier one of its pair, and no other follows any."""
    sql = "SELECT follows, id FROM episodes WHERE starts = ? AND follows NOTNULL"
    old = set(db.execute(sql, [border]))
    db.executemany(
        "UPDATE episodes SET follows = NULL WHERE id = ?2 AND follows = ?1", old - {*pairs}
    )
    db.executemany(
        "UPDATE episodes SET follows = (SELECT id FROM episodes WHERE id = ?) WHERE id = ?",
        {*pairs} - old,
    )
    db.executemany(
        "INSERT OR IGNORE INTO unnamed_episodes SELECT id, starts FROM episodes WHERE id IN (?, ?)",
        old ^ {*pairs},
    )
    db.run("DELETE FROM unjoined_borders WHERE day = ?", border)


def _save_episodes(db: Database, batch: Batch, grouping: GroupedBatch) -> dict[int, int]:
    """The episode of each group that changed. Of several that merged, the largest carries on."""
    ids: dict[int, int] = {}
    homes = dict(zip(batch.episodes, grouping.homes, strict=True))
    changed = (id_ for id_, group in homes.items() if group in grouping.changed)
    for id_ in sorted(changed, key=lambda id_: -batch.episodes[id_].n_distinct):
        if (heir := ids.setdefault(homes[id_], id_)) != id_:
            db.run("UPDATE groupings SET episode = ? WHERE episode = ?", heir, id_)
            db.run("DELETE FROM episodes WHERE id = ?", id_)
            db.run("INSERT OR IGNORE INTO unnamed_episodes VALUES (?, ?)", heir, batch.starts)
    db.executemany(
        "UPDATE episodes SET terms = ?, n_distinct = ?, time = ? WHERE id = ?",
        ((*grouping.changed[group], id_) for group, id_ in ids.items()),
    )
    last = db.value("SELECT seq FROM sqlite_sequence WHERE name = 'episodes'") or 0
    new = dict(zip((group for group in grouping.changed if group not in ids), count(last + 1)))
    run_over(
        db,
        "INSERT INTO episodes (id, starts, terms, n_distinct, time) SELECT * FROM {rows}",
        ((id_, batch.starts, *grouping.changed[group]) for group, id_ in new.items()),
    )
    return ids | new


def _days(day: str) -> int:
    return (date.fromisoformat(day) - EPOCH).days
