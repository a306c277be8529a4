"""Articles, as they are listed and read."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta

from topicloom.errors import NotFoundError
from topicloom.knowledge.columns import columns
from topicloom.knowledge.database import Database
from topicloom.knowledge.news.counts import Scope, per_slice, sample
from topicloom.knowledge.news.results import Article, Headline
from topicloom.knowledge.paging import Page
from topicloom.models.news.focus import Named
from topicloom.models.text.markup import plain_text

LISTED_COPIES = 1000


def headlines(db: Database, keys: Sequence[int]) -> list[Headline]:
    """In the order given. An article with no title is shown by how its text begins."""
    from topicloom.models.news.titles import headline  # slow to load, for queries that list none

    rows = db.rows(
        """SELECT articles.id, articles.published, articles.source, url, title,
            iif(title != '', NULL, substr(text, 1, 2000)) AS opening,
            (SELECT count(*) FROM filings AS copy
                WHERE copy.original = ifnull(filings.original, articles.key)) AS n_copies,
            event AS event_id, chain AS chain_id
        FROM json_each(?) AS wanted CROSS JOIN articles ON articles.key = value
        LEFT JOIN filings ON article = articles.key ORDER BY wanted.key""",
        json.dumps(keys),
    )
    for row in rows:
        row["title"] = headline(row["title"], row.pop("opening"))
    return rows  # type: ignore[return-value]


def typical_first(db: Database, scope: Scope, page: Page) -> list[Headline]:
    """Newest slice first, and within it the most typical. Copies are counted, not listed."""
    condition, values = scope.sql_in_slice(db)
    keys: list[int] = []
    for row in reversed(per_slice(db, scope)):
        if len(keys) < page.span.stop:
            keys += db.column(
                f"""SELECT article FROM (
                    SELECT article, published, min(original NOTNULL) FROM slices CROSS JOIN filings
                    WHERE starts = :starts AND {condition} GROUP BY ifnull(original, article)
                ) AS listed ORDER BY (
                    SELECT centrality FROM placements JOIN fits ON id = fit AND current
                    WHERE article = listed.article
                ) DESC, published, article LIMIT :most""",
                **values,
                starts=row["starts"],
                most=page.span.stop - len(keys),
            )
    return headlines(db, keys[page.span])


def earliest_first(db: Database, scope: Scope, page: Page) -> list[Headline]:
    condition, values = scope.sql(db)
    sql = f"""SELECT article FROM filings WHERE {condition}
        ORDER BY published, original NOTNULL, article LIMIT :limit OFFSET :offset"""
    return headlines(db, db.column(sql, **values, **page._asdict()))


def article(db: Database, id_: str) -> Article:
    row = db.row(
        """SELECT key, ifnull(original, key) AS first, text, language, metadata,
            (SELECT title FROM event_summaries WHERE id = event) AS event,
            label AS chain, subject_id, (SELECT id FROM articles WHERE key = original) AS copy_of
        FROM articles LEFT JOIN filings ON article = key LEFT JOIN chains ON chains.id = chain
        WHERE articles.id = ?""",
        id_,
    )
    if row is None:
        raise NotFoundError(f"There is no article {id_!r}. `topicloom search` finds them.")
    key, first = row.pop("key"), row.pop("first")
    copies = db.column(
        """SELECT article FROM filings WHERE (original = ?1 OR article = ?1) AND article != ?2
        ORDER BY published, article LIMIT ?3""",
        *(first, key, LISTED_COPIES),
    )
    return {
        **headlines(db, [key])[0],
        "text": row["text"] and plain_text(row["text"]),
        "language": row["language"],
        "metadata": json.loads(row["metadata"] or "{}"),
        "event": row["event"],
        "chain": row["chain"],
        "subject_id": row["subject_id"],
        "copy_of": row["copy_of"],
        "copies": headlines(db, copies),
    }


def names_by_slice(db: Database, scope: Scope, most: int, n_earlier: int) -> dict[str, Named]:
    """Of so many articles a slice. Before the scope's slices come so many earlier ones."""
    periods = [(row["starts"], scope) for row in per_slice(db, scope)]
    if periods and scope.filter.since and (first := date.fromisoformat(periods[0][0])) > date.min:
        earlier = replace(scope.filter, since=None, until=first - timedelta(1))
        before = replace(scope, filter=earlier)
        periods[:0] = [(row["starts"], before) for row in per_slice(db, before)[-n_earlier:]]
    return {
        starts: _typical_names(db, sample(db, within, most, starts)) for starts, within in periods
    }


def names_elsewhere(db: Database, scope: Scope, starts: str, most: int) -> Named:
    """Of a slice's last so many articles, less those of the scope's chain."""
    condition, values = Scope(scope.filter).sql_in_slice(db)
    source = f"""FROM (SELECT article, chain FROM slices CROSS JOIN filings ON starts = :starts
        WHERE {condition} ORDER BY published DESC LIMIT :most)
        CROSS JOIN groupings USING (article) WHERE chain IS NOT :chain"""
    return _names(db, source, values | {"starts": starts, "most": most, "chain": scope.chain})


def _typical_names(db: Database, keys: Sequence[int]) -> Named:
    source = """FROM (SELECT article, names FROM json_each(:keys)
        CROSS JOIN groupings ON article = value ORDER BY centrality DESC, article)"""
    return _names(db, source, {"keys": json.dumps(keys)})


def _names(db: Database, source: str, values: Mapping[str, object]) -> Named:
    rows = zip(*columns(db, ("article", "names"), source, values), strict=True)
    return {key: listed.split("\t") if listed else [] for key, listed in rows}
