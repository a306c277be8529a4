"""What the news commands read."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from topicloom.knowledge.database import Database, Row
from topicloom.knowledge.news.summaries import keywords
from topicloom.models.news.describe import risen_names
from topicloom.models.text.markup import plain_text

SHOWN_WORDS = 8
_CHAIN = "id, label, kind, first_slice, last_slice, n_slices, n_articles, trend, provisional"
_IN_RANGE = """starts IN (SELECT starts FROM slices WHERE ends > :since AND starts <= :until)"""


def slices(db: Database, since: str, until: str, limit: int, offset: int) -> list[Row]:
    rows = db.rows(
        """SELECT starts, ends, state, provisional, frozen, n_articles, n_topics, n_late, n_copies,
            n_empty
        FROM slices LEFT JOIN fits ON current AND kind = 'slice' AND target = starts
        LEFT JOIN slice_fits ON fit = fits.id
        WHERE ends > ? AND starts <= ? ORDER BY starts DESC LIMIT ? OFFSET ?""",
        *(since, until, limit, offset),
    )
    return _flags(rows, "provisional", "frozen")


def slice_topics(db: Database, starts: str) -> list[Row]:
    rows = db.rows(
        """SELECT topic, n_articles, chain AS chain_id, coherence, words
        FROM fits JOIN slice_topics ON fit = id JOIN topic_texts USING (fit, topic)
        WHERE current AND kind = 'slice' AND target = ? ORDER BY n_articles DESC, topic""",
        starts,
    )
    return [row | {"words": _shown(row["words"])} for row in rows]


def chains(db: Database, days: tuple[str, str] | None, **wanted: object) -> list[Row]:
    """The largest first, by their articles on those days. Wants kind, trend, limit and offset."""
    filters = "(:kind ISNULL OR kind = :kind) AND (:trend ISNULL OR trend = :trend)"
    sql = f"SELECT {_CHAIN} FROM chains WHERE {filters} ORDER BY n_articles DESC, id"
    if days:
        wanted |= {"since": days[0], "until": days[1]}
        sql = f"""SELECT {_CHAIN}, n_in_range FROM (
            SELECT chain, sum(n_articles) AS n_in_range FROM slice_topics INDEXED BY topics_by_slice
            WHERE chain NOTNULL AND {_IN_RANGE} GROUP BY chain
        ) CROSS JOIN chains ON id = chain WHERE {filters} ORDER BY n_in_range DESC, id"""
    return _flags(db.rows(f"{sql} LIMIT :limit OFFSET :offset", **wanted), "provisional")


def chain(db: Database, id_: int) -> Row:
    (row,) = _flags(
        db.rows(f"SELECT {_CHAIN}, automatic_label FROM chains WHERE id = ?", id_), "provisional"
    )
    scores: Counter[str] = Counter()
    for size, listed in keywords(db, id_):
        scores.update({shown: size * score for _, shown, score in listed})
    merged = db.column("SELECT id FROM chain_ids WHERE chain = ? AND id != chain", id_)
    return row | {"words": [word for word, _ in scores.most_common(15)], "merged_ids": merged}


def volumes(db: Database, id_: int, since: str, until: str) -> list[Row]:
    """A chain's slices. It forks where a topic has several successors, and merges likewise."""
    rows = db.rows(
        """SELECT starts, sum(n_articles) AS n_articles, count(*) AS n_topics,
            max((SELECT count(*) > 1 FROM topic_links WHERE earlier_fit = topics.fit
                AND earlier_topic = topics.topic)) AS forks,
            max((SELECT count(*) > 1 FROM topic_links WHERE fit = topics.fit
                AND topic = topics.topic)) AS merges
        FROM slice_topics AS topics WHERE chain = :id AND starts <= :until
            AND starts >= ifnull((SELECT min(starts) FROM slices WHERE ends > :since), 'never')
        GROUP BY starts ORDER BY starts""",
        id=id_,
        since=since,
        until=until,
    )
    return _flags(rows, "forks", "merges")


def chain_topics(db: Database, id_: int, since: str, until: str, *, every: bool) -> list[Row]:
    """A chain's topics in order of time: every one, or the largest of each slice."""
    rows = db.rows(
        f"""SELECT starts, fit, topic, n_articles, words, names FROM (
            SELECT starts, fit, topic, n_articles,
                row_number() OVER (PARTITION BY starts ORDER BY n_articles DESC, topic) AS place
            FROM slice_topics WHERE chain = :id AND +{_IN_RANGE}
        ) JOIN topic_texts USING (fit, topic) WHERE :every OR place = 1 ORDER BY starts, place""",
        id=id_,
        since=since,
        until=until,
        every=every,
    )
    return [row | {"words": _shown(row["words"])} for row in rows]


def shifts(db: Database, topics: Sequence[Row], *, every: bool) -> list[Row]:
    """The names that rose along every link into these topics, or along each one's closest."""
    found = []
    for topic in topics:
        links = db.rows(
            """SELECT starts, earlier_topic, distance, names FROM topic_links AS links
            JOIN slice_topics AS earlier
                ON (earlier.fit, earlier.topic) = (earlier_fit, earlier_topic)
            JOIN topic_texts AS texts ON (texts.fit, texts.topic) = (earlier_fit, earlier_topic)
            WHERE links.fit = ? AND links.topic = ? ORDER BY distance LIMIT ?""",
            *(topic["fit"], topic["topic"], -1 if every else 1),
        )
        for link in links:
            risen = risen_names(json.loads(topic["names"]), json.loads(link["names"]))
            behind = _headlines(db, list(dict.fromkeys(key for *_, key in risen)))
            found.append(
                {
                    "starts": topic["starts"],
                    "topic": topic["topic"],
                    "earlier_starts": link["starts"],
                    "earlier_topic": link["earlier_topic"],
                    "distance": link["distance"],
                    "names": [name for name, *_ in risen],
                    "rises": [round(rise, 5) for _, rise, _ in risen],
                    "headlines": behind,
                }
            )
    return found


def chain_articles(
    db: Database, id_: int, since: str, until: str, limit: int, offset: int
) -> list[Row]:
    """Newest slice first, and within it the most typical. Copies are counted, not listed."""
    found: list[Row] = []
    sql = f"""SELECT DISTINCT starts FROM slice_topics WHERE chain = :id AND +{_IN_RANGE}
        ORDER BY starts DESC"""
    for starts in db.column(sql, id=id_, since=since, until=until):
        if len(found) >= offset + limit:
            break
        found += db.rows(
            """SELECT article, fit FROM slice_topics CROSS JOIN placements USING (fit, topic)
            WHERE chain = ? AND starts = ? AND original ISNULL
            ORDER BY centrality DESC, article LIMIT ?""",
            *(id_, starts, offset + limit - len(found)),
        )
    copies = "SELECT count(*) FROM placements WHERE original = :article AND fit = :fit"
    page = found[offset:]
    return [
        article | {"n_copies": db.value(copies, **row)}
        for row, article in zip(page, _headlines(db, [row["article"] for row in page]), strict=True)
    ]


def search_hits(db: Database, keys: Sequence[int], limit: int, offset: int) -> Row:
    """The chains with most of these articles, and a page of the articles."""
    chain_of = dict(
        db.execute(
            """SELECT article, chain FROM json_each(?) CROSS JOIN placements ON article = value
            JOIN slice_topics USING (fit, topic) WHERE chain NOTNULL""",
            [json.dumps(keys)],
        )
    )
    page = keys[offset : offset + limit]
    return {
        "chains": Counter(chain_of.values()),
        "articles": [
            article | {"chain_id": chain_of.get(key)}
            for key, article in zip(page, _headlines(db, page), strict=True)
        ],
    }


def chains_among(db: Database, ids: Sequence[int]) -> list[Row]:
    sql = f"""SELECT {_CHAIN} FROM (SELECT key AS place, value FROM json_each(?))
        CROSS JOIN chains ON id = value ORDER BY place"""
    return _flags(db.rows(sql, json.dumps(ids)), "provisional")


def chains_labelled(db: Database, words: Sequence[str], since: str, until: str) -> list[int]:
    """The chains of those days whose label holds each of these words."""
    rows = db.execute(
        """SELECT id, label FROM chain_summaries WHERE label LIKE ? AND first_slice <= ?
        AND last_slice >= (SELECT min(starts) FROM slices WHERE ends > ?)""",
        [_loosely(max(words, key=len)), until, since],
    )
    return [id_ for id_, label in rows if set(words) <= set(label_words(label))]


def label_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _loosely(word: str) -> str:
    """A LIKE pattern that passes the word in any case: SQLite folds only ASCII."""
    return "%" + re.sub("[^a-z0-9]", "_", word) + "%"


def _headlines(db: Database, keys: Sequence[int]) -> list[Row]:
    """An article with no title is shown by how its text begins."""
    rows = db.rows(
        """SELECT articles.id, published, source, url, nullif(title, '') AS title,
            iif(title != '', NULL, substr(text, 1, 2000)) AS opening
        FROM json_each(?) AS wanted CROSS JOIN articles ON articles.key = value
        ORDER BY wanted.key""",
        json.dumps(keys),
    )
    for row in rows:
        opening = row.pop("opening")
        shown = " ".join(plain_text(row["title"] or opening or "").split())
        row["title"] = shown if row["title"] or len(shown) <= 160 else shown[:159] + "…"
    return rows


def _shown(words: str) -> list[str]:
    return [word for word, _ in json.loads(words)[:SHOWN_WORDS]]


def _flags(rows: list[Row], *names: str) -> list[Row]:
    return [row | {name: bool(row[name]) for name in names} for row in rows]
