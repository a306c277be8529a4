"""People's corrections of chains and events. Call these in a transaction, and then `refresh`.

A correction is laid over what the models find and changes no fit, so undoing it leaves no trace.
"""

import json
import time
from collections.abc import Sequence

from typing_extensions import TypedDict

from topicloom.errors import NotFoundError, UsageError
from topicloom.knowledge.database import Database
from topicloom.knowledge.news import events
from topicloom.knowledge.news.headlines import headlines
from topicloom.knowledge.news.ids import find_chain, find_event, resolve_chains
from topicloom.knowledge.paging import Page

SHOWN_ARTICLES = 20


class Correction(TypedDict):
    id: int
    kind: str  # chain merge, chain split, event move or article move
    moved: int | None  # the chain that was merged or split, or the event that was moved or left
    target: int  # a chain; for an article, an event
    moved_name: str | None  # of what was merged, split or moved, while it has any articles
    target_name: str | None
    article_ids: list[str]  # the first few
    n_articles: int | None  # that were chosen; a merge names none
    made_at: str


class GivenLabel(TypedDict):
    id: int
    label: str
    automatic_label: str
    made_at: str


def merge_chains(db: Database, chain: int, into: int) -> Correction:
    moved, target = find_chain(db, chain), find_chain(db, into)
    if moved == target:
        raise UsageError(f"chains {chain} and {into} are one chain already")
    made = _add(db, "chain merge", moved, target)
    resolve_chains(db)
    return made


def split_chain(db: Database, chain: int, event_ids: Sequence[int]) -> Correction:
    """These events of the chain become a new one."""
    chain = find_chain(db, chain)
    own = set(db.column("SELECT DISTINCT event FROM filings WHERE chain = ?", chain))
    chosen = {find_event(db, id_) for id_ in event_ids}
    if strangers := chosen - own:
        raise UsageError(f"event {min(strangers)} is not in chain {chain}")
    if not chosen or chosen == own:
        raise UsageError(f"a split takes some of chain {chain}'s events, and leaves some")
    # Born before any slice, it is never linking's to give away.
    new = db.value("INSERT INTO chain_ids (born) VALUES ('') RETURNING id")
    resolve_chains(db)
    return _add(db, "chain split", chain, new, chain, _articles_of(db, list(chosen)))


def move_event(db: Database, event: int, chain: int) -> Correction:
    event, target = find_event(db, event), find_chain(db, chain)
    if not db.value("SELECT 1 FROM filings WHERE event = ? AND chain IS NOT ?", event, target):
        raise UsageError(f"event {event} is in chain {chain} already")
    left = db.value("SELECT chain FROM event_summaries WHERE id = ?", event)
    return _add(db, "event move", event, target, left, _articles_of(db, [event]))


def move_article(db: Database, article_id: str, event: int) -> Correction:
    target = find_event(db, event)
    sql = "SELECT event FROM articles LEFT JOIN filings ON article = key WHERE id = ?"
    if (article := db.row(sql, article_id)) is None:
        raise NotFoundError(f"There is no article {article_id!r}.")
    if article["event"] == target:
        raise UsageError(f"article {article_id!r} is in event {event} already")
    return _add(db, "article move", article["event"], target, None, [article_id])


def undo(db: Database, id_: int) -> Correction:
    found = _read(db, "id = ?", [id_]) if 0 < id_ < 2**63 else []
    if not found:
        raise NotFoundError(f"There is no correction {id_}.")
    (undone,) = found
    articles = db.column("SELECT article_id FROM corrected_articles WHERE correction = ?", id_)
    if undone["kind"] == "article move":  # or they would take its id back to their own episode
        events.release(db, articles)
    else:
        sql = """INSERT OR IGNORE INTO unfiled_events SELECT event FROM filings
            WHERE chain = (SELECT chain FROM chain_ids WHERE id = ?) AND event NOTNULL"""
        db.run(sql, undone["target"])
    db.run("DELETE FROM news_corrections WHERE id = ?", id_)
    if undone["kind"] == "chain split":
        sql = "UPDATE chain_ids SET leads_to = ?, given_label = NULL WHERE id = ?"
        db.run(sql, undone["moved"], undone["target"])
    resolve_chains(db)
    _apply(db, articles)
    return undone


def listed(db: Database, page: Page) -> list[Correction]:
    """The latest first."""
    return _read(db, "TRUE ORDER BY id DESC LIMIT ? OFFSET ?", page)


def given_labels(db: Database, page: Page) -> list[GivenLabel]:
    """The latest first."""
    return db.rows_of(
        GivenLabel,
        f"""SELECT chain AS id, label, automatic_label, {_iso("ifnull(max(labelled_at), 0)")}
            AS made_at
        FROM chain_ids JOIN chain_summaries ON chain_summaries.id = chain
        WHERE given_label NOTNULL GROUP BY chain ORDER BY max(labelled_at) DESC, chain
        LIMIT ? OFFSET ?""",
        *page,
    )


def named(db: Database, correction: Correction) -> Correction:
    """With the names that its chains, events and article have now."""
    kind, moved, target = correction["kind"], correction["moved"], correction["target"]
    if kind == "article move":
        names = _headline(db, correction["article_ids"]), _event_title(db, target)
    elif kind == "event move":
        names = _event_title(db, moved), _chain_label(db, target)
    else:
        name_of = _merged_label if kind == "chain merge" else _chain_label
        names = name_of(db, moved), _chain_label(db, target)
    return correction | {"moved_name": names[0], "target_name": names[1]}


def forget_departed(db: Database) -> None:
    """Drop all that names a forgotten article, and the moves that are left with none."""
    for table in ("corrected_articles", "chain_anchors"):
        db.run(f"DELETE FROM {table} WHERE article_id IN (SELECT id FROM departed_articles)")
    if db.run("DELETE FROM departed_articles"):
        db.run(
            """DELETE FROM news_corrections WHERE kind != 'chain merge'
            AND NOT EXISTS (SELECT 1 FROM corrected_articles WHERE correction = id)"""
        )


def _add(
    db: Database,
    kind: str,
    moved: int | None,
    target: int,
    left_chain: int | None = None,
    articles: Sequence[str] = (),
) -> Correction:
    # An article dated far ahead must not keep all later news from following.
    id_ = db.value(
        """INSERT INTO news_corrections SELECT NULL, ?, ?, ?, ?, ifnull(max(published), ''), ?
        FROM filings WHERE published <= strftime('%Y-%m-%dT%H:%M:%SZ', 'now') RETURNING id""",
        *(kind, moved, target, left_chain, time.time()),
    )
    db.executemany("INSERT INTO corrected_articles VALUES (?, ?)", ((a, id_) for a in articles))
    _apply(db, articles)
    return _read(db, "id = ?", [id_])[0]


def _apply(db: Database, articles: Sequence[str]) -> None:
    among = "json_each(?) CROSS JOIN articles ON articles.id = value CROSS JOIN"
    sql = f"SELECT episode FROM {among} groupings ON article = articles.key"
    events.name_episodes(db, db.column(sql, json.dumps(articles)))
    db.run(
        f"""INSERT OR IGNORE INTO unfiled_events
        SELECT event FROM {among} filings ON article = articles.key WHERE event NOTNULL""",
        json.dumps(articles),
    )


def _articles_of(db: Database, event_ids: Sequence[int]) -> list[str]:
    sql = "SELECT article_id FROM article_events WHERE event_id IN (SELECT value FROM json_each(?))"
    return db.column(sql, json.dumps(event_ids))


def _read(db: Database, which: str, values: Sequence[int]) -> list[Correction]:
    found = db.rows_of(
        Correction,
        f"""SELECT id, kind, moved, target, NULL AS moved_name, NULL AS target_name,
            NULL AS article_ids,
            (SELECT nullif(count(*), 0) FROM corrected_articles WHERE correction = id)
                AS n_articles,
            {_iso("made_at")} AS made_at
        FROM news_corrections WHERE {which}""",
        *values,
    )
    sql = "SELECT article_id FROM corrected_articles WHERE correction = ? ORDER BY 1 LIMIT ?"
    for correction in found:
        correction["article_ids"] = db.column(sql, correction["id"], SHOWN_ARTICLES)
    return found


def _iso(seconds: str) -> str:
    return f"strftime('%Y-%m-%dT%H:%M:%SZ', {seconds}, 'unixepoch')"


def _chain_label(db: Database, chain: int | None) -> str | None:
    sql = "SELECT label FROM chain_summaries WHERE id = (SELECT chain FROM chain_ids WHERE id = ?)"
    label: str | None = db.value(sql, chain)
    return label


def _merged_label(db: Database, chain: int | None) -> str | None:
    """A merged chain has no automatic label, so one of its typical headlines stands for it."""
    sql = """SELECT article_id FROM chain_anchors WHERE strand = ?1
        UNION ALL SELECT article_id FROM news_corrections JOIN corrected_articles ON correction = id
        WHERE kind = 'chain split' AND target = ?1 LIMIT 1"""
    given = db.value("SELECT given_label FROM chain_ids WHERE id = ?", chain)
    return given or _headline(db, db.column(sql, chain))


def _event_title(db: Database, event: int | None) -> str | None:
    sql = """SELECT title FROM event_summaries
        WHERE id = (SELECT ifnull(leads_to, id) FROM event_ids WHERE id = ?)"""
    title: str | None = db.value(sql, event)
    return title


def _headline(db: Database, article_ids: Sequence[str]) -> str | None:
    """Of the first."""
    sql = "SELECT key FROM articles WHERE id IN (SELECT value FROM json_each(?))"
    found = headlines(db, db.column(sql, json.dumps(article_ids[:1])))
    return found[0]["title"] if found else None
