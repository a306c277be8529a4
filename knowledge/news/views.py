"""Slices, their topics and chains, as the commands read them."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from topicloom.knowledge.database import Database
from topicloom.knowledge.filters import Filter, holding_words
from topicloom.knowledge.news.counts import Scope, overlapping, per_slice
from topicloom.knowledge.news.results import Chain, ChainTopic, Shift, Slice, SliceTopic, Volume
from topicloom.knowledge.paging import Page

SHOWN_WORDS = 8
_CHAIN = """chains.id, label, kind, first_slice, last_slice, n_slices, n_articles, NULL AS trend,
    provisional, subject_id, NULL AS change"""
_IN_RANGE = "starts IN (SELECT starts FROM slices WHERE ends > :since AND starts <= :until)"


def slices(db: Database, wanted: Filter, page: Page) -> list[Slice]:
    rows = db.rows_of(
        Slice,
        """SELECT starts, ends, state, provisional, frozen, n_articles, n_topics, n_late,
            iif(n_topics NOTNULL, (SELECT count(*) FROM filings INDEXED BY copies_by_time
                WHERE original NOTNULL AND published >= starts AND published < ends), NULL)
                AS n_copies, n_empty
        FROM slices LEFT JOIN fits ON current AND kind = 'slice' AND target = starts
        LEFT JOIN slice_fits ON fit = fits.id
        WHERE ends > ? AND starts <= ? ORDER BY starts DESC LIMIT ? OFFSET ?""",
        *(*wanted.days, *page),
    )
    return _with_flags(rows, "provisional", "frozen")


def slice_topics(db: Database, starts: str, page: Page) -> list[SliceTopic]:
    sql = """SELECT topic, n_articles, chain AS chain_id, coherence, words
        FROM fits JOIN slice_topics ON fit = id JOIN topic_texts USING (fit, topic)
        WHERE current AND kind = 'slice' AND target = ? AND (n_articles > 1 OR chain NOTNULL)
        ORDER BY n_articles DESC, topic LIMIT ? OFFSET ?"""
    return _with_words(db.rows(sql, starts, *page))


def chains(
    db: Database, scope: Scope, kind: str | None, page: Page, *, ranged: bool, named: str = ""
) -> list[Chain]:
    """The largest first, without trends. If `ranged`, by the articles that pass the filter."""
    sizes = chain_sizes(db, scope, kind, named, page, ranged=ranged)
    return chains_among(db, list(sizes), scope.filter if ranged else None, counted=sizes)


def chain_sizes(
    db: Database, scope: Scope, kind: str | None, named: str, page: Page, *, ranged: bool
) -> dict[int, int]:
    """By id, the largest first."""
    condition, values = Scope(scope.filter).sql(db)
    in_label, typed = holding_words("label", named)
    count = f"(SELECT count(*) FROM filings WHERE filings.chain = chains.id AND {condition})"
    since, until = scope.filter.days
    sql = f"""WITH counted AS {"MATERIALIZED" * ranged} (
        SELECT id, {count if ranged else "n_articles"} AS n FROM chains
        WHERE {overlapping("chains")} AND (:kind ISNULL OR kind = :kind)
            AND (:subject ISNULL OR subject_id = :subject) AND {in_label}
    ) SELECT id, n FROM counted WHERE n ORDER BY n DESC, id LIMIT :limit OFFSET :offset"""
    values |= {"since": since, "until": until, "kind": kind, "subject": scope.subject}
    return dict(db.execute(sql, values | typed | page._asdict()))


def chains_among(
    db: Database,
    ids: Sequence[int],
    wanted: Filter | None = None,
    *,
    lately: bool = False,
    counted: Mapping[int, int] | None = None,
) -> list[Chain]:
    """In the order given, without their trends; with a filter, with what passes it.

    Each is `about` what its busiest slice of the period was. It is the last slice instead if
    `lately`, or if the period has an end and no beginning. Those `counted` are not counted again.
    """
    columns, values = _CHAIN, dict[str, object]()
    if wanted:
        condition, values = Scope(wanted).sql(db)
        values |= zip(("since", "until"), wanted.days, strict=True)
        values["lately"] = lately or bool(wanted.until and not wanted.since)
        columns += f""",
            ifnull(json_extract(listed, '$[1]'), (
                SELECT count(*) FROM filings WHERE filings.chain = chains.id AND {condition}
            )) AS n_in_range,
            (SELECT {_about(condition)} FROM chain_periods AS period
                WHERE period.chain = chains.id AND period.starts = (
                    SELECT starts FROM chain_periods AS each CROSS JOIN slices USING (starts)
                    WHERE each.chain = chains.id AND ends > :since AND starts <= :until
                    ORDER BY iif(:lately, starts, '') DESC,
                        each.n_articles * (julianday(min(date(ends, '-1 day'), :until))
                        - julianday(max(starts, :since)) + 1) DESC, starts DESC LIMIT 1)
            ) AS about"""
    sql = f"""SELECT {columns} FROM (SELECT key AS place, value AS listed FROM json_each(:listed))
        CROSS JOIN chains ON chains.id = json_extract(listed, '$[0]') ORDER BY place"""
    listed = json.dumps([(id_, counted and counted.get(id_)) for id_ in ids])
    return _with_flags(db.rows(sql, **values, listed=listed), "provisional")


def _about(condition: str) -> str:
    """SQL for the label of `period`, unless it is a headline that the filter leaves out."""
    return f"""iif(EXISTS (
        SELECT 1 FROM event_summaries AS events CROSS JOIN filings ON article = headline
        WHERE length(title) = length(period.label) AND substr(title, -6) = substr(period.label, -6)
            AND title = period.label AND filings.chain = period.chain AND ({condition}) IS NOT 1
            AND filings.published >= period.starts
            AND filings.published < (SELECT ends FROM slices WHERE starts = period.starts)
    ), NULL, period.label)"""


def chains_labelled(db: Database, words: Iterable[str], wanted: Filter) -> list[tuple[int, str]]:
    """The id and label of each chain of those days whose label may hold a word, largest first."""
    # LIKE folds the case of ASCII alone, and no accents.
    loosely = {f"%{re.sub('[^a-z0-9]', '_', word.lower())}%" for word in words}
    since, until = wanted.days
    return db.execute(
        f"""WITH patterns AS MATERIALIZED (SELECT value FROM json_each(:words))
        SELECT id, label FROM chain_summaries WHERE {overlapping()}
            AND (EXISTS (SELECT 1 FROM patterns WHERE label LIKE value) OR label GLOB '*[^ -~]*')
        ORDER BY +n_articles DESC, id""",
        {"words": json.dumps(sorted(loosely)), "since": since, "until": until},
    ).fetchall()


def automatic_label(db: Database, chain: int) -> str:
    return str(db.value("SELECT automatic_label FROM chain_summaries WHERE id = ?", chain))


def merged_ids(db: Database, chain: int) -> list[int]:
    return db.column("SELECT id FROM chain_ids WHERE chain = ? AND id != chain", chain)


def volumes(db: Database, chain: int, wanted: Filter) -> list[Volume]:
    """One for each slice in which some of the chain's articles pass the filter."""
    own = "FROM slice_topics AS topics WHERE chain = :chain AND starts = counted.starts"
    condition, values = Scope(wanted).sql(db)
    rows = db.rows(
        f"""SELECT counted.starts, counted.n_articles,
            iif(counted.n_articles = period.n_articles, label, {_about(condition)}) AS about,
            (SELECT count(*) {own}) AS n_topics,
            EXISTS (SELECT 1 {own} AND 1 < (SELECT count(*) FROM topic_links
                WHERE earlier_fit = topics.fit AND earlier_topic = topics.topic)) AS forks,
            EXISTS (SELECT 1 {own} AND 1 < (SELECT count(*) FROM topic_links
                WHERE fit = topics.fit AND topic = topics.topic)) AS merges
        FROM (SELECT key AS starts, value AS n_articles FROM json_each(:counts)) AS counted
        LEFT JOIN chain_periods AS period ON (chain, period.starts) = (:chain, counted.starts)
        ORDER BY counted.starts""",
        **values,
        chain=chain,
        counts=json.dumps(
            {row["starts"]: row["n_articles"] for row in per_slice(db, Scope(wanted, chain=chain))}
        ),
    )
    return _with_flags(rows, "forks", "merges")


def chain_topics(db: Database, chain: int, wanted: Filter) -> list[ChainTopic]:
    """In order of time, and within a slice the largest first."""
    since, until = wanted.days
    sql = f"""SELECT starts, topic, n_articles, words FROM slice_topics JOIN topic_texts
        USING (fit, topic) WHERE chain = :chain AND +{_IN_RANGE}
        ORDER BY starts, n_articles DESC, topic"""
    return _with_words(db.rows(sql, chain=chain, since=since, until=until))


def links(db: Database, chain: int, starts: str) -> list[Shift]:
    """Into a chain's topics of one slice, the largest topic's closest first, without names."""
    rows = db.rows(
        """SELECT later.starts, later.topic, earlier.starts AS earlier_starts, earlier_topic,
            distance
        FROM slice_topics AS later JOIN topic_links USING (fit, topic)
        JOIN slice_topics AS earlier ON (earlier.fit, earlier.topic) = (earlier_fit, earlier_topic)
        WHERE later.chain = ? AND later.starts = ?
        ORDER BY later.n_articles DESC, later.topic, distance""",
        *(chain, starts),
    )
    return [Shift(**row, names=[], rises=[], headlines=[]) for row in rows]  # type: ignore[typeddict-item]


def _with_words(rows: list[Any]) -> list[Any]:
    for row in rows:
        row["words"] = [word for word, _ in json.loads(row["words"])[:SHOWN_WORDS]]
    return rows


def _with_flags(rows: list[Any], *names: str) -> list[Any]:
    return [row | {name: bool(row[name]) for name in names} for row in rows]
