"""What the news commands read. `days` are a first and a last day, both included."""

import json
import re
from collections.abc import Sequence
from typing import Any

from topicloom.knowledge.database import Database
from topicloom.knowledge.news.results import Chain, ChainTopic, Headline, Slice, SliceTopic, Volume
from topicloom.knowledge.paging import Page
from topicloom.models.text.markup import plain_text

SHOWN_WORDS = 8
_CHAIN = "id, label, kind, first_slice, last_slice, n_slices, n_articles, trend, provisional"
_IN_RANGE = "starts IN (SELECT starts FROM slices WHERE ends > ? AND starts <= ?)"


Days = tuple[str, str]


def slices(db: Database, days: Days, page: Page) -> list[Slice]:
    rows = db.rows_of(
        Slice,
        """SELECT starts, ends, state, provisional, frozen, n_articles, n_topics, n_late, n_copies,
            n_empty
        FROM slices LEFT JOIN fits ON current AND kind = 'slice' AND target = starts
        LEFT JOIN slice_fits ON fit = fits.id
        WHERE ends > ? AND starts <= ? ORDER BY starts DESC LIMIT ? OFFSET ?""",
        *(*days, *page),
    )
    return _with_flags(rows, "provisional", "frozen")


def slice_topics(db: Database, starts: str) -> list[SliceTopic]:
    sql = """SELECT topic, n_articles, chain AS chain_id, coherence, words
        FROM fits JOIN slice_topics ON fit = id JOIN topic_texts USING (fit, topic)
        WHERE current AND kind = 'slice' AND target = ? ORDER BY n_articles DESC, topic"""
    return _with_words(db.rows(sql, starts))


def chains(
    db: Database, days: Days | None, kind: str | None, trend: str | None, page: Page
) -> list[Chain]:
    """The largest first, by their articles on those days."""
    wanted = "kind = ifnull(?, kind) AND trend IS ifnull(?, trend)"
    sql = f"SELECT {_CHAIN} FROM chains WHERE {wanted} ORDER BY n_articles DESC, id"
    if days:
        sql = f"""SELECT {_CHAIN}, n_in_range FROM (
            SELECT chain, sum(n_articles) AS n_in_range FROM slice_topics INDEXED BY topics_by_slice
            WHERE chain NOTNULL AND {_IN_RANGE} GROUP BY chain
        ) CROSS JOIN chains ON id = chain WHERE {wanted} ORDER BY n_in_range DESC, id"""
    rows = db.rows_of(Chain, f"{sql} LIMIT ? OFFSET ?", *(days or ()), kind, trend, *page)
    return _with_flags(rows, "provisional")


def chains_among(db: Database, ids: Sequence[int]) -> list[Chain]:
    sql = f"""SELECT {_CHAIN} FROM (SELECT key AS place, value FROM json_each(?))
        CROSS JOIN chains ON id = value ORDER BY place"""
    return _with_flags(db.rows_of(Chain, sql, json.dumps(ids)), "provisional")


def chains_labelled(db: Database, words: Sequence[str], days: Days) -> list[tuple[int, str]]:
    """The id and label of each chain of those days whose label may hold these words."""
    loosely = re.sub("[^a-z0-9]", "_", max(words, key=len))  # LIKE folds the case of ASCII alone
    return db.execute(
        """SELECT id, label FROM chain_summaries WHERE label LIKE ?
        AND last_slice >= (SELECT min(starts) FROM slices WHERE ends > ?) AND first_slice <= ?""",
        [f"%{loosely}%", *days],
    ).fetchall()


def automatic_label(db: Database, chain: int) -> str:
    return str(db.value("SELECT automatic_label FROM chain_summaries WHERE id = ?", chain))


def merged_ids(db: Database, chain: int) -> list[int]:
    return db.column("SELECT id FROM chain_ids WHERE chain = ? AND id != chain", chain)


def volumes(db: Database, chain: int, days: Days) -> list[Volume]:
    rows = db.rows_of(
        Volume,
        f"""SELECT starts, sum(n_articles) AS n_articles, count(*) AS n_topics,
            max((SELECT count(*) > 1 FROM topic_links WHERE earlier_fit = topics.fit
                AND earlier_topic = topics.topic)) AS forks,
            max((SELECT count(*) > 1 FROM topic_links WHERE fit = topics.fit
                AND topic = topics.topic)) AS merges
        FROM slice_topics AS topics WHERE chain = ? AND +{_IN_RANGE}
        GROUP BY starts ORDER BY starts""",
        *(chain, *days),
    )
    return _with_flags(rows, "forks", "merges")


def chain_topics(db: Database, chain: int, days: Days, *, every: bool) -> list[ChainTopic]:
    """A chain's topics in order of time: every one, or the largest of each slice."""
    rows = db.rows(
        f"""SELECT starts, topic, n_articles, words FROM (
            SELECT starts, fit, topic, n_articles,
                row_number() OVER (PARTITION BY starts ORDER BY n_articles DESC, topic) AS place
            FROM slice_topics WHERE chain = ? AND +{_IN_RANGE}
        ) JOIN topic_texts USING (fit, topic) WHERE ? OR place = 1 ORDER BY starts, place""",
        *(chain, *days, every),
    )
    return _with_words(rows)


def links_into(db: Database, topic: ChainTopic) -> list[tuple[str, int, float, str, str]]:
    """The earlier slice and topic, the distance, and both ends' names as JSON; closest first."""
    return db.execute(
        """SELECT earlier.starts, earlier_topic, distance, now.names, before.names
        FROM slice_topics AS later JOIN topic_links USING (fit, topic)
        JOIN topic_texts AS now USING (fit, topic)
        JOIN slice_topics AS earlier ON (earlier.fit, earlier.topic) = (earlier_fit, earlier_topic)
        JOIN topic_texts AS before ON (before.fit, before.topic) = (earlier_fit, earlier_topic)
        WHERE later.chain NOTNULL AND later.starts = ? AND later.topic = ? ORDER BY distance""",
        [topic["starts"], topic["topic"]],
    ).fetchall()


def chain_articles(db: Database, chain: int, days: Days, page: Page) -> list[Headline]:
    """Newest slice first, and within it the most typical. Copies are counted, not listed."""
    found: list[tuple[int, int]] = []
    sql = f"SELECT DISTINCT starts FROM slice_topics WHERE chain = ? AND +{_IN_RANGE}"
    for starts in db.column(f"{sql} ORDER BY starts DESC", chain, *days):
        if len(found) < page.span.stop:
            found += db.execute(
                """SELECT article, fit FROM slice_topics CROSS JOIN placements USING (fit, topic)
                WHERE chain = ? AND starts = ? AND original ISNULL
                ORDER BY centrality DESC, article LIMIT ?""",
                [chain, starts, page.span.stop - len(found)],
            )
    copies = "SELECT count(*) FROM placements WHERE original = ? AND fit = ?"
    found = found[page.span]
    articles = headlines(db, [key for key, _ in found])
    for article, placed in zip(articles, found, strict=True):
        article["n_copies"] = db.value(copies, *placed)
    return articles


def chains_of(db: Database, keys: Sequence[int]) -> dict[int, int]:
    """The chain of each of these articles that has one."""
    sql = """SELECT article, chain FROM json_each(?) CROSS JOIN placements ON article = value
        JOIN slice_topics USING (fit, topic) WHERE chain NOTNULL"""
    return dict(db.execute(sql, [json.dumps(keys)]))


def headlines(db: Database, keys: Sequence[int]) -> list[Headline]:
    """An article with no title is shown by how its text begins."""
    rows = db.execute(
        """SELECT articles.id, published, source, url, title,
            iif(title != '', NULL, substr(text, 1, 2000))
        FROM json_each(?) AS wanted CROSS JOIN articles ON articles.key = value
        ORDER BY wanted.key""",
        [json.dumps(keys)],
    )
    return [
        Headline(id=id_, published=published, source=source, url=url, title=_title(*texts))
        for id_, published, source, url, *texts in rows
    ]


def _title(title: str | None, opening: str | None) -> str:
    shown = " ".join(plain_text(title or opening or "").split())
    return shown if title or len(shown) <= 160 else shown[:159] + "…"


def _with_words(rows: list[Any]) -> list[Any]:
    for row in rows:
        row["words"] = [word for word, _ in json.loads(row["words"])[:SHOWN_WORDS]]
    return rows


def _with_flags(rows: list[Any], *names: str) -> list[Any]:
    return [row | {name: bool(row[name]) for name in names} for row in rows]
