"""Events and subjects, as the commands read them."""

import json
from dataclasses import replace
from typing import Literal

from topicloom.knowledge.database import Database
from topicloom.knowledge.filters import Filter, holding_words
from topicloom.knowledge.news.counts import Scope, overlapping
from topicloom.knowledge.news.headlines import headlines
from topicloom.knowledge.news.results import Event, Subject
from topicloom.knowledge.paging import Page

Order = Literal["largest", "newest", "oldest"]

_ORDERS = {
    "largest": "n_articles DESC, first_published DESC, id",
    "newest": "first_published DESC, id",
    "oldest": "first_published, id",
}


def ranked_events(
    db: Database, scope: Scope, order: Order, page: Page, least: int = 1, named: str = ""
) -> list[tuple[int, int, str]]:
    """Each event with so many articles in scope or more: its id, their number and first time."""
    source, values = scope.grouped(db, "filings_by_event")
    counted = f"""SELECT event AS id, count(*) AS n_articles, min(published) AS first_published
        {source} AND event NOTNULL GROUP BY event"""
    if scope == Scope():
        counted = "SELECT id, n_articles, first_published FROM event_summaries"
    elif scope.only_dated:
        # Only the events that cross an end of the period have to be counted.
        condition, values = scope.sql(db)
        values["since"], values["until"] = scope.filter.days
        own = f"FROM filings INDEXED BY filings_by_event WHERE event = id AND {condition}"
        whole = "first_published >= :since AND last_published < :until || '~'"
        counted = f"""SELECT id, iif({whole}, n_articles, (SELECT count(*) {own})) AS n_articles,
                iif({whole}, first_published, (SELECT min(published) {own})) AS first_published
            FROM event_summaries
            WHERE last_published >= :since AND first_published < :until || '~'"""
    in_title, typed = holding_words("title", named)
    titled = f"AND id IN (SELECT id FROM event_summaries WHERE {in_title})" if typed else ""
    sql = f"""SELECT id, n_articles, first_published FROM ({counted})
        WHERE n_articles >= max(:least, 1) {titled}
        ORDER BY {_ORDERS[order]} LIMIT :limit OFFSET :offset"""
    return db.execute(sql, values | typed | page._asdict() | {"least": least}).fetchall()


def event(db: Database, id_: int, scope: Scope) -> Event:
    """As the articles in scope tell it. With none in scope it keeps its own title and span."""
    condition, values = replace(scope, event=id_).sql(db)
    # Only the event's index is any use here, whatever else the scope names.
    own = f"FROM filings INDEXED BY filings_by_event WHERE {condition}"
    row = db.rows(
        f"""SELECT id, chain AS chain_id, ifnull(first, first_published) AS first_published,
            ifnull(last, last_published) AS last_published, n AS n_articles,
            n_texts AS n_distinct, n_outlets AS n_sources, n_articles AS n_in_all, names,
            iif(n IN (0, n_articles), headline, (
                SELECT article FROM (SELECT article, published {own}) LEFT JOIN groupings
                USING (article) ORDER BY article != :headline, centrality DESC, published LIMIT 1
            )) AS headline
        FROM event_summaries, (
            SELECT min(published) AS first, max(published) AS last, count(*) AS n,
                count(DISTINCT ifnull(original, article)) AS n_texts,
                count(DISTINCT source COLLATE NOCASE) AS n_outlets {own}
        ) WHERE id = :event""",
        **values,
        headline=db.value("SELECT headline FROM event_summaries WHERE id = ?", id_),
    )[0]
    # Its headline may have been forgotten since the last tick.
    keys = [
        row.pop("headline"),
        *db.column("SELECT min(article) FROM filings WHERE event = ?", id_),
    ]
    shown = next(iter(headlines(db, keys)), {"id": "", "title": ""})
    row |= {"names": json.loads(row["names"]), "article_id": shown["id"]}
    return {"id": id_, "title": shown["title"], **row}  # type: ignore[typeddict-item]


def mostly_within(
    db: Database, scope: Scope, matching: tuple[str, dict[str, object]] | None
) -> list[int]:
    """The events with at least half of their articles in scope, or among a search's matches."""
    condition, values = scope.sql(db)
    articles, values = matching or (f"FROM filings WHERE {condition}", values)
    return db.column(
        f"""SELECT event {articles} GROUP BY event
        HAVING 2 * count(*) >= (SELECT n_articles FROM event_summaries WHERE id = event)""",
        **values,
    )


def subject(db: Database, id_: int, wanted: Filter) -> Subject:
    none = Subject(
        id=id_, label=subject_label(db, id_) or "", n_articles=0, n_chains=0, first_published=None,
        last_published=None, largest_chain_id=None, largest_chain=None,
    )  # fmt: skip
    return next(iter(subjects(db, wanted, Page(), id_)), none)


def subjects(db: Database, wanted: Filter, page: Page, only: int | None = None) -> list[Subject]:
    """The largest first."""
    condition, values = Scope(wanted).sql(db)
    own = f"FROM filings WHERE filings.chain = chains.id AND {condition}"
    since, until = wanted.days
    return db.rows_of(
        Subject,
        f"""WITH counted AS MATERIALIZED (
            SELECT subject, chains.id, label, (SELECT count(*) {own}) AS n,
                (SELECT min(published) {own}) AS first, (SELECT max(published) {own}) AS last
            FROM chain_summaries AS chains JOIN chain_ids USING (id)
            WHERE subject = ifnull(:only, subject) AND {overlapping("chains")}
        ), ranked AS (
            SELECT *, row_number() OVER (PARTITION BY subject ORDER BY n DESC, id) = 1 AS largest
            FROM counted WHERE n
        )
        SELECT subject AS id, (SELECT label FROM subject_ids WHERE id = subject) AS label,
            sum(n) AS n_articles, count(*) AS n_chains, min(first) AS first_published,
            max(last) AS last_published, max(iif(largest, id, NULL)) AS largest_chain_id,
            max(iif(largest, label, NULL)) AS largest_chain
        FROM ranked GROUP BY subject ORDER BY n_articles DESC, subject
        LIMIT :limit OFFSET :offset""",
        **values,
        **page._asdict(),
        since=since,
        until=until,
        only=only,
    )


def subject_label(db: Database, id_: int | None) -> str | None:
    label: str | None = db.value("SELECT label FROM subject_ids WHERE id = ?", id_)
    return label
