"""Each event is filed under a chain, and its articles with it."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from topicloom.knowledge.database import Database

COMPARED = 200  # the largest events, on each side of a move, that a later one is compared with

_EACH = "(SELECT value FROM json_each(?))"
_MOVES = "kind IN ('chain split', 'event move')"


class Move(NamedTuple):
    """A person's filing of some events under another chain."""

    id: int
    target: int
    left_chain: int | None
    latest: str


def take_unfiled(db: Database) -> list[int]:
    return db.column("DELETE FROM unfiled_events RETURNING id")


def elected(db: Database, events: Sequence[int]) -> dict[int, int | None]:
    """The chain of most of each event's articles, by their topics; on a tie, the earliest's."""
    rows = db.execute(
        f"""SELECT event, topics.chain FROM filings
        CROSS JOIN placements USING (article) CROSS JOIN slice_topics AS topics USING (fit, topic)
        WHERE event IN {_EACH} AND topics.chain NOTNULL GROUP BY 1, 2
        ORDER BY count(*), min(published) DESC, min(topic) DESC""",
        [json.dumps(events)],
    )
    return dict.fromkeys(events) | _labelled(db, events) | dict(rows)


def moves(db: Database) -> list[Move]:
    """In the order made, with their chains as they are now."""
    now = "SELECT chain FROM chain_ids WHERE chain_ids.id ="
    sql = f"""SELECT id, ({now} target), ({now} left_chain), latest FROM news_corrections
        WHERE {_MOVES} ORDER BY id"""
    return list(map(Move._make, db.execute(sql)))


def moved_events(db: Database, move: Move) -> list[int]:
    """Those in which the moved articles are half of what the person saw; the largest first."""
    return db.column(
        """SELECT event FROM corrected_articles CROSS JOIN articles ON id = article_id
        CROSS JOIN filings AS moved ON article = key WHERE correction = ? AND event NOTNULL
        GROUP BY event HAVING 2 * count(*) >= (
            SELECT count(*) FROM filings WHERE event = moved.event AND published <= ?)
        ORDER BY count(*) DESC, event""",
        *(move.id, move.latest),
    )


def later_events(db: Database, move: Move, events: Sequence[int]) -> list[int]:
    sql = f"SELECT id FROM event_summaries WHERE id IN {_EACH} AND first_published > ?"
    return db.column(sql, json.dumps(events), move.latest)


def stayed_events(db: Database, move: Move) -> list[int]:
    """Those that the person saw in the chain and left there, the largest first."""
    return db.column(
        """SELECT event FROM filings WHERE chain = ? AND published <= ? AND event NOTNULL
        GROUP BY event ORDER BY count(*) DESC, event LIMIT ?""",
        *(move.left_chain, move.latest, COMPARED),
    )


def save(db: Database, chains: Mapping[int, int | None], corrected: Sequence[int]) -> None:
    """Store each event's chain. Its articles take it, with two exceptions.

    One that a person moved stays where they put it. One whose fit knew no events keeps its own
    topic's chain, unless a person's move has `corrected` the event.
    """
    db.executemany(
        "UPDATE event_summaries SET chain = ?2 WHERE id = ?1 AND chain IS NOT ?2", chains.items()
    )
    db.run(
        f"""UPDATE filings SET chain = nullif(filed, 0) FROM (
            SELECT article AS key, chain AS was, coalesce(
                iif(:moves, (SELECT chain FROM articles
                    CROSS JOIN corrected_articles ON article_id = articles.id
                    CROSS JOIN news_corrections ON news_corrections.id = correction
                    LEFT JOIN chain_ids ON chain_ids.id = target AND {_MOVES}
                    WHERE key = own.article ORDER BY correction DESC LIMIT 1), NULL),
                iif(:free AND event NOT IN (SELECT value FROM json_each(:corrected)),
                    (SELECT ifnull(topics.chain, 0) FROM placements
                    CROSS JOIN fits ON fits.id = fit AND current CROSS JOIN slice_fits USING (fit)
                    CROSS JOIN slice_topics AS topics USING (fit, topic)
                    WHERE article = own.article AND n_shared ISNULL), NULL),
                (SELECT chain FROM event_summaries WHERE id = event), 0) AS filed
            FROM filings AS own WHERE event IN (SELECT value FROM json_each(:events))
        ) WHERE article = key AND filed != ifnull(was, 0)""",
        events=json.dumps(list(chains)),
        corrected=json.dumps([*corrected, *_joined_by_hand(db)]),
        moves=db.value(f"SELECT count(*) FROM news_corrections WHERE {_MOVES}"),
        free=db.value("SELECT count(*) FROM slice_fits WHERE n_shared ISNULL AND n_topics"),
    )


def _labelled(db: Database, events: Sequence[int]) -> dict[int, int]:
    """A chain that a person labelled and a re-fit left without topics keeps its anchors' events."""
    rows = db.execute(
        f"""SELECT event, chain_ids.chain FROM chain_ids
        CROSS JOIN chain_anchors ON strand = chain_ids.id
        CROSS JOIN articles ON articles.id = article_id CROSS JOIN filings ON article = key
        WHERE given_label NOTNULL AND +event IN {_EACH}
            AND NOT EXISTS (SELECT 1 FROM slice_topics WHERE chain = chain_ids.chain)
        ORDER BY chain_ids.id DESC""",
        [json.dumps(events)],
    )
    return dict(rows)


def _joined_by_hand(db: Database) -> list[int]:
    return db.column(
        """SELECT ifnull(leads_to, target) FROM news_corrections
        JOIN event_ids ON event_ids.id = target WHERE kind = 'article move'"""
    )
