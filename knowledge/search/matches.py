"""The records that match a query."""

import heapq
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from topicloom.errors import UsageError
from topicloom.knowledge.database import Database
from topicloom.knowledge.field_index import Mask
from topicloom.knowledge.filters import Filter, RecordColumns
from topicloom.knowledge.languages import default_language
from topicloom.knowledge.news.counts import FILED, Scope
from topicloom.knowledge.search.results import FoundEvent, FoundReview
from topicloom.models.search.types import AllOf, Query, Term, domain_mark

_REVIEWS = RecordColumns.reviews()


class Counted(NamedTuple):
    newest: list[int]  # keys
    counts: dict[str, Counter[Any]]  # "day", "by" if asked, and "chain" and "event", or "item"


def read_query(db: Database, text: str, language: str | None = None, *, news: bool = True) -> Query:
    # The tokeniser is slow to load, and other queries do without it.
    from topicloom.models.search.query import parse
    from topicloom.models.text.language import language_of

    default = default_language(db, "news" if news else "reviews")
    try:
        return parse(text, language_of(text, language, default), acronyms=news)
    except ValueError as error:
        raise UsageError(str(error)) from None


def spellings(db: Database, term: Term) -> list[str]:
    """With every inflection that the store holds."""
    sql = """SELECT form FROM json_each(?1) CROSS JOIN word_forms ON lemma = value
        UNION SELECT inflection FROM json_each(?1) CROSS JOIN review_words ON lemma = value"""
    forms = filter(str.isalpha, db.column(sql, json.dumps(term.lemmas)))
    return list(dict.fromkeys([*term.spellings, *forms]))


def matching_articles(db: Database, query: Query, scope: Scope) -> tuple[str, dict[str, object]]:
    """The FROM and WHERE of a query over `filings`, and its named parameters."""
    condition, values = scope.sql(db)
    if scope.filter.since or scope.event or scope.chain:
        # Keys mostly follow time, so the index can skip to the scope's first.
        bounds = Scope(Filter(scope.filter.since, scope.filter.until), scope.event, scope.chain)
        within, named = bounds.sql(db)
        sql = f"SELECT min(+article), max(+article) FROM filings WHERE {within}"
        first, last = db.execute(sql, named).fetchone()
        condition += f" AND article_index.rowid BETWEEN {first or 0} AND {last or 0}"
    return (
        f"""FROM article_index CROSS JOIN filings ON filings.article = article_index.rowid
        WHERE article_index MATCH :match AND {condition}""",
        values | {"match": _expression(db, query)},
    )


def matching_mask(db: Database, query: Query) -> Mask:
    sql = "SELECT json_group_array(rowid) FROM article_index WHERE article_index MATCH ?"
    return Mask.of(db, "articles", json.loads(db.value(sql, _expression(db, query))))


def matching_reviews(
    db: Database, query: Query, domain: str, wanted: Filter
) -> tuple[str, dict[str, object]]:
    """The FROM and WHERE of a query over `reviews`, and its named parameters."""
    condition, values = wanted.sql(db, _REVIEWS)
    match = _expression(db, AllOf((query, Term((domain_mark(domain),)))))
    return (
        f"""FROM review_index CROSS JOIN reviews ON reviews.key = review_index.rowid
        WHERE review_index MATCH :match AND reviews.domain = :domain AND {condition}""",
        {**values, "match": match, "domain": domain},
    )


def tally_articles(db: Database, query: Query, scope: Scope, by: str | None, most: int) -> Counted:
    columns = {"chain": "filings.chain", "event": "filings.event"}
    return _tally(db, FILED, matching_articles(db, query, scope), columns, by, most)


def tally_reviews(
    db: Database, query: Query, domain: str, wanted: Filter, by: str | None, most: int
) -> Counted:
    columns = {"item": _REVIEWS.value(db, "item")}
    return _tally(db, _REVIEWS, matching_reviews(db, query, domain, wanted), columns, by, most)


def found_events(db: Database, counts: Sequence[tuple[int, int]]) -> list[FoundEvent]:
    """From each one's id and matches."""
    return db.rows_of(
        FoundEvent,
        """SELECT events.id, title, first_published, n_articles, found.value AS n_matches
        FROM json_each(?) AS found CROSS JOIN event_summaries AS events ON events.id = 0 + found.key
        ORDER BY n_matches DESC, first_published DESC""",
        json.dumps(dict(counts)),
    )


def article_texts(db: Database, keys: Sequence[int]) -> Iterator[str]:
    for key in keys:
        yield db.value("SELECT text FROM articles WHERE key = ?", key) or ""


def found_reviews(db: Database, keys: Sequence[int]) -> list[FoundReview]:
    """Each one's excerpt is as yet the whole of its text."""
    return db.rows_of(
        FoundReview,
        f"""SELECT reviews.id, {_REVIEWS.item} AS item, rating, published, title,
            ifnull(pros || char(10), '') || ifnull(cons || char(10), '') || ifnull(text, '')
                AS excerpt
        FROM json_each(?) AS wanted CROSS JOIN reviews ON reviews.key = wanted.value
        ORDER BY wanted.key""",
        json.dumps(keys),
    )


def _tally(
    db: Database,
    records: RecordColumns,
    matching: tuple[str, dict[str, object]],
    columns: Mapping[str, str],
    by: str | None,
    most: int,
) -> Counted:
    """One pass over the matches. SQL would sort them all, once for each count."""
    counted = {**columns, **({"by": records.value(db, by)} if by else {})}
    read = (f"ifnull({records.published}, '')", records.key, *counted.values())
    # A column to a value, which takes half the time of a row to a match.
    sql = f"SELECT {', '.join(f'json_group_array({each})' for each in read)} {matching[0]}"
    listed = map(json.loads, db.execute(sql, matching[1]).fetchone())
    times, keys = next(listed), next(listed)
    newest = heapq.nlargest(most, zip(reversed(times), reversed(keys), strict=True))
    counts = dict(zip(counted, map(Counter[Any], listed), strict=True))
    counts["day"] = Counter(time[:10] or None for time in times)
    return Counted([key for _, key in newest], counts)


def _expression(db: Database, query: Query) -> str:
    """In FTS5's syntax. Users' text is always inside quotes, where it is only cut into words."""
    if isinstance(query, Term):
        phrases = (text.replace('"', " ") for text in spellings(db, query))
        return "(" + " OR ".join(f'"{phrase}"' for phrase in phrases) + ")"
    parts = [_expression(db, part) for part in query.parts]
    if not isinstance(query, AllOf):
        return f"({' OR '.join(parts)})"
    without = " OR ".join(_expression(db, part) for part in query.without)
    return f"({' AND '.join(parts)}{f' NOT ({without})' if without else ''})"
