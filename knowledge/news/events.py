"""Episodes get their events' permanent ids, and each event its title, names and totals."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from topicloom.knowledge.bulk import run_over
from topicloom.knowledge.database import Database
from topicloom.knowledge.news import ids
from topicloom.models.news.identity import roots

TELLING = 100  # an event's earliest articles give its title and names, which then stay

_EACH = "(SELECT value FROM json_each(?))"
# Articles that a person put in an event, with that event as it is now.
_MOVED = """SELECT key, ifnull(leads_to, target) AS event, latest, max(correction) AS correction
    FROM news_corrections CROSS JOIN corrected_articles ON correction = news_corrections.id
    CROSS JOIN articles ON articles.id = article_id JOIN event_ids ON event_ids.id = target
    WHERE kind = 'article move' GROUP BY key"""


class EventMember(NamedTuple):
    """One of an event's articles."""

    key: int
    title: str | None
    opening: str | None  # if it has no title
    names: str
    n_fellows: int  # distinct articles in its episode
    centrality: float
    day: float


def name_episodes(db: Database, episodes: Iterable[int]) -> None:
    """File these episodes' articles under events: the ids that most of them had, or new ones.

    The other episodes of those events are named with them, since they may claim the same ids.
    """
    followed, held = _related(db, set(episodes))
    first = roots({id_: earlier for id_, earlier in followed.items() if earlier})
    moved = _moved(db, followed)
    votes: Counter[tuple[int, int]] = Counter()
    for episode, event, n in held:
        votes[event, first.get(episode, episode)] += n
    for episode, event, _ in moved.values():  # they say nothing of their episode's own event
        votes[event, first.get(episode, episode)] -= 1
    given = ids.assign(
        db, "event", {v: n for v, n in votes.items() if v[0] and n}, sorted(followed.keys() - first)
    )
    events = {episode: given[first.get(episode, episode)] for episode in followed}
    db.executemany(
        """UPDATE filings SET event = ?2
        WHERE article IN (SELECT article FROM groupings WHERE episode = ?1) AND event IS NOT ?2""",
        events.items(),
    )
    targets = {key: event for key, (*_, event) in _moved(db, followed).items()}
    db.executemany("UPDATE filings SET event = ?2 WHERE article = ?1", targets.items())
    touched = {*events.values(), *targets.values(), *(event for _, event, _ in held if event)}
    db.run(f"INSERT OR IGNORE INTO stale_events SELECT * FROM {_EACH}", json.dumps(list(touched)))
    db.run(f"DELETE FROM unnamed_episodes WHERE id IN {_EACH}", json.dumps(list(events)))


def release(db: Database, article_ids: Sequence[str]) -> None:
    """Put moved articles, and those that followed them, back in the events that they left."""
    for left, episode in db.execute(
        f"""SELECT (SELECT ifnull(leads_to, id) FROM event_ids WHERE id = moved), episode
        FROM corrected_articles JOIN news_corrections ON news_corrections.id = correction
        JOIN articles ON articles.id = article_id JOIN groupings ON article = key
        WHERE kind = 'article move' AND article_id IN {_EACH} ORDER BY correction DESC""",
        [json.dumps(article_ids)],
    ).fetchall():
        for key, (_, event, _) in _moved(db, [episode]).items():
            db.run("UPDATE filings SET event = ? WHERE article = ?", left, key)
            db.run("INSERT OR IGNORE INTO stale_events VALUES (?)", event)


def take_stale(db: Database) -> list[int]:
    """The events whose articles have changed since they were last summarised."""
    db.run("INSERT OR IGNORE INTO unfiled_events SELECT id FROM stale_events")
    return db.column("DELETE FROM stale_events RETURNING id")


def reports(db: Database, events: Sequence[int]) -> Iterator[tuple[int, list[EventMember]]]:
    """Each event that has articles, with the earliest."""
    rows = db.execute(
        """SELECT value, articles.key, nullif(title, ''),
            iif(title != '', NULL, substr(text, 1, 2000)),
            ifnull(names, ''), ifnull(n_distinct, 0), ifnull(centrality, 0), julianday(published)
        FROM json_each(?) CROSS JOIN articles ON articles.key IN (
            SELECT article FROM filings JOIN articles AS own ON own.key = article
            WHERE event = value ORDER BY filings.published, own.id LIMIT ?)
        LEFT JOIN groupings ON article = articles.key LEFT JOIN episodes ON episodes.id = episode
        ORDER BY value, published, articles.id""",
        [json.dumps(events), TELLING],
    )
    for event, own in groupby(rows, itemgetter(0)):
        yield event, [EventMember._make(row[1:]) for row in own]


def save_summaries(
    db: Database, events: Sequence[int], told: Iterable[tuple[int, int, str, list[str]]]
) -> None:
    """`told` has each event that has articles: its id, headline article, title and names."""
    as_json = json.JSONEncoder(ensure_ascii=False).encode
    rows = [(event, key, title, as_json(names)) for event, key, title, names in told]
    db.run(f"DELETE FROM event_summaries WHERE id IN {_EACH}", json.dumps(events))
    run_over(
        db,
        """INSERT INTO event_summaries SELECT event, NULL, min(published), max(published), count(*),
            count(*) - count(original), count(DISTINCT source COLLATE NOCASE),
            column2, column3, column4
        FROM {rows} CROSS JOIN filings ON event = column1 GROUP BY column1""",
        rows,
    )


def unnamed(db: Database, starts: str) -> list[int]:
    return db.column("SELECT id FROM unnamed_episodes WHERE starts = ?", starts)


def _related(
    db: Database, episodes: set[int]
) -> tuple[dict[int, int | None], list[tuple[int, int, int]]]:
    """These episodes and all that share an event or a border with one, each with the one that it
    follows; and how many articles of each episode each event has."""
    followed: dict[int, int | None] = {}
    held: list[tuple[int, int, int]] = []
    while episodes:
        listed = [json.dumps(list(episodes))]
        followed |= db.execute(f"SELECT id, follows FROM episodes WHERE id IN {_EACH}", listed)
        counts = db.execute(
            f"""SELECT episode, ifnull(event, 0), count(*)
            FROM groupings JOIN filings USING (article) WHERE episode IN {_EACH} GROUP BY 1, 2""",
            listed,
        ).fetchall()
        held += counts
        episodes = {
            *db.column(f"SELECT id FROM episodes WHERE follows IN {_EACH}", *listed),
            *filter(None, map(followed.get, episodes)),
            *db.column(
                f"""SELECT DISTINCT episode FROM filings JOIN groupings USING (article)
                WHERE event IN {_EACH}""",
                json.dumps([event for _, event, _ in counts]),
            ),
        } - followed.keys()
    return followed, held


def _moved(db: Database, episodes: Iterable[int]) -> dict[int, tuple[int, int, int]]:
    """The articles that go where a person said: each one's episode, its event, and that target.

    A moved article takes its copies along. If all that the person could see of an episode was
    moved, its later articles follow.
    """
    rows = db.execute(
        f"""WITH moved AS MATERIALIZED (
            SELECT moved.*, episode FROM ({_MOVED}) AS moved JOIN groupings ON article = key
            WHERE episode IN {_EACH})
        SELECT article, episode, ifnull(filings.event, 0), moved.event
        FROM moved CROSS JOIN groupings USING (episode) CROSS JOIN filings USING (article)
        WHERE key IN (article, original) OR published > latest AND NOT EXISTS (
            SELECT 1 FROM groupings AS seen JOIN filings AS filed USING (article)
            WHERE seen.episode = moved.episode AND filed.published <= latest
                AND ifnull(filed.original, article) NOT IN (SELECT key FROM moved)
                AND article NOT IN (SELECT key FROM moved))
        ORDER BY key = article, correction""",
        [json.dumps(list(episodes))],
    )
    return {key: (episode, event, target) for key, episode, event, target in rows}
